import type { Quotas } from '../../common/quotas.ts'
import type { Platform } from '../../platform/platform.ts'
import { createRuns, type Runs } from './runs.ts'

export { type Runs, runEndedTopic } from './runs.ts'
export {
  activeControl,
  afterReport,
  afterRequest,
  controlAfter,
  isFresh,
  isMidTurn,
  isStoppedInError,
  titleOf,
} from './status.ts'
export {
  clearLastUpdates,
  deleteEmptyRuns,
  deleteStepsBefore,
  findControlled,
  findLiveRuns,
  findRun,
  findSteps,
  forgetSteering,
  hasEnded,
  isLive,
  type Liveness,
  lapseRuns,
  pruneRuns,
  type Reach,
  reachOf,
  requireRun,
  type Sweep,
  type Swept,
  setLastUpdate,
  storeStatus,
  storeSteps,
  takeLostRuns,
} from './store.ts'

/** Keeps the record of each run. `steering` serves the routes. */
export function mountRuns(platform: Platform, { quotas }: { quotas: Quotas }): Runs {
  const runs = createRuns(platform, quotas)
  platform.lifecycle.every('mark silent runs', 5_000, runs.markSilent)
  return runs
}
