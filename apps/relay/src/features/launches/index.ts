import { Id } from '@beckon/contract'
import * as z from 'zod'
import type { Quotas } from '../../common/quotas.ts'
import type { Platform } from '../../platform/platform.ts'
import { parseInput } from '../../platform/request-input.ts'
import { createMachines, type Machines } from './machines.ts'
import { createOutcomes } from './outcomes.ts'
import { createRequests } from './requests.ts'

export { type Machines, machineOfRun, viewMachine, wakeMachine } from './machines.ts'
export { pruneLaunches } from './store.ts'

const WithId = z.object({ id: Id })

/** Serves a user's launchers, and the requests to start, continue and end agents through them. */
export function mountLaunches(platform: Platform, { quotas }: { quotas: Quotas }): Machines {
  const { router, lifecycle } = platform
  const machines = createMachines(platform, quotas)
  const requests = createRequests(platform)
  const outcomes = createOutcomes(platform)
  machines.addSource(outcomes.pending)
  lifecycle.every('mark silent launchers', 5_000, machines.markOffline)
  lifecycle.every('fail overdue launches', 5_000, outcomes.expire)

  router.handle('GET /machines', async ({ caller }) => ({ items: await machines.list(caller) }))
  router.handle('DELETE /machines/:id', ({ caller, params }) => machines.forget(caller, params.id))
  router.handle('POST /machines/:id/watch', async ({ caller, params, query, body, context }) => {
    // A launcher makes up its own id.
    parseInput(WithId, params)
    return { requests: await machines.watch(caller, params.id, body, { seconds: query.wait, context }) }
  })

  router.handle('POST /launches', ({ caller, body, idempotencyKey, context }) =>
    requests.launch(caller, body, idempotencyKey, context),
  )
  router.handle('GET /launches', async ({ caller }) => ({ items: await requests.list(caller) }))
  router.handle('GET /launches/:id', ({ caller, params }) => requests.read(caller, params.id))
  router.handle('DELETE /launches/:id', ({ caller, params }) => requests.remove(caller, params.id))
  router.handle('GET /runs/:id/launcher', ({ caller, params }) => requests.ofRun(caller, params.id))
  router.handle('POST /runs/:id/launcher/end', async ({ caller, params, context }) => {
    await requests.end(caller, params.id, context)
    return requests.ofRun(caller, params.id)
  })

  router.handle('POST /launches/:id/take', async ({ caller, params, body }) => ({
    seconds: await outcomes.take(caller, params.id, body.taker),
  }))
  router.handle('POST /launches/:id/outcome', async ({ caller, params, body }) => ({
    state: await outcomes.report(caller, params.id, body),
  }))
  return machines
}
