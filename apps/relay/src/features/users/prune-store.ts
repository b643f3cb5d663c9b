import { and, inArray, lt } from 'drizzle-orm'
import type { Tx } from '../../db/index.ts'
import { lifetimes } from './lifetimes.ts'

/** Deletes what has expired, at most `limit` rows of each table, and says how many. */
export async function pruneAccounts(
  { orm, tables }: Tx,
  { now, limit }: { now: number; limit: number },
): Promise<number> {
  const { codes, deviceRequests, attempts, sessions } = tables
  const expired = [
    [codes, lt(codes.expiresAt, now)],
    [deviceRequests, lt(deviceRequests.expiresAt, now)],
    [attempts, lt(attempts.expiresAt, now)],
    [sessions, lt(sessions.lastUsedAt, now - lifetimes.idleSession)],
  ] as const
  let deleted = 0
  for (const [table, condition] of expired) {
    const batch = orm.select({ id: table.id }).from(table).where(condition).limit(limit)
    const rows = await orm
      .delete(table)
      .where(and(inArray(table.id, batch), condition))
      .returning({ id: table.id })
    deleted += rows.length
  }
  return deleted
}
