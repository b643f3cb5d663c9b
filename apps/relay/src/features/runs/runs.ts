import { limits, type Run, type RunReport } from '@beckon/contract'
import { type Quotas, rowBytes } from '../../common/quotas.ts'
import { inBatches, type Row, type Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import type { TokenCaller, UserCaller } from '../../platform/caller.ts'
import { notFound, RelayError } from '../../platform/errors.ts'
import { sortable } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { findOwnImages, holdAttachments } from '../attachments/index.ts'
import { activeControl, isMidTurn, isStoppedInError, stateOf, titleOf } from './status.ts'
import * as store from './store.ts'
import { askingRunIds, setLostAt } from './store.ts'

/** Callbacks run inside the write that made the change. */
type RunObserver = {
  /** The run ended, went offline, or came back. */
  livenessChanged?(tx: Tx, run: Row<'runs'>): Promise<void>
}

export type Runs = {
  observe(observer: RunObserver): void
  /** Stores what a run says of itself, and counts it as live. */
  report(tx: Tx, caller: TokenCaller, report: RunReport): Promise<Row<'runs'>>
  list(caller: UserCaller): Promise<Run[]>
  read(caller: UserCaller, id: string): Promise<Run>
  /** Keeps the run live for one more watch, or longer if it asks. Gives that heartbeat's id, if the watch counts. */
  renew(tx: Tx, caller: TokenCaller, id: string, sequence: number, first?: RunReport): Promise<string | undefined>
  /** The run's machine says that it has ended. Its watches up to `sequence` may still be on their way. */
  end(caller: TokenCaller, id: string, sequence: number): Promise<void>
  /** A watch's connection broke. The run is offline, unless a later heartbeat has come. */
  disconnect(id: string, heartbeatId: string): Promise<void>
  markSilent(): Promise<void>
}

/** How long a run stays live after its heartbeat should have been renewed, or before it sends its first. */
const graceSeconds = 30
/** A restarted shim, or a network that was cut, is usually back within this time, so the user is not told sooner. */
const comeBackMs = { ended: 10_000, offline: 30_000 }
/** A machine may sleep through a weekend. */
const longestOfflineMs = 3 * 24 * 3600 * 1000

/** Wakes a watch that is still held for a run that counts as ended or offline, so that its next one puts that right. */
export const runEndedTopic = (id: string): string => `run-ended:${id}`

const heartbeatOf = (sequence: number): string => sortable(sequence, 12)

/** One that has been offline for too long has ended as well, but nothing says that it died. */
const isLost = (run: Row<'runs'>, now: number): boolean =>
  !store.isLive(run, now) && run.offlineAt === null && isMidTurn(run)

export function createRuns({ db, clock }: Platform, quotas: Quotas): Runs {
  const observers: RunObserver[] = []

  async function livenessChanged(tx: Tx, run: Row<'runs'>): Promise<void> {
    const reach = store.reachOf(run, clock.now())
    const isNews = reach === 'offline' ? isMidTurn(run) : isLost(run, clock.now())
    const lostAt = isNews && reach !== 'online' ? clock.now() + comeBackMs[reach] : null
    if (lostAt !== run.lostAt) await setLostAt(tx, run.id, lostAt)
    announce(tx, run.userId, { type: 'run', id: run.id })
    for (const observer of observers) await observer.livenessChanged?.(tx, run)
  }

  async function revive(tx: Tx, renewal: store.Renewal): Promise<boolean> {
    const revived = await store.reviveRun(tx, renewal)
    if (revived) await livenessChanged(tx, revived)
    return revived !== undefined
  }

  const offlineFromNow = (): store.Offline => ({ offlineAt: clock.now(), aliveUntil: clock.now() + longestOfflineMs })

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
      // A report has no place among the watches, so it counts as later than any end.
      const heartbeatId = heartbeatOf(2 ** 48 - 1)
      await revive(tx, { id: row.id, tokenId: row.tokenId, aliveUntil: row.aliveUntil, heartbeatId })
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
      const reach = store.reachOf(run, clock.now())
      const live = reach !== 'ended'
      const canBrake = !run.context.missing?.some((what) => what !== 'wake')
      const stall = isStoppedInError(run) ? null : (progress?.stall ?? null)
      return {
        ...run.context,
        live,
        offlineAt: reach === 'offline' ? (run.offlineAt ?? run.aliveUntil) : null,
        state: stateOf(run, { live, asking: asking.has(run.id) }),
        since: progress?.since ?? null,
        title: titleOf(run),
        task: progress?.task ?? null,
        activity: progress?.activity ?? null,
        stall: isLost(run, clock.now()) ? 'lost' : stall,
        resetsAt: (stall === 'error' && progress?.resetsAt) || null,
        waiting: waiting.get(run.id) ?? null,
        controls: (live && canBrake && progress?.controls) || [],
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

    async renew(tx, caller, id, sequence, first) {
      const heartbeatId = heartbeatOf(sequence)
      const seconds = Math.max(limits.pollSeconds + graceSeconds, first?.aliveSeconds ?? 0)
      const aliveUntil = clock.now() + Math.ceil(seconds * 1000)
      const renewal = { id, tokenId: caller.tokenId, heartbeatId, aliveUntil }
      if (await store.renewRun(tx, renewal)) return heartbeatId
      if (await store.findRun(tx, caller, id)) {
        if (await revive(tx, renewal)) return heartbeatId
        // The run's end has overtaken this watch. If its process lives on, the next one revives the run.
        tx.wake(runEndedTopic(id))
        return undefined
      }
      if (!first) return undefined
      await report(tx, caller, { ...first, id })
      return (await store.renewRun(tx, renewal)) ? heartbeatId : undefined
    },

    end: ({ tokenId }, id, sequence) =>
      db.write(async (tx) => {
        // Also for a run that has ended already, since each of its processes tells of the end.
        if (!(await store.setHeartbeat(tx, { id, tokenId, heartbeatId: heartbeatOf(sequence) }))) throw notFound('run')
        const run = await store.endRun(tx, id)
        if (!run) return
        tx.wake(runEndedTopic(id))
        await livenessChanged(tx, run)
      }),

    disconnect: (id, heartbeatId) =>
      db.write(async (tx) => {
        const run = await store.markOffline(tx, { id, heartbeatId, ...offlineFromNow() })
        if (run) await livenessChanged(tx, run)
      }),

    markSilent: () =>
      inBatches(db, async (tx, limit) => {
        const offline = await store.markLapsedOffline(tx, offlineFromNow(), limit)
        // A relay that slept along with the machine still holds their watches.
        for (const { id } of offline) tx.wake(runEndedTopic(id))
        const ended = await store.endLapsedRuns(tx, clock.now(), limit)
        for (const run of [...offline, ...ended]) await livenessChanged(tx, run)
        return Math.max(offline.length, ended.length)
      }),
  }
}
