// How a request leaves the state `requested`: its machine takes it and reports, or its time runs out.
import { type Launch, limits, type MachineRequest, type Outcome } from '@beckon/contract'
import { and, eq, gt, isNull, lte, or, type SQL, sql } from 'drizzle-orm'
import { recordAudit } from '../../common/audit.ts'
import { readSettings } from '../../common/settings.ts'
import { inBatches, statement, type Tables, type Tx } from '../../db/index.ts'
import type { TokenCaller } from '../../platform/caller.ts'
import { notFound } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { getUser } from '../accounts/index.ts'
import { findRun } from '../runs/index.ts'
import { findMachine, type RequestSource } from './machines.ts'
import { announceLaunch, type Failure, failures, findLaunch, type LaunchRow } from './store.ts'

type Outcomes = {
  pending: RequestSource
  /** Gives the seconds within which this taker may start it. */
  take(caller: TokenCaller, id: string, taker: string): Promise<number>
  report(caller: TokenCaller, id: string, outcome: Outcome): Promise<Launch['state']>
  expire(): Promise<void>
}

type Started = { state: 'started' } & Partial<Pick<LaunchRow, 'runId' | 'terminal' | 'prompt'>>

const lifeMs = limits.launchSeconds * 1000
/** A client that starts at the last moment still has this long to show that it has. */
const reportingMs = 20_000
/** Until then, the person is still looking at the launch's page. */
const watchedMs = 20_000

/** A literal, or the planners cannot tell that the index applies. */
const isRequested = ({ state }: Tables['launches']): SQL => sql`${state} = 'requested'`

const overdue = statement(({ orm, tables: { launches } }) =>
  orm
    .select()
    .from(launches)
    .where(and(isRequested(launches), lte(launches.createdAt, sql.placeholder('madeBy'))))
    .limit(sql.placeholder('limit')),
)

export function createOutcomes({ db, clock }: Platform): Outcomes {
  const isOverdue = ({ createdAt }: LaunchRow): boolean => createdAt <= clock.now() - lifeMs

  /** Gives the state that the launch is left in, which another write may have decided first. */
  async function settle(tx: Tx, { id }: LaunchRow, outcome: Failure | Started): Promise<Launch['state']> {
    const { launches } = tx.tables
    const [row] = await tx.orm
      .update(launches)
      .set(outcome)
      .where(and(eq(launches.id, id), isRequested(launches)))
      .returning()
    if (!row) return (await findLaunch(tx, id))?.state ?? 'failed'
    announceLaunch(tx, row)
    if (row.state === 'failed' && row.kind !== 'end' && clock.now() - row.createdAt > watchedMs) {
      const user = (await getUser(tx, row.userId)).name
      await recordAudit(tx, { action: 'launch.failed', user, detail: row.folder, now: clock.now() })
    }
    return row.state
  }

  async function requireOwn(tx: Tx, caller: TokenCaller, id: string): Promise<LaunchRow> {
    const row = await findLaunch(tx, id)
    if (!row || !(await findMachine(tx, caller, row.machineId))) throw notFound('launch')
    return row
  }

  return {
    async pending({ orm, tables: { launches } }, machineId) {
      const inTime = gt(launches.createdAt, clock.now() - lifeMs)
      const rows = await orm
        .select()
        .from(launches)
        .where(and(eq(launches.machineId, machineId), isRequested(launches), inTime))
        .orderBy(launches.createdAt, launches.id)
        .limit(limits.page / 2)
      return rows.map(asRequest)
    },

    take: (caller, id, taker) =>
      db.write(async (tx) => {
        const { launches } = tx.tables
        const row = await requireOwn(tx, caller, id)
        const wouldBeUnseen = row.kind !== 'end' && !(await readSettings(tx, caller.userId)).remoteMode
        if (wouldBeUnseen) await settle(tx, row, failures.remoteModeOff)
        const taken = await tx.orm
          .update(launches)
          .set({ taker })
          .where(and(eq(launches.id, id), isRequested(launches), or(isNull(launches.taker), eq(launches.taker, taker))))
          .returning({ id: launches.id })
        return taken.length > 0 ? Math.max(0, row.createdAt + lifeMs - reportingMs - clock.now()) / 1000 : 0
      }),

    report: (caller, id, { runId, terminal, failure }) =>
      db.write(async (tx) => {
        const row = await requireOwn(tx, caller, id)
        if (row.state !== 'requested') return row.state
        if (failure) return settle(tx, row, { state: 'failed', ...failure })
        if (row.kind === 'end') return settle(tx, row, { state: 'started' })
        if (isOverdue(row)) return settle(tx, row, failures.expired)
        // The launcher's word is not enough, since the person sees an agent only through its hooks.
        const run = await findRun(tx, caller, row.runId ?? runId ?? '')
        if (!run?.progress || run.activeAt < row.createdAt) return row.state
        return settle(tx, row, { state: 'started', runId: run.id, terminal, prompt: null })
      }),

    expire: () =>
      inBatches(db, async (tx, limit) => {
        const rows = await tx.run(overdue, { madeBy: clock.now() - lifeMs, limit })
        for (const row of rows) await settle(tx, row, failures.expired)
        return rows.length
      }),
  }
}

function asRequest({ id, kind, runId, folder, client, worktree, prompt }: LaunchRow): MachineRequest {
  if (kind === 'end') return { kind, id, runId: runId ?? '' }
  if (kind === 'continue') return { kind, id, runId: runId ?? '', prompt: prompt ?? '' }
  return { kind, id, folder: folder ?? '', client: client ?? '', worktree, prompt: prompt ?? '' }
}
