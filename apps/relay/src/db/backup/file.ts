import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { giveToOwnerOf } from '../../platform/file-owner.ts'
import { OperatorError, reasonOf } from '../../platform/operator-error.ts'
import { databaseFile } from '../data-directory.ts'
import { createDraft, type Draft, removeAbandonedDrafts } from './draft.ts'
import { seal } from './seal.ts'

/** Where backups go that the relay makes of its own accord. */
export function backupsDirectory(dataDir: string): string {
  const directory = join(dataDir, 'backups')
  if (mkdirSync(directory, { recursive: true, mode: 0o700 })) giveToOwnerOf(dataDir, directory)
  return directory
}

/** The files in which restores have kept what they replaced, oldest first. */
export function replacedFiles(dataDir: string): string[] {
  const directory = join(dataDir, 'backups')
  const names = existsSync(directory) ? readdirSync(directory).filter((name) => /^replaced-.*\.db$/.test(name)) : []
  return names.sort().map((name) => join(directory, name))
}

/** Deletes what killed backups and restores left in the data directory. */
export function tidyDataDirectory(dataDir: string): void {
  removeAbandonedDrafts(databaseFile(dataDir))
  removeAbandonedDrafts(join(dataDir, 'backups', 'beckon.db'))
  // A restore that was killed just after `setAside` left a second name for the live file, which is no backup of it.
  const live = statSync(databaseFile(dataDir), { throwIfNoEntry: false, bigint: true })
  if (!live || live.nlink < 2) return
  for (const file of replacedFiles(dataDir)) {
    if (statSync(file, { bigint: true }).ino === live.ino) rmSync(file)
  }
}

/** Backs up one moment of a SQLite database, while others go on writing to it. */
export function copyDatabase(source: string, destination: string): void {
  let draft: Draft | undefined
  let client: Sqlite.Database | undefined
  try {
    draft = createDraft(destination)
    client = new Sqlite(source, { fileMustExist: true, timeout: 10_000 })
    client.prepare('vacuum into ?').run(draft.path)
    seal(draft.path)
    draft.publish()
  } catch (cause) {
    throw backupFailure(destination, cause)
  } finally {
    client?.close()
    draft?.discard()
  }
}

export function backupFailure(destination: string, cause: unknown): OperatorError {
  const fix = 'Check that the directory exists, that this user may write there, and that it has room.'
  return new OperatorError(`Cannot make the backup ${destination}: ${reasonOf(cause)}. ${fix}`, { cause })
}
