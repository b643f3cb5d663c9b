import type { BaseSQLiteDatabase } from 'drizzle-orm/sqlite-core'
import type { Tables } from './schema/index.ts'
import type { Wakeups } from './wakeups.ts'

/** Only these exist on both dialects. Await a query; `.get()`, `.all()` and `.run()` are SQLite's alone. */
type Orm = Pick<BaseSQLiteDatabase<'async', unknown>, 'select' | 'selectDistinct' | 'insert' | 'update' | 'delete'>

export type Connection = { orm: Orm; tables: Tables }

type Prepared<Result> = { execute(values?: Record<string, unknown>): PromiseLike<Result> }

/** A hot query with placeholders, built and prepared once for each connection. */
export type Statement<Result> = (connection: Connection) => {
  prepare(name?: string): Prepared<Result>
  toSQL(): { sql: string }
}

export function statement<Result>(build: Statement<Result>): Statement<Result> {
  return build
}

/** What a store is given inside `read` or `write`. */
export type Tx = Connection & {
  run<Result>(statement: Statement<Result>, values?: Record<string, unknown>): PromiseLike<Result>
  /** Wakes the topic's subscribers, on every replica, once this write has committed. */
  wake(topic: string, payload?: string): void
  /**
   * Makes writes that name the same key take turns, for a rule over several rows that no single conditional
   * statement can keep. On SQLite all writes take turns already.
   */
  lock(key: string): Promise<void>
}

/** PostgreSQL runs it again after a deadlock or a lost statement, so it must be safe to repeat. */
export type Work<Result> = (tx: Tx) => PromiseLike<Result>

/** Only database calls go inside `read` and `write`, and nesting them throws. */
export type Database = {
  dialect: 'sqlite' | 'postgres'
  read<Result>(work: Work<Result>): Promise<Result>
  /** Resolves once the commit is durable. If `work` throws, none of it is stored. */
  write<Result>(work: Work<Result>): Promise<Result>
  /** Makes sure that no file of SQLite's still holds what was erased. PostgreSQL leaves that to its own vacuum. */
  purge?(): Promise<void>
  wakeups: Wakeups
  close(): Promise<void>
}

export function statementRunner(connection: Connection, nameOf?: (sql: string) => string): Tx['run'] {
  const prepared = new Map<Statement<unknown>, Prepared<unknown>>()
  return <Result>(statement: Statement<Result>, values?: Record<string, unknown>) => {
    let query = prepared.get(statement)
    if (!query) {
      const built = statement(connection)
      query = built.prepare(nameOf?.(built.toSQL().sql))
      prepared.set(statement, query)
    }
    // The map's key is the statement, so this is the query that it built.
    return query.execute(values) as PromiseLike<Result>
  }
}

export const nestingError = (): Error => new Error('read() and write() cannot be nested. Pass the tx along instead.')

/** The database cannot serve for now, through no fault of the request. */
export class StorageError extends Error {
  readonly reason: 'unavailable' | 'full'

  constructor(reason: 'unavailable' | 'full', cause: unknown) {
    super(reason === 'full' ? 'The disk is full.' : 'The database is unavailable.', { cause })
    this.reason = reason
  }
}

/** The driver's own error, which drizzle may have wrapped in one that quotes the query's values. */
export function driverError(error: unknown): unknown {
  return error instanceof Error && 'query' in error && error.cause ? error.cause : error
}

export function errorCode(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : ''
}
