import { dirname, join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { OperatorError, reasonOf } from '../platform/errors.ts'
import { giveToOwnerOf } from '../platform/files.ts'
import { createUnlessThere } from './data-directory.ts'
import { errorCode } from './database.ts'

export type FileLock = { release(): void }

/**
 * Gives undefined if someone else holds the file. Node cannot lock a file, so SQLite does. The system drops the lock
 * when its holder dies, so it is never stale, and it holds between containers, where a process id means nothing.
 */
export function tryLock(file: string, { waitMs = 0 } = {}): FileLock | undefined {
  if (createUnlessThere(file)) giveToOwnerOf(dirname(file), file)
  const client = new Sqlite(file, { timeout: waitMs })
  try {
    client.pragma('journal_mode = MEMORY')
    client.exec('begin exclusive')
    return { release: () => void client.close() }
  } catch (error) {
    client.close()
    if (errorCode(error).startsWith('SQLITE_BUSY')) return undefined
    throw error
  }
}

/** Held by the relay that serves a SQLite database, and by a restore while it swaps the file. Other commands need none. */
export function tryLockDataDirectory(dataDir: string, options?: { waitMs: number }): FileLock | undefined {
  const file = join(dataDir, 'relay.lock')
  try {
    return tryLock(file, options)
  } catch (cause) {
    throw new OperatorError(`Cannot lock ${file}: ${reasonOf(cause)}. Delete it while no relay runs.`, { cause })
  }
}
