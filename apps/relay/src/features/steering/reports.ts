// Which of a run's stalls wait in its user's inbox, where they are called reports, and when they leave it.
import { mostReports, type Report, type StallKind } from '@beckon/contract'
import { and, count, desc, eq, inArray, isNotNull, lte, max, ne, type Placeholder, type SQL, sql } from 'drizzle-orm'
import { type Connection, type Row, statement, type Tables, type Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import { notFound } from '../../platform/errors.ts'
import { oldestFirst } from '../../platform/page.ts'
import { isStoppedInError } from '../runs/index.ts'

type RunRow = Row<'runs'>
type RunKey = Pick<RunRow, 'id' | 'userId'>

/** Runs inside the write in which these reports left the inbox, or came back to it. */
export type ReportObserver = (tx: Tx, ids: string[], waits: boolean) => Promise<void>

export type Reports = {
  observe(observer: ReportObserver): void
  /** A new stall takes the place of the run's earlier ones, except for final reports, which are still unread. */
  added(tx: Tx, run: RunKey, update: Pick<Row<'updates'>, 'id'>): Promise<void>
  /** Follows the run's state: an error, a death or a prompt at the terminal waits only for as long as it is true. */
  review(tx: Tx, run: RunRow): Promise<void>
  /** The person has turned to this run, by typing a prompt. */
  clear(tx: Tx, run: RunKey): Promise<void>
  /** A note deals with all that its writer had read, except for a prompt at the terminal, which it cannot answer. */
  replied(tx: Tx, run: RunKey, readUntil: number | undefined): Promise<void>
  markDone(tx: Tx, userId: string, ids: string[]): Promise<void>
}

function isStillTrue(kind: StallKind | null, run: RunRow, createdAt: number): boolean {
  const { aliveUntil, offlineAt, progress } = run
  const ended = aliveUntil === null
  if (kind === 'offline') return !ended && offlineAt !== null && offlineAt <= createdAt
  if (kind === 'lost') return ended && (!progress || progress.since <= createdAt)
  return progress?.stall === kind && !isStoppedInError(run) && (kind === 'error' || !ended)
}

/** Both conditions are literals, or the planners cannot tell that the index of the inbox applies. */
const waits = ({ inbox }: Tables['updates']): SQL => sql`(${inbox} is not null and ${inbox} = 'waiting')`

const trouble = statement(({ orm, tables: { updates } }) => {
  const { id, runId, stall, inbox, createdAt } = updates
  return orm
    .select({ id, stall, inbox, createdAt })
    .from(updates)
    .where(and(eq(runId, sql.placeholder('runId')), isNotNull(inbox), ne(stall, 'turn_ended')))
})

export function createReports(): Reports {
  const observers: ReportObserver[] = []

  async function move(tx: Tx, run: RunKey, inbox: Row<'updates'>['inbox'], which?: SQL): Promise<void> {
    const { updates } = tx.tables
    const moved = await tx.orm
      .update(updates)
      .set({ inbox })
      .where(and(eq(updates.runId, run.id), isNotNull(updates.inbox), which))
      .returning({ id: updates.id })
    if (moved.length === 0) return
    announce(tx, run.userId, { type: 'reports' })
    announce(tx, run.userId, { type: 'run', id: run.id })
    const ids = moved.map(({ id }) => id)
    for (const observer of observers) await observer(tx, ids, inbox === 'waiting')
  }

  return {
    observe: (observer) => void observers.push(observer),

    async added(tx, run, { id }) {
      const { updates } = tx.tables
      await move(tx, run, null, and(ne(updates.stall, 'turn_ended'), ne(updates.id, id)))
      announce(tx, run.userId, { type: 'reports' })
    },

    async review(tx, run) {
      for (const { id, stall, inbox, createdAt } of await tx.run(trouble, { runId: run.id })) {
        const next = isStillTrue(stall, run, createdAt) ? 'waiting' : 'passed'
        if (next !== inbox) await move(tx, run, next, eq(tx.tables.updates.id, id))
      }
    },

    clear: (tx, run) => move(tx, run, null),

    replied(tx, run, readUntil = Number.MAX_SAFE_INTEGER) {
      const { stall, createdAt } = tx.tables.updates
      return move(tx, run, null, and(ne(stall, 'terminal'), lte(createdAt, readUntil)))
    },

    async markDone(tx, userId, ids) {
      const { updates, runs } = tx.tables
      const named = await tx.orm
        .selectDistinct({ runId: updates.runId })
        .from(updates)
        .innerJoin(runs, eq(runs.id, updates.runId))
        .where(and(inArray(updates.id, ids), eq(runs.userId, userId)))
        .orderBy(updates.runId)
      for (const { runId } of named) await move(tx, { id: runId, userId }, null, inArray(updates.id, ids))
    },
  }
}

/** Each of the user's runs that has a report waiting, longest wait first. */
function waitingRuns(
  { orm, tables: { updates, runs } }: Connection,
  userId: string | Placeholder,
  limit: number | Placeholder,
) {
  return orm
    .select({ runId: updates.runId, latestAt: max(updates.createdAt).as('latest_at'), all: count().as('waiting') })
    .from(updates)
    .innerJoin(runs, eq(runs.id, updates.runId))
    .where(and(eq(runs.userId, userId), waits(updates)))
    .groupBy(updates.runId)
    .orderBy(sql`latest_at`)
    .limit(limit)
}

const runsWithReports = statement((connection) =>
  waitingRuns(connection, sql.placeholder('userId'), sql.placeholder('limit')),
)

/** How many rows `listReports` gives, up to `limit`. */
export async function countReports(tx: Tx, userId: string, limit: number): Promise<number> {
  return (await tx.run(runsWithReports, { userId, limit: Math.min(limit, mostReports) })).length
}

export async function listReports(tx: Tx, userId: string): Promise<Report[]> {
  const { updates, runs } = tx.tables
  const waiting = waitingRuns(tx, userId, mostReports).as('waiting_runs')
  const { id, stall, changes, createdAt } = updates
  const start = sql<string>`substr(${updates.message}, 1, 600)`
  const rows = await tx.orm
    .select({ id, stall, changes, createdAt, start, run: runs.context, progress: runs.progress, all: waiting.all })
    .from(waiting)
    .innerJoin(updates, and(eq(updates.runId, waiting.runId), eq(createdAt, waiting.latestAt), waits(updates)))
    .innerJoin(runs, eq(runs.id, updates.runId))
  return rows.sort(oldestFirst).map(({ stall, changes, run, progress, all, ...report }) => ({
    ...report,
    kind: stall ?? 'turn_ended',
    run: { ...run, task: progress?.task },
    changes: changes ?? undefined,
    earlier: Number(all) - 1,
  }))
}

const earlierShown = 50

export async function requireReport(
  { orm, tables: { updates, runs } }: Tx,
  userId: string,
  id: string,
): Promise<{ report: Row<'updates'>; earlier: Row<'updates'>[] }> {
  const [found] = await orm
    .select({ report: updates })
    .from(updates)
    .innerJoin(runs, eq(runs.id, updates.runId))
    .where(and(eq(updates.id, id), eq(runs.userId, userId), isNotNull(updates.stall)))
  if (!found) throw notFound('report')
  const { report } = found
  const earlier = await orm
    .select()
    .from(updates)
    .where(
      and(
        eq(updates.runId, report.runId),
        waits(updates),
        lte(updates.createdAt, report.createdAt),
        ne(updates.id, id),
      ),
    )
    .orderBy(desc(updates.createdAt))
    .limit(earlierShown)
  return { report, earlier }
}
