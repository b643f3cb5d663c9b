// Narrows a search down to the entries of history that may match.
import { and, eq, exists, inArray, sql } from 'drizzle-orm'
import { visibleTo } from '../../common/visibility.ts'
import type { SearchIndex, Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { newestFirst, type Position } from '../../platform/page.ts'
import { listQuestionKeys } from '../questions/index.ts'
import { reportKeysAmong } from './reports.ts'
import type { Search } from './search.ts'
import { queryOf } from './terms.ts'

/** Words that occur more often than this fill a page soon enough when history is read in order. */
const mostCandidates = 2_000

export type Key = Position & { bytes: number }
export type Selection = { caller: UserCaller; teamId?: string; project?: string; withReports: boolean }

/** Newest first, and only those that the caller may see. Undefined if the index cannot narrow the search down. */
export async function findCandidates(
  tx: Tx,
  { queue, matching }: SearchIndex,
  search: Search,
  selection: Selection,
): Promise<Key[] | undefined> {
  const { caller, teamId, project, withReports } = selection
  const query = queryOf(search, caller.userId)
  if (!query) return undefined
  const limit = mostCandidates + 1
  // A question is open, then queued, then indexed. Read in that order, one that moves on meanwhile is still seen.
  const open = await listQuestionKeys(tx, caller.userId, { state: 'open', teamId, project, limit })
  const queued = await tx.orm.select({ id: queue.id }).from(queue).limit(limit)
  if (open.length === limit || queued.length === limit) return undefined
  const indexed = await tx.orm.select({ id: sql<string | null>`id` }).from(matching(query)).limit(limit)
  if (indexed.length === limit) return undefined

  const ids = [...new Set([...open, ...queued, ...indexed].flatMap(({ id }) => id ?? []))]
  const reports = withReports ? await reportKeysAmong(tx, caller.userId, ids, project) : []
  return [...(await questionKeysAmong(tx, ids, selection)), ...reports].sort(newestFirst)
}

async function questionKeysAmong(tx: Tx, ids: string[], { caller, teamId, project }: Selection): Promise<Key[]> {
  const { questions, recipients } = tx.tables
  const sentTo = (recipientId: string) =>
    tx.orm
      .select({ id: recipients.questionId })
      .from(recipients)
      .where(and(eq(recipients.questionId, questions.id), eq(recipients.recipientId, recipientId)))
  return tx.orm
    .select({ id: questions.id, createdAt: questions.createdAt, bytes: questions.bytes })
    .from(questions)
    .where(
      and(
        inArray(questions.id, ids),
        visibleTo(tx, caller),
        project ? eq(questions.project, project) : undefined,
        teamId ? exists(sentTo(teamId)) : undefined,
      ),
    )
}
