import { quotas } from '@beckon/contract'
import { and, eq, gt, sql } from 'drizzle-orm'
import type { Row, Tx } from '../../db/index.ts'

/** Adds one to a count, which starts again once its window has passed. */
export async function countAttempt(
  { orm, tables: { attempts } }: Tx,
  id: string,
  now: number,
): Promise<Row<'attempts'>> {
  const fresh = { id, count: 1, expiresAt: now + quotas.signInWindowSeconds * 1000 }
  const current = gt(attempts.expiresAt, now)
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
