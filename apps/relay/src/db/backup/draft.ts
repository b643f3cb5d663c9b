import { randomBytes } from 'node:crypto'
import { closeSync, fsyncSync, openSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { tryLock } from '../file-lock.ts'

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
      renameSync(path, destination)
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
