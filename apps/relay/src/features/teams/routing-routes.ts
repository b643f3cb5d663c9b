import { actOf } from '../../common/audit.ts'
import type { Platform } from '../../platform/platform.ts'
import type { Questions } from '../questions/index.ts'
import { createClaims } from './claims.ts'
import { changeEscalation, readEscalation, readStaying } from './cover.ts'
import { createEscalations, type Escalations } from './escalation.ts'
import { createHandOver } from './hand-over.ts'

export type Reviews = Pick<Escalations, 'reviewDue'>

export function mountRouting(platform: Platform, { questions }: { questions: Questions }): Reviews {
  const { router, db, clock, lifecycle } = platform
  const escalations = createEscalations(platform, questions)
  const claims = createClaims(platform, questions, escalations)
  const handOver = createHandOver(platform, questions, escalations)

  questions.observe({ opened: escalations.opened })
  lifecycle.every('escalate questions', 1_000, escalations.reviewDue)
  lifecycle.every('find parked questions', 24 * 3_600_000, escalations.markParked)

  router.handle('GET /escalation', ({ caller }) => db.read((tx) => readEscalation(tx, caller.userId)))
  router.handle('GET /escalation/staying', ({ caller }) => readStaying(db, caller.userId, clock.now()))
  router.handle('PATCH /escalation', async ({ caller, body }) => {
    const escalation = await db.write((tx) => changeEscalation(tx, caller, body, clock.now()))
    await escalations.reviewDue()
    return escalation
  })
  router.handle('PUT /questions/:id/claim', ({ caller, params, context }) =>
    claims.claim(caller, params.id, actOf(context, platform, caller)),
  )
  router.handle('DELETE /questions/:id/claim', ({ caller, params, context }) =>
    claims.release(caller, params.id, actOf(context, platform, caller)),
  )
  router.handle('GET /questions/:id/hand-over', async ({ caller, params }) => ({
    items: await handOver.candidates(caller, params.id),
  }))
  router.handle('POST /questions/:id/hand-over', ({ caller, params, body, context }) =>
    handOver.hand(caller, params.id, body, actOf(context, platform, caller)),
  )
  return escalations
}
