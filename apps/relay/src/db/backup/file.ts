// A backup is a SQLite file. It is written as a draft, sealed with a checksum, and only then given its name.

import { createHash, randomBytes } from 'node:crypto'
import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { retryingRename } from '@beckon/client/renaming'
import Sqlite from 'better-sqlite3'
import { OperatorError, reasonOf } from '../../platform/errors.ts'
import { giveToOwnerOf } from '../../platform/files.ts'
import { databaseFile } from '../data-directory.ts'
import { tryLock } from '../file-lock.ts'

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

export const companionSuffixes = ['-wal', '-shm', '-journal']

/** A private, empty file beside its destination, which has that name only once it is whole. */
export type Draft = { path: string; publish(): void; discard(): void }

const lockOf = (draft: string): string => `${draft}-lock`

export function createDraft(destination: string): Draft {
  const path = `${destination}.beckon-${randomBytes(4).toString('hex')}.partial`
  // Locked before it exists, so that a draft with no lock on it is always an abandoned one.
  const lock = tryLock(lockOf(path))
  function discard(): void {
    process.off('exit', discard)
    lock?.release()
    removeDraft(path)
  }
  process.on('exit', discard)
  writeFileSync(path, '', { flag: 'wx', mode: 0o600 })
  return {
    path,
    discard,
    publish() {
      flush(path, 'r+')
      retryingRename(() => renameSync(path, destination))
      flushDirectory(dirname(destination))
    },
  }
}

/** Deletes the drafts beside `destination` whose makers were killed. One that is being written stays. */
export function removeAbandonedDrafts(destination: string): void {
  const directory = dirname(destination)
  // The directory may be shared with other programs. Release 0.1.0 did not put its name on a draft.
  const isOurs = (name: string): boolean =>
    /\.beckon-[\da-f]{8}\.partial$/.test(name) ||
    name.replace(/\.[\da-f]{8}\.partial$/, '/') === `${basename(destination)}/`
  for (const name of unlessRefused(() => readdirSync(directory))?.filter(isOurs) ?? []) {
    unlessRefused(() => {
      const lock = tryLock(lockOf(join(directory, name)))
      lock?.release()
      if (lock) removeDraft(join(directory, name))
    })
  }
}

/** A directory that is missing, or another user's draft, is no reason to fail the work at hand. */
function unlessRefused<Result>(tidy: () => Result): Result | undefined {
  try {
    return tidy()
  } catch {
    return undefined
  }
}

function removeDraft(path: string): void {
  for (const file of [...companionSuffixes.map((suffix) => path + suffix), path, lockOf(path)])
    rmSync(file, { force: true })
}

export function flushDirectory(directory: string): void {
  // Windows cannot open a directory.
  if (process.platform !== 'win32') flush(directory, 'r')
}

function flush(path: string, flags: string): void {
  const fd = openSync(path, flags)
  fsyncSync(fd)
  closeSync(fd)
}

/*
 * A backup is an ordinary SQLite file. SQLite's own check cannot see a changed byte inside a text or an image, so a
 * checksum goes in the two fields of the header that SQLite leaves to applications.
 */
const checksumAt = 60
const markAt = 68
const mark = Buffer.from('Bckn')
const blank = Buffer.alloc(4)
const sqliteMagic = 'SQLite format 3\0'

type FileKind = 'empty' | 'foreign' | 'database' | 'backup'

export function kindOfFile(file: string): FileKind {
  return withFile(file, 'r', (fd) => {
    const header = Buffer.alloc(100)
    if (readSync(fd, header, 0, header.length, 0) === 0) return 'empty'
    if (header.toString('latin1', 0, sqliteMagic.length) !== sqliteMagic) return 'foreign'
    return header.subarray(markAt, markAt + mark.length).equals(mark) ? 'backup' : 'database'
  })
}

export function seal(file: string): void {
  withFile(file, 'r+', (fd) => {
    stamp(fd, blank, blank)
    stamp(fd, checksum(fd), mark)
  })
}

/** Makes a backup a plain database again, and says whether it was as it had been sealed. */
export function unseal(file: string): boolean {
  return withFile(file, 'r+', (fd) => {
    const sealed = Buffer.alloc(4)
    readSync(fd, sealed, 0, sealed.length, checksumAt)
    stamp(fd, blank, blank)
    return checksum(fd).equals(sealed)
  })
}

export function stamp(fd: number, sum: Buffer, applicationId: Buffer): void {
  writeSync(fd, sum, 0, 4, checksumAt)
  writeSync(fd, applicationId, 0, 4, markAt)
  fsyncSync(fd)
}

function checksum(fd: number): Buffer {
  const hash = createHash('sha256')
  const piece = Buffer.alloc(1024 * 1024)
  const { size } = fstatSync(fd)
  for (let position = 0; position < size; position += piece.length) {
    hash.update(piece.subarray(0, readSync(fd, piece, 0, piece.length, position)))
  }
  return hash.digest().subarray(0, 4)
}

function withFile<Result>(file: string, flags: string, use: (fd: number) => Result): Result {
  const fd = openSync(file, flags)
  try {
    return use(fd)
  } finally {
    closeSync(fd)
  }
}
