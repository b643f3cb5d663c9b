import type { Me } from '@beckon/contract'
import type { Context } from 'hono'
import pLimit from 'p-limit'
import { type Act, actOf, recordAudit } from '../../common/audit.ts'
import { loadKey, type Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { hashSecret, newSecret } from '../../platform/ids.ts'
import type { AppDeps } from '../../platform/platform.ts'
import { clientAddress } from '../../platform/request-origin.ts'
import {
  browserLabel,
  knownBrowser,
  markBrowserKnown,
  readSessionCookie,
  refuseCrossOrigin,
  setSessionCookie,
} from './browser.ts'
import { requiresPasskey } from './codes.ts'
import { lifetimes } from './lifetimes.ts'
import { findSignOnOf, type RefusalObserver } from './oidc-checks.ts'
import { hashPassword, verifyPassword } from './passwords.ts'
import { insertSession, sessionByHash, signedOnAtOf } from './sessions-store.ts'
import { createThrottle, type Throttle } from './throttle.ts'
import { getUser, readMe } from './users.ts'
import { findUser, findUserByName, nameKey, updateActiveUser } from './users-store.ts'

/** A user who has shown who they are. If that was by password, it holds only while the password is the same. */
type Proof = { id: string; passwordHash?: string; byPasskey?: boolean; signedOnAt?: number | null }

export type SignIn = {
  throttle: Throttle
  hashPassword(password: string): Promise<string>
  checkPassword(context: Context, credentials: { username: string; password: string }): Promise<Proof>
  /** Asks for the password again, before a change that a borrowed browser must not be able to make. */
  confirmPassword(context: Context, caller: UserCaller, password: string): Promise<Proof>
  /** As `confirmPassword`. An account with no password shows a recent single sign-on, or the passkey that it requires. */
  confirmPerson(context: Context, caller: UserCaller, password: string | undefined): Promise<void>
  onRefused(observer: RefusalObserver): void
  /** Tells those observers. */
  refused: RefusalObserver
  /** Signs the browser in as the user that `prove` gives. Both happen in one transaction. */
  startSession(context: Context, how: string, prove: (tx: Tx, act: Act) => Promise<Proof>): Promise<Me>
}

/** Node has four threads for hashing, files and DNS together, and sign-ins must not take them all. */
const hashesAtOnce = 2
/** Past this, a browser that has never signed in is turned away. */
const hashesWaiting = 100

export async function createSignIn(deps: AppDeps): Promise<SignIn> {
  const { db, clock, config } = deps
  const key = await loadKey(db, 'known-browser', newSecret)
  const throttle = createThrottle(deps)
  const queue = pLimit(hashesAtOnce)
  const observers: RefusalObserver[] = []

  function refuseWhenBusy(): void {
    if (queue.pendingCount < hashesWaiting) return
    throw new RelayError('rate_limited', 'Too many people are signing in at once. Try again shortly.', {
      retryAfterSeconds: 10,
    })
  }

  /** The guess is counted inside its turn, so that right passwords sent together do not use up the allowance. */
  function guessPassword(
    context: Context,
    guess: { name: string; password: string; browser: string | undefined },
    user: { id: string; passwordHash: string | null } | undefined,
  ): Promise<Proof | undefined> {
    const { name, password, browser } = guess
    if (!browser) refuseWhenBusy()
    // Guesses count against one password, so a reset or a change lifts the lock.
    const target = `password ${nameKey(name)} ${user?.passwordHash ?? ''}`
    return queue(() =>
      throttle.guess({ target, address: clientAddress(context, config), browser }, async () => {
        const right = await verifyPassword(password, user?.passwordHash)
        return right && user?.passwordHash ? { id: user.id, passwordHash: user.passwordHash } : undefined
      }),
    )
  }

  const signIn: SignIn = {
    throttle,
    onRefused: (observer) => void observers.push(observer),
    async refused(tx, userId, now) {
      for (const observer of observers) await observer(tx, userId, now)
    },
    hashPassword: (password) => queue(() => hashPassword(password)),

    async checkPassword(context, { username, password }) {
      refuseCrossOrigin(context, config)
      const user = await db.read((tx) => findUserByName(tx, username))
      const browser = await knownBrowser(context, { userId: user?.id ?? '', key })
      const proof = await guessPassword(context, { name: username, password, browser }, user)
      if (proof && user?.disabledAt === null) return proof
      await db.write((tx) =>
        recordAudit(tx, { ...actOf(context, deps), action: 'session.refused', user: user?.name ?? null }),
      )
      // Only someone who knows the password learns that the account is disabled.
      throw proof ? accountDisabled() : wrongCredentials()
    },

    async confirmPassword(context, { userId, name, sessionId }, password) {
      const user = await db.read((tx) => findUser(tx, userId))
      if (user?.passwordHash === null) {
        throw new RelayError(
          'wrong_password',
          'This account has no password. Ask an admin for a reset link, which sets one.',
        )
      }
      const proof = await guessPassword(context, { name, password, browser: sessionId }, user)
      if (!proof) throw new RelayError('wrong_password', 'That is not your current password. Type it again.')
      return proof
    },

    async confirmPerson(context, caller, password = '') {
      const user = await db.read((tx) => getUser(tx, caller.userId))
      if (user.passwordHash !== null) return void (await signIn.confirmPassword(context, caller, password))
      // A guarded route has checked the passkey. With no provider either, the sign-in is all that the user can show.
      if (requiresPasskey(user) || !user.identity || !config.oidcIssuer) return
      const signedOnAt = await db.read((tx) => signedOnAtOf(tx, caller.sessionId))
      if (signedOnAt !== null && signedOnAt > clock.now() - lifetimes.signOn) return
      throw new RelayError(
        'sign_on_too_old',
        'Sign on again to show that it is you. Then repeat this within 10 minutes.',
      )
    },

    async startSession(context, how, prove) {
      refuseCrossOrigin(context, config)
      const act = actOf(context, deps)
      const label = await browserLabel(context)
      const { userId, secret, me } = await db.write(async (tx) => {
        const proof = await prove(tx, act)
        if (!(await updateActiveUser(tx, proof, { signedInAt: act.now }))) throw wrongCredentials()
        if (!proof.byPasskey && (await findUser(tx, proof.id))?.passkeyToSignIn) {
          throw new RelayError(
            'passkey_only',
            'This account signs in only with a passkey. If it is lost, ask an admin for a reset.',
          )
        }
        if ((await findSignOnOf(tx, proof.id))?.refusedAt) {
          throw new RelayError(
            'sign_on_required',
            'The sign-on provider no longer confirms this account. Sign on with it again, or ask an admin for a reset.',
          )
        }
        const { id: userId, signedOnAt = null } = proof
        const secret = await insertSession(tx, { userId, label, signedOnAt, address: act.address, now: act.now })
        const me = await readMe(tx, proof.id, act.now)
        const detail = label ? `${label} (${how})` : how
        const [earlier] = await tx.run(sessionByHash, { hash: hashSecret(readSessionCookie(context) ?? '') })
        const signedIn = { actor: me.name, user: me.name, detail, fromSessionId: earlier?.sessionId }
        await recordAudit(tx, { ...act, ...signedIn, action: 'session.created' })
        return { userId: proof.id, secret, me }
      })
      setSessionCookie(context, config, secret)
      await markBrowserKnown(context, config, { userId, key })
      return me
    },
  }
  return signIn
}

export function accountDisabled(): RelayError {
  return new RelayError('account_disabled', 'This account is disabled. Ask an admin to enable it.')
}

function wrongCredentials(): RelayError {
  return new RelayError(
    'invalid_credentials',
    'The name or the password is wrong. An admin can reset a forgotten password.',
  )
}
