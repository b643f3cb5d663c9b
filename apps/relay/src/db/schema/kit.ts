import * as pg from 'drizzle-orm/pg-core'
import * as sqlite from 'drizzle-orm/sqlite-core'

/** The portable column types. Tables are written once against a kit, and built once for each dialect. */
export const sqliteKit = {
  table: sqlite.sqliteTable,
  index: sqlite.index,
  uniqueIndex: sqlite.uniqueIndex,
  primaryKey: sqlite.primaryKey,
  /** A column is named after its key, unless a name is given. */
  text: (name = '') => sqlite.text(name),
  /** Counts and epoch milliseconds. */
  integer: () => sqlite.integer(),
  boolean: () => sqlite.integer({ mode: 'boolean' }),
  bytes: () => sqlite.blob({ mode: 'buffer' }),
  json: <Value>() => sqlite.customType<{ data: Value; driverData: string }>(jsonAsText<Value>())(),
}

export type Kit = typeof sqliteKit

export const cascade = { onDelete: 'cascade' } as const

function jsonAsText<Value>() {
  return {
    dataType: () => 'text',
    // drizzle passes null through `toDriver` when it fills a placeholder, and that must stay SQL's NULL.
    toDriver: (value: Value) => (value === null ? null : JSON.stringify(value)) as string,
    fromDriver: (stored: string): Value => JSON.parse(stored),
  }
}

/** Stores are typed against SQLite's builders. PostgreSQL's have the same shape for all that stores use. */
export function asSqlite<SqliteTwin>(postgres: unknown): SqliteTwin {
  return postgres as SqliteTwin
}

export const postgresKit = asSqlite<Kit>({
  table: pg.pgTable,
  index: pg.index,
  uniqueIndex: pg.uniqueIndex,
  primaryKey: pg.primaryKey,
  text: (name = '') => pg.text(name),
  integer: () => pg.bigint({ mode: 'number' }),
  boolean: () => pg.boolean(),
  bytes: () => pg.customType<{ data: Buffer }>({ dataType: () => 'bytea' })(),
  json: () => pg.customType<{ data: unknown; driverData: string }>(jsonAsText())(),
} satisfies Record<keyof Kit, unknown>)
