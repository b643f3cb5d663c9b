// Who sees a question, and which of its attachments.
import type { Attachment, Comment } from '@beckon/contract'
import { isFile } from '@beckon/contract/files'
import { and, eq, inArray, isNull, or, type Placeholder, type SQL, sql } from 'drizzle-orm'
import { type Connection, type Row, type Statement, statement, type Tx } from '../db/index.ts'

type Viewer<Id = string> =
  { kind: 'token'; tokenId: Id } | { kind: 'user'; userId: Id } | { kind: 'link'; userId: Id; questionId: Id }

/**
 * The one rule of who sees a question, as a condition on `questions`: the token that asked it, that token's user,
 * and everyone it was routed to. Being an admin gives nothing.
 */
export function visibleTo({ tables }: Connection, viewer: Viewer<string | Placeholder>): SQL {
  const { questions, recipients, memberships } = tables
  if (viewer.kind === 'token') return eq(questions.tokenId, viewer.tokenId)
  const { userId } = viewer
  const teams = sql`select ${memberships.teamId} from ${memberships} where ${memberships.userId} = ${userId}`
  // OFFSET keeps this an index probe. Without it, PostgreSQL may hash all of `recipients` for each page.
  const toUser = sql`(${questions.ownerId} = ${userId} or exists (
    select 1 from ${recipients} where ${recipients.questionId} = ${questions.id}
    and (${recipients.recipientId} = ${userId} or ${recipients.recipientId} in (${teams})) limit 1 offset 0))`
  if (viewer.kind === 'user') return toUser
  return sql`(${questions.id} = ${viewer.questionId} and ${questions.kind} = 'question' and ${toUser})`
}

/** A hot query that is limited by `visibleTo`, prepared once for each kind of viewer. */
export function visibleStatement<Result>(
  build: (connection: Connection, visible: SQL) => ReturnType<Statement<Result>>,
): (tx: Tx, viewer: Viewer, values: Record<string, unknown>) => PromiseLike<Result> {
  const slot = sql.placeholder
  const slots = { tokenId: slot('tokenId'), userId: slot('userId'), questionId: slot('questionId') }
  const forKind = (kind: Viewer['kind']) =>
    statement((connection) => build(connection, visibleTo(connection, { kind, ...slots })))
  const statements = { token: forKind('token'), user: forKind('user'), link: forKind('link') }
  // In Node 20, spreading the two takes five times as long.
  return (tx, viewer, values) => tx.run(statements[viewer.kind], Object.assign({}, viewer, values))
}

const teamsOfUser = statement(({ orm, tables: { memberships } }) =>
  orm
    .select({ id: memberships.teamId })
    .from(memberships)
    .where(eq(memberships.userId, sql.placeholder('userId'))),
)

export async function teamIdsOf(tx: Tx, userId: string): Promise<string[]> {
  return (await tx.run(teamsOfUser, { userId })).map((team) => team.id)
}

/** The ids of the users and teams that see a question. */
export async function audienceOf(
  tx: Tx,
  question: Pick<Row<'questions'>, 'id' | 'ownerId' | 'routed'>,
): Promise<string[]> {
  if (!question.routed) return [question.ownerId]
  const { recipients } = tx.tables
  const rows = await tx.orm
    .select({ id: recipients.recipientId })
    .from(recipients)
    .where(eq(recipients.questionId, question.id))
  return [...new Set([question.ownerId, ...rows.map((row) => row.id)])]
}

/** Whom a user's questions may be routed to: themselves, their teams, and those teams' members who are not disabled. */
export function recipientsFor(
  { orm, tables: { names, users, memberships } }: Tx,
  userId: string,
): PromiseLike<Row<'names'>[]> {
  const teams = orm.select({ id: memberships.teamId }).from(memberships).where(eq(memberships.userId, userId))
  const teammates = orm
    .select({ id: users.id })
    .from(memberships)
    .innerJoin(users, eq(users.id, memberships.userId))
    .where(and(inArray(memberships.teamId, teams), isNull(users.disabledAt)))
  return orm
    .select()
    .from(names)
    .where(or(eq(names.id, userId), inArray(names.id, teams), inArray(names.id, teammates)))
    .orderBy(names.key)
}

/**
 * Whoever changes who shares a team, or acts on that, holds this lock. It is one lock for all teams, since
 * leaving two teams at once would otherwise let each change count on the team that the other is leaving.
 */
export function lockTeams(tx: Tx): Promise<void> {
  return tx.lock('teams')
}

/** The users whom these ids name, themselves or through a team, unless disabled or refused by the sign-on provider. */
export async function activeUsersIn({ orm, tables }: Tx, ids: string[]): Promise<string[]> {
  const { users, memberships, signOns } = tables
  const members = orm.select({ id: memberships.userId }).from(memberships).where(inArray(memberships.teamId, ids))
  const rows = await orm
    .select({ id: users.id })
    .from(users)
    .leftJoin(signOns, eq(signOns.identity, users.identity))
    .where(
      and(or(inArray(users.id, ids), inArray(users.id, members)), isNull(users.disabledAt), isNull(signOns.refusedAt)),
    )
  return rows.map(({ id }) => id)
}

// Seeing a question does not give all of its attachments: an agent can attach what is for its owner alone.

type Asked = Pick<Row<'questions'>, 'attachments' | 'fingerprint'>
type Answered = Asked & Pick<Row<'questions'>, 'ownerId' | 'answeredById' | 'answerAttachments'>

/**
 * The attachments that only the owner may have. With no `shared` mark, those of a tool call are private, since a model
 * may have named any file, and those of a script are shared. Only tool calls have a fingerprint.
 */
export function ownerOnly({ attachments, fingerprint }: Asked): Attachment[] {
  return attachments.filter(({ shared }) => !(shared ?? fingerprint === null))
}

/** The attachments of a question and its answer that this viewer of the question may not have. */
export function withheldFrom({ userId }: { userId: string }, question: Answered): Attachment[] {
  if (userId === question.ownerId) return []
  const asked = ownerOnly(question)
  // The images in the owner's answer may be annotated copies of the private ones.
  const markedUp = question.answeredById === question.ownerId && !asked.every(isFile)
  return [...asked, ...(markedUp ? (question.answerAttachments ?? []).filter((one) => !isFile(one)) : [])]
}

/**
 * A comment's quote would show others a line of a withheld file, also in searches and chats, so it is not stored. The
 * agent's machine looks the line up.
 */
export function withoutPrivateQuotes(question: Asked & { routed: boolean }, comments: Comment[]): Comment[] {
  if (!question.routed || !ownerOnly(question).some(isFile)) return comments
  return comments.map((comment) => (comment.path === undefined ? comment : { ...comment, quote: undefined }))
}
