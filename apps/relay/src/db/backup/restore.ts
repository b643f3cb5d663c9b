import { createReadStream, createWriteStream, existsSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { giveToOwnerOf } from '../../platform/file-owner.ts'
import { OperatorError, reasonOf } from '../../platform/operator-error.ts'
import { databaseFile, ensureDataDirectory, movedMark } from '../data-directory.ts'
import { tryLockDataDirectory } from '../file-lock.ts'
import { readSqliteMigrations } from '../migrate-sqlite.ts'
import { type OpenOptions, openDatabase } from '../open.ts'
import { type CarriedOver, carryOver, isSameRelay } from './carry-over.ts'
import { createDraft, type Draft } from './draft.ts'
import { backupsDirectory, replacedFiles, tidyDataDirectory } from './file.ts'
import { isInUse, moveCompanions, setAside } from './sqlite.ts'
import { findFault } from './verify.ts'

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
    await pipeline(isFile ? createReadStream(source) : source, createWriteStream(draft.path)).catch((cause) => {
      throw refusal(reasonOf(cause))
    })
    const fault = findFault(draft.path, readSqliteMigrations(options.migrations))
    if (fault) throw refusal(fault)
    const restored = databaseUrl ? await replacePostgres(draft, databaseUrl, options) : replaceSqlite(draft, dataDir)
    // Only now, since until a restore succeeds an earlier draft is what keeps the relay from starting empty.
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
    const kept = placeForReplaced(dataDir)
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
    const kept = (await postgres.countMigrations(server)) > 0 ? placeForReplaced(dataDir) : undefined
    if (kept) await postgres.copyFromPostgres(server, kept, known)
    const carried = carryOver(draft.path, kept ?? leftBehind[0], earlier)
    await (await openDatabase(options)).close()
    await postgres.copyToPostgres(draft.path, server, known)
    if (leftBehind.length > 0) writeFileSync(movedMark(dataDir), '')
    return { ...carried, kept }
  })
}

function placeForReplaced(dataDir: string): string {
  return join(backupsDirectory(dataDir), `replaced-${new Date().toISOString().replace(/[:.]/g, '-')}.db`)
}

function stillRunning(where: string): OperatorError {
  return new OperatorError(
    `A relay is running on ${where}, or another program has it open. Stop that, then restore again. Nothing was changed.`,
  )
}
