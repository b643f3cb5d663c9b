import { type ControlAction, limits, type Progress, type Step } from '@beckon/contract'
import { type Act, recordAudit } from '../../common/audit.ts'
import { inBatches, type Row, type Tx } from '../../db/index.ts'
import { announce, topics } from '../../platform/announce.ts'
import type { TokenCaller, UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import type { Runs } from './service.ts'
import { activeControl, afterReport, afterRequest, controlAfter, isFresh } from './status.ts'
import * as store from './steering-store.ts'
import { isLive, requireRun } from './store.ts'

export type Steering = {
  /** Stores what the run's hooks have seen, and counts it as live. With remote mode off, it takes only a brake's news. */
  record(tx: Tx, caller: TokenCaller, progress: Progress, by: { act: Act; remoteMode: boolean }): Promise<Row<'runs'>>
  control(caller: UserCaller, id: string, action: ControlAction): Promise<void>
  steps(caller: UserCaller, id: string): Promise<Step[]>
  /** For when remote mode goes off: no task or step of the user's runs stays. A pause does, unless a person did it. */
  forget(tx: Tx, userId: string, byPerson: boolean): Promise<void>
  dropOldSteps(): Promise<void>
}

const stepsKeptMs = 24 * 3600 * 1000

/** Every change of a status reads it first, and so takes this. It is the user's, so that remote mode can share it. */
export const lockSteering = (tx: Tx, userId: string): PromiseLike<unknown> => tx.lock(`steering:${userId}`)

export function createSteering({ db, clock }: Platform, runs: Runs): Steering {
  return {
    async record(tx, caller, report, { act, remoteMode }) {
      const { now } = act
      const run = await runs.report(tx, caller, report.run)
      const id = newId(now)
      const status = remoteMode
        ? afterReport(run, report, now, id)
        : { progress: null, control: controlAfter(run, report, id) }
      await store.storeStatus(tx, run.id, status)
      if (remoteMode && isFresh(run, report) && report.steps.length > 0) {
        const added = report.steps.map((text) => ({ text, at: now }))
        const lines = [...(await store.findSteps(tx, run.id)), ...added].slice(-limits.steps)
        await store.storeSteps(tx, { runId: run.id, updatedAt: now, lines })
      }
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
        await store.storeStatus(tx, id, status)
        tx.wake(topics.news(id))
        announce(tx, caller.userId, { type: 'run', id })
      }),

    steps: (caller, id) => db.read(async (tx) => store.findSteps(tx, (await requireRun(tx, caller, id)).id)),

    async forget(tx, userId, byPerson) {
      await lockSteering(tx, userId)
      await store.forgetSteering(tx, userId)
      for (const run of byPerson ? await store.findControlled(tx, userId) : []) {
        if (activeControl(run)?.action !== 'pause') continue
        const control = { id: newId(clock.now()), action: 'resume', confirmed: false, lifted: true } as const
        await store.storeStatus(tx, run.id, { progress: null, control })
      }
      announce(tx, userId, { type: 'resync' })
    },

    dropOldSteps: () => inBatches(db, (tx, limit) => store.deleteStepsBefore(tx, clock.now() - stepsKeptMs, limit)),
  }
}
