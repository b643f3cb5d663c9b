import { join } from 'node:path'
import { expect, inject, test } from 'vitest'
import { backUp } from '../../apps/relay/src/db/backup/back-up.ts'
import { withPostgres } from '../../apps/relay/src/db/backup/postgres.ts'
import { restore } from '../../apps/relay/src/db/backup/restore.ts'
import { openDatabase } from '../../apps/relay/src/db/open.ts'
import { createLog } from '../../apps/relay/src/platform/log.ts'
import { createTestStorage } from '../../apps/relay/src/testing/database.ts'
import { expectBackupUnderLoadToRestore } from '../support/backup-under-load.ts'

test('a SQLite relay moves whole to an empty PostgreSQL database', async () => {
  const server = inject('postgresUrl')
  await withPostgres(server, (client) => client.query('create database moved'))
  // Under a name of the operator's choosing, the running relay must still stop a second restore.
  const url = server.replace(/postgres$/, 'moved?application_name=relay-1')
  await expectBackupUnderLoadToRestore({ BECKON_DATABASE_URL: url })
  expect((await withPostgres(url, (client) => client.query('select 1 from users'))).rows).toHaveLength(2)
})

const on = (config) => ({ config, migrations: 'drizzle', log: createLog({ level: 'silent' }) })
const open = async (config) => (await openDatabase(on(config))).close()

/** A stopped SQLite relay, and a backup of it. Its key is what tells one relay from another. */
async function sqliteRelay(key) {
  const postgres = await createTestStorage()
  const sqlite = { ...postgres, databaseUrl: null }
  const db = await openDatabase(on(sqlite))
  await db.write(({ orm, tables }) => orm.insert(tables.keys).values({ name: 'test', value: key }))
  await db.close()
  const file = join(sqlite.dataDir, 'move.db')
  await backUp(file, on(sqlite))
  return { postgres, sqlite, file }
}

test('the file that a move leaves behind is neither served nor backed up, until a restore moves the relay back', async () => {
  const { postgres, sqlite, file } = await sqliteRelay('one')
  await restore(file, on(postgres))
  await expect(open(sqlite)).rejects.toThrow('was moved to PostgreSQL')
  await expect(backUp(file, on(sqlite))).rejects.toThrow('was moved to PostgreSQL')

  await backUp(file, on(postgres))
  await restore(file, on(sqlite))
  await expect(open(sqlite)).resolves.toBeUndefined()
})

test("restoring another relay's backup to PostgreSQL leaves this machine's relay in service", async () => {
  const [here, other] = [await sqliteRelay('one'), await sqliteRelay('two')]
  await restore(other.file, on(here.postgres))
  await expect(open(here.sqlite)).resolves.toBeUndefined()
})
