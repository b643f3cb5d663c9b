import { randomUUID } from 'node:crypto'
import { existsSync, mkdtempSync, rmSync, statfsSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import pg from 'pg'
import { inject, onTestFinished } from 'vitest'

const freeBytes = ({ bavail, bsize }) => bavail * bsize
/** Flushing each commit to a disk is a quarter of these tests' time. A container's /dev/shm is often too small. */
const scratch = existsSync('/dev/shm') && freeBytes(statfsSync('/dev/shm')) > 2 ** 30 ? '/dev/shm' : tmpdir()

/** Making and dropping a PostgreSQL database costs more than most tests do, so a worker empties and reuses its own. */
const emptyDatabases = []

/** The role `replica` skips the checks of foreign keys, so the order of the tables does not matter. */
const emptyEveryTable = `
  select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid();
  set session_replication_role = replica;
  do $$ declare name text; begin
    for name in select tablename from pg_tables where schemaname = 'public' and tablename <> '__drizzle_migrations' loop
      execute format('delete from %I', name);
    end loop;
  end $$`

/** Settings for an empty database of this test's own: PostgreSQL under `npm run test:postgres`, else SQLite. */
export async function createTestStorage() {
  const dataDir = mkdtempSync(join(scratch, 'beckon-test-'))
  onTestFinished(() => rmSync(dataDir, { recursive: true, force: true }))
  const server = inject('postgresUrl')
  if (!server) return { dataDir, databaseUrl: null }

  const databaseUrl = emptyDatabases.pop() ?? (await createDatabase(server))
  onTestFinished(async () => {
    await administer(databaseUrl, emptyEveryTable)
    emptyDatabases.push(databaseUrl)
  })
  return { dataDir, databaseUrl }
}

async function createDatabase(server) {
  const name = `test_${randomUUID().replaceAll('-', '')}`
  await administer(server, `create database ${name} template migrated`)
  return server.replace(/postgres$/, name)
}

async function administer(url, command) {
  const client = new pg.Client(url)
  await client.connect()
  await client.query(command).finally(() => client.end())
}
