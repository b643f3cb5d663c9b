import { accessSync, constants, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { RelayConfig } from '../config/index.ts'
import { OperatorError, reasonOf } from '../platform/errors.ts'
import { makePrivateDirectory } from '../platform/files.ts'
import { hashSecret } from '../platform/ids.ts'
import { errorCode } from './database.ts'

const directoryReasons: Record<string, string> = { EEXIST: 'it is a file', ENOENT: 'no directory can be made there' }

export function databaseFile(dataDir: string): string {
  return join(dataDir, 'beckon.db')
}

export function hasDatabaseFile(dataDir: string): boolean {
  try {
    return statSync(databaseFile(dataDir)).size > 0
  } catch (cause) {
    if (errorCode(cause) === 'ENOENT') return false
    throw unusable(dataDir, reasonOf(cause), cause)
  }
}

type Storage = Pick<RelayConfig, 'dataDir' | 'databaseUrl'>

/**
 * The file that `up` leaves in its relay's data directory, where a command finds it whichever flag or HOME led there.
 * It names the database, since that directory is also the default of a command for another relay's PostgreSQL.
 */
export function deskMark({ dataDir, databaseUrl }: Storage): { file: string; text: string } {
  return { file: join(dataDir, 'run-by-up'), text: databaseUrl ? hashSecret(databaseUrl) : 'sqlite' }
}

export function hasDeskMark(storage: Storage): boolean {
  const { file, text } = deskMark(storage)
  return existsSync(file) && readFileSync(file, 'utf8') === text
}

/** The file that a restore leaves when it has moved this directory's relay to PostgreSQL. */
export function movedMark(dataDir: string): string {
  return join(dataDir, 'moved-to-postgres')
}

/** The file that a move left behind would bring back whatever has been answered or revoked since. */
export function refuseMovedDatabase(dataDir: string): void {
  if (!existsSync(movedMark(dataDir))) return
  throw new OperatorError(
    `The relay in ${dataDir} was moved to PostgreSQL. Give its --database-url, or store that as database_url in ` +
      `config.jsonc. To use the data from before the move anyway, delete ${movedMark(dataDir)}.`,
  )
}

export function noDatabaseIn(dataDir: string): OperatorError {
  const fix = "Run this as the relay's user, or give its --data-dir or --config. `serve` and `user add` make a new one."
  return new OperatorError(`There is no database in ${dataDir}. ${fix}`)
}

export function ensureDataDirectory(dataDir: string): void {
  try {
    makePrivateDirectory(dataDir)
    accessSync(dataDir, constants.W_OK)
  } catch (cause) {
    throw unusable(dataDir, directoryReasons[errorCode(cause)] ?? reasonOf(cause), cause)
  }
}

/** The file holds keys, so it is its owner's alone even in a directory that others can read. */
export function ensureDatabaseFile(dataDir: string): string {
  ensureDataDirectory(dataDir)
  refuseUnfinishedRestore(dataDir)
  refuseMovedDatabase(dataDir)
  const file = databaseFile(dataDir)
  try {
    createUnlessThere(file)
    // SQLite would open a file that it cannot write, and fail only at the first question.
    accessSync(file, constants.R_OK | constants.W_OK)
  } catch (cause) {
    throw unusable(dataDir, `${reasonOf(cause)} for beckon.db`, cause)
  }
  return file
}

/**
 * If the relay started empty after an interrupted restore, its set-up link would offer a stranger the admin's account.
 */
function refuseUnfinishedRestore(dataDir: string): void {
  const draft = readdirSync(dataDir).find((name) => /^beckon\.db\..+\.partial$/.test(name))
  if (!draft || hasDatabaseFile(dataDir)) return
  throw new OperatorError(
    `A restore into ${dataDir} has not finished, and there is no database. Run \`beckon-relay restore\` again, ` +
      `or delete ${join(dataDir, draft)} to start empty.`,
  )
}

/**
 * Says whether it made the file. It never opens one that exists: closing that would drop the locks that SQLite holds
 * on it in this process.
 */
export function createUnlessThere(file: string): boolean {
  try {
    writeFileSync(file, '', { flag: 'wx', mode: 0o600 })
    return true
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error
    return false
  }
}

function unusable(dataDir: string, reason: string, cause: unknown): OperatorError {
  const fix = 'Let this user write there, or choose another with --data-dir.'
  return new OperatorError(`Cannot write to the data directory ${dataDir}: ${reason}. ${fix}`, { cause })
}
