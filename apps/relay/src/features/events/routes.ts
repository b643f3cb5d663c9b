import type { RelayEvent } from '@beckon/contract'
import { streamSSE } from 'hono/streaming'
import type { Platform } from '../../platform/platform.ts'
import { onDisconnect } from '../../platform/watch.ts'
import type { Quotas } from '../quotas/index.ts'
import { followEvents } from './service.ts'

export function mountEvents(platform: Platform, { quotas }: { quotas: Quotas }): void {
  const { router, log } = platform
  router.handle('GET /events', ({ caller, context }) => {
    const release = quotas.hold(caller)
    const abort = new AbortController()
    onDisconnect(context, () => abort.abort())
    const checkAccess = () => router.authenticate(context, ['user'])
    const response = streamSSE(context, async (stream) => {
      stream.onAbort(() => abort.abort())
      const send = (event: RelayEvent) => stream.writeSSE({ event: event.type, data: JSON.stringify(event) })
      await followEvents(platform, { userId: caller.userId, checkAccess, send, signal: abort.signal })
        // The app reconnects, and that request is given the error.
        .catch((err) => log.debug({ err }, 'event stream ended'))
        .finally(release)
    })
    // Without these nginx holds the events back, and a compressing proxy may.
    response.headers.set('X-Accel-Buffering', 'no')
    response.headers.set('Cache-Control', 'no-store, no-transform')
    return response
  })
}
