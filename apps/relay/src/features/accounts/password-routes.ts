import { actOf, recordAudit } from '../../common/audit.ts'
import { RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { findCode, spendCode } from './codes.ts'
import type { SignIn } from './sign-in.ts'
import { getUser, signOutEverywhere } from './users.ts'
import { type UserRow, updateActiveUser, updateUser } from './users-store.ts'

function invalidReset(): RelayError {
  return new RelayError('invalid_code', 'This reset link is incomplete, used or expired. Ask an admin for a new one.')
}

export function addPasswordRoutes(platform: Platform, signIn: SignIn): void {
  const { router, db, clock } = platform

  function findOwner(code: string): Promise<UserRow> {
    return db.read(async (tx) => {
      const reset = await findCode(tx, { kind: 'reset', code, now: clock.now() })
      if (!reset?.userId) throw invalidReset()
      return getUser(tx, reset.userId)
    })
  }

  router.handle('PUT /me/password', async ({ caller, body, context }) => {
    const proof = await signIn.confirmPassword(context, caller, body.currentPassword)
    const passwordHash = await signIn.hashPassword(body.password)
    const act = actOf(context, platform, caller)
    await db.write(async (tx) => {
      if (!(await updateActiveUser(tx, proof, { passwordHash }))) {
        throw new RelayError('wrong_password', 'The password was changed meanwhile. Sign in again.')
      }
      await signOutEverywhere(tx, caller.userId, { now: act.now, except: caller.sessionId })
      await recordAudit(tx, { ...act, action: 'password.changed', user: caller.name })
    })
  })

  router.handle('POST /resets/preview', async ({ body }) => ({ name: (await findOwner(body.code)).name }))

  router.handle('POST /resets/redeem', async ({ body: { code, password }, context }) => {
    const { id, name } = await findOwner(code)
    const passwordHash = await signIn.hashPassword(password)
    return signIn.startSession(context, 'reset link', async (tx, act) => {
      await updateUser(tx, id, { passwordHash })
      if (!(await spendCode(tx, { kind: 'reset', code, now: act.now }))) throw invalidReset()
      await recordAudit(tx, { ...act, action: 'password.changed', actor: name, user: name, detail: 'reset link' })
      return { id }
    })
  })
}
