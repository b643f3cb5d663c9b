import { dirname, join } from 'node:path'
import type Sqlite from 'better-sqlite3'
import { type MigrationMeta, readMigrationFiles } from 'drizzle-orm/migrator'
import { OperatorError, reasonOf } from '../platform/errors.ts'
import type { Log } from '../platform/log.ts'

/** The table and the columns that drizzle's own migrator keeps, so that its tools agree with us. */
export const migrationsTable = '__drizzle_migrations'

export function readSqliteMigrations(migrations: string): MigrationMeta[] {
  return readMigrationFiles({ migrationsFolder: join(migrations, 'sqlite') })
}

/** The time stamps of the migrations that a database has had. */
export function appliedMigrations(client: Sqlite.Database): number[] {
  if (!client.prepare('select 1 from sqlite_schema where name = ?').get(migrationsTable)) return []
  return client.prepare<[], number>(`select created_at from ${migrationsTable}`).pluck().all()
}

export function isFromNewerRelease(applied: number[], known: MigrationMeta[]): boolean {
  return applied.some((stamp) => known.every(({ folderMillis }) => folderMillis < stamp))
}

/** Brings the live database up to date, or up to `format`, after a backup of it. Each format has one migration. */
export async function migrateSqlite(
  client: Sqlite.Database,
  migrations: string,
  format?: number,
  log?: Log,
): Promise<void> {
  const known = readSqliteMigrations(migrations)
  const applied = appliedMigrations(client)
  if (isFromNewerRelease(applied, known)) {
    throw new OperatorError(
      `${client.name} is from a newer release of Beckon, and was left untouched. ` +
        'Run that release again, or restore a backup that this one made.',
    )
  }
  const wanted = known.slice(0, format)
  if (pendingAfter(applied, wanted).length === 0) return
  const { copyDatabase, backupsDirectory } = await import('./backup/file.ts')
  applyMigrations(client, wanted, (appliedSoFar) => {
    if (appliedSoFar === 0) return
    // One name for each version, so that a start which fails again and again does not fill the disk.
    const backup = join(backupsDirectory(dirname(client.name)), `before-migration-${appliedSoFar}.db`)
    copyDatabase(client.name, backup)
    log?.warn({ backup }, 'upgrading the database, after a backup')
  })
}

/**
 * Applies what is pending in one transaction. drizzle's migrator looks before it takes the write lock, so two
 * processes that start together would both migrate.
 */
export function applyMigrations(
  client: Sqlite.Database,
  known: MigrationMeta[],
  beforeChange?: (appliedSoFar: number) => void,
): void {
  const migrate = client.transaction(() => {
    const applied = appliedMigrations(client)
    const pending = pendingAfter(applied, known)
    if (pending.length === 0) return
    beforeChange?.(applied.length)
    client.exec(
      `create table if not exists ${migrationsTable} (id serial primary key, hash text not null, created_at numeric)`,
    )
    const record = client.prepare(`insert into ${migrationsTable} (hash, created_at) values (?, ?)`)
    try {
      for (const { sql, hash, folderMillis } of pending) {
        for (const statement of sql) client.exec(statement)
        record.run(hash, folderMillis)
      }
      if (client.prepare('pragma foreign_key_check').get()) throw new Error('it would break a reference between rows')
    } catch (cause) {
      throw new OperatorError(`Upgrading ${client.name} failed, and it was left as it was: ${reasonOf(cause)}.`, {
        cause,
      })
    }
  })
  // Inside a transaction this pragma does nothing, and a table rebuild would then delete child rows.
  client.pragma('foreign_keys = OFF')
  migrate.immediate()
}

function pendingAfter(applied: number[], known: MigrationMeta[]): MigrationMeta[] {
  return known.filter(({ folderMillis }) => applied.every((stamp) => stamp < folderMillis))
}
