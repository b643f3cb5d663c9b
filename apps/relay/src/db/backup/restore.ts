import {
  copyFileSync,
  createReadStream,
  createWriteStream,
  existsSync,
  linkSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import type { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { retryingRename } from '@beckon/client/renaming'
import Sqlite from 'better-sqlite3'
import type { MigrationMeta } from 'drizzle-orm/migrator'
import { OperatorError, reasonOf } from '../../platform/errors.ts'
import { giveToOwnerOf } from '../../platform/files.ts'
import { databaseFile, ensureDataDirectory, movedMark } from '../data-directory.ts'
import { errorCode } from '../database.ts'
import { tryLockDataDirectory } from '../file-lock.ts'
import { appliedMigrations, isFromNewerRelease, readSqliteMigrations } from '../migrate-sqlite.ts'
import { type OpenOptions, openDatabase } from '../open.ts'
import { type CarriedOver, carryOver, isSameRelay } from './carry-over.ts'
import {
  backupsDirectory,
  companionSuffixes,
  createDraft,
  type Draft,
  flushDirectory,
  kindOfFile,
  replacedFiles,
  tidyDataDirectory,
  unseal,
} from './file.ts'

/** `kept` is the file that holds the data that was replaced, if there was any. */
export type Restored = CarriedOver & { kept: string | undefined }

export async function restore(source: string | Readable, options: OpenOptions): Promise<Restored> {
  const { dataDir, databaseUrl } = options.config
  const isFile = typeof source === 'string'
  const name = isFile ? source : 'the input'
  const refusal = (reason: string) => new OperatorError(`Cannot restore ${name}: ${reason}. Nothing was changed.`)
  if (isFile && statSync(`${source}-wal`, { throwIfNoEntry: false })?.size) {
    throw refusal('part of its data is in the -wal file beside it. Make a backup of it with `beckon-relay backup`')
  }
  ensureDataDirectory(dataDir)
  // What is checked is the copy, so that it is the very bytes that go into service.
  const draft = createDraft(databaseFile(dataDir))
  try {
    // The stream opens its file later, and must not make it anew if Ctrl+C has discarded it by then.
    const copy = createWriteStream(draft.path, { flags: 'r+' })
    await pipeline(isFile ? createReadStream(source) : source, copy).catch((cause) => {
      throw refusal(reasonOf(cause))
    })
    const fault = findFault(draft.path, readSqliteMigrations(options.migrations))
    if (fault) throw refusal(fault)
    const restored = databaseUrl ? await replacePostgres(draft, databaseUrl, options) : replaceSqlite(draft, dataDir)
    // This comes last, since an abandoned draft is what stops the relay from starting empty after a failed restore.
    tidyDataDirectory(dataDir)
    return restored
  } finally {
    draft.discard()
  }
}

/** The backup is not migrated here, so that it can also serve a return to the release that made it. */
function replaceSqlite(draft: Draft, dataDir: string): Restored {
  const live = databaseFile(dataDir)
  const lock = tryLockDataDirectory(dataDir)
  try {
    if (!lock || isInUse(live)) throw stillRunning(dataDir)
    const kept = pathForReplaced(dataDir)
    const exists = existsSync(live)
    const carried = carryOver(draft.path, exists ? live : undefined, replacedFiles(dataDir))
    const restored = { ...carried, kept: exists ? kept : undefined }
    giveToOwnerOf(dataDir, draft.path)
    if (restored.kept) setAside(live, kept)
    moveCompanions(live, kept)
    draft.publish()
    rmSync(movedMark(dataDir), { force: true })
    return restored
  } finally {
    lock?.release()
  }
}

async function replacePostgres(draft: Draft, url: string, options: OpenOptions): Promise<Restored> {
  const postgres = await import('./postgres.ts')
  const known = readSqliteMigrations(options.migrations)
  return postgres.withPostgres(url, async (server) => {
    if (await postgres.hasOtherClients(server)) throw stillRunning('this PostgreSQL database')
    const { dataDir } = options.config
    const local = databaseFile(dataDir)
    // While a relay runs on that file, this is a copy of it and no move.
    const leftBehind = existsSync(local) && !isInUse(local) && isSameRelay(draft.path, local) ? [local] : []
    const earlier = [...replacedFiles(dataDir), ...leftBehind]
    const kept = (await postgres.countMigrations(server)) > 0 ? pathForReplaced(dataDir) : undefined
    if (kept) await postgres.copyFromPostgres(server, kept, known)
    const carried = carryOver(draft.path, kept ?? leftBehind[0], earlier)
    await (await openDatabase(options)).close()
    await postgres.copyToPostgres(draft.path, server, known)
    if (leftBehind.length > 0) writeFileSync(movedMark(dataDir), '')
    return { ...carried, kept }
  })
}

function pathForReplaced(dataDir: string): string {
  return join(backupsDirectory(dataDir), `replaced-${new Date().toISOString().replace(/[:.]/g, '-')}.db`)
}

function stillRunning(where: string): OperatorError {
  return new OperatorError(
    `A relay is running on ${where}, or another program has it open. Stop that, then restore again. Nothing was changed.`,
  )
}

export const damaged = 'it is cut short or damaged. Copy it again, or use another backup'
const foreign = 'it is not a backup of Beckon. Give the file that `beckon-relay backup` wrote'

/** Unseals a private copy of a backup. Gives what is wrong with it and the fix, or undefined if it is sound. */
function findFault(copy: string, known: MigrationMeta[]): string | undefined {
  const kind = kindOfFile(copy)
  if (kind === 'empty') return damaged
  if (kind === 'foreign') return foreign
  if (kind === 'backup' && !unseal(copy)) return damaged
  const client = new Sqlite(copy)
  try {
    if (client.pragma('integrity_check(1)', { simple: true }) !== 'ok') return damaged
    const applied = appliedMigrations(client)
    if (!applied.includes(known[0]?.folderMillis ?? 0)) return foreign
    if (isFromNewerRelease(applied, known)) return 'it is from a newer release of Beckon. Upgrade this relay first'
    return client.prepare('pragma foreign_key_check').get() ? damaged : undefined
  } catch (error) {
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error))) return damaged
    throw error
  } finally {
    client.close()
  }
}

/**
 * Whoever has a WAL database open holds a shared lock on it, which the system drops when they die. So this needs no
 * file with a process id, and it sees a relay in another container too.
 */
function isInUse(file: string): boolean {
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
function setAside(live: string, kept: string): void {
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
function moveCompanions(from: string, to: string): void {
  for (const suffix of companionSuffixes) {
    if (existsSync(from + suffix)) retryingRename(() => renameSync(from + suffix, to + suffix))
  }
}
