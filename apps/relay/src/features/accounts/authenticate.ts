import { apiBase } from '@beckon/contract'
import type { Context } from 'hono'
import { StorageError, type Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import { RelayError } from '../../platform/errors.ts'
import { hashSecret } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { readSessionCookie, refuseCrossOrigin } from './browser.ts'
import { lifetimes } from './lifetimes.ts'
import { sessionByHash, touchSession } from './sessions-store.ts'
import { accessPrefix, findToken, setAgentVersion, touchToken } from './tokens-store.ts'

/** How long a request waits for its use to be noted, before it goes on without that. */
const notingMs = 100

/** Each request costs one prepared query. Nothing is cached, so a revocation holds at once on every replica. */
export function addAuthenticators({ router, db, clock, config }: Platform): void {
  const isStale = (lastUsedAt: number | null) => (lastUsedAt ?? 0) < clock.now() - lifetimes.lastUse

  const beingNoted = new Set<string>()

  /** Neither a full disk nor a locked database may stop anyone from reading. */
  async function noteUse(touch: (tx: Tx, id: string, now: number) => Promise<void>, id: string): Promise<void> {
    if (beingNoted.has(id)) return
    beingNoted.add(id)
    await new Promise<void>((resolve, reject) => {
      const cancel = clock.after(notingMs, resolve)
      db.write((tx) => touch(tx, id, clock.now()))
        .then(resolve, (error) => (error instanceof StorageError ? resolve() : reject(error)))
        .finally(() => {
          cancel()
          beingNoted.delete(id)
        })
    })
  }

  router.addAuthenticator('header', async (context) => {
    const secret = context.req.header('authorization')?.match(/^Bearer\s*(.*)$/i)?.[1]
    if (secret === undefined) return undefined
    // `/mcp` names the token behind an OAuth access token, and keeps to it for a call that outlasts that secret.
    const known: string | undefined = context.get('tokenId') ?? context.env?.tokenId
    const token = await db.read((tx) => findToken(tx, known ? { id: known } : { secretHash: hashSecret(secret) }))
    const renew = secret.startsWith(accessPrefix)
      ? "Authorize this client again, at the relay's /mcp."
      : 'Run `beckon login` for a new one.'
    if (!token) throw invalidToken(`This token is unknown or was revoked. ${renew}`)
    const { tokenId, tokenLabel, teamId, userId, name, disabledAt, expiresAt, lastUsedAt } = token
    if (disabledAt !== null) throw invalidToken("This token's user is disabled. An admin can enable them again.")
    if (token.refusedAt !== null) {
      throw invalidToken(
        "This token's user must sign on again: open the app, and use single sign-on. The token then works again.",
      )
    }
    if (expiresAt !== null && expiresAt <= clock.now()) throw invalidToken(`This token has expired. ${renew}`)
    const version = reportedVersion(context)
    if (version && version !== token.agentVersion) {
      await noteUse(async (tx, id, now) => {
        await touchToken(tx, id, now)
        await setAgentVersion(tx, id, version)
        announce(tx, userId, { type: 'resync' })
      }, tokenId)
    } else if (isStale(lastUsedAt)) await noteUse(touchToken, tokenId)
    return { kind: 'token', tokenId, tokenLabel, teamId, userId, name }
  })

  router.addAuthenticator('cookie', async (context) => {
    const secret = readSessionCookie(context)
    if (!secret) return undefined
    if (context.req.method !== 'GET' && context.req.method !== 'HEAD') refuseCrossOrigin(context, config)
    const hash = hashSecret(secret)
    const [session] = await db.read((tx) => tx.run(sessionByHash, { hash }))
    if (!session) return undefined
    const { sessionId, userId, name, admin, disabledAt, lastUsedAt } = session
    if (disabledAt !== null || lastUsedAt <= clock.now() - lifetimes.idleSession) return undefined
    // These are kept, with their subscriptions, and work again once the provider vouches for the user.
    const { identity, signedOnAt, checkAt, refusedAt } = session
    const unchecked = config.oidcIssuer !== null && identity !== null && checkAt === null
    const ranOut = signedOnAt !== null && signedOnAt <= clock.now() - lifetimes.uncheckedSignOn
    if (refusedAt !== null || (unchecked && ranOut)) return undefined
    if (isStale(lastUsedAt)) await noteUse(touchSession, sessionId)
    return { kind: 'user', sessionId, userId, name, admin }
  })
}

/** Read only from the request that begins a call, or two versions that share a token would make every poll a write. */
function reportedVersion({ req }: Context): string | undefined {
  if (req.path !== `${apiBase}/agent`) return undefined
  return req.header('user-agent')?.match(/^beckon\/(\d[\w.+-]{0,39})$/)?.[1]
}

function invalidToken(message: string): RelayError {
  return new RelayError('invalid_token', message)
}
