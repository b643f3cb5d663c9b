import { limits, storableText } from '@beckon/contract'
import type { Context } from 'hono'
import { type Act, actOf, recordAudit } from '../../common/audit.ts'
import type { Tx } from '../../db/index.ts'
import { OperatorError, RelayError } from '../../platform/errors.ts'
import { hashSecret, newSecret } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { clientAddress } from '../../platform/request-origin.ts'
import { pageOrigin, refuseCrossOrigin, signOnMark } from './browser.ts'
import { insertCode, spendCode } from './codes.ts'
import { lifetimes } from './lifetimes.ts'
import { findSignOnOf, keepSignOn, startChecks } from './oidc-checks.ts'
import type { Provider } from './oidc-provider.ts'
import { accountDisabled, type SignIn } from './sign-in.ts'
import { createUser, getUser } from './users.ts'
import { activeAdminIds, findUnlinkedUser, findUserByIdentity, updateUser } from './users-store.ts'

const lapsed = (): RelayError =>
  new RelayError('invalid_code', 'This sign-on has expired, was used, or began in another browser. Start again.')

/** Gives the person whom a code of `POST /oidc/finish` stands for. Nobody else can link them until this write ends. */
async function spendIdentity(tx: Tx, code: string, now: number): Promise<string> {
  const identity = (await spendCode(tx, { kind: 'identity', code, now }))?.identity
  if (!identity) throw lapsed()
  await tx.lock('identities')
  return identity
}

async function link(tx: Tx, userId: string, identity: string, act: Act): Promise<void> {
  const holder = await findUserByIdentity(tx, identity)
  if (holder && holder.id !== userId) {
    throw new RelayError('conflict', `That sign-on already opens the account ${holder.name}. Sign in with it there.`)
  }
  const former = await findUnlinkedUser(tx, identity)
  if (former) await updateUser(tx, former.id, { formerIdentity: null })
  await updateUser(tx, userId, { identity, formerIdentity: null })
  const { name } = await getUser(tx, userId)
  await recordAudit(tx, { ...act, action: 'oidc.linked', actor: name, user: name })
}

/** A second account would be empty, and its user would think that all was lost. */
async function refuseUnlinked(tx: Tx, identity: string): Promise<void> {
  const user = await findUnlinkedUser(tx, identity)
  if (!user) return
  throw new RelayError(
    'forbidden',
    `A password reset unlinked that sign-on from the account ${user.name}. Sign in with its new password, and link it again under Settings, Account.`,
  )
}

/** Lets the person whom a code of `POST /oidc/finish` stands for sign in to an account that is being made. */
export async function linkNewAccount(tx: Tx, userId: string, code: string, act: Act): Promise<void> {
  const identity = await spendIdentity(tx, code, act.now)
  await refuseUnlinked(tx, identity)
  await link(tx, userId, identity, act)
}

export function addOidcRoutes(platform: Platform, signIn: SignIn): void {
  const { router, db, clock, config } = platform
  const { oidcIssuer: issuer, oidcClientId: clientId, oidcClientSecret: clientSecret, oidcSignUp } = config
  if (Boolean(issuer) !== Boolean(clientId)) {
    throw new OperatorError('Single sign-on needs both oidc_issuer and oidc_client_id. Set both, or neither.')
  }
  let loading: Promise<Provider> | undefined

  function provider(): Promise<Provider> {
    if (!issuer || !clientId) throw new RelayError('conflict', 'This relay has no single sign-on. Use a password.')
    loading ??= import('./oidc-provider.ts').then((each) =>
      each.createProvider({ issuer, clientId, clientSecret }, clock),
    )
    return loading
  }
  if (issuer) startChecks(platform, { issuer, provider, refused: signIn.refused })

  async function start(context: Context, linking?: { userId: string; sessionId: string }): Promise<{ url: string }> {
    refuseCrossOrigin(context, config)
    const client = await provider()
    await signIn.throttle.admit('sign-on', clientAddress(context, config))
    const attempt = {
      redirectUri: `${pageOrigin(context, config)}/sso`,
      nonce: newSecret(),
      verifier: newSecret(),
      browser: hashSecret(signOnMark(context, config)),
    }
    const now = clock.now()
    const terms = { ...linking, attempt, expiresAt: now + lifetimes.signOn, now }
    const { code: state } = await db.write((tx) => insertCode(tx, { kind: 'sign-on', ...terms }))
    return { url: await client.pageFor(state, attempt) }
  }

  router.handle('GET /oidc', () => ({ provider: issuer && new URL(issuer).host, signUp: oidcSignUp }))

  router.handle('POST /oidc/start', ({ context }) => start(context))

  router.handle('POST /oidc/finish', async ({ body, context }) => {
    refuseCrossOrigin(context, config)
    const query = new URLSearchParams(body.query)
    const state = query.get('state') ?? ''
    const begun = await db.write((tx) => spendCode(tx, { kind: 'sign-on', code: state, now: clock.now() }))
    // Without this check, a stranger could begin a sign-on and trick someone else's browser into finishing it.
    if (begun?.attempt?.browser !== hashSecret(signOnMark(context, config))) throw lapsed()
    const { identity, name, ...signOn } = await (await provider()).identify(query, begun.attempt)

    const act = actOf(context, platform)
    return db.write(async (tx) => {
      // Stored now and not when the code is redeemed, since a user who requires a passkey never redeems it.
      await keepSignOn(tx, { identity, ...signOn }, act)
      if (begun.userId) {
        await tx.lock('identities')
        await link(tx, begun.userId, identity, act)
        return { outcome: 'linked' as const }
      }
      const user = await findUserByIdentity(tx, identity)
      const terms = { identity, expiresAt: act.now + lifetimes.signOn, now: act.now }
      const { code } = await insertCode(tx, { kind: 'identity', ...terms })
      if (user) return { outcome: 'known' as const, code, name: user.name }
      const unlinkedFrom = (await findUnlinkedUser(tx, identity))?.name
      return { outcome: 'unknown' as const, code, name: storableText(name.slice(0, limits.name)), unlinkedFrom }
    })
  })

  router.handle('POST /oidc/redeem', ({ body: { code, username }, context }) =>
    signIn.startSession(context, 'single sign-on', async (tx, act) => {
      const identity = await spendIdentity(tx, code, act.now)
      const user = await findUserByIdentity(tx, identity)
      if (user?.disabledAt === null) return { id: user.id, signedOnAt: act.now }
      if (user) throw accountDisabled()
      await refuseUnlinked(tx, identity)
      if (!oidcSignUp || (await activeAdminIds(tx)).length === 0) {
        throw new RelayError('forbidden', 'No account here is linked to that sign-on. Ask an admin for an invitation.')
      }
      if (!username) throw new RelayError('invalid_request', 'username: a new account needs a name.')
      const id = await createUser(tx, { name: username, passwordHash: null, admin: false }, { ...act, actor: username })
      await link(tx, id, identity, act)
      return { id, signedOnAt: act.now }
    }),
  )

  router.handle('GET /me/oidc', async ({ caller }) => {
    const { identity, passwordHash } = await db.read((tx) => getUser(tx, caller.userId))
    const checked = Boolean((await db.read((tx) => findSignOnOf(tx, caller.userId)))?.refreshToken)
    return { linked: identity !== null, hasPassword: passwordHash !== null, checked }
  })

  router.handle('POST /me/oidc', async ({ caller, body, context }) => {
    await signIn.confirmPassword(context, caller, body.password)
    return start(context, { userId: caller.userId, sessionId: caller.sessionId })
  })

  router.handle('DELETE /me/oidc', async ({ caller, body, context }) => {
    await signIn.confirmPassword(context, caller, body.password)
    await db.write(async (tx) => {
      await updateUser(tx, caller.userId, { identity: null })
      await recordAudit(tx, { ...actOf(context, platform, caller), action: 'oidc.unlinked', user: caller.name })
    })
  })
}
