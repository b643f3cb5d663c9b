import { fileURLToPath } from 'node:url'
import type { Command } from 'commander'
import { type LoadedConfig, loadConfig, type RelayConfig, readEnvironment } from '../config/index.ts'
import { hasDatabaseFile, noDatabaseIn } from '../db/data-directory.ts'
import { type OpenOptions, openDatabase } from '../db/open.ts'
import { systemClock } from '../platform/clock.ts'
import { openLog } from '../platform/log.ts'
import type { AppDeps } from '../platform/platform.ts'
import type { BuiltFiles } from '../server/run.ts'

export type CommandDeps = Pick<AppDeps, 'config' | 'db' | 'clock'>

/** A path from the directory of the built relay, in which every file of its bundle lies. */
export function builtPath(path: string): string {
  return fileURLToPath(new URL(path, import.meta.url))
}

export function builtFiles(): BuiltFiles {
  const assets = { web: builtPath('../web'), agentPackage: builtPath('../cli/beckon.tgz') }
  return { migrations: builtPath('migrations'), assets }
}

/** `ignore` is a file that must not be taken for the relay's own. */
export function loadCommandConfig(command: Command, options?: { ignore: string }): Promise<LoadedConfig> {
  return loadConfig(command.optsWithGlobals(), readEnvironment(), options)
}

export async function storageOf(config: RelayConfig): Promise<OpenOptions> {
  // What an admin command logs is read by whoever typed it, and matters only if something is wrong.
  const log = await openLog({ ...config, logLevel: config.logLevel === 'info' ? 'warn' : config.logLevel })
  return { config, log, migrations: builtPath('migrations') }
}

/**
 * Runs an admin command with the configured database open. A command that is run as the wrong user looks in the wrong
 * directory, and an empty database left there would make later commands, and backups, seem to work.
 */
export async function withDatabase<Result>(
  config: RelayConfig,
  action: (deps: CommandDeps) => Promise<Result>,
  { create = false } = {},
): Promise<Result> {
  const isNew = !config.databaseUrl && !hasDatabaseFile(config.dataDir)
  if (isNew && !create) throw noDatabaseIn(config.dataDir)
  const db = await openDatabase(await storageOf(config))
  if (isNew) console.error(`Made a new database in ${config.dataDir}.`)
  return action({ config, db, clock: systemClock }).finally(() => db.close())
}
