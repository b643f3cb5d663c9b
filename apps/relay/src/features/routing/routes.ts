import type { Platform } from '../../platform/platform.ts'
import type { Questions } from '../questions/index.ts'
import { createClaims } from './claims.ts'
import { changeEscalation, readEscalation } from './cover.ts'
import { createEscalations } from './escalation.ts'
import { createHandOver } from './hand-over.ts'

export function mountRouting(platform: Platform, { questions }: { questions: Questions }): void {
  const { router, db, lifecycle } = platform
  const claims = createClaims(platform, questions)
  const escalations = createEscalations(platform, questions)
  const handOver = createHandOver(platform, questions)

  questions.observe({
    opened: escalations.arrived,
    routed: (tx, question, { recipientId }) => escalations.arrived(tx, question, recipientId),
  })
  lifecycle.every('escalate questions', 1_000, escalations.fireDue)

  router.handle('GET /escalation', ({ caller }) => db.read((tx) => readEscalation(tx, caller.userId)))
  router.handle('PATCH /escalation', async ({ caller, body }) => {
    const escalation = await db.write((tx) => changeEscalation(tx, caller, body))
    await escalations.fireDue()
    return escalation
  })
  router.handle('PUT /questions/:id/claim', ({ caller, params }) => claims.claim(caller, params.id))
  router.handle('DELETE /questions/:id/claim', ({ caller, params }) => claims.release(caller, params.id))
  router.handle('GET /questions/:id/hand-over', async ({ caller, params }) => ({
    items: await handOver.candidates(caller, params.id),
  }))
  router.handle('POST /questions/:id/hand-over', ({ caller, params, body }) => handOver.hand(caller, params.id, body))
}
