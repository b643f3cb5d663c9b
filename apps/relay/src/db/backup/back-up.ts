import { existsSync, statSync } from 'node:fs'
import { OperatorError } from '../../platform/errors.ts'
import { databaseFile, hasDatabaseFile, noDatabaseIn, refuseMovedDatabase } from '../data-directory.ts'
import { readSqliteMigrations } from '../migrate-sqlite.ts'
import type { OpenOptions } from '../open.ts'
import { copyDatabase, kindOfFile, removeAbandonedDrafts, tidyDataDirectory } from './file.ts'

/** It neither creates nor migrates the database, so it is safe to run with a new release, before the upgrade. */
export async function backUp(destination: string, { config, migrations }: OpenOptions): Promise<void> {
  if (existsSync(destination) && !isReplaceable(destination)) {
    throw new OperatorError(`${destination} exists and is not an earlier backup. Give the name of a new file.`)
  }
  if (!config.databaseUrl) refuseMovedDatabase(config.dataDir)
  if (!config.databaseUrl && !hasDatabaseFile(config.dataDir)) throw noDatabaseIn(config.dataDir)
  removeAbandonedDrafts(destination)
  tidyDataDirectory(config.dataDir)
  if (!config.databaseUrl) return copyDatabase(databaseFile(config.dataDir), destination)
  const { copyFromPostgres, countMigrations, withPostgres } = await import('./postgres.ts')
  await withPostgres(config.databaseUrl, async (server) => {
    if ((await countMigrations(server)) === 0) {
      throw new OperatorError("No relay has used this PostgreSQL database. Give the relay's own --database-url.")
    }
    await copyFromPostgres(server, destination, readSqliteMigrations(migrations))
  })
}

function isReplaceable(file: string): boolean {
  return statSync(file).isFile() && ['empty', 'backup'].includes(kindOfFile(file))
}
