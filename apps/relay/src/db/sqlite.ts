import Sqlite from 'better-sqlite3'
import { drizzle } from 'drizzle-orm/better-sqlite3'
import { OperatorError } from '../platform/errors.ts'
import type { Log } from '../platform/log.ts'
import { tidyDataDirectory } from './backup/file.ts'
import { ensureDatabaseFile } from './data-directory.ts'
import {
  type Connection,
  type Database,
  driverError,
  errorCode,
  nestingError,
  type Statement,
  StorageError,
  statementRunner,
  type Tx,
  type Work,
} from './database.ts'
import { type FileLock, tryLockDataDirectory } from './file-lock.ts'
import { migrateSqlite } from './migrate-sqlite.ts'
import { defineTables } from './schema/index.ts'
import { sqliteKit } from './schema/kit.ts'
import { createWakeups, type Wakeup } from './wakeups.ts'

type Job = { work: Work<unknown>; lockedOutAt?: number; resolve(result: unknown): void; reject(error: unknown): void }
type Outcome = { job: Job; failed: boolean; value: unknown; wakeups: Wakeup[] }

/** A turn's results are all in memory until it ends, and hundreds of large questions would fill the heap. */
const turnMs = 25

type SqliteOptions = {
  file: string
  migrations: string
  format?: number
  log?: Log
  /** How long a write waits while another program holds the write lock. */
  lockPatienceMs?: number
}

const lockRetryMs = 25
const purgeRetryMs = 1_000

/**
 * Jobs queue up and run in a turn of the event loop of their own. The writes of one turn share a transaction,
 * and so one flush to disk, each inside its own savepoint. No caller resumes before its turn has committed.
 */
export async function openSqlite(options: SqliteOptions): Promise<Database> {
  const { file, migrations, format, log, lockPatienceMs = 10_000 } = options
  const client = new Sqlite(file, { timeout: lockPatienceMs })
  try {
    client.pragma('journal_mode = WAL')
    client.pragma('synchronous = FULL')
    // On macOS, a plain flush leaves the data in the drive's cache.
    client.pragma('fullfsync = ON')
    client.pragma(`journal_size_limit = ${64 * 1024 * 1024}`)
    await migrateSqlite(client, migrations, format, log)
    client.pragma('foreign_keys = ON')
    // Otherwise what is erased stays in the file's free pages.
    client.pragma('secure_delete = ON')
    // SQLite waits for a lock by sleeping, which stops the whole process. A longer wait is spent in the queue.
    client.pragma('busy_timeout = 1')
  } catch (error) {
    client.close()
    throw error
  }

  const connection: Connection = {
    // The synchronous driver's queries can be awaited like an asynchronous one's; only the types differ.
    orm: drizzle(client, { casing: 'snake_case' }) as unknown as Connection['orm'],
    tables: defineTables(sqliteKit),
  }
  const run = statementRunner(connection)
  const wakeups = createWakeups()
  const control = (text: string) => {
    const prepared = client.prepare(text)
    return () => void prepared.run()
  }
  const beginWriting = control('BEGIN IMMEDIATE')
  const beginReading = control('BEGIN DEFERRED')
  const commit = control('COMMIT')
  const rollback = control('ROLLBACK')
  const savepoint = control('SAVEPOINT job')
  const release = control('RELEASE job')
  const rollbackToSavepoint = control('ROLLBACK TO job')

  // Database calls resolve within one turn of the event loop, so only the running job can see this while it is set.
  let running: { abandon(error: Error): void } | undefined

  function attempt(job: Job): Promise<Outcome> {
    return new Promise((resolve) => {
      const tx = new SqliteTx(connection, run)
      const finish = (failed: boolean, value: unknown) => {
        if (running === current) running = undefined
        tx.end()
        resolve({ job, failed, value, wakeups: tx.raised })
      }
      const current = { abandon: (error: Error) => finish(true, error) }
      running = current
      ;(async () => finish(false, await job.work(tx)))().catch(current.abandon)
    })
  }

  /** Reads share a transaction too, since without one each query locks and unlocks the file. */
  async function runTogether(jobs: Job[], writes: boolean): Promise<Outcome[]> {
    const outcomes: Outcome[] = []
    const endsAt = performance.now() + turnMs
    try {
      if (writes) beginWriting()
      else beginReading()
      for (const job of jobs) {
        if (writes) savepoint()
        const outcome = await attempt(job)
        // A full disk makes SQLite roll back the whole transaction, and the earlier jobs with it.
        if (!client.inTransaction) throw outcome.value
        if (writes && outcome.failed) rollbackToSavepoint()
        if (writes) release()
        outcomes.push(outcome)
        if (performance.now() > endsAt) break
      }
      commit()
      return outcomes
    } catch (error) {
      if (client.open && client.inTransaction) rollback()
      return jobs.map((job) => ({ job, failed: true, value: error, wakeups: [] }))
    }
  }

  /** A job that met another program's lock has stored nothing, since the lock is taken before any work. */
  function mayWaitForLock({ job, value }: Outcome): boolean {
    if (!errorCode(driverError(value)).startsWith('SQLITE_BUSY')) return false
    job.lockedOutAt ??= performance.now()
    return performance.now() - job.lockedOutAt < lockPatienceMs
  }

  let turns: Promise<void> = Promise.resolve()

  function queue({ writes }: { writes: boolean }) {
    let waiting: Job[] = []
    function askForTurn(): void {
      turns = turns.then(takeTurn)
    }
    async function takeTurn(): Promise<void> {
      const jobs = waiting
      waiting = []
      let watchdog = setImmediate(function check() {
        running?.abandon(new Error('Only database calls may be awaited inside read() and write().'))
        watchdog = setImmediate(check)
      })
      const outcomes = await runTogether(jobs, writes)
      clearImmediate(watchdog)
      if (outcomes.length < jobs.length) {
        if (waiting.length === 0) setImmediate(askForTurn)
        waiting = [...jobs.slice(outcomes.length), ...waiting]
      }
      for (const outcome of outcomes) {
        const { job, failed, value, wakeups: raised } = outcome
        if (!failed) {
          wakeups.deliver(raised)
          job.resolve(value)
        } else if (!mayWaitForLock(outcome)) job.reject(explain(value))
        else if (waiting.push(job) === 1) setTimeout(askForTurn, lockRetryMs)
      }
    }
    return {
      isEmpty: () => waiting.length === 0,
      add: <Result>(work: Work<Result>): Promise<Result> =>
        new Promise((resolve, reject) => {
          if (running) throw nestingError()
          if (!client.open) throw new StorageError('unavailable', new Error('The database is closed.'))
          if (waiting.push({ work, resolve, reject }) === 1) setImmediate(askForTurn)
        }),
    }
  }

  let purgeAgain: NodeJS.Timeout | undefined

  /** It takes a turn of its own, since it cannot run inside a transaction. */
  function purge(): Promise<void> {
    const purged = turns.then(() => {
      clearTimeout(purgeAgain)
      // SQLite keeps the log while another program, such as a backup, reads from it.
      const busy = client.open && client.pragma('wal_checkpoint(TRUNCATE)', { simple: true })
      if (busy) purgeAgain = setTimeout(purge, purgeRetryMs).unref()
    })
    turns = purged.catch(() => {})
    return purged
  }

  const reads = queue({ writes: false })
  const writes = queue({ writes: true })
  return {
    dialect: 'sqlite',
    read: reads.add,
    write: writes.add,
    purge,
    wakeups,
    async close() {
      // Whatever was queued before this has run by the time it resolves. With nothing to write, it needs no lock.
      await (writes.isEmpty() ? reads : writes).add(async () => {}).catch(() => {})
      client.close()
    },
  }
}

/** One job's use of the shared connection. */
class SqliteTx implements Tx {
  readonly tables: Tx['tables']
  readonly raised: Wakeup[] = []
  #ended = false

  constructor(
    private readonly connection: Connection,
    private readonly runStatement: Tx['run'],
  ) {
    this.tables = connection.tables
  }

  get orm(): Tx['orm'] {
    this.#requireActive()
    return this.connection.orm
  }

  run<Result>(statement: Statement<Result>, values?: Record<string, unknown>): PromiseLike<Result> {
    this.#requireActive()
    return this.runStatement(statement, values)
  }

  wake(topic: string, payload = ''): void {
    this.raised.push([topic, payload])
  }

  async lock(): Promise<void> {}

  end(): void {
    this.#ended = true
  }

  /** A query after the end would run inside another caller's job. */
  #requireActive(): void {
    if (this.#ended) throw new Error('A tx was used after its read() or write() had ended.')
  }
}

export function explain(thrown: unknown): unknown {
  const error = driverError(thrown)
  const code = errorCode(error)
  if (code === 'SQLITE_FULL') return new StorageError('full', error)
  if (/^SQLITE_(BUSY|IOERR|READONLY|CANTOPEN)/.test(code)) return new StorageError('unavailable', error)
  return error
}

/** A relay that is stopping gives up its port a moment before its data. */
const handOverMs = 1_000

/** Two relays on one SQLite file cannot wake each other, so an answer through one would reach the other's agents late. */
export function becomeSoleRelay(dataDir: string): FileLock {
  ensureDatabaseFile(dataDir)
  const lock = tryLockDataDirectory(dataDir, { waitMs: handOverMs })
  if (!lock) {
    throw new OperatorError(
      `Another relay is already running on the data directory ${dataDir}. Stop it, or give this one its own with ` +
        '--data-dir. Relays that serve together need PostgreSQL.',
    )
  }
  tidyDataDirectory(dataDir)
  return lock
}
