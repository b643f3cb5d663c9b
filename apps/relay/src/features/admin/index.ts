import type { User } from '@beckon/contract'
import { type Act, actOf, recordAudit } from '../../common/audit.ts'
import type { Tx } from '../../db/index.ts'
import { accessChanged, announce } from '../../platform/announce.ts'
import { download } from '../../platform/download.ts'
import { RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import {
  appUrl,
  clearSessionCookie,
  deleteCodes,
  deletedUsersId,
  getUser,
  issueResetPath,
  listUsers,
  refuseLastAdmin,
  type SignIn,
  type UserRow,
  updateUser,
} from '../accounts/index.ts'
import { exportUser } from './export-user.ts'
import { deleteUnshared, deleteUser, type QuestionJobs, setDisabled, settleQuestions } from './remove-user.ts'

export function mountAdmin(platform: Platform, { signIn, ...jobs }: { signIn: SignIn } & QuestionJobs): void {
  const { router, db, config, lifecycle } = platform
  lifecycle.every('forget questions of deleted users and teams', 3_600_000, () => deleteUnshared(db, deletedUsersId))

  router.handle('GET /users', async () => ({ items: (await db.read((tx) => listUsers(tx))).map(viewUser) }))

  router.handle('PATCH /users/:id', async ({ caller, params: { id }, body: { admin, disabled }, context }) => {
    const act = actOf(context, platform, caller)
    const changed = await db.write(async (tx) => {
      if (admin === false || disabled) await refuseLastAdmin(tx, id)
      const user = await getUser(tx, id)
      if (admin !== undefined && admin !== user.admin) await setAdmin(tx, user, admin, act)
      if (disabled !== undefined && disabled !== (user.disabledAt !== null)) {
        await recordAudit(tx, { ...act, action: disabled ? 'user.disabled' : 'user.enabled', user: user.name })
        await setDisabled(tx, id, disabled, act)
      }
      return viewUser(await getUser(tx, id))
    })
    await settleQuestions(jobs)
    return changed
  })

  router.handle('POST /users/:id/reset', async ({ caller, params, context }) => {
    if (params.id === caller.userId) {
      throw new RelayError(
        'conflict',
        'Change your own password in your account, or with `beckon-relay user reset-password`.',
      )
    }
    const act = actOf(context, platform, caller)
    const { path, expiresAt } = await db.write(async (tx) => issueResetPath(tx, await getUser(tx, params.id), act))
    return { url: appUrl(context, config, path), expiresAt }
  })

  router.handle('DELETE /users/:id', ({ caller, params, context }) =>
    deleteUser({ db, ...jobs }, params.id, caller, actOf(context, platform, caller)),
  )

  router.handle('GET /me/export', async ({ caller, context }) => {
    const act = actOf(context, platform, caller)
    await db.write((tx) => recordAudit(tx, { ...act, action: 'user.exported', user: caller.name }))
    return download(context, {
      name: 'beckon-export.json',
      type: 'application/json',
      chunks: exportUser(db, caller, act.now),
      checkAccess: () => router.authenticate(context, ['user']),
    })
  })

  router.handle('DELETE /me', async ({ caller, body, context }) => {
    await signIn.confirmPerson(context, caller, body.password)
    const act = actOf(context, platform, caller)
    await deleteUser({ db, ...jobs }, caller.userId, caller, act)
    clearSessionCookie(context, config)
  })
}

function viewUser({ id, name, admin, disabledAt, createdAt, signedInAt }: UserRow): User {
  return { id, name, admin, disabled: disabledAt !== null, createdAt, signedInAt }
}

async function setAdmin(tx: Tx, { id, name }: UserRow, admin: boolean, act: Act): Promise<void> {
  await updateUser(tx, id, { admin })
  // What an invitation can do follows from its maker's role, and must not change after it was sent.
  await deleteCodes(tx, { kind: 'invitation', userId: id })
  await recordAudit(tx, { ...act, action: admin ? 'user.promoted' : 'user.demoted', user: name })
  accessChanged(tx, id)
  announce(tx, id, { type: 'resync' })
}
