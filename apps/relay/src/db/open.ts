import { setTimeout } from 'node:timers/promises'
import type { RelayConfig } from '../config/index.ts'
import { OperatorError, reasonOf } from '../platform/errors.ts'
import type { Log } from '../platform/log.ts'
import { ensureDatabaseFile } from './data-directory.ts'
import { type Database, errorCode } from './database.ts'

export type OpenOptions = { config: Pick<RelayConfig, 'dataDir' | 'databaseUrl'>; migrations: string; log: Log }

const busyPatienceMs = 60_000

/** Opens the configured database and migrates it, no further than to `format`. Only that dialect's driver is loaded. */
export async function openDatabase({ config, migrations, log }: OpenOptions, format?: number): Promise<Database> {
  if (config.databaseUrl) {
    const { openPostgres } = await import('./postgres.ts')
    return openPostgres({ url: config.databaseUrl, migrations, format, log })
  }
  const file = ensureDatabaseFile(config.dataDir)
  const { openSqlite } = await import('./sqlite.ts')
  const giveUpAt = performance.now() + busyPatienceMs
  for (;;) {
    try {
      return await openSqlite({ file, migrations, format, log })
    } catch (error) {
      // When two processes switch a new file to WAL together, SQLite fails one at once instead of making it wait.
      if (!errorCode(error).startsWith('SQLITE_BUSY') || performance.now() > giveUpAt) throw explain(error, file)
      await setTimeout(20 + Math.random() * 80)
    }
  }
}

function explain(cause: unknown, file: string): unknown {
  const code = errorCode(cause)
  const failure = (fix: string) => new OperatorError(`Cannot open ${file}: ${reasonOf(cause)}. ${fix}`, { cause })
  if (/^SQLITE_(NOTADB|CORRUPT)/.test(code)) return failure('Put a backup in its place with `beckon-relay restore`.')
  if (code.startsWith('SQLITE_BUSY')) return failure('Stop the other program that holds it.')
  if (code.startsWith('SQLITE_')) return failure('Check that its disk has room, and that this user may write there.')
  return explainDriverFailure(cause)
}

/** Gives any other failure back as it is. */
export function explainDriverFailure(cause: unknown): unknown {
  if (errorCode(cause) === 'ERR_DLOPEN_FAILED' || /bindings file/.test(reasonOf(cause))) {
    return new OperatorError(
      `SQLite's driver is not built for Node ${process.versions.node}. In a clone, run \`npm start\`, which also ` +
        'renews the copy that `beckon-relay up` keeps. Otherwise run `npm rebuild better-sqlite3` where Beckon is ' +
        'installed, or install Beckon again on Node 22 or later, where the driver needs no build.',
      { cause },
    )
  }
  return cause
}
