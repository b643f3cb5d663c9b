import { limits } from '@beckon/contract'
import { topics } from '../../platform/announce.ts'
import { notFound } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { Watch } from '../../platform/watch.ts'
import type { Quotas } from '../quotas/index.ts'
import type { SettingsChanges } from '../settings/index.ts'
import { createRuns, type Runs, runEndedTopic } from './service.ts'
import { createSteering, type Steering } from './steering.ts'

export function mountRuns(
  platform: Platform,
  { quotas, settings }: { quotas: Quotas; settings: SettingsChanges },
): { runs: Runs; steering: Steering } {
  const { router, lifecycle, db } = platform
  const runs = createRuns(platform, quotas)
  const steering = createSteering(platform, runs)
  lifecycle.every('end silent runs', 5_000, runs.endSilent)
  lifecycle.every('drop old steps', 600_000, steering.dropOldSteps)
  settings.observe(async (tx, userId, { remoteMode }) => {
    if (remoteMode === false) await steering.forget(tx, userId)
    if (remoteMode !== undefined) tx.wake(topics.remoteMode(userId))
  })

  router.handle('GET /runs', async ({ caller }) => ({ items: await runs.list(caller) }))
  router.handle('GET /runs/:id', ({ caller, params }) => runs.read(caller, params.id))
  router.handle('GET /runs/:id/steps', async ({ caller, params }) => ({
    items: await steering.steps(caller, params.id),
  }))
  router.handle('POST /runs/:id/control', async ({ caller, params, body }) => {
    await steering.control(caller, params.id, body.action)
    return runs.read(caller, params.id)
  })
  router.handle('POST /runs/:id/end', ({ caller, params }) => runs.end(caller, params.id))

  // A killed shim says no goodbye, but its system closes this connection for it.
  router.handle('POST /runs/:id/heartbeat', async ({ caller, params, query, body, context }) => {
    const release = quotas.hold(caller)
    const seconds = Math.min(query.wait, limits.pollSeconds)
    const watch = new Watch(platform, {
      context,
      topics: [topics.access(caller.userId), runEndedTopic(params.id)],
      seconds,
    })
    try {
      const heartbeatId = await db.write((tx) => runs.renew(tx, caller, params.id, { first: body.run }))
      if (!heartbeatId) throw notFound('run')
      // A wake-up ends the hold too. Hooks share a run, and when one ends it, the next heartbeat of another revives it.
      await watch.next()
      if (watch.ended === 'disconnected') await runs.end(caller, params.id, heartbeatId)
      else if (!watch.ended) await router.authenticate(context, ['token'])
    } finally {
      watch.close()
      release()
    }
  })
  return { runs, steering }
}
