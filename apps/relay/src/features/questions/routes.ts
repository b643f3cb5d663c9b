import { confirmationHeader } from '@beckon/contract'
import { fromCursor } from '../../platform/cursor.ts'
import type { Platform } from '../../platform/platform.ts'
import type { Asking } from './asking.ts'
import type { Calls } from './calls.ts'
import { announceQuestion, type Changes } from './changes.ts'
import type { Closing } from './closing.ts'
import type { Poll } from './polling.ts'
import { markSeen } from './store.ts'
import { pageOfQuestions, requireQuestion } from './view.ts'

type Parts = { asking: Asking; calls: Calls; changes: Changes; closing: Closing; poll: Poll }

export function serveQuestions(platform: Platform, { asking, calls, changes, closing, poll }: Parts): void {
  const { router, db, clock } = platform

  router.handle('POST /questions', ({ caller, body, idempotencyKey }) => asking.ask(caller, body, idempotencyKey))
  router.handle('POST /questions/sample', ({ caller }) => asking.askSample(caller))

  router.handle('GET /questions', ({ caller, query: { state, cursor, limit } }) =>
    db.read((tx) => pageOfQuestions(tx, caller, { state, after: fromCursor(cursor), limit }, clock.now())),
  )

  router.handle('GET /questions/:id', ({ caller, params, query, context }) =>
    poll(caller, params.id, query.wait, context),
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
  router.handle('POST /questions/:id/received', ({ caller, params }) => calls.markReceived(caller, params.id))
}
