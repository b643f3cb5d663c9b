import { join } from 'node:path'
import { readMigrationFiles } from 'drizzle-orm/migrator'
import pg from 'pg'
import { OperatorError } from '../platform/operator-error.ts'
import { beginLeased } from './postgres-transaction.ts'

/**
 * Applies drizzle's migrations in one transaction. Its own migrator takes no lock, so replicas that start together
 * would collide, and it needs the right to create a schema.
 */
export async function migratePostgres(settings: pg.ClientConfig, folder: string): Promise<void> {
  const migrations = readMigrationFiles({ migrationsFolder: join(folder, 'postgres') })
  const client = new pg.Client(settings).on('error', () => {})
  try {
    await client.connect()
    const {
      rows: [server],
    } = await client.query('show server_encoding')
    if (server.server_encoding !== 'UTF8') {
      throw new OperatorError(
        `The database's encoding is ${server.server_encoding}. Create one with ENCODING 'UTF8' and use that.`,
      )
    }
    await client.query(beginLeased)
    await client.query("select pg_advisory_xact_lock(hashtextextended('migrations', 0))")
    await client.query(
      'create table if not exists __drizzle_migrations (hash text not null, created_at bigint not null)',
    )
    const applied = (await client.query('select hash from __drizzle_migrations')).rows.length
    if (applied > migrations.length) {
      throw new OperatorError(
        'This database was written by a newer release of Beckon, and was left untouched. Run that release or a later one.',
      )
    }
    for (const { sql, hash, folderMillis } of migrations.slice(applied)) {
      for (const command of sql) await client.query(command)
      await client.query('insert into __drizzle_migrations values ($1, $2)', [hash, folderMillis])
    }
    await client.query('commit')
  } finally {
    await client.end()
  }
}
