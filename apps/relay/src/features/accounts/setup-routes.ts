import { hasDeskMark } from '../../db/data-directory.ts'
import type { Tx } from '../../db/index.ts'
import { RelayError } from '../../platform/errors.ts'
import type { AppDeps, Platform } from '../../platform/platform.ts'
import { deleteCodes, findCode, insertCode } from './codes.ts'
import { lifetimes } from './lifetimes.ts'
import type { SignIn } from './sign-in.ts'
import { createUser } from './users.ts'
import { activeAdminIds, listUsers, lockAdmins } from './users-store.ts'

/** Agents can read the log of a relay that `up` runs, so there a set-up link makes only the very first user. */
async function needsSetup(tx: Tx, config: AppDeps['config']): Promise<boolean> {
  if ((await activeAdminIds(tx)).length > 0) return false
  return !hasDeskMark(config) || (await listUsers(tx)).length === 0
}

/**
 * The path and fragment of a fresh one-time set-up link, or null once the relay is set up. Earlier links stay
 * good, since the operator may be reading the log of any replica.
 */
export function issueSetupPath({
  db,
  clock,
  config,
}: Pick<AppDeps, 'db' | 'clock' | 'config'>): Promise<string | null> {
  return db.write(async (tx) => {
    if (!(await needsSetup(tx, config))) return null
    const now = clock.now()
    const { code } = await insertCode(tx, { kind: 'setup', expiresAt: now + lifetimes.setup, now })
    return `/setup#${code}`
  })
}

export function addSetupRoutes({ router, db, clock, config }: Platform, signIn: SignIn): void {
  const isNeeded = () => db.read((tx) => needsSetup(tx, config))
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
      await lockAdmins(tx)
      if (!(await needsSetup(tx, config))) throw alreadyDone()
      await deleteCodes(tx, { kind: 'setup' })
      return { id: await createUser(tx, { name: username, passwordHash, admin: true }, { ...act, actor: username }) }
    })
  })
}
