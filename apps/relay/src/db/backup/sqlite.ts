import { copyFileSync, existsSync, linkSync, renameSync } from 'node:fs'
import { dirname } from 'node:path'
import Sqlite from 'better-sqlite3'
import { errorCode } from '../database.ts'
import { companionSuffixes, createDraft, flushDirectory } from './draft.ts'

/**
 * Whoever has a WAL database open holds a shared lock on it, which the system drops when they die. So this needs no
 * file with a process id, and it sees a relay in another container too.
 */
export function isInUse(file: string): boolean {
  if (!existsSync(file)) return false
  const client = new Sqlite(file, { timeout: 0 })
  try {
    client.pragma('locking_mode = EXCLUSIVE')
    client.exec('begin exclusive; commit')
    return false
  } catch (error) {
    // A damaged database is the usual reason to restore.
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error))) return false
    if (errorCode(error).startsWith('SQLITE_BUSY')) return true
    throw error
  } finally {
    client.close()
  }
}

/**
 * Keeps the database under a second name and leaves it in place, so that one rename can replace it, and a kill at any
 * moment leaves either the old data or the new.
 */
export function setAside(live: string, kept: string): void {
  try {
    linkSync(live, kept)
  } catch {
    // Not every file system has hard links.
    const draft = createDraft(kept)
    copyFileSync(live, draft.path)
    draft.publish()
    draft.discard()
  }
  flushDirectory(dirname(kept))
}

/** A write-ahead log that stayed behind would be replayed into whatever took the database's name. */
export function moveCompanions(from: string, to: string): void {
  for (const suffix of companionSuffixes) if (existsSync(from + suffix)) renameSync(from + suffix, to + suffix)
}
