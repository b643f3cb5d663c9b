import type { Context } from 'hono'
import { actOf, recordAudit } from '../../common/audit.ts'
import { accessChanged, announce } from '../../platform/announce.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { notFound } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { clearSessionCookie, readSessionCookie, setSessionCookie } from './browser.ts'
import { deleteSessions } from './sessions-store.ts'
import type { SignIn } from './sign-in.ts'
import { readMe, signOutEverywhere, turnAnsweringOff, viewSessions } from './users.ts'

export function addSessionRoutes(platform: Platform, signIn: SignIn): void {
  const { router, db, clock, config } = platform

  async function revoke(context: Context, caller: UserCaller, id: string): Promise<void> {
    const act = actOf(context, platform, caller)
    await db.write(async (tx) => {
      if (id !== caller.sessionId) await turnAnsweringOff(tx, caller.userId, act.now)
      const [session] = await deleteSessions(tx, { userId: caller.userId, only: id })
      if (!session) throw notFound('browser')
      await recordAudit(tx, { ...act, action: 'session.revoked', user: caller.name, detail: session.label || null })
      accessChanged(tx, caller.userId)
      announce(tx, caller.userId, { type: 'resync' })
    })
    if (id === caller.sessionId) clearSessionCookie(context, config)
  }

  router.handle('POST /sessions', async ({ body, context }) => {
    const proof = await signIn.checkPassword(context, body)
    return signIn.startSession(context, 'password', async () => proof)
  })

  router.handle('GET /me', ({ caller, context }) => {
    // The app reads this at each start, which keeps a cookie that is in use from running out.
    setSessionCookie(context, config, readSessionCookie(context) ?? '')
    return db.read((tx) => readMe(tx, caller.userId, clock.now()))
  })

  router.handle('GET /sessions', async ({ caller }) => ({
    items: await db.read((tx) => viewSessions(tx, caller, clock.now())),
  }))

  router.handle('DELETE /sessions', ({ caller, context }) => {
    const act = actOf(context, platform, caller)
    return db.write(async (tx) => {
      await signOutEverywhere(tx, caller.userId, { now: act.now, except: caller.sessionId })
      await recordAudit(tx, { ...act, action: 'session.revoked', user: caller.name, detail: 'all other browsers' })
    })
  })
  router.handle('DELETE /sessions/current', ({ caller, context }) => revoke(context, caller, caller.sessionId))
  router.handle('DELETE /sessions/:id', ({ caller, params, context }) => revoke(context, caller, params.id))
}
