import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { createLog } from '../platform/log.ts'
import { restore } from './backup/restore.ts'
import { openDatabase } from './open.ts'

const log = createLog({ level: 'silent' })
const readJournal = (dialect) => JSON.parse(readFileSync(`drizzle/${dialect}/meta/_journal.json`, 'utf8'))

/** A data directory of this release, with one user in it. */
async function installation() {
  const root = mkdtempSync(join(tmpdir(), 'beckon-open-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const config = { dataDir: join(root, 'data'), databaseUrl: null }
  const file = join(config.dataDir, 'beckon.db')
  const open = async (migrations = 'drizzle') => (await openDatabase({ config, migrations, log })).close()
  const sql = (text) => {
    const client = new Sqlite(file)
    const statement = client.prepare(text)
    const rows = statement.reader ? statement.pluck().all() : statement.run()
    client.close()
    return rows
  }
  /** The migrations of a later release, which adds these statements. */
  function nextRelease(...statements) {
    const migrations = join(root, 'next')
    cpSync('drizzle/sqlite', join(migrations, 'sqlite'), { recursive: true })
    const journal = readJournal('sqlite')
    journal.entries.push({ tag: 'next', when: journal.entries.at(-1).when + 1, breakpoints: true })
    writeFileSync(join(migrations, 'sqlite/meta/_journal.json'), JSON.stringify(journal))
    writeFileSync(join(migrations, 'sqlite/next.sql'), statements.join(';--> statement-breakpoint\n'))
    return migrations
  }
  await open()
  sql("insert into names (id, key, name, kind) values ('1', 'ada', 'ada', 'user')")
  sql("insert into users (id, password_hash, admin, created_at) values ('1', '', 1, 0)")
  return { config, file, open, sql, nextRelease }
}

test("a new data directory and its database are their owner's alone, and an ordinary start makes no backup", async () => {
  const { config, file, open } = await installation()
  await open()
  expect([config.dataDir, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600])
  expect(existsSync(join(config.dataDir, 'backups'))).toBe(false)
})

test('an upgrade that rebuilds a table keeps the rows that refer to it', async () => {
  const { open, sql, nextRelease } = await installation()
  const [create] = sql("select sql from sqlite_schema where name = 'names'")
  const rebuild = [create.replace('names', 'rebuilt'), 'insert into rebuilt select * from names', 'drop table names']
  await open(nextRelease(...rebuild, 'alter table rebuilt rename to names'))
  expect(sql('select id from users')).toEqual(['1'])
})

test('an upgrade that would orphan a row is undone', async () => {
  const { open, sql, nextRelease } = await installation()
  await expect(open(nextRelease('delete from names'))).rejects.toThrow(/left as it was: it would break a reference/)
  expect(sql('select name from names')).toEqual(['ada'])
  await open()
})

test('the older release refuses an upgraded database untouched, and the automatic backup takes it back', async () => {
  const { config, file, open, sql, nextRelease } = await installation()
  await open(nextRelease("update names set name = 'upgraded'"))
  const upgraded = readFileSync(file)
  await expect(open()).rejects.toThrow(/from a newer release/)
  expect(readFileSync(file).equals(upgraded)).toBe(true)

  const backup = join(config.dataDir, 'backups', `before-migration-${readJournal('sqlite').entries.length}.db`)
  const { kept } = await restore(backup, { config, migrations: 'drizzle', log })
  await open()
  expect(sql('select name from names')).toEqual(['ada'])
  await expect(restore(kept, { config, migrations: 'drizzle', log })).rejects.toThrow(/from a newer release/)
})

test('no upgrade is made when its backup cannot be', async () => {
  const { config, open, sql, nextRelease } = await installation()
  writeFileSync(join(config.dataDir, 'backups'), 'in the way')
  await expect(open(nextRelease("update names set name = 'upgraded'"))).rejects.toThrow(/backups/)
  expect(sql('select name from names')).toEqual(['ada'])
})

test('a damaged database is refused with the way out', async () => {
  const { file, open } = await installation()
  writeFileSync(file, 'not a database, by a long way')
  await expect(open()).rejects.toThrow(/Cannot open .*beckon\.db: .*beckon-relay restore/)
})

test("the dialects' migrations come in pairs, which a backup of PostgreSQL relies on", () => {
  expect(readJournal('postgres').entries.length).toBe(readJournal('sqlite').entries.length)
})

test("SQLite has each of the schema's foreign keys, although drizzle-kit drops ON DELETE when it adds a column", async () => {
  const { sql } = await installation()
  const latest = String(readJournal('sqlite').entries.length - 1).padStart(4, '0')
  const { tables } = JSON.parse(readFileSync(`drizzle/sqlite/meta/${latest}_snapshot.json`, 'utf8'))
  const declared = Object.values(tables)
    .flatMap(({ foreignKeys }) => Object.values(foreignKeys))
    .map((key) => `${key.tableFrom}.${key.columnsFrom} ${key.tableTo}.${key.columnsTo} ${key.onDelete}`)
  const made = sql(`select format('%s.%s %s.%s %s', name, "from", "table", "to", lower(on_delete))
    from sqlite_schema, pragma_foreign_key_list(name) where type = 'table'`)
  expect(made).toContain('sessions.user_id users.id cascade')
  expect(made.sort()).toEqual(declared.sort())
})
