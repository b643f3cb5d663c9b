import { lt } from 'drizzle-orm'
import { deleteSome, type OldRows, type Tx } from '../../db/index.ts'

const minute = 60_000
export const day = 24 * 60 * minute

/** In milliseconds. */
export const lifetimes = {
  setup: day,
  pairing: 5 * minute,
  reset: day,
  resetNotice: 30 * day,
  idleSession: 90 * day,
  signOn: 10 * minute,
  /** Of a browser that single sign-on let in, while the relay has no refresh token to check its user with. */
  uncheckedSignOn: 12 * 60 * minute,
  challenge: 5 * minute,
  newAccount: 15 * minute,
  authorizationCode: 5 * minute,
  accessToken: 60 * minute,
  idleGrant: 90 * day,
  unusedClient: day,
  /** How stale a credential's last use may get. Storing every use would make each read a write. */
  lastUse: minute,
} as const

/** Deletes what has expired, at most `limit` rows of each table, and says how many. */
export async function pruneAccounts(tx: Tx, { now, limit }: OldRows): Promise<number> {
  const { codes, attempts, sessions } = tx.tables
  let count = await deleteSome(tx, sessions, limit, lt(sessions.lastUsedAt, now - lifetimes.idleSession))
  for (const table of [codes, attempts]) count += await deleteSome(tx, table, limit, lt(table.expiresAt, now))
  return count
}
