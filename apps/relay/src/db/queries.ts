// The few queries, and parts of queries, that belong to no feature.
import { randomBytes } from 'node:crypto'
import { and, eq, getTableColumns, inArray, lt, type SQL, sql, type Table } from 'drizzle-orm'
import { newId } from '../platform/ids.ts'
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
  table: Extract<Tables[keyof Tables], { id: unknown }>,
  limit: number,
  ...conditions: (SQL | undefined)[]
): Promise<number> {
  const where = and(...conditions)
  const chosen = orm.select({ id: table.id }).from(table).where(where).limit(limit)
  // The conditions are checked again, since a row may be renewed between being chosen and being deleted.
  return (
    await orm
      .delete(table)
      .where(and(inArray(table.id, chosen), where))
      .returning({ id: table.id })
  ).length
}

export type Age = { before: number; now: number }

/** At most `limit` rows that ended before that time. */
export type OldRows = Age & { limit: number }

/** An id begins with its row's time, so the primary key finds old rows and no write pays for another index. */
export function createdBefore(table: Tables['questions' | 'updates' | 'notes'], before: number): SQL {
  return lt(table.id, newId(before))
}

/** Values for a prepared insert or update: a placeholder named after each given column, or after every column. */
export function placeholders<T extends Table, Name extends keyof T['$inferSelect'] & string>(
  table: T,
  names?: readonly Name[],
): Pick<T['$inferSelect'], Name> {
  const entries = (names ?? Object.keys(getTableColumns(table))).map((name) => [name, sql.placeholder(name)])
  return Object.fromEntries(entries)
}

/** The relay's secret of that name, made on first use. Replicas that start together all get the first one stored. */
export function loadKey(db: Database, name: string, make: () => string): Promise<string> {
  return db.write(async ({ orm, tables: { keys } }) => {
    await orm.insert(keys).values({ name, value: make() }).onConflictDoNothing()
    const [key] = await orm.select().from(keys).where(eq(keys.name, name))
    if (!key) throw new Error(`The key "${name}" was not stored.`)
    return key.value
  })
}

/** A restore leaves its time under this name, since the backup's release may have no way to audit or tell it. */
export const restoredAtKey = 'restored-at'

/** The time of a restore that has not been audited yet. Only one caller gets it. */
export async function takeRestoredAt({ orm, tables: { keys } }: Tx): Promise<number | undefined> {
  const [key] = await orm.delete(keys).where(eq(keys.name, restoredAtKey)).returning()
  return key && Number(key.value)
}

export async function touchDatabase({ orm, tables: { keys } }: Tx): Promise<void> {
  await orm.select({ name: keys.name }).from(keys).limit(1)
}

/** Stores nothing, but fails unless the disk has room for several questions. Random bytes cannot be compressed. */
export async function probeRoom({ orm, tables: { keys } }: Tx): Promise<void> {
  const name = `room ${randomBytes(8).toString('hex')}`
  await orm.insert(keys).values({ name, value: randomBytes(192 * 1024).toString('base64') })
  await orm.delete(keys).where(eq(keys.name, name))
}
