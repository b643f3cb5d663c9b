import type { Quotas } from '../../common/quotas.ts'
import type { SettingsChanges } from '../../common/settings.ts'
import { inBatches, watchForJumps } from '../../db/index.ts'
import type { Platform } from '../../platform/platform.ts'
import type { Runs } from '../runs/index.ts'
import { createAsking } from './asking.ts'
import { type Calls, createCalls } from './calls.ts'
import { type Changes, createChanges } from './changes.ts'
import { type Closing, createClosing } from './closing.ts'
import { indexEarlierAnswers } from './earlier.ts'
import { createPoll } from './polling.ts'
import { serveQuestions } from './routes.ts'
import { eraseSecrets } from './store.ts'

export { changeOwner, closedOf, findBatch } from './bulk-store.ts'
export { markAnswerPassedOn } from './call-store.ts'
export { announceQuestion, type QuestionObserver, type Routing } from './changes.ts'
export { type Claim, claimantsAmong, noClaim, releaseClaims, replaceClaim } from './claim-store.ts'
export { viewKind } from './kind.ts'
export { listQuestionKeys, loadQuestions } from './list-store.ts'
export { agentPresence } from './presence.ts'
export { eraseInput, withoutInput } from './prompt-input.ts'
export { findRecipients, retireRecipients, type Step } from './recipient-store.ts'
export { deleteQuestions, findHeads, findQuestionById, type QuestionHead, type QuestionKey } from './store.ts'
export { countWaiting, pageOfQuestions, requireQuestion, viewAnswer, viewQuestion, viewQuestions } from './view.ts'
export { needsAnswerFrom, votersOf } from './voters.ts'
export { recountVotes } from './voting.ts'
export { addresseesOf, whoWaits } from './waiting.ts'

export type Questions = Pick<Calls, 'reconnect'> &
  Pick<Changes, 'observe' | 'route' | 'changed'> &
  Pick<Closing, 'answer' | 'withdrawOrphans' | 'withdrawMatching'>

export function mountQuestions(
  platform: Platform,
  { quotas, runs, settings }: { quotas: Quotas; runs: Runs; settings: SettingsChanges },
): Questions {
  const changes = createChanges(platform)
  const calls = createCalls(platform, { changes, runs })
  const asking = createAsking(platform, { changes, calls, quotas, runs })
  const closing = createClosing(platform, { changes })
  serveQuestions(platform, { asking, calls, changes, closing, poll: createPoll(platform, quotas) })

  runs.observe({ livenessChanged: calls.onRunLivenessChanged })
  settings.observe(async (tx, userId, { remoteMode }) => {
    if (remoteMode !== false) return
    for (const kind of ['permission', 'prompt'] as const) await closing.withdrawMatching(tx, { ownerId: userId, kind })
  })
  platform.lifecycle.every('expire questions', 1_000, closing.expireDue)
  platform.lifecycle.every('withdraw orphaned questions', 5_000, closing.withdrawOrphans)
  const sweepTime = watchForJumps(platform)
  platform.lifecycle.every('erase sealed secrets', 60_000, async () => {
    const { now } = await sweepTime()
    await inBatches(platform.db, (tx, limit) => eraseSecrets(tx, now, limit))
  })
  platform.lifecycle.every('index earlier answers', 3_600_000, () => indexEarlierAnswers(platform))
  platform.lifecycle.every('give up on silent calls', 5_000, calls.giveUpOnSilent)

  const { observe, route, changed } = changes
  const { answer, withdrawOrphans, withdrawMatching } = closing
  return { reconnect: calls.reconnect, observe, route, changed, answer, withdrawOrphans, withdrawMatching }
}
