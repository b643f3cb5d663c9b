import { eq } from 'drizzle-orm'
import type { Database, Tx } from './database.ts'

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
