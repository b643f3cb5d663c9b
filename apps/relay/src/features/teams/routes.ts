import type { Context } from 'hono'
import { actOf } from '../../common/audit.ts'
import { lockTeams } from '../../common/visibility-store.ts'
import type { UserCaller } from '../../platform/caller.ts'
import type { Platform } from '../../platform/platform.ts'
import {
  changeRole,
  disbandTeam,
  type Edit,
  endMembership,
  enrol,
  listTeams,
  renameTeam,
  startTeam,
} from './service.ts'

export function mountTeams({ router, db, clock, config }: Platform): void {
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
    while (!(await editing(request, (edit) => disbandTeam(edit, request.params.id))));
  })
  router.handle('POST /teams/:id/members', ({ params, body, ...request }) =>
    editing(request, (edit) => enrol(edit, params.id, body.name)),
  )
  router.handle('PATCH /teams/:id/members/:userId', ({ params, body, ...request }) =>
    editing(request, (edit) => changeRole(edit, params.id, params.userId, body.owner)),
  )
  router.handle('DELETE /teams/:id/members/:userId', ({ params, ...request }) =>
    editing(request, (edit) => endMembership(edit, params.id, params.userId)),
  )
}
