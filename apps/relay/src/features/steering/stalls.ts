import type { Progress } from '@beckon/contract'
import type { Act } from '../../common/audit.ts'
import { readSettings } from '../../common/settings-store.ts'
import { inBatches } from '../../db/index.ts'
import type { TokenCaller } from '../../platform/caller.ts'
import type { Platform } from '../../platform/platform.ts'
import { lockSteering, type Steering, takeLostRuns } from '../runs/index.ts'
import type { Updates } from './updates.ts'

/** A stall is stored as an update, so it has a place in the thread and notifies as one does. */
export type Stalls = {
  report(caller: TokenCaller, progress: Progress, act: Act): Promise<{ remoteMode: boolean }>
  tellOfLostRuns(): Promise<void>
}

export function createStalls(
  { db, clock }: Platform,
  { steering, updates }: { steering: Steering; updates: Updates },
): Stalls {
  return {
    report: (caller, progress, act) =>
      db.write(async (tx) => {
        await lockSteering(tx, caller.userId)
        const { remoteMode } = await readSettings(tx, caller.userId)
        if (!(remoteMode || progress.confirms || progress.lifts || progress.paused)) return { remoteMode }
        const run = await steering.record(tx, caller, progress, { act, remoteMode })
        if (remoteMode && progress.stall) await updates.addStall(tx, run, progress.stall, caller)
        return { remoteMode }
      }),

    tellOfLostRuns: () =>
      inBatches(db, async (tx, limit) => {
        const lost = await takeLostRuns(tx, clock.now(), limit)
        for (const run of lost) {
          if (run.progress?.state !== 'working') continue
          // One for a turn, however often its connection comes and goes.
          const stall = {
            id: `lost-${run.progress.since}`,
            kind: 'lost',
            message: run.progress.activity ?? '',
          } as const
          await updates.addStall(tx, run, stall)
        }
        return lost.length
      }),
  }
}
