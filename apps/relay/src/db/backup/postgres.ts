import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import type { MigrationMeta } from 'drizzle-orm/migrator'
import pg from 'pg'
import { OperatorError } from '../../platform/errors.ts'
import { applyMigrations, migrationsTable } from '../migrate-sqlite.ts'
import { explainStartFailure } from '../postgres-errors.ts'
import { backupFailure, createDraft, type Draft, seal } from './file.ts'

/** A row may hold a megabyte or more. */
const rowsAtOnce = 100
/** PostgreSQL goes on listing the connections of a relay that has just stopped, until their processes have exited. */
const closingMs = 3000
const lookEveryMs = 50

export async function withPostgres<Result>(url: string, use: (client: pg.Client) => Promise<Result>): Promise<Result> {
  let client: pg.Client | undefined
  try {
    client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 })
    // The query that is under way fails with the same error.
    client.on('error', () => {})
    await client.connect()
    return await use(client)
  } catch (error) {
    throw explainStartFailure(error, url)
  } finally {
    await client?.end()
  }
}

/** A relay's URL may give it another application_name, so any other connection of this user counts too. */
export async function hasOtherClients(server: pg.Client): Promise<boolean> {
  for (let waited = 0; waited < closingMs; waited += lookEveryMs) {
    const { rows } = await server.query(`
      select 1 from pg_stat_activity
      where datname = current_database() and pid <> pg_backend_pid()
        and (application_name = 'beckon-relay' or (usename = current_user and backend_type = 'client backend'))`)
    if (rows.length === 0) return false
    await sleep(lookEveryMs)
  }
  return true
}

/** Zero for a database that no relay has used. */
export async function countMigrations(server: pg.Client): Promise<number> {
  if (!(await server.query('select to_regclass($1) as found', [migrationsTable])).rows[0].found) return 0
  return (await server.query(`select 1 from ${migrationsTable}`)).rows.length
}

/** Writes one moment of PostgreSQL as the same kind of file that a SQLite relay's backup is. */
export async function copyFromPostgres(server: pg.Client, destination: string, known: MigrationMeta[]): Promise<void> {
  await server.query('begin isolation level repeatable read read only')
  const version = await countMigrations(server)
  if (version > known.length) {
    throw new OperatorError('The PostgreSQL database is from a newer release of Beckon. Use that release.')
  }
  let draft: Draft | undefined
  try {
    draft = createDraft(destination)
    // The dialects' migrations come in pairs, so these make the tables that the server has.
    await fillFile(draft.path, server, known.slice(0, version))
    seal(draft.path)
    draft.publish()
  } catch (cause) {
    throw cause instanceof pg.DatabaseError ? cause : backupFailure(destination, cause)
  } finally {
    draft?.discard()
  }
  await server.query('commit')
}

async function fillFile(path: string, server: pg.Client, migrations: MigrationMeta[]): Promise<void> {
  const file = new Sqlite(path)
  try {
    applyMigrations(file, migrations)
    file.exec('begin')
    for (const { name, columns } of tablesInOrder(file)) {
      const insert = file.prepare(`insert into ${name} (${columns}) values (${columns.map(() => '?')})`)
      await server.query(`declare backup no scroll cursor for select ${columns} from ${name}`)
      for (let more = true; more; ) {
        const { rows } = await server.query({ text: `fetch ${rowsAtOnce} from backup`, rowMode: 'array' })
        // A bigint comes as text, which an integer column turns back into a number.
        for (const row of rows) insert.run(row.map((value) => (typeof value === 'boolean' ? Number(value) : value)))
        more = rows.length === rowsAtOnce
      }
      await server.query('close backup')
    }
    file.exec('commit')
  } finally {
    file.close()
  }
}

/** Replaces every row in PostgreSQL, which must be up to date, with those of a private copy of a backup. */
export async function copyToPostgres(copy: string, server: pg.Client, known: MigrationMeta[]): Promise<void> {
  const file = new Sqlite(copy)
  try {
    applyMigrations(file, known)
    const tables = tablesInOrder(file)
    const names = tables.map(({ name }) => name)
    await server.query('begin')
    await server.query(`truncate ${names}, search_queue, search_entries`)
    for (const table of tables) await copyTable(file, server, table)
    await server.query(`analyze ${names}`)
    await server.query('commit')
  } finally {
    file.close()
  }
}

async function copyTable(file: Sqlite.Database, server: pg.Client, { name, columns }: TableShape): Promise<void> {
  const rows: unknown[][] = []
  async function flush(): Promise<void> {
    const tuples = rows.map((row, index) => `(${row.map((_, column) => `$${index * row.length + column + 1}`)})`)
    // PostgreSQL reads SQLite's 0 and 1 as booleans.
    await server.query(`insert into ${name} (${columns}) values ${tuples}`, rows.splice(0).flat())
  }
  for (const row of file.prepare<[], unknown[]>(`select ${columns} from ${name}`).raw().iterate()) {
    if (rows.push(row) === rowsAtOnce) await flush()
  }
  if (rows.length > 0) await flush()
}

/** Names are quoted, ready for either dialect. */
type TableShape = { name: string; columns: string[] }

/**
 * Every table of a database, each after those that it refers to. Read from the file, so it suits any version. The search
 * index is left out: each database has its own kind, and its triggers queue the copied rows to be indexed again.
 */
export function tablesInOrder(client: Sqlite.Database): TableShape[] {
  const list = (query: string, value: string) => client.prepare<[string], string>(query).pluck().all(value)
  const seen = new Set<string>()
  const ordered: TableShape[] = []

  function visit(table: string): void {
    if (seen.has(table)) return
    seen.add(table)
    list('select "table" from pragma_foreign_key_list(?)', table).forEach(visit)
    ordered.push({ name: quote(table), columns: list('select name from pragma_table_info(?)', table).map(quote) })
  }
  const all = `select name from sqlite_schema
    where type = 'table' and name not glob 'sqlite_*' and name not glob 'search_*' and name <> ?`
  list(all, migrationsTable).forEach(visit)
  return ordered
}

function quote(name: string): string {
  return `"${name.replaceAll('"', '""')}"`
}
