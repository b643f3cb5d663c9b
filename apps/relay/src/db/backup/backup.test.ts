import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import Sqlite from 'better-sqlite3'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { png } from '../../../../../tests/support/images.ts'
import { refuseRenames } from '../../../../../tests/support/renames.ts'
import { createLog } from '../../platform/log.ts'
import { createTestStorage } from '../../testing/database.ts'
import { answer, ask, newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { openDatabase } from '../open.ts'
import { becomeSoleRelay } from '../sqlite.ts'
import { backUp } from './back-up.ts'
import { createDraft } from './file.ts'
import { restore } from './restore.ts'

const on = (config) => ({ config, migrations: 'drizzle', log: createLog({ level: 'silent' }) })
const sqliteStorage = async () => ({ ...(await createTestStorage()), databaseUrl: null })

async function everyRow(config) {
  const db = await openDatabase(on(config))
  const rows = {}
  await db.read(async ({ orm, tables }) => {
    for (const [name, table] of Object.entries(tables)) {
      rows[name] = (await orm.select().from(table)).map((row) => JSON.stringify(row)).sort()
    }
  })
  await db.close()
  rows.keys = rows.keys.filter((row) => !row.includes('restored-'))
  return rows
}

async function backedUpRelay({ questions = 1 } = {}) {
  const relay = await startRelay({ config: { quotas: false } })
  const ada = await relay.addUser('ada', { admin: true })
  await relay.addTeam('platform', [ada, await relay.addUser('林')])
  const image = (await ada.agent.post('/attachments', png({ bytes: 20_000 }))).body
  await answer(ada, await ask(ada.agent, { attachments: [image.id], run: newRun(), to: 'platform', message: '好？🚩' }))
  await Promise.all(Array.from({ length: questions }, () => ask(ada.agent, { message: '007' })))
  const file = join((await sqliteStorage()).dataDir, 'backup.db')
  await backUp(file, on(relay.config))
  return { relay, ada, file }
}

test('every row of every table survives a move to the other database and back', async () => {
  const { file } = await backedUpRelay({ questions: 120 })
  const [first, middle, last] = [await sqliteStorage(), await createTestStorage(), await sqliteStorage()]
  await restore(file, on(first))
  await restore(file, on(middle))
  await backUp(file, on(middle))
  await restore(file, on(last))

  const rows = await everyRow(first)
  expect(rows.questions).toHaveLength(121)
  expect(rows.attachmentChunks).not.toEqual([])
  expect(await everyRow(middle)).toEqual(rows)
  expect(await everyRow(last)).toEqual(rows)
  expect(statSync(file).mode & 0o777).toBe(0o600)
})

test('a backup is made and restored although Windows refuses its first renames', async () => {
  let renames = 0
  refuseRenames(() => renames++ % 2 === 0 && 'EBUSY')
  const { file } = await backedUpRelay()
  const storage = await sqliteStorage()
  await restore(file, on(storage))
  expect((await everyRow(storage)).questions).toHaveLength(2)
})

test('a restore is refused while a relay runs', async () => {
  const { relay, ada, file } = await backedUpRelay()
  const later = await ask(ada.agent)
  await expect(restore(file, on(relay.config))).rejects.toThrow(/A relay is running/)
  await answer(ada, later)
})

test('what a restore replaces is kept, and can be restored in turn', async () => {
  const [one, other] = [await backedUpRelay(), await backedUpRelay()]
  const target = await createTestStorage()
  await restore(one.file, on(target))
  const rows = await everyRow(target)
  const { kept } = await restore(other.file, on(target))
  expect(await everyRow(target)).not.toEqual(rows)
  await restore(kept, on(target))
  expect(await everyRow(target)).toEqual(rows)
})

test('a backup replaces a live database that is damaged', async () => {
  const { file } = await backedUpRelay()
  const target = await sqliteStorage()
  writeFileSync(join(target.dataDir, 'beckon.db'), 'no longer a database')
  expect(readFileSync((await restore(file, on(target))).kept, 'utf8')).toBe('no longer a database')
  expect((await everyRow(target)).users).toHaveLength(2)
})

test('a backup that is cut short or has one byte changed is refused, with the live data untouched', async () => {
  const { file } = await backedUpRelay()
  const target = await createTestStorage()
  await restore(file, on(target))
  const [rows, files] = [await everyRow(target), readdirSync(target.dataDir)]

  const whole = readFileSync(file)
  const cut = fc.nat(whole.length - 1).map((length) => whole.subarray(0, length))
  const changed = fc
    .integer({ min: 100, max: whole.length - 1 })
    .map((at) => Buffer.from(whole).fill(whole[at] ^ 1, at, at + 1))
  const property = fc.asyncProperty(fc.oneof(cut, changed), async (bytes) => {
    writeFileSync(file, bytes)
    await expect(restore(file, on(target))).rejects.toThrow(/Cannot restore .* Nothing was changed/)
  })
  await fc.assert(property, { seed: 8, numRuns: 30, endOnFailure: true })
  expect(await everyRow(target)).toEqual(rows)
  expect(readdirSync(target.dataDir)).toEqual(files)
})

test("a missing file and another program's database are refused", async () => {
  const target = await sqliteStorage()
  const file = join(target.dataDir, 'other.db')
  await expect(restore(file, on(target))).rejects.toThrow(/no such file/)
  new Sqlite(file).exec('create table other (id)').close()
  await expect(restore(file, on(target))).rejects.toThrow(/not a backup of Beckon/)
})

test('a backup replaces no file but an earlier backup, and is never of a database that was not there', async () => {
  const { relay, file } = await backedUpRelay()
  writeFileSync(file, 'notes')
  await expect(backUp(file, on(relay.config))).rejects.toThrow(/is not an earlier backup/)
  await expect(backUp(join(file, 'inside'), on(relay.config))).rejects.toThrow(/Cannot make the backup/)
  expect(readFileSync(file, 'utf8')).toBe('notes')

  await expect(backUp(`${file}.2`, on(await sqliteStorage()))).rejects.toThrow(/There is no database in/)
  expect(existsSync(`${file}.2`)).toBe(false)
})

test("a backup deletes abandoned drafts beside it, but neither one being written nor another program's", async () => {
  const { relay, file } = await backedUpRelay()
  const abandoned = [
    'monday.db.beckon-0123abcd.partial',
    'monday.db.beckon-0123abcd.partial-journal',
    'backup.db.0123abcd.partial',
  ]
  for (const name of [...abandoned, 'film.0123abcd.partial']) writeFileSync(join(dirname(file), name), '')
  const underWay = createDraft(`${file}.other`)
  await backUp(file, on(relay.config))
  underWay.publish()
  underWay.discard()
  expect(readdirSync(dirname(file)).sort()).toEqual(['backup.db', 'backup.db.other', 'film.0123abcd.partial'])
})

test('after a restore that left no database, nothing starts empty until a restore has finished', async () => {
  const { file } = await backedUpRelay()
  const target = await sqliteStorage()
  writeFileSync(join(target.dataDir, 'beckon.db.0123abcd.partial'), '')
  await expect(restore(`${file}.missing`, on(target))).rejects.toThrow(/no such file/)
  await expect(openDatabase(on(target))).rejects.toThrow(/A restore into .* has not finished/)
  await restore(file, on(target))
  expect((await everyRow(target)).users).toHaveLength(2)
  expect(readdirSync(target.dataDir).join()).not.toContain('partial')
})

test('a start drops the second name that a killed restore gave the live file', async () => {
  const { dataDir } = await sqliteStorage()
  await (await openDatabase(on({ dataDir }))).close()
  mkdirSync(join(dataDir, 'backups'))
  linkSync(join(dataDir, 'beckon.db'), join(dataDir, 'backups/replaced-2.db'))
  writeFileSync(join(dataDir, 'backups/replaced-1.db'), '')
  becomeSoleRelay(dataDir).release()
  expect(readdirSync(join(dataDir, 'backups'))).toEqual(['replaced-1.db'])
})
