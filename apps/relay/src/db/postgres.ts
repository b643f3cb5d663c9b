import { AsyncLocalStorage } from 'node:async_hooks'
import { drizzle } from 'drizzle-orm/node-postgres'
import pg from 'pg'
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
import { migratePostgres } from './migrate-postgres.ts'
import { explainFailure, explainStartFailure, isConnectionLost } from './postgres-errors.ts'
import { listenForWakeups } from './postgres-listener.ts'
import { beginLeased, leaseSession } from './postgres-transaction.ts'
import { defineTables } from './schema/index.ts'
import { asSqlite, postgresKit } from './schema/kit.ts'
import { createWakeups, type Wakeup } from './wakeups.ts'

export type PostgresOptions = { url: string; migrations: string; log: Log }

type Session = { queries: Pick<Tx, 'orm' | 'tables' | 'run'>; begin: string }

const deadlock = '40P01'

export async function openPostgres({ url, migrations, log }: PostgresOptions): Promise<Database> {
  const settings: pg.ClientConfig = {
    connectionString: url,
    application_name: 'beckon-relay',
    connectionTimeoutMillis: 5_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  }
  await migratePostgres(settings, migrations).catch((error) => {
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
  const sessions = new WeakMap<pg.PoolClient, Session>()

  async function openSession(client: pg.PoolClient): Promise<Session> {
    // A pooler makes up the process id that it greets with. Behind one, no name or setting outlasts a transaction.
    const { rows } = await client.query('select pg_backend_pid() as id')
    const direct = rows[0].id === Reflect.get(client, 'processID')
    if (direct) await client.query(leaseSession)
    const connection: Connection = { orm: asSqlite(drizzle(client, { casing: 'snake_case' })), tables }
    const run = statementRunner(connection, { named: direct })
    const session = { queries: { ...connection, run }, begin: direct ? 'begin' : beginLeased }
    sessions.set(client, session)
    return session
  }

  function txOf(client: pg.PoolClient, { queries }: Session, raised: Wakeup[]): Tx {
    return {
      ...queries,
      wake: (topic, payload = '') => void raised.push([topic, payload]),
      lock: async (key) => void (await client.query('select pg_advisory_xact_lock(hashtextextended($1, 0))', [key])),
    }
  }

  async function commit(client: pg.PoolClient, raised: Wakeup[]): Promise<void> {
    const results = await client.query([...listener.notifyCommands(raised), 'commit'].join(';'))
    // After an SQL error that was caught, COMMIT reports no error and stores nothing.
    if ([results].flat().at(-1)?.command !== 'COMMIT') {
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
      const session = sessions.get(client) ?? (await openSession(client))
      if (writes) await client.query(session.begin)
      const result = await inside.run(scope, async () => work(txOf(client, session, raised)))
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
      if (errorCode(error) !== deadlock || retries === 0) throw explainFailure(error)
    } finally {
      scope.open = false
      client.release(broken)
    }
    // PostgreSQL undid this write to break a deadlock. It held only database calls, so it is safe to repeat.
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
