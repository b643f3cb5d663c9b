import type { Platform } from '../../platform/platform.ts'
import type { Quotas } from '../quotas/index.ts'
import type { Runs } from '../runs/index.ts'
import { createThreads } from './service.ts'
import { createUpdates, type Updates } from './updates.ts'

/** A run's thread: its questions, its updates and the notes that its user sends it. */
export function mountThreads(platform: Platform, features: { quotas: Quotas; runs: Runs }): Updates {
  const { router } = platform
  const threads = createThreads(platform)
  const updates = createUpdates(platform, features)

  router.handle('POST /updates', ({ caller, body, idempotencyKey }) => updates.post(caller, body, idempotencyKey))
  router.handle('GET /runs/:id/thread', ({ caller, params, query }) => threads.page(caller, params.id, query))
  router.handle('POST /runs/:id/notes', ({ caller, params, body, idempotencyKey }) =>
    threads.sendNote(caller, params.id, body, idempotencyKey),
  )
  router.handle('GET /runs/:id/pending', ({ caller, params }) => threads.pending(caller, params.id))
  router.handle('POST /runs/:id/received', ({ caller, params, body }) =>
    threads.markReceived(caller, params.id, body.notes),
  )
  return updates
}
