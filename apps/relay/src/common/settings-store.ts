import { defaultSettings, type Settings } from '@beckon/contract'
import { eq, sql } from 'drizzle-orm'
import { statement, type Tx } from '../db/index.ts'
import { announce } from '../platform/announce.ts'

const settingsOfUser = statement(({ orm, tables: { settings } }) =>
  orm
    .select()
    .from(settings)
    .where(eq(settings.userId, sql.placeholder('userId'))),
)

export async function readSettings(tx: Tx, userId: string): Promise<Settings> {
  const rows = await tx.run(settingsOfUser, { userId })
  return { ...defaultSettings, ...Object.fromEntries(rows.map(({ key, value }) => [key, JSON.parse(value)])) }
}

/** Each setting is a row, so two devices that change different ones do not undo each other. */
export async function writeSettings(tx: Tx, userId: string, changes: Partial<Settings>): Promise<void> {
  const { settings } = tx.tables
  const rows = Object.entries(changes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({ userId, key, value: JSON.stringify(value) }))
  if (rows.length === 0) return
  await tx.orm
    .insert(settings)
    .values(rows)
    .onConflictDoUpdate({ target: [settings.userId, settings.key], set: { value: sql`excluded.value` } })
  announce(tx, userId, { type: 'settings' })
}
