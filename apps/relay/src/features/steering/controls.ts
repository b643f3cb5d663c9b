// What a run's hooks report (steps and stalls), and what its user asks of it (pause, resume and stop).
import type { ControlAction, Progress, Step } from '@beckon/contract'
import { type Act, recordAudit } from '../../common/audit.ts'
import { readSettings } from '../../common/settings.ts'
import { inBatches, type Row, type Tx } from '../../db/index.ts'
import { announce, topics } from '../../platform/announce.ts'
import type { TokenCaller, UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import type { Questions } from '../questions/index.ts'
import {
  activeControl,
  afterReport,
  afterRequest,
  controlAfter,
  deleteStepsBefore,
  findControlled,
  findRun,
  findSteps,
  forgetSteering,
  isFresh,
  isLive,
  isMidTurn,
  type Runs,
  requireRun,
  storeStatus,
  takeLostRuns,
} from '../runs/index.ts'
import type { Reports } from './reports.ts'
import { eraseWords, recordSteps, stepsKeptMs } from './steps.ts'
import { hostsToldOffline } from './store.ts'
import type { Updates } from './updates.ts'

type Steering = {
  /** Stores what the run's hooks have seen, and counts it as live. With remote mode off, it takes only a brake's news. */
  record(
    tx: Tx,
    caller: TokenCaller,
    progress: Progress,
    by: { act: Act; remoteMode: boolean; sendsWords: boolean },
  ): Promise<Row<'runs'>>
  control(caller: UserCaller, id: string, action: ControlAction): Promise<void>
  steps(caller: UserCaller, id: string): Promise<Step[]>
  /**
   * Deletes the tasks and steps of the user's runs when remote mode goes off. Pauses are lifted only if a person turned
   * it off.
   */
  forget(tx: Tx, userId: string, byPerson: boolean): Promise<void>
  forgetWords(tx: Tx, userId: string): Promise<void>
  dropOldSteps(): Promise<void>
}

/**
 * Every change of a status reads it first, and so must hold this lock. It is one for each user, so that turning remote
 * mode off can take it too.
 */
const lockSteering = (tx: Tx, userId: string): PromiseLike<unknown> => tx.lock(`steering:${userId}`)

export function createSteering({ db, clock }: Platform, runs: Runs): Steering {
  return {
    async record(tx, caller, report, { act, remoteMode, sendsWords }) {
      const { now } = act
      const run = await runs.report(tx, caller, report.run)
      const id = newId(now)
      const status = remoteMode
        ? afterReport(run, report, now, id)
        : { progress: null, control: controlAfter(run, report, id) }
      await storeStatus(tx, run.id, status)
      if (remoteMode) await recordSteps(tx, run, report, { now, sendsWords })
      if (activeControl(status)?.id !== activeControl(run)?.id) tx.wake(topics.news(run.id))
      if (activeControl(run)?.action === 'pause' && !activeControl(status)) {
        await recordAudit(tx, { ...act, action: 'token.resumed', user: caller.name, detail: caller.tokenLabel })
      }
      return { ...run, ...status }
    },

    control: (caller, id, action) =>
      db.write(async (tx) => {
        await lockSteering(tx, caller.userId)
        const run = await requireRun(tx, caller, id)
        if (!isLive(run, clock.now())) throw new RelayError('run_ended', 'This run has ended.')
        const status = afterRequest(run, action, newId(clock.now()))
        if ('refusal' in status) throw new RelayError('conflict', status.refusal)
        await storeStatus(tx, id, status)
        tx.wake(topics.news(id))
        announce(tx, caller.userId, { type: 'run', id })
      }),

    steps: (caller, id) => db.read(async (tx) => findSteps(tx, (await requireRun(tx, caller, id)).id)),

    async forget(tx, userId, byPerson) {
      await lockSteering(tx, userId)
      await forgetSteering(tx, userId)
      for (const run of byPerson ? await findControlled(tx, userId) : []) {
        if (activeControl(run)?.action !== 'pause') continue
        const control = { id: newId(clock.now()), action: 'resume', confirmed: false, lifted: true } as const
        await storeStatus(tx, run.id, { progress: null, control })
      }
      announce(tx, userId, { type: 'resync' })
    },

    async forgetWords(tx, userId) {
      await lockSteering(tx, userId)
      await eraseWords(tx, userId)
      announce(tx, userId, { type: 'resync' })
    },

    dropOldSteps: () => inBatches(db, (tx, limit) => deleteStepsBefore(tx, clock.now() - stepsKeptMs, limit)),
  }
}

/** A stall is stored as an update, so it has a place in the thread and notifies as one does. */
type Stalls = {
  report(caller: TokenCaller, progress: Progress, act: Act): Promise<{ remoteMode: boolean }>
  tellOfLostRuns(): Promise<void>
}

/** A machine's runs fall silent within this time of each other, since each has a watch of its own. */
const sameOutageMs = 120_000

export function createStalls(
  { db, clock }: Platform,
  {
    steering,
    updates,
    reports,
    questions,
  }: { steering: Steering; updates: Updates; reports: Reports; questions: Questions },
): Stalls {
  /** Once for a turn, however often its shim comes and goes. */
  const tellOfDeath = (tx: Tx, run: Row<'runs'>): Promise<void> =>
    updates.addStall(tx, run, {
      id: `lost-${run.progress?.since}`,
      kind: 'lost',
      message: run.progress?.activity ?? '',
    })

  /** Once for the machine, in the thread of the first of its runs. */
  async function tellOfOutage(tx: Tx, run: Row<'runs'>, offlineAt: number): Promise<void> {
    await tx.lock(`offline:${run.userId}`)
    if ((await hostsToldOffline(tx, run.userId, offlineAt - sameOutageMs)).includes(run.context.host)) return
    // A sleeping laptop wakes for moments. That is no new outage unless the run did something in between.
    await updates.addStall(tx, run, { id: `offline-${run.activeAt}`, kind: 'offline', message: '' })
  }

  return {
    report: (caller, progress, act) =>
      db.write(async (tx) => {
        await lockSteering(tx, caller.userId)
        const { remoteMode, sendsWords } = await readSettings(tx, caller.userId)
        if (!(remoteMode || progress.confirms || progress.lifts || progress.paused)) return { remoteMode }
        const before = progress.typed || progress.confirms ? await findRun(tx, caller, progress.run.id) : undefined
        const run = await steering.record(tx, caller, progress, { act, remoteMode, sendsWords })
        // The machine knows only the questions that a call waits on at that moment.
        if (before?.control?.action === 'stop' && !before.control.confirmed && run.control?.confirmed) {
          await questions.withdrawMatching(tx, { ownerId: run.userId, runId: run.id }, 'stopped')
        }
        if (!remoteMode) return { remoteMode }
        // A report that comes twice must not take what has begun to wait since.
        if (progress.typed && before && isFresh(before, progress)) {
          await reports.clear(tx, run)
          // The machine ends the client's own prompts, since a subagent's outlasts what the person typed.
          await questions.withdrawMatching(
            tx,
            { ownerId: run.userId, runId: run.id, kind: 'question', routed: false },
            'terminal',
          )
        }
        if (progress.stall) await updates.addStall(tx, run, progress.stall, caller)
        await reports.review(tx, run)
        return { remoteMode }
      }),

    tellOfLostRuns: () =>
      inBatches(db, async (tx, limit) => {
        const lost = await takeLostRuns(tx, clock.now(), limit)
        for (const run of lost.filter(isMidTurn)) {
          if (run.offlineAt === null) await tellOfDeath(tx, run)
          else await tellOfOutage(tx, run, run.offlineAt)
        }
        return lost.length
      }),
  }
}
