import { and, inArray, lt, type SQL } from 'drizzle-orm'
import type { Tx } from '../../db/index.ts'
import { lifetimes } from './lifetimes.ts'

/** Deletes what has expired, at most `limit` rows of each table, and says how many. */
export async function pruneAccounts(
  { orm, tables }: Tx,
  { now, limit }: { now: number; limit: number },
): Promise<number> {
  const { codes, deviceRequests, attempts, sessions, oauthClients, oauthCodes } = tables
  type Expiring = (typeof tables)['codes' | 'deviceRequests' | 'attempts' | 'sessions' | 'oauthClients' | 'oauthCodes']
  function expired(table: Expiring, condition: SQL) {
    // Checked again, since a row may be renewed between being chosen and being deleted.
    return and(inArray(table.id, orm.select({ id: table.id }).from(table).where(condition).limit(limit)), condition)
  }
  const idleSince = now - lifetimes.idleSession
  return [
    await orm
      .delete(codes)
      .where(expired(codes, lt(codes.expiresAt, now)))
      .returning(),
    await orm
      .delete(deviceRequests)
      .where(expired(deviceRequests, lt(deviceRequests.expiresAt, now)))
      .returning(),
    await orm
      .delete(attempts)
      .where(expired(attempts, lt(attempts.expiresAt, now)))
      .returning(),
    await orm
      .delete(sessions)
      .where(expired(sessions, lt(sessions.lastUsedAt, idleSince)))
      .returning(),
    await orm
      .delete(oauthClients)
      .where(expired(oauthClients, lt(oauthClients.expiresAt, now)))
      .returning(),
    await orm
      .delete(oauthCodes)
      .where(expired(oauthCodes, lt(oauthCodes.expiresAt, now)))
      .returning(),
  ].flat().length
}
