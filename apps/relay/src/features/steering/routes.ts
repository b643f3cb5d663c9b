import { actOf } from '../../common/audit.ts'
import type { Quotas } from '../../common/quotas.ts'
import type { Platform } from '../../platform/platform.ts'
import type { Questions } from '../questions/index.ts'
import type { Runs, Steering } from '../runs/index.ts'
import { createThreads } from './notes.ts'
import { remarksAsNotes } from './remarks.ts'
import { createStalls } from './stalls.ts'
import { createUpdates, type Updates } from './updates.ts'
import { createWatchRun } from './watching.ts'

/** A run's thread: its questions, its updates and the notes that its user sends it. */
export function mountThreads(
  platform: Platform,
  features: { quotas: Quotas; runs: Runs; steering: Steering; questions: Questions },
): Updates {
  const { router } = platform
  const threads = createThreads(platform, features.quotas)
  const updates = createUpdates(platform, features)
  const stalls = createStalls(platform, { steering: features.steering, updates })
  const watchRun = createWatchRun(platform, features)
  features.questions.observe(remarksAsNotes)
  platform.lifecycle.every('tell of lost runs', 5_000, stalls.tellOfLostRuns)

  router.handle('POST /updates', ({ caller, body, idempotencyKey }) => updates.post(caller, body, idempotencyKey))
  router.handle('GET /runs/:id/thread', ({ caller, params, query }) => threads.page(caller, params.id, query))
  router.handle('POST /runs/:id/notes', ({ caller, params, body, idempotencyKey }) =>
    threads.sendNote(caller, params.id, body, idempotencyKey),
  )
  router.handle('POST /runs/:id/progress', ({ caller, params, body, context }) =>
    stalls.report(caller, { ...body, run: { ...body.run, id: params.id } }, actOf(context, platform, caller)),
  )
  router.handle('POST /runs/:id/watch', ({ caller, params, query, body, context }) =>
    watchRun(caller, params.id, body, { seconds: query.wait, context }),
  )
  router.handle('GET /runs/:id/pending', ({ caller, params }) => threads.pending(caller, params.id))
  router.handle('POST /runs/:id/received', ({ caller, params, body }) =>
    threads.markReceived(caller, params.id, body.notes),
  )
  return updates
}
