import { fileURLToPath } from 'node:url'
import type { Command } from 'commander'
import type { z } from 'zod'
import { type LoadedConfig, loadConfig, type RelayConfig, readEnvironment } from '../config/index.ts'
import { hasDatabaseFile, noDatabaseIn } from '../db/data-directory.ts'
import type { Tx } from '../db/index.ts'
import { type OpenOptions, openDatabase } from '../db/open.ts'
import { findUserByName, type UserRow } from '../features/accounts/index.ts'
import { systemClock } from '../platform/clock.ts'
import { OperatorError } from '../platform/errors.ts'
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
  { create = false, format }: { create?: boolean; format?: number } = {},
): Promise<Result> {
  const isNew = !config.databaseUrl && !hasDatabaseFile(config.dataDir)
  if (isNew && !create) throw noDatabaseIn(config.dataDir)
  const db = await openDatabase(await storageOf(config), format)
  if (isNew) console.error(`Made a new database in ${config.dataDir}.`)
  return action({ config, db, clock: systemClock }).finally(() => db.close())
}

/** Holds what was typed to the contract's rule for it. `what` begins the refusal, as in "The name must not be blank". */
export function check<Value>(schema: z.ZodType<Value>, input: unknown, what: string): Value {
  const result = schema.safeParse(input)
  if (!result.success) throw new OperatorError(`${what} ${result.error.issues[0]?.message}.`)
  return result.data
}

export async function namedUser(tx: Tx, name: string): Promise<UserRow> {
  const user = await findUserByName(tx, name)
  if (!user) throw new OperatorError(`There is no user called "${name}". \`beckon-relay user list\` shows them.`)
  return user
}
