import { quotas } from '@beckon/contract'
import { and, eq, gt, lt, sql } from 'drizzle-orm'
import type { Row, Tx } from '../../db/index.ts'

/** Adds one to a count, which starts again once its window has passed. */
export async function countAttempt(
  { orm, tables: { attempts } }: Tx,
  id: string,
  now: number,
): Promise<Row<'attempts'>> {
  const fresh = { id, count: 1, expiresAt: now + quotas.signInWindowSeconds * 1000 }
  // A window that ends far later than a new one would began before the clock was set back. Replicas differ by less.
  const current = and(gt(attempts.expiresAt, now), lt(attempts.expiresAt, fresh.expiresAt + 60_000))
  const set = {
    count: sql`case when ${current} then ${attempts.count} + 1 else 1 end`,
    expiresAt: sql`case when ${current} then ${attempts.expiresAt} else ${fresh.expiresAt} end`,
  }
  const [row] = await orm.insert(attempts).values(fresh).onConflictDoUpdate({ target: attempts.id, set }).returning()
  return row ?? fresh
}

export async function uncountAttempt({ orm, tables: { attempts } }: Tx, id: string): Promise<void> {
  await orm
    .update(attempts)
    .set({ count: sql`${attempts.count} - 1` })
    .where(and(eq(attempts.id, id), gt(attempts.count, 0)))
}
