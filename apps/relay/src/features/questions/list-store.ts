import type { QuestionState } from '@beckon/contract'
import { type AnyColumn, and, asc, count, desc, eq, inArray, type SQL, sql } from 'drizzle-orm'
import { teamIdsOf, visibleTo } from '../../common/visibility.ts'
import { statement, type Tx } from '../../db/index.ts'
import type { Caller } from '../../platform/caller.ts'
import { newestFirst, oldestFirst, type Position } from '../../platform/page.ts'
import { isOpen, type QuestionRow } from './store.ts'

export type QuestionFilter = {
  /** Open questions come oldest first, and all others newest first. */
  state?: QuestionState | 'closed'
  /** Only those routed to this team of the user's. */
  teamId?: string
  project?: string
  /** A further condition on `questions`. */
  where?: SQL
  after?: Position
  limit: number
}

type Key = Position & { bytes: number }

/**
 * Where a user's questions stand in their list. It merges one short index scan for their own and one for each
 * recipient that they are, since a single query with an OR would read their whole history.
 */
export async function listQuestionKeys(tx: Tx, userId: string, filter: QuestionFilter): Promise<Key[]> {
  const { questions, recipients } = tx.tables
  const { state, teamId, project, where, after, limit } = filter
  const forward = state === 'open'
  const direction = forward ? asc : desc
  const beyond = (createdAt: AnyColumn, id: AnyColumn) =>
    after && sql`(${createdAt}, ${id}) ${sql.raw(forward ? '>' : '<')} (${after.createdAt}, ${after.id})`
  // Written as literals, or the planners cannot tell that the index of open questions applies.
  const inState =
    state &&
    (state === 'closed' ? sql`${questions.state} <> 'open'` : sql`${questions.state} = ${state}`.inlineParams())
  const select = () => tx.orm.select({ id: questions.id, createdAt: questions.createdAt, bytes: questions.bytes })

  const keys: Key[] = teamId
    ? []
    : await select()
        .from(questions)
        .where(
          and(
            eq(questions.ownerId, userId),
            inState,
            where,
            project ? eq(questions.project, project) : undefined,
            beyond(questions.createdAt, questions.id),
          ),
        )
        .orderBy(direction(questions.createdAt), direction(questions.id))
        .limit(limit)

  const scans = project
    ? [eq(recipients.project, project)]
    : (state ? [forward] : [true, false]).map((open) => eq(recipients.open, open))
  const teamIds = await teamIdsOf(tx, userId)
  for (const recipientId of teamId ? teamIds.filter((id) => id === teamId) : [userId, ...teamIds]) {
    for (const scan of scans) {
      const position = beyond(recipients.questionCreatedAt, recipients.questionId)
      const routed = await select()
        .from(recipients)
        .innerJoin(questions, eq(questions.id, recipients.questionId))
        .where(and(eq(recipients.recipientId, recipientId), scan, inState, where, position))
        .orderBy(direction(recipients.questionCreatedAt), direction(recipients.questionId))
        .limit(limit)
      keys.push(...routed)
    }
  }
  const distinct = [...new Map(keys.map((key) => [key.id, key])).values()]
  return distinct.sort(forward ? oldestFirst : newestFirst).slice(0, limit)
}

/** Those of the questions that the caller may see, in the order given. */
export async function loadQuestions(tx: Tx, caller: Caller, ids: string[]): Promise<QuestionRow[]> {
  const { questions } = tx.tables
  if (ids.length === 0) return []
  const rows = await tx.orm
    .select()
    .from(questions)
    .where(and(inArray(questions.id, ids), visibleTo(tx, caller)))
  const byId = new Map(rows.map((row) => [row.id, row]))
  return ids.flatMap((id) => byId.get(id) ?? [])
}

/** What decides whom a question waits for, without its content. */
export type Rule = Pick<QuestionRow, 'id' | 'ownerId' | 'routed' | 'excludeOwner' | 'votes'>

export async function loadRules({ orm, tables: { questions } }: Tx, ids: string[]): Promise<Rule[]> {
  const { id, ownerId, routed, excludeOwner, votes } = questions
  return orm.select({ id, ownerId, routed, excludeOwner, votes }).from(questions).where(inArray(id, ids))
}

const unroutedCount = statement(({ orm, tables: { questions, recipients, memberships } }) => {
  const userId = sql.placeholder('userId')
  const own = orm
    .select({ routed: questions.routed })
    .from(questions)
    .where(and(eq(questions.ownerId, userId), isOpen(questions)))
    .limit(sql.placeholder('limit'))
    .as('own')
  const theirIds = sql`select cast(${userId} as text) union all
    select ${memberships.teamId} from ${memberships} where ${eq(memberships.userId, userId)}`
  const reached = sql`select 1 from ${recipients}
    where ${recipients.recipientId} in (${theirIds}) and ${eq(recipients.open, true)}`
  const routed = sql`count(case when ${own.routed} then 1 end) > 0 or exists (${reached})`
  return orm.select({ count: sql`case when ${routed} then null else count(*) end`.mapWith(Number) }).from(own)
})

/** The user's open questions, up to `limit`. Null if any is routed, since it may then wait for someone else. */
export async function countUnrouted(tx: Tx, userId: string, limit: number): Promise<number | null> {
  return (await tx.run(unroutedCount, { userId, limit }))[0]?.count ?? null
}

export async function countAllOpen({ orm, tables: { questions } }: Tx): Promise<number> {
  const [row] = await orm.select({ open: count() }).from(questions).where(isOpen(questions))
  return row?.open ?? 0
}
