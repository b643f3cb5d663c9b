import { confirmationHeader } from '@beckon/contract'
import type { Quotas } from '../../common/quotas.ts'
import type { SettingsChanges } from '../../common/settings.ts'
import { inBatches, watchForJumps } from '../../db/index.ts'
import { fromCursor } from '../../platform/page.ts'
import type { Platform } from '../../platform/platform.ts'
import type { Runs } from '../runs/index.ts'
import { type Asking, createAsking } from './asking.ts'
import { type Calls, createCalls } from './calls.ts'
import { announceQuestion, type Changes, createChanges } from './changes.ts'
import { type Closing, createClosing } from './closing.ts'
import { indexEarlierAnswers } from './earlier.ts'
import { createReading, type Reading } from './reading.ts'
import { eraseSecrets, markSeen } from './store.ts'
import { requireQuestion } from './view.ts'

export { markAnswerPassedOn } from './calls.ts'
export { announceQuestion, type QuestionObserver, type Routing } from './changes.ts'
export { countAllOpen, listQuestionKeys, loadQuestions } from './list-store.ts'
export { eraseInput, withoutInput } from './permission-input.ts'
export {
  addresseesOf,
  type Claim,
  claimantsAmong,
  findRecipients,
  noClaim,
  releaseClaims,
  replaceClaim,
  retireRecipients,
  type Step,
  unshareClosed,
  whoWaits,
} from './recipients.ts'
export {
  changeOwner,
  closedOf,
  deleteQuestions,
  findBatch,
  findHeads,
  findQuestionById,
  type QuestionHead,
  type QuestionKey,
  viewKind,
} from './store.ts'
export {
  agentPresence,
  countWaiting,
  pageOfQuestions,
  requireQuestion,
  viewAnswer,
  viewQuestion,
  viewQuestions,
} from './view.ts'
export { countedVotes, needsAnswerFrom, votersOf } from './voters.ts'
export { recountVotes } from './voting.ts'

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
  serveQuestions(platform, { asking, calls, changes, closing, reading: createReading(platform, quotas) })

  runs.observe({ livenessChanged: calls.onRunLivenessChanged })
  settings.observe(async (tx, userId, { remoteMode }) => {
    if (remoteMode !== false) return
    for (const kind of ['permission', 'prompt'] as const)
      await closing.withdrawMatching(tx, { ownerId: userId, kind }, 'remote_off')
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

type Parts = { asking: Asking; calls: Calls; changes: Changes; closing: Closing; reading: Reading }

function serveQuestions(platform: Platform, { asking, calls, changes, closing, reading }: Parts): void {
  const { router, db, clock } = platform

  router.handle('POST /questions', ({ caller, body, idempotencyKey }) => asking.ask(caller, body, idempotencyKey))
  router.handle('POST /questions/sample', ({ caller }) => asking.askSample(caller))

  router.handle('GET /questions', ({ caller, query: { state, cursor, limit } }) =>
    reading.page(caller, { state, after: fromCursor(cursor), limit }),
  )

  router.handle('GET /questions/:id', ({ caller, params, query, context }) =>
    reading.poll(caller, params.id, query.wait, context),
  )

  router.handle('POST /questions/:id/seen', ({ caller, params: { id } }) =>
    db.write(async (tx) => {
      const firstSeen = await markSeen(tx, caller, id, clock.now())
      if (firstSeen) await announceQuestion(tx, firstSeen)
      await changes.seen(tx, firstSeen ?? (await requireQuestion(tx, caller, id)), caller.userId)
    }),
  )

  router.handle('POST /questions/:id/answer', ({ caller, params, body, idempotencyKey, context }) =>
    closing.answer(caller, params.id, body, idempotencyKey, context.req.header(confirmationHeader)),
  )
  router.handle('DELETE /questions/:id/vote', ({ caller, params }) => closing.takeVoteBack(caller, params.id))
  router.handle('POST /questions/:id/withdraw', ({ caller, params }) => closing.withdraw(caller, params.id))

  router.handle('POST /questions/:id/calls', ({ caller, params, body }) => calls.start(caller, params.id, body))
  router.handle('POST /questions/:id/calls/:callId/end', ({ caller, params, body }) =>
    calls.end(caller, params.id, params.callId, body.reason),
  )
  router.handle('POST /questions/:id/received', ({ caller, params, body }) =>
    calls.markReceived(caller, params.id, body.lostSecrets),
  )
}
