import type { Field, NewAnswer, NewQuestion, Question, Value, WithdrawalCause } from '@beckon/contract'
import { isGiven, orderedChoices } from '@beckon/contract/content'
import {
  and,
  eq,
  exists,
  gt,
  gte,
  inArray,
  isNotNull,
  isNull,
  lte,
  ne,
  notExists,
  or,
  type Placeholder,
  type SQL,
  type SQLWrapper,
  sql,
} from 'drizzle-orm'
import { visibleStatement } from '../../common/visibility.ts'
import { type Connection, placeholders, type Row, statement, type Tables, type Tx } from '../../db/index.ts'
import type { Caller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { excerpt } from '../../platform/excerpt.ts'
import { cutPage } from '../../platform/page.ts'

export type QuestionRow = Row<'questions'>
/** Enough of a question to tell who sees it. */
export type QuestionKey = Pick<QuestionRow, 'id' | 'ownerId' | 'routed'>

const headNames = [
  'id',
  'ownerId',
  'owner',
  'routed',
  'kind',
  'state',
  'label',
  'project',
  'runId',
  'createdAt',
  'expiresAt',
  'claimedById',
  'claimedUntil',
  'callState',
  'approvals',
  'excludeOwner',
] as const

/** A question without its texts, which may be megabytes. Whatever handles many questions at once reads only this. */
export type QuestionHead = Pick<QuestionRow, (typeof headNames)[number]>
type HeadColumns = Pick<Tables['questions'], keyof QuestionHead>

export function headColumns(questions: Tables['questions']): HeadColumns {
  // `fromEntries` forgets the keys' types.
  return Object.fromEntries(headNames.map((name) => [name, questions[name]])) as HeadColumns
}

const slot = sql.placeholder

/** A literal, or the planners cannot tell that the indexes of open questions apply. */
export const isOpen = (questions: Tables['questions']): SQL => sql`${questions.state} = 'open'`

const visibleById = visibleStatement(({ orm, tables: { questions } }, visible) =>
  orm
    .select()
    .from(questions)
    .where(and(eq(questions.id, slot('id')), visible)),
)

export async function findQuestion(tx: Tx, caller: Caller, id: string): Promise<QuestionRow | undefined> {
  return (await visibleById(tx, caller, { id }))[0]
}

/** Reading a question of this size takes less time than the rest of its request. */
const smallBytes = 32 * 1024

const smallById = visibleStatement(({ orm, tables: { questions } }, visible) =>
  orm
    .select()
    .from(questions)
    .where(and(eq(questions.id, slot('id')), lte(questions.bytes, smallBytes), visible)),
)

/** As `findQuestion`, but a large question is not found either. */
export async function findSmallQuestion(tx: Tx, caller: Caller, id: string): Promise<QuestionRow | undefined> {
  return (await smallById(tx, caller, { id }))[0]
}

const byId = statement(({ orm, tables: { questions } }) =>
  orm
    .select()
    .from(questions)
    .where(eq(questions.id, slot('id'))),
)

/** For the relay's own background work. Whatever is done for a caller uses `findQuestion`. */
export async function findQuestionById(tx: Tx, id: string): Promise<QuestionRow | undefined> {
  return (await tx.run(byId, { id }))[0]
}

export async function findHeads({ orm, tables: { questions } }: Tx, ids: string[]): Promise<QuestionHead[]> {
  return orm.select(headColumns(questions)).from(questions).where(inArray(questions.id, ids)).orderBy(questions.id)
}

const byKey = statement(({ orm, tables: { questions } }) =>
  orm
    .select()
    .from(questions)
    .where(and(eq(questions.tokenId, slot('tokenId')), eq(questions.idempotencyKey, slot('key')))),
)

export async function findQuestionByKey(tx: Tx, tokenId: string, key: string): Promise<QuestionRow | undefined> {
  return (await tx.run(byKey, { tokenId, key }))[0]
}

/** The columns that a new question has no value for. */
export const untouched = {
  inputErased: null,
  seenAt: null,
  closedAt: null,
  withdrawalCause: null,
  receivedAt: null,
  passedOnAt: null,
  claimedById: null,
  claimedBy: null,
  claimedUntil: null,
  votes: null,
  answerKind: null,
  answeredById: null,
  answeredBy: null,
  answerKey: null,
  answerChoices: null,
  answerAttachments: null,
  answerText: null,
  answerComments: null,
  answerValues: null,
  answerSecrets: null,
}

// They are left out, since through a placeholder SQLite would get false for a null boolean.
const insert = statement(({ orm, tables: { questions } }) => {
  const left = Object.fromEntries(Object.keys(untouched).map((name) => [name, undefined]))
  return orm.insert(questions).values({ ...placeholders(questions), ...left })
})

export async function insertQuestion(tx: Tx, question: QuestionRow): Promise<void> {
  await tx.run(insert, question)
}

const answerColumns = [
  'closedAt',
  'answerKind',
  'answeredById',
  'answeredBy',
  'answerKey',
  'answerChoices',
  'answerAttachments',
  'answerText',
  'answerComments',
] as const

const unrestricted = ({ approvals, excludeOwner }: Tables['questions']): SQL =>
  sql`${approvals} is null and not coalesce(${excludeOwner}, false)`

const answerStatement = (balloted: boolean) =>
  visibleStatement(({ orm, tables: { questions } }, visible) =>
    orm
      .update(questions)
      .set({
        state: 'answered',
        bytes: sql`${questions.bytes} + ${slot('bytes')}`,
        ...placeholders(questions, answerColumns),
      })
      .where(
        and(
          eq(questions.id, slot('id')),
          isOpen(questions),
          gt(questions.expiresAt, slot('closedAt')),
          visible,
          balloted ? undefined : unrestricted(questions),
        ),
      )
      .returning(),
  )
const answer = answerStatement(false)
const ballotedAnswer = answerStatement(true)

/**
 * Undefined if the question had closed or is past its time: of any number of racing answers, one gets the row. A
 * restricted question is closed only by an answer that is `balloted`, which `takeBallot` has let through.
 */
export async function storeAnswer(
  tx: Tx,
  caller: Caller,
  values: Pick<
    QuestionRow,
    'id' | 'bytes' | (typeof answerColumns)[number] | `answer${Capitalize<Exclude<keyof NewAnswer, 'values'>>}`
  >,
  { balloted = false } = {},
): Promise<QuestionRow | undefined> {
  return (await (balloted ? ballotedAnswer : answer)(tx, caller, values))[0]
}

/** Follows `storeAnswer` in the same write, which gave the fields that tell a secret from any other value. */
export async function storeValues(
  { orm, tables: { questions } }: Tx,
  id: string,
  values: Pick<QuestionRow, 'answerValues' | 'answerSecrets'>,
): Promise<void> {
  await orm.update(questions).set(values).where(eq(questions.id, id))
}

/** Of questions whose life has ended. Gives how many there were. */
export async function eraseSecrets({ orm, tables: { questions } }: Tx, now: number, limit: number): Promise<number> {
  const due = and(isNotNull(questions.answerSecrets), lte(questions.expiresAt, now))
  const ids = orm.select({ id: questions.id }).from(questions).where(due).limit(limit)
  const erased = orm.update(questions).set({ answerSecrets: null }).where(inArray(questions.id, ids))
  return (await erased.returning({ id: questions.id })).length
}

/** A permission that closed by then and still has its input. */
export async function findInputToErase(
  { orm, tables: { questions } }: Tx,
  closedBy: number,
): Promise<QuestionRow | undefined> {
  // Written as literals, or the planners cannot tell that its index applies.
  const due = and(
    sql`${questions.masked} is not null and ${questions.inputErased} is null`,
    lte(questions.closedAt, closedBy),
  )
  return (await orm.select().from(questions).where(due).limit(1))[0]
}

/** Stores what `withoutInput` left of a question. */
export async function storeErased({ orm, tables: { questions } }: Tx, erased: QuestionRow): Promise<void> {
  const { title, message, options, answerComments, permission, attachments, warnings, placeholder } = erased
  const { fingerprint, inputErased, bytes } = erased
  await orm
    .update(questions)
    .set({
      title,
      message,
      options,
      answerComments,
      permission,
      attachments,
      warnings,
      placeholder,
      fingerprint,
      inputErased,
      bytes,
    })
    .where(eq(questions.id, erased.id))
}

export async function markRouted({ orm, tables: { questions } }: Tx, id: string): Promise<QuestionHead | undefined> {
  const [question] = await orm
    .update(questions)
    .set({ routed: true })
    .where(and(eq(questions.id, id), isOpen(questions)))
    .returning(headColumns(questions))
  return question
}

const seeing = visibleStatement(({ orm, tables: { questions } }, visible) =>
  orm
    .update(questions)
    .set(placeholders(questions, ['seenAt']))
    .where(and(eq(questions.id, slot('id')), isNull(questions.seenAt), visible))
    .returning(headColumns(questions)),
)

/** The question, if the caller sees it and is the first to. */
export async function markSeen(tx: Tx, caller: Caller, id: string, now: number): Promise<QuestionHead | undefined> {
  return (await seeing(tx, caller, { id, seenAt: now }))[0]
}

/** Takes ids, or a query for them, and says how many went. Nobody is told, so choose only closed questions. */
export async function deleteQuestions({ orm, tables }: Tx, ids: string[] | SQLWrapper): Promise<number> {
  const { questions, notes } = tables
  const start = sql<string>`substr(${questions.message}, 1, 2000)`
  const gone = await orm
    .delete(questions)
    .where(inArray(questions.id, ids))
    .returning({ id: questions.id, createdAt: questions.createdAt, start })
  if (gone.length === 0) return 0
  // A note quotes the start of its question. One that was stored before it kept that question's id is known by the quote.
  const byId = inArray(
    notes.questionId,
    gone.map(({ id }) => id),
  )
  const byQuote = and(
    isNull(notes.questionId),
    gte(notes.createdAt, Math.min(...gone.map(({ createdAt }) => createdAt))),
    inArray(
      notes.about,
      gone.map((question) => excerpt(question.start)),
    ),
  )
  for (const quoting of [byId, byQuote])
    await orm
      .update(notes)
      .set({ about: null })
      .where(and(isNotNull(notes.about), quoting))
  return gone.length
}

// A question has one kind: `question`, a client's own `prompt`, or `permission`. Only the API spells it as two fields.

export type Asked = Omit<NewQuestion, 'kind' | 'fromClient'> & Pick<QuestionRow, 'kind'>

/** Any kind but `question` stays with its owner: it has no recipient, cover, hand-over or answer link. */
export function withStoredKind({ kind, fromClient, ...rest }: NewQuestion): Asked {
  const { permission, options, multiple } = rest
  if (permission && kind !== 'permission') {
    throw new RelayError(
      'invalid_request',
      'permission: it belongs to a question whose kind is "permission". Set that.',
    )
  }
  if (permission && (options.length < 2 || multiple)) {
    const rule = 'a permission takes one choice, where option 0 allows and option 1 denies'
    throw new RelayError('invalid_request', `options: ${rule}. Give both, without multiple.`)
  }
  return { ...rest, kind: kind === 'question' && fromClient ? 'prompt' : kind }
}

export function viewKind({ kind }: Pick<QuestionRow, 'kind'>): Pick<Question, 'kind' | 'fromClient'> {
  return { kind: kind === 'prompt' ? 'question' : kind, fromClient: kind !== 'question' }
}

type StoredValues = Pick<QuestionRow, 'answerValues' | 'answerSecrets'>

/** A sealed value is kept in a column of its own, which is erased, and which no search or export reads. */
export function splitValues(fields: Field[] | null, given: Value[] = []): StoredValues {
  if (!fields?.length) return { answerValues: null, answerSecrets: null }
  const secrets = fields.map(
    ({ kind }, index) => (kind === 'secret' && isGiven(given[index]) && given[index]?.text) || null,
  )
  const answerValues = secrets.map((secret, index): Value => {
    const { choices, text } = given[index] ?? {}
    return secret ? { sealed: true } : { choices: choices && orderedChoices(choices), text }
  })
  return { answerValues, answerSecrets: secrets.some(Boolean) ? secrets : null }
}

/** Only the token that asked is given what is sealed. */
export function valuesFor(caller: Caller | undefined, row: QuestionRow): Value[] | undefined {
  const secrets = caller?.kind === 'token' && caller.tokenId === row.tokenId ? row.answerSecrets : null
  return row.answerValues?.map((value, index) => (secrets?.[index] ? { ...value, text: secrets[index] } : value))
}

/** As many questions as one write should change, and whether others are left. */
type Batch = { ids: string[]; more: boolean }

function selectKeys({ orm, tables: { questions } }: Connection, where: SQL | undefined, limit: number | Placeholder) {
  const { id, createdAt, bytes } = questions
  return orm.select({ id, createdAt, bytes }).from(questions).where(where).limit(limit)
}

/** Large questions make a short batch, since SQLite writes a whole row again to change one column of it. */
function cutBatch(keys: Pick<QuestionRow, 'id' | 'createdAt' | 'bytes'>[], limit: number): Batch {
  const { entries, next } = cutPage(keys, limit)
  return { ids: entries.map((entry) => entry.id), more: next !== null }
}

export async function findBatch(tx: Tx, where: SQL | undefined, limit: number): Promise<Batch> {
  return cutBatch(await selectKeys(tx, where, limit + 1), limit)
}

export type FindDue = (tx: Tx, time: number, limit: number) => Promise<Batch>

/** `findBatch` as a statement, for a job that looks every few seconds. */
export function dueStatement(where: (connection: Connection, time: Placeholder) => SQL | undefined): FindDue {
  const due = statement((connection) => selectKeys(connection, where(connection, slot('time')), slot('limit')))
  return async (tx, time, limit) => cutBatch(await tx.run(due, { time, limit: limit + 1 }), limit)
}

export type Selection = Pick<QuestionRow, 'ownerId'> &
  Partial<Record<'id' | 'tokenId' | 'runId', string> & Pick<QuestionRow, 'kind' | 'routed'>>

/** The open questions that match every field. */
export function selected({ tables: { questions } }: Tx, selection: Selection): SQL | undefined {
  const matches = (['ownerId', 'id', 'tokenId', 'runId', 'kind', 'routed'] as const).map((name) =>
    selection[name] === undefined ? undefined : eq(questions[name], selection[name]),
  )
  return and(isOpen(questions), ...matches)
}

export const pastTheirTime = dueStatement(({ tables: { questions } }, now) =>
  and(isOpen(questions), lte(questions.expiresAt, now)),
)

/** The open questions whose token is revoked or expired. */
export const ofEndedTokens = dueStatement(({ orm, tables: { questions, tokens } }, now) => {
  const validToken = orm
    .select({ id: tokens.id })
    .from(tokens)
    .where(and(eq(tokens.id, questions.tokenId), or(isNull(tokens.expiresAt), gt(tokens.expiresAt, now))))
  return and(isOpen(questions), isNotNull(questions.tokenId), notExists(validToken))
})

export const ofDisabledOwners = dueStatement(({ orm, tables: { questions, users } }) => {
  const disabledOwner = orm
    .select({ id: users.id })
    .from(users)
    .where(and(eq(users.id, questions.ownerId), isNotNull(users.disabledAt)))
  return and(isOpen(questions), exists(disabledOwner))
})

export type Ending = { state: 'withdrawn'; cause: WithdrawalCause; now: number } | { state: 'expired' }

/** Gives those that were still open. */
export async function closeQuestions(
  { orm, tables: { questions } }: Tx,
  ids: string[],
  ending: Ending,
): Promise<QuestionHead[]> {
  if (ids.length === 0) return []
  return orm
    .update(questions)
    .set(
      ending.state === 'expired'
        ? { state: ending.state, closedAt: sql`${questions.expiresAt}` }
        : { state: ending.state, closedAt: ending.now, withdrawalCause: ending.cause },
    )
    .where(and(inArray(questions.id, ids), isOpen(questions)))
    .returning(headColumns(questions))
}

function sentToTeam({ orm, tables: { questions, recipients, names } }: Tx) {
  return orm
    .select({ id: names.id })
    .from(recipients)
    .innerJoin(names, eq(names.id, recipients.recipientId))
    .where(and(eq(recipients.questionId, questions.id), eq(names.kind, 'team')))
}

/** The user's closed questions that are in a team's history, or those that are in none. */
export function closedOf(tx: Tx, ownerId: string, { inTeam }: { inTeam: boolean }): SQL | undefined {
  const { questions } = tx.tables
  const shared = (inTeam ? exists : notExists)(sentToTeam(tx))
  return and(eq(questions.ownerId, ownerId), ne(questions.state, 'open'), shared)
}

/** They keep the name of whoever asked, and lose their ties to that user's tokens. */
export async function changeOwner({ orm, tables: { questions } }: Tx, ids: string[], ownerId: string): Promise<void> {
  await orm
    .update(questions)
    .set({ ownerId, tokenId: null, idempotencyKey: null, fingerprint: null, conversation: null })
    .where(inArray(questions.id, ids))
}
