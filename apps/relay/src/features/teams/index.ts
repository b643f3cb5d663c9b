import type { Context } from 'hono'
import { actOf } from '../../common/audit.ts'
import { lockTeams } from '../../common/visibility.ts'
import type { UserCaller } from '../../platform/caller.ts'
import type { Platform } from '../../platform/platform.ts'
import type { SignIn } from '../accounts/index.ts'
import type { Questions } from '../questions/index.ts'
import { createClaims } from './claims.ts'
import { changeEscalation, readEscalation, readStaying } from './cover.ts'
import { createEscalations, type Escalations } from './escalation.ts'
import { createHandOver } from './hand-over.ts'
import { reviewTeamsOf } from './membership.ts'
import {
  addUserToTeam,
  changeRole,
  deleteTeamInSteps,
  type Edit,
  endMembership,
  listTeams,
  renameTeam,
  startTeam,
} from './teams.ts'

export { readEscalation } from './cover.ts'
export { mountInvitations } from './invitations.ts'
export { leaveAllTeams, memberAbilityChanged } from './membership.ts'
export { listRosters, provisionTeam, type Roster } from './teams.ts'

export function mountTeams(
  { router, db, clock, config }: Platform,
  { reviews, signIn }: { reviews: Reviews; signIn: SignIn },
): void {
  signIn.onRefused(reviewTeamsOf)

  function editing<Result>(
    { caller, context }: { caller: UserCaller; context: Context },
    work: (edit: Edit) => Promise<Result>,
  ): Promise<Result> {
    const change = actOf(context, { config, clock }, caller)
    return db.write(async (tx) => {
      await lockTeams(tx)
      return work({ tx, caller, change })
    })
  }

  router.handle('GET /teams', async ({ caller }) => ({ items: await db.read((tx) => listTeams(tx, caller.userId)) }))
  router.handle('POST /teams', (request) => editing(request, (edit) => startTeam(edit, request.body.name)))
  router.handle('PATCH /teams/:id', ({ params, body, ...request }) =>
    editing(request, (edit) => renameTeam(edit, params.id, body.name)),
  )
  router.handle('DELETE /teams/:id', async (request) => {
    while (!(await editing(request, (edit) => deleteTeamInSteps(edit, request.params.id))));
    await reviews.reviewDue()
  })
  router.handle('POST /teams/:id/members', ({ params, body, ...request }) =>
    editing(request, (edit) => addUserToTeam(edit, params.id, body.name)),
  )
  router.handle('PATCH /teams/:id/members/:userId', ({ params, body, ...request }) =>
    editing(request, (edit) => changeRole(edit, params.id, params.userId, body.owner)),
  )
  router.handle('DELETE /teams/:id/members/:userId', async ({ params, ...request }) => {
    await editing(request, (edit) => endMembership(edit, params.id, params.userId))
    // Left to the job, a gate that can no longer pass could be revived by adding the member back.
    await reviews.reviewDue()
  })
}

export type Reviews = Pick<Escalations, 'reviewDue'>

export function mountRouting(platform: Platform, { questions }: { questions: Questions }): Reviews {
  const { router, db, clock, lifecycle } = platform
  const escalations = createEscalations(platform, questions)
  const claims = createClaims(platform, questions, escalations)
  const handOver = createHandOver(platform, questions, escalations)

  questions.observe({ opened: escalations.opened })
  lifecycle.every('escalate questions', 1_000, escalations.reviewDue)
  lifecycle.every('review the questions of absent users', 24 * 3_600_000, escalations.reviewAbsent)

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
