import type { Platform } from '../../platform/platform.ts'
import type { Quotas } from '../quotas/index.ts'
import type { Runs } from '../runs/index.ts'
import type { SettingsChanges } from '../settings/index.ts'
import { createAsking } from './asking.ts'
import { createCalls } from './calls.ts'
import { type Changes, createChanges } from './changes.ts'
import { type Closing, createClosing } from './closing.ts'
import { createPoll } from './polling.ts'
import { serveQuestions } from './routes.ts'

export { markAnswerPassedOn } from './call-store.ts'
export { announceQuestion, type QuestionObserver } from './changes.ts'
export { type Claim, noClaim, releaseClaims, replaceClaim } from './claim-store.ts'
export { listQuestionKeys, loadQuestions } from './list-store.ts'
export { agentPresence } from './presence.ts'
export { findRecipients } from './recipient-store.ts'
export { deleteQuestions, findQuestionById, type QuestionKey, refreshRouted } from './store.ts'
export { addresseesOf, pageOfQuestions, requireQuestion, viewAnswer, viewQuestion, viewQuestions } from './view.ts'

export type Questions = Pick<Changes, 'observe' | 'route' | 'changed'> & Pick<Closing, 'withdrawMatching'>

export function mountQuestions(
  platform: Platform,
  { quotas, runs, settings }: { quotas: Quotas; runs: Runs; settings: SettingsChanges },
): Questions {
  const changes = createChanges(platform)
  const calls = createCalls(platform, { changes, runs })
  const asking = createAsking(platform, { changes, calls, quotas, runs })
  const closing = createClosing(platform, { changes })
  serveQuestions(platform, { asking, calls, changes, closing, poll: createPoll(platform, { quotas, calls }) })

  runs.observe({ livenessChanged: calls.onRunLivenessChanged })
  settings.observe(async (tx, userId, { remoteMode }) => {
    if (remoteMode === false) await closing.withdrawMatching(tx, userId, { kind: 'permission' })
  })
  platform.lifecycle.every('expire questions', 1_000, closing.expireDue)
  platform.lifecycle.every('give up on silent calls', 5_000, calls.giveUpOnSilent)

  const { observe, route, changed } = changes
  return { observe, route, changed, withdrawMatching: closing.withdrawMatching }
}
