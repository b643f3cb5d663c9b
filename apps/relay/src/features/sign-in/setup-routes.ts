import { RelayError } from '../../platform/errors.ts'
import type { AppDeps, Platform } from '../../platform/platform.ts'
import { activeAdminIds, createUser, deleteCodes, findCode, insertCode, lifetimes, lockAdmins } from '../users/index.ts'
import type { SignIn } from './service.ts'

/**
 * The path and fragment of a fresh one-time set-up link, or null once the relay has an admin. Earlier links stay
 * good, since the operator may be reading the log of any replica.
 */
export function issueSetupPath({ db, clock }: Pick<AppDeps, 'db' | 'clock'>): Promise<string | null> {
  return db.write(async (tx) => {
    if ((await activeAdminIds(tx)).length > 0) return null
    const now = clock.now()
    const { code } = await insertCode(tx, { kind: 'setup', expiresAt: now + lifetimes.setup, now })
    return `/setup#${code}`
  })
}

export function addSetupRoutes({ router, db, clock }: Platform, signIn: SignIn): void {
  const isNeeded = async () => (await db.read(activeAdminIds)).length === 0
  const alreadyDone = () => new RelayError('invalid_code', 'This relay is already set up. Sign in instead.')

  router.handle('GET /setup', async () => ({ needed: await isNeeded() }))

  router.handle('POST /setup', async ({ body: { code, username, password }, context }) => {
    if (!(await db.read((tx) => findCode(tx, { kind: 'setup', code, now: clock.now() })))) {
      if (!(await isNeeded())) throw alreadyDone()
      throw new RelayError(
        'invalid_code',
        'This set-up link is incomplete or has expired. Restart the relay, and it prints a new one.',
      )
    }
    const passwordHash = await signIn.hashPassword(password)
    return signIn.startSession(context, 'set-up link', async (tx, act) => {
      if ((await lockAdmins(tx)).length > 0) throw alreadyDone()
      await deleteCodes(tx, { kind: 'setup' })
      return { id: await createUser(tx, { name: username, passwordHash, admin: true }, { ...act, actor: username }) }
    })
  })
}
