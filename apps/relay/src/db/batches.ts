import { and, inArray, type SQL } from 'drizzle-orm'
import type { Database, Tx } from './database.ts'
import type { Tables } from './schema/index.ts'

/** Repeats a write of at most `limit` rows until one handles fewer, so that no single write holds up the others. */
export async function inBatches(db: Database, work: (tx: Tx, limit: number) => PromiseLike<number>): Promise<void> {
  const limit = 50
  while ((await db.write((tx) => work(tx, limit))) >= limit);
}

/** Deletes at most `limit` of the rows that meet every condition, and says how many. */
export async function deleteSome(
  { orm }: Tx,
  table: Tables['runs' | 'updates' | 'notes' | 'attachments' | 'deliveries' | 'auditEntries'],
  limit: number,
  ...conditions: (SQL | undefined)[]
): Promise<number> {
  const chosen = orm
    .select({ id: table.id })
    .from(table)
    .where(and(...conditions))
    .limit(limit)
  return (await orm.delete(table).where(inArray(table.id, chosen)).returning({ id: table.id })).length
}
