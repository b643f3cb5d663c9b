import { isIP } from 'node:net'
import { type Assertion, confirmationHeader, limits } from '@beckon/contract'
import type { Context } from 'hono'
import { actOf, recordAudit } from '../../common/audit.ts'
import type { Row, Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { notFound, RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { clientAddress } from '../../platform/request-origin.ts'
import { browserLabel, pageOrigin, refuseCrossOrigin } from './browser.ts'
import { deleteCodes, findCode, insertCode, requiresPasskey, spendCode, spendConfirmation } from './codes.ts'
import { lifetimes } from './lifetimes.ts'
import {
  deletePasskeys,
  findPasskey,
  insertPasskey,
  listPasskeys,
  notePasskeyUse,
  type PasskeyRow,
  renamePasskey,
  viewPasskey,
} from './passkeys-store.ts'
import { accountDisabled, type SignIn } from './sign-in.ts'
import { getUser } from './users.ts'
import { type UserRow, updateUser } from './users-store.ts'

const webauthn = () => import('./webauthn.ts')

const lapsed = (): RelayError =>
  new RelayError('passkey_refused', 'This request for a passkey has expired or was used. Try again.')

const unknown = (): RelayError =>
  new RelayError('passkey_refused', 'This passkey was removed, or belongs to another account. Use another.')

/** Locks the user's passkeys and requirements, since a change to either is checked against the other. */
async function lockUser(tx: Tx, userId: string): Promise<UserRow> {
  await tx.lock(`passkeys ${userId}`)
  return getUser(tx, userId)
}

export function addPasskeyRoutes(platform: Platform, signIn: SignIn): void {
  const { router, db, clock, config } = platform

  function originOf(context: Context): string {
    const origin = pageOrigin(context, config)
    const url = URL.canParse(origin) ? new URL(origin) : undefined
    const named = url && !isIP(url.hostname) && !url.hostname.startsWith('[')
    if (named && (url.protocol === 'https:' || /(^|\.)localhost$/.test(url.hostname))) return url.origin
    throw new RelayError('conflict', `Passkeys need HTTPS and a host name, or localhost. This address is ${origin}.`)
  }

  async function issue(tx: Tx, kind: Row<'codes'>['kind'], caller?: UserCaller, label?: string | null) {
    const now = clock.now()
    const holder = { userId: caller?.userId, sessionId: caller?.sessionId }
    return (await insertCode(tx, { kind, ...holder, label, expiresAt: now + lifetimes.challenge, now })).code
  }

  /** A challenge is spent by its first try, and only by the browser that asked for it. */
  async function check(body: Assertion, caller?: UserCaller): Promise<{ passkey: PasskeyRow; purpose: string | null }> {
    const challenge = await db.write((tx) =>
      spendCode(tx, { kind: 'challenge', code: body.challenge, now: clock.now() }),
    )
    if (!challenge || challenge.sessionId !== (caller?.sessionId ?? null)) throw lapsed()
    const stored = await db.read((tx) => findPasskey(tx, body.credential.id))
    if (!stored || (caller && stored.userId !== caller.userId)) throw unknown()
    return { passkey: await (await webauthn()).verifyAssertion(body, stored), purpose: challenge.label }
  }

  async function confirm(tx: Tx, context: Context, caller: UserCaller): Promise<void> {
    const { req } = context
    const given = { code: req.header(confirmationHeader), purpose: `${req.method} ${req.path}`, now: clock.now() }
    if (await spendConfirmation(tx, caller, given)) return
    throw new RelayError('passkey_required', 'This needs your passkey. Reload the app, and try again there.')
  }

  /** A stolen cookie must not add a way in. A user who has only just chosen their password is not asked for it. */
  const needsPassword = (user: UserRow): boolean =>
    !requiresPasskey(user) && user.passwordHash !== null && user.createdAt < clock.now() - lifetimes.newAccount

  router.guardWith(async (caller, context) => {
    if (requiresPasskey(await db.read((tx) => getUser(tx, caller.userId))))
      await db.write((tx) => confirm(tx, context, caller))
  })

  router.handle('POST /sessions/passkey/options', async ({ context }) => {
    refuseCrossOrigin(context, config)
    const origin = originOf(context)
    await signIn.throttle.admit('passkey', clientAddress(context, config))
    const challenge = await db.write((tx) => issue(tx, 'challenge'))
    return (await webauthn()).requestOptions({ origin, challenge, passkeys: [] })
  })

  router.handle('POST /sessions/passkey', async ({ body, context }) => {
    refuseCrossOrigin(context, config)
    const { passkey } = await check(body)
    return signIn.startSession(context, 'passkey', async (tx, { now }) => {
      if (!(await notePasskeyUse(tx, passkey, now))) throw unknown()
      if ((await getUser(tx, passkey.userId)).disabledAt === null) return { id: passkey.userId, byPasskey: true }
      throw accountDisabled()
    })
  })

  router.handle('POST /confirmations/options', async ({ caller, body, context }) => {
    const all = await db.read((tx) => listPasskeys(tx, caller.userId))
    const origin = pageOrigin(context, config)
    const passkeys = all.filter((passkey) => passkey.origin === origin)
    if (passkeys.length === 0) {
      const fix = all[0] ? `Open ${all[0].origin}, or ask an admin for a reset` : 'Add one under Account'
      throw new RelayError('conflict', `You have no passkey for ${origin}. ${fix}.`)
    }
    const challenge = await db.write((tx) => issue(tx, 'challenge', caller, body.purpose))
    return (await webauthn()).requestOptions({ origin, challenge, passkeys })
  })

  router.handle('POST /confirmations', async ({ caller, body }) => {
    const { passkey, purpose } = await check(body, caller)
    return db.write(async (tx) => {
      if (!(await notePasskeyUse(tx, passkey, clock.now()))) throw unknown()
      return { confirmation: await issue(tx, 'confirmation', caller, purpose) }
    })
  })

  router.handle('GET /me/passkeys', ({ caller }) =>
    db.read(async (tx) => {
      const user = await getUser(tx, caller.userId)
      return {
        items: (await listPasskeys(tx, user.id)).map(viewPasskey),
        passkeyToSignIn: Boolean(user.passkeyToSignIn),
        passkeyToApprove: Boolean(user.passkeyToApprove),
        needsPassword: needsPassword(user),
      }
    }),
  )

  router.handle('POST /me/passkeys/options', async ({ caller, body, context }) => {
    const origin = originOf(context)
    const before = await db.read((tx) => getUser(tx, caller.userId))
    if (needsPassword(before)) await signIn.confirmPassword(context, caller, body.password ?? '')
    const ceremony = await db.write(async (tx) => {
      const user = await lockUser(tx, caller.userId)
      if (requiresPasskey(user) || requiresPasskey(before)) await confirm(tx, context, caller)
      const all = await listPasskeys(tx, user.id)
      if (all.length >= limits.passkeys)
        throw new RelayError('limit_exceeded', `A user can have ${limits.passkeys} passkeys. Remove one first.`)
      await deleteCodes(tx, { kind: 'new-passkey', userId: user.id })
      const challenge = await issue(tx, 'new-passkey', caller, origin)
      return { origin, challenge, passkeys: all.filter((passkey) => passkey.origin === origin) }
    })
    return (await webauthn()).creationOptions(ceremony, caller)
  })

  router.handle('POST /me/passkeys', async ({ caller, body, context }) => {
    const { userId } = caller
    const act = actOf(context, platform, caller)
    const challenge = { kind: 'new-passkey', code: body.challenge, now: act.now } as const
    const begun = await db.read((tx) => findCode(tx, challenge))
    if (begun?.sessionId !== caller.sessionId || !begun.label) throw lapsed()
    const origin = begun.label
    const key = await (await webauthn()).verifyAttestation(body, origin)
    const name = body.name?.trim() || (await browserLabel(context)) || 'Passkey'
    return db.write(async (tx) => {
      await lockUser(tx, userId)
      if (!(await spendCode(tx, challenge))) throw lapsed()
      const added = await insertPasskey(tx, { ...key, id: newId(act.now), userId, name, origin, createdAt: act.now })
      if (!added) throw new RelayError('conflict', 'This passkey was already added.')
      await recordAudit(tx, { ...act, action: 'passkey.added', user: caller.name, detail: name })
      announce(tx, userId, { type: 'resync' })
      return viewPasskey(added)
    })
  })

  router.handle('PATCH /me/passkeys/:id', ({ caller: { userId }, params: { id }, body }) =>
    db.write(async (tx) => {
      if (!(await renamePasskey(tx, { userId, id }, body.name.trim()))) throw notFound('passkey')
      announce(tx, userId, { type: 'resync' })
    }),
  )

  router.handle('DELETE /me/passkeys/:id', ({ caller, params: { id }, context }) =>
    db.write(async (tx) => {
      const user = await lockUser(tx, caller.userId)
      const [removed] = await deletePasskeys(tx, { userId: user.id, id })
      if (!removed) throw notFound('passkey')
      const left = await listPasskeys(tx, user.id)
      if (requiresPasskey(user) && !left.some(({ origin }) => origin === pageOrigin(context, config)))
        throw new RelayError('conflict', 'This is your last passkey here. Add another, or stop requiring one.')
      const act = actOf(context, platform, caller)
      await recordAudit(tx, { ...act, action: 'passkey.removed', user: user.name, detail: removed.name })
      announce(tx, user.id, { type: 'resync' })
    }),
  )

  router.handle('PATCH /me/requirements', ({ caller, body, context }) =>
    db.write(async (tx) => {
      const user = await lockUser(tx, caller.userId)
      // Turning one on is confirmed too, so that nobody requires a passkey that they cannot use.
      await confirm(tx, context, caller)
      if ((await listPasskeys(tx, user.id)).length === 0) throw unknown()
      const act = actOf(context, platform, caller)
      for (const [key, detail] of requirements) {
        const on = body[key]
        if (on === undefined || on === Boolean(user[key])) continue
        await updateUser(tx, user.id, { [key]: on })
        await recordAudit(tx, { ...act, action: on ? 'passkey.required' : 'passkey.waived', user: user.name, detail })
      }
      // These may have been begun with the cookie alone.
      for (const kind of ['pairing', 'new-passkey'] as const) await deleteCodes(tx, { kind, userId: user.id })
      announce(tx, user.id, { type: 'resync' })
    }),
  )
}

const requirements = [
  ['passkeyToSignIn', 'signing in'],
  ['passkeyToApprove', 'approving'],
] as const
