import type { Quotas } from '../../common/quotas.ts'
import type { SettingsChanges } from '../../common/settings.ts'
import { topics } from '../../platform/announce.ts'
import type { Platform } from '../../platform/platform.ts'
import { createRuns, type Runs } from './service.ts'
import { createSteering, type Steering } from './steering.ts'

export function mountRuns(
  platform: Platform,
  { quotas, settings }: { quotas: Quotas; settings: SettingsChanges },
): { runs: Runs; steering: Steering } {
  const { router, lifecycle } = platform
  const runs = createRuns(platform, quotas)
  const steering = createSteering(platform, runs)
  lifecycle.every('end silent runs', 5_000, runs.endSilent)
  lifecycle.every('drop old steps', 600_000, steering.dropOldSteps)
  settings.observe(async (tx, userId, { remoteMode }, { kind }) => {
    if (remoteMode === false) await steering.forget(tx, userId, kind !== 'token')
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
  return { runs, steering }
}
