import { limits, type Run, type RunReport } from '@beckon/contract'
import { type Quotas, rowBytes } from '../../common/quotas.ts'
import { inBatches, type Row, type Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import type { TokenCaller, UserCaller } from '../../platform/caller.ts'
import { notFound, RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { findOwnImages, holdAttachments } from '../attachments/index.ts'
import { activeControl, stateOf } from './status.ts'
import * as store from './store.ts'
import { askingRunIds, setLostAt } from './store.ts'

/** Callbacks run inside the write that made the change. */
export type RunObserver = {
  /** The run ended, or turned out to be live after all. */
  livenessChanged?(tx: Tx, run: Row<'runs'>): Promise<void>
}

export type Runs = {
  observe(observer: RunObserver): void
  /** Stores what a run says of itself, and counts it as live. */
  report(tx: Tx, caller: TokenCaller, report: RunReport): Promise<Row<'runs'>>
  list(caller: UserCaller): Promise<Run[]>
  read(caller: UserCaller, id: string): Promise<Run>
  /** Keeps the run live for one more watch, or longer if it asks. Gives that heartbeat's id, if the run exists. */
  renew(tx: Tx, caller: TokenCaller, id: string, first: RunReport | undefined): Promise<string | undefined>
  /** With a heartbeat's id, it ends the run only if no later heartbeat has come. */
  end(caller: TokenCaller, id: string, heartbeatId?: string): Promise<void>
  endSilent(): Promise<void>
}

/** How long a run stays live after its heartbeat should have been renewed, or before it sends its first. */
const graceSeconds = 30
/** A broken connection usually comes back within this time, so the user is not told of it sooner. */
const comeBackMs = 10_000

export const runEndedTopic = (id: string): string => `run-ended:${id}`

export function createRuns({ db, clock }: Platform, quotas: Quotas): Runs {
  const observers: RunObserver[] = []

  async function livenessChanged(tx: Tx, run: Row<'runs'>): Promise<void> {
    const lost = run.aliveUntil === null && run.progress?.state === 'working'
    if (lost || run.lostAt !== null) await setLostAt(tx, run.id, lost ? clock.now() + comeBackMs : null)
    announce(tx, run.userId, { type: 'run', id: run.id })
    for (const observer of observers) await observer.livenessChanged?.(tx, run)
  }

  async function revive(tx: Tx, caller: TokenCaller, id: string): Promise<void> {
    const revived = await store.reviveRun(tx, caller.tokenId, id, clock.now() + graceSeconds * 1000)
    if (revived) await livenessChanged(tx, revived)
  }

  async function report(tx: Tx, caller: TokenCaller, { aliveSeconds, ...context }: RunReport): Promise<Row<'runs'>> {
    const now = clock.now()
    // An icon that has gone is no reason to refuse a question.
    const icons = await findOwnImages(tx, caller, context.icon ? [context.icon] : [])
    const bytes = rowBytes(JSON.stringify(context))
    // Only a large context is worth a query to learn how much it grew.
    const before = bytes > 2 * rowBytes() ? await store.findRun(tx, caller, context.id) : undefined
    const growth = before ? bytes - rowBytes(JSON.stringify(before.context)) : 0
    const row = {
      id: context.id,
      userId: caller.userId,
      tokenId: caller.tokenId,
      startedAt: now,
      activeAt: now,
      aliveUntil: now + Math.ceil((aliveSeconds ?? graceSeconds) * 1000),
      heartbeatId: null,
      offlineAt: null,
      context: { ...context, icon: icons[0]?.id },
      lastUpdate: null,
      progress: null,
      control: null,
      lostAt: null,
    }
    let run = await store.upsertRun(tx, row)
    if (!run) {
      await revive(tx, caller, context.id)
      run = await store.upsertRun(tx, row)
    }
    if (!run) throw new RelayError('conflict', 'run.id: belongs to another token. Make up a random one for each run.')
    if (growth > 0 || run.startedAt === now) await quotas.store(tx, caller, before ? growth : bytes)
    await holdAttachments(tx, { runId: run.id }, icons)
    announce(tx, run.userId, { type: 'run', id: run.id })
    return run
  }

  async function view(tx: Tx, userId: string, rows: Row<'runs'>[]): Promise<Run[]> {
    const asking = await askingRunIds(tx, userId)
    const waiting = await store.waitingStalls(
      tx,
      rows.map(({ id }) => id),
    )
    return rows.map((run) => {
      const { progress, startedAt, activeAt, lastUpdate } = run
      const control = activeControl(run)
      const live = store.isLive(run, clock.now())
      const lost = !live && progress?.state === 'working'
      return {
        ...run.context,
        live,
        offlineAt: run.offlineAt,
        state: stateOf(run, { live, asking: asking.has(run.id) }),
        since: progress?.since ?? null,
        task: progress?.task ?? null,
        activity: progress?.activity ?? null,
        stall: lost ? 'lost' : (progress?.stall ?? null),
        waiting: waiting.get(run.id) ?? null,
        controls: (live && progress?.controls) || [],
        control: control && { action: control.action, confirmed: control.confirmed },
        startedAt,
        activeAt,
        lastUpdate,
      }
    })
  }

  return {
    observe: (observer) => void observers.push(observer),
    report,

    list: ({ userId }) => db.read(async (tx) => view(tx, userId, await store.listRuns(tx, userId, limits.page))),

    read: (caller, id) =>
      db.read(async (tx) => {
        const row = await store.findRun(tx, caller, id)
        const [run] = row ? await view(tx, caller.userId, [row]) : []
        if (!run) throw notFound('run')
        return run
      }),

    async renew(tx, caller, id, first) {
      const heartbeatId = newId(clock.now())
      const seconds = Math.max(limits.pollSeconds + graceSeconds, first?.aliveSeconds ?? 0)
      const aliveUntil = clock.now() + Math.ceil(seconds * 1000)
      const renewal = { id, tokenId: caller.tokenId, heartbeatId, aliveUntil }
      if (await store.renewRun(tx, renewal)) return heartbeatId
      if (await store.findRun(tx, caller, id)) await revive(tx, caller, id)
      else if (first) await report(tx, caller, { ...first, id })
      else return undefined
      return (await store.renewRun(tx, renewal)) ? heartbeatId : undefined
    },

    end: (caller, id, heartbeatId) =>
      db.write(async (tx) => {
        const run = await store.endRun(tx, caller.tokenId, id, heartbeatId)
        if (run) {
          tx.wake(runEndedTopic(id))
          await livenessChanged(tx, run)
        } else if (!(await store.findRun(tx, caller, id))) throw notFound('run')
      }),

    endSilent: () =>
      inBatches(db, async (tx, limit) => {
        const ended = await store.endLapsedRuns(tx, clock.now(), limit)
        for (const run of ended) await livenessChanged(tx, run)
        return ended.length
      }),
  }
}
