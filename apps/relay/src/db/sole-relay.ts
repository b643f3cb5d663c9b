import { OperatorError } from '../platform/operator-error.ts'
import { tidyDataDirectory } from './backup/file.ts'
import { ensureDatabaseFile } from './data-directory.ts'
import { type FileLock, tryLockDataDirectory } from './file-lock.ts'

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
