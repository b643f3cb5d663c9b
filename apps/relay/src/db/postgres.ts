import { AsyncLocalStorage } from 'node:async_hooks'
import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { readMigrationFiles } from 'drizzle-orm/migrator'
import { drizzle } from 'drizzle-orm/node-postgres'
import pg from 'pg'
import { OperatorError } from '../platform/errors.ts'
import type { Log } from '../platform/log.ts'
import {
  type Connection,
  type Database,
  driverError,
  errorCode,
  nestingError,
  statementRunner,
  type Tx,
  type Work,
} from './database.ts'
import { explainFailure, explainStartFailure, isConnectionLost } from './postgres-errors.ts'
import { listenForWakeups } from './postgres-listener.ts'
import { defineTables } from './schema/index.ts'
import { asSqlite, postgresKit } from './schema/kit.ts'
import { createWakeups, type Wakeup } from './wakeups.ts'

type PostgresOptions = { url: string; migrations: string; format?: number; log: Log }

type Queries = Pick<Tx, 'orm' | 'tables' | 'run'>

const deadlock = '40P01'
/** A statement's name is unknown, or is taken: a pooler has put another server connection behind ours. */
const nameErrors = ['26000', '42P05']

/**
 * PostgreSQL plans a named statement once, and planning is over half of its work for us. The name follows from the
 * text, so it means the same on a server connection that a pooler shares among replicas.
 */
const nameOf = (sql: string): string => createHash('sha256').update(sql).digest('base64url')

/**
 * A replica that loses power or its network closes no connection, so without this timeout the server would keep its
 * locks for hours. It is set for each transaction, since PgBouncer passes on no setting of a session.
 */
const begin = "begin; set local idle_in_transaction_session_timeout = '10s'"

export async function openPostgres({ url, migrations, format, log }: PostgresOptions): Promise<Database> {
  const settings: pg.ClientConfig = {
    connectionString: url,
    application_name: 'beckon-relay',
    connectionTimeoutMillis: 5_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  }
  await migratePostgres(settings, migrations, format).catch((error) => {
    throw explainStartFailure(error, url)
  })

  // The deadline is kept on our side, since a database that has vanished from the network keeps none.
  const pool = new pg.Pool({ ...settings, max: 10, query_timeout: 20_000 })
  // A lost connection also fails the query that needs it. Unheard, these events would end the process.
  pool.on('error', () => {})
  pool.on('connect', (client) => client.on('error', () => {}))

  const tables = defineTables(postgresKit)
  const wakeups = createWakeups()
  const listener = await listenForWakeups({ settings, pool, wakeups, log })
  const inside = new AsyncLocalStorage<{ open: boolean }>()
  // A statement that is prepared on the pool would run outside the transaction, so each connection has its own.
  let queriesOf = new WeakMap<pg.PoolClient, Queries>()
  let named = true

  function openQueries(client: pg.PoolClient): Queries {
    const connection: Connection = { orm: asSqlite(drizzle(client, { casing: 'snake_case' })), tables }
    const queries = { ...connection, run: statementRunner(connection, named ? nameOf : undefined) }
    queriesOf.set(client, queries)
    return queries
  }

  function dropNames(): void {
    if (!named) return
    named = false
    queriesOf = new WeakMap()
    log.warn(
      "The pooler keeps no prepared statements, so each is planned every time. Set PgBouncer's max_prepared_statements.",
    )
  }

  function txOf(client: pg.PoolClient, raised: Wakeup[]): Tx {
    return {
      ...(queriesOf.get(client) ?? openQueries(client)),
      wake: (topic, payload = '') => void raised.push([topic, payload]),
      lock: async (key) => void (await client.query('select pg_advisory_xact_lock(hashtextextended($1, 0))', [key])),
    }
  }

  /**
   * Transactions that notify commit one at a time, each with a flush of its own. So the NOTIFY follows the commit, where
   * it needs no flush. Both go in one message, which the server runs to its end even if this replica dies.
   */
  async function commit(client: pg.PoolClient, raised: Wakeup[]): Promise<void> {
    const results = await client.query(['commit', ...listener.notifyCommands(raised)].join(';'))
    // After an SQL error that was caught, COMMIT reports no error and stores nothing.
    if ([results].flat()[0]?.command !== 'COMMIT') {
      throw new Error('The write was rolled back, because it caught an SQL error and went on.')
    }
    wakeups.deliver(raised)
  }

  async function perform<Result>(work: Work<Result>, writes: boolean, retries = 2): Promise<Result> {
    if (inside.getStore()?.open) throw nestingError()
    const client = await pool.connect().catch((error) => {
      throw explainFailure(error, { connecting: true })
    })
    const raised: Wakeup[] = []
    const scope = { open: true }
    let broken = false
    try {
      if (writes) await client.query(begin)
      const result = await inside.run(scope, async () => work(txOf(client, raised)))
      if (writes) await commit(client, raised)
      return result
    } catch (thrown) {
      const error = driverError(thrown)
      broken = isConnectionLost(error)
      if (writes && !broken)
        broken = await client.query('rollback').then(
          () => false,
          () => true,
        )
      const code = errorCode(error)
      if (nameErrors.includes(code)) dropNames()
      if (![deadlock, ...nameErrors].includes(code) || retries === 0) throw explainFailure(error)
    } finally {
      scope.open = false
      client.release(broken)
    }
    // The work held only database calls and stored nothing, so it is safe to repeat.
    return perform(work, writes, retries - 1)
  }

  return {
    dialect: 'postgres',
    read: (work) => perform(work, false),
    write: (work) => perform(work, true),
    wakeups,
    async close() {
      await listener.stop()
      if (!pool.ending) await pool.end()
    },
  }
}

/**
 * Applies drizzle's migrations in one transaction. Its own migrator takes no lock, so replicas that start together
 * would collide, and it needs the right to create a schema.
 */
async function migratePostgres(settings: pg.ClientConfig, folder: string, format?: number): Promise<void> {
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
    await client.query(begin)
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
    for (const { sql, hash, folderMillis } of migrations.slice(applied, format)) {
      for (const command of sql) await client.query(command)
      await client.query('insert into __drizzle_migrations values ($1, $2)', [hash, folderMillis])
    }
    await client.query('commit')
  } finally {
    await client.end()
  }
}
