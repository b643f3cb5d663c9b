import { statSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createTestStorage } from '../testing/database.ts'
import { startRelay } from '../testing/relay.ts'
import { openSqlite } from './sqlite.ts'

function holdWriteLock(dataDir) {
  const other = new Sqlite(join(dataDir, 'beckon.db')).exec('begin immediate')
  onTestFinished(() => void other.close())
  return () => other.exec('commit')
}

test('while another program holds the write lock, reads are served, and writes land once it lets go', async () => {
  const relay = await startRelay({ config: { databaseUrl: null } })
  const ada = await relay.addUser('ada')
  // Both credentials are then due to have their use noted, which is a write.
  relay.clock.advance(3_600_000)
  const letGo = holdWriteLock(relay.config.dataDir)
  const asked = ada.agent.post('/questions', { message: 'Ship it?' })
  expect((await ada.agent.get('/agent')).status).toBe(200)
  expect((await ada.get('/questions?state=open')).body.items).toEqual([])
  letGo()
  expect((await asked).status).toBe(201)
  expect((await ada.get('/questions?state=open')).body.items).toHaveLength(1)
})

test("a commit is flushed through the drive's cache, on macOS too", async () => {
  const { dataDir } = await createTestStorage()
  const pragma = vi.spyOn(Sqlite.prototype, 'pragma')
  onTestFinished(() => pragma.mockRestore())
  const db = await openSqlite({ file: join(dataDir, 'beckon.db'), migrations: 'drizzle' })
  onTestFinished(() => db.close())
  const [connection] = pragma.mock.contexts
  expect(['synchronous', 'fullfsync'].map((name) => connection.pragma(name, { simple: true }))).toEqual([2, 1])
})

test('a write gives up on a lock that is never released, and closing waits for it', async () => {
  const { dataDir } = await createTestStorage()
  const db = await openSqlite({ file: join(dataDir, 'beckon.db'), migrations: 'drizzle', lockPatienceMs: 50 })
  holdWriteLock(dataDir)
  const outcome = db.write(async () => {}).catch((error) => error)
  await db.close()
  expect(await outcome).toMatchObject({ reason: 'unavailable', cause: { code: 'SQLITE_BUSY' } })
})

test('a purge that a backup holds up is made once the backup has ended', async () => {
  const file = join((await createTestStorage()).dataDir, 'beckon.db')
  const db = await openSqlite({ file, migrations: 'drizzle' })
  onTestFinished(() => db.close())
  const backup = new Sqlite(file).exec('begin; select * from keys')
  onTestFinished(() => void backup.close())
  await db.write(({ orm, tables }) => orm.insert(tables.keys).values({ name: 'a', value: 'b' }))
  const logBytes = () => statSync(`${file}-wal`).size
  await db.purge()
  expect(logBytes()).toBeGreaterThan(0)
  backup.exec('commit')
  await expect.poll(logBytes).toBe(0)
})
