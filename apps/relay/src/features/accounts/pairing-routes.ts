import type { Context } from 'hono'
import { commandLine, recordAudit } from '../../common/audit.ts'
import { announce } from '../../platform/announce.ts'
import { RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { clientAddress } from '../../platform/request-origin.ts'
import { appUrl, refuseCrossOrigin } from './browser.ts'
import { deleteCodes, findCode, hashShortCode, insertCode, newShortCode, spendCode } from './codes.ts'
import { lifetimes } from './lifetimes.ts'
import { signedOnAtOf } from './sessions-store.ts'
import type { SignIn } from './sign-in.ts'
import { getUser } from './users.ts'

function invalidPairing(): RelayError {
  return new RelayError('invalid_code', 'This code is wrong, used or expired. Show a new one under "Add a phone".')
}

/** Replaces the user's earlier pairing. `sessionId` is the browser that shows it, unless a terminal does. */
export async function issuePairing(
  { db, clock }: Pick<Platform, 'db' | 'clock'>,
  { userId, sessionId }: { userId: string; sessionId?: string },
): Promise<{ path: string; shortCode: string; expiresAt: number }> {
  const now = clock.now()
  const expiresAt = now + lifetimes.pairing
  const { shortCode, shortHash } = newShortCode()
  const { code } = await db.write(async (tx) => {
    await deleteCodes(tx, { kind: 'pairing', userId })
    // Another tab may be showing the earlier code.
    announce(tx, userId, { type: 'resync' })
    if (!sessionId) {
      await recordAudit(tx, { ...commandLine, action: 'session.offered', user: (await getUser(tx, userId)).name, now })
    }
    return insertCode(tx, { kind: 'pairing', userId, sessionId, shortHash, expiresAt, now })
  })
  return { path: `/pair#${code}`, shortCode, expiresAt }
}

export function addPairingRoutes({ router, db, clock, config }: Platform, signIn: SignIn): void {
  async function findOwner(context: Context, code: string): Promise<string> {
    refuseCrossOrigin(context, config)
    const find = () => db.read((tx) => findCode(tx, { kind: 'pairing', code, now: clock.now() }))
    const guess = { target: 'pairing', address: clientAddress(context, config) }
    // A link's code cannot be guessed, so it still works while short codes are held up.
    const pairing = await (hashShortCode(code) ? signIn.throttle.guess(guess, find) : find())
    if (!pairing?.userId) throw invalidPairing()
    return pairing.userId
  }

  router.handle('POST /pairings', async ({ caller: { userId, sessionId }, context }) => {
    const { path, ...pairing } = await issuePairing({ db, clock }, { userId, sessionId })
    return { url: appUrl(context, config, path), ...pairing }
  })

  router.handle('POST /pairings/preview', async ({ body, context }) => {
    const id = await findOwner(context, body.code)
    return { name: (await db.read((tx) => getUser(tx, id))).name }
  })

  router.handle('POST /pairings/redeem', async ({ body: { code }, context }) => {
    const id = await findOwner(context, code)
    return signIn.startSession(context, 'pairing', async (tx, { now }) => {
      const pairing = await spendCode(tx, { kind: 'pairing', code, now })
      if (!pairing) throw invalidPairing()
      announce(tx, id, { type: 'resync' })
      // A browser had to show a passkey for this code, if its user requires one. A terminal cannot.
      return { id, byPasskey: pairing.sessionId !== null, signedOnAt: await signedOnAtOf(tx, pairing.sessionId) }
    })
  })
}
