// What the launcher keeps in ~/.beckon/launcher: the folders that its user allowed, and which process serves them.
import { hash, randomUUID } from 'node:crypto'
import { realpathSync, statSync } from 'node:fs'
import { isAbsolute, join, resolve } from 'node:path'
import { isRunning } from '@beckon/client/processes'
import { readRecord, replaceFile } from '@beckon/client/whole-file'
import type { Connection } from '../connection/connect.ts'
import { beckonDirectory, type Environment } from '../connection/environment.ts'
import { UsageError } from '../exit-codes.ts'

/** `folders` are real paths. `variables` and `umask` are those of the terminal in which the latest was allowed. */
type Settings = { folders: string[]; variables: Record<string, string>; umask?: number }

/** A launcher exits once this record names another, or is gone. `folders` are those of its `--allow`. */
export type Serving = { id: string; pid: number; folders: string[] }

export function launcherPaths(environment: Environment) {
  const folder = join(beckonDirectory(environment), 'launcher')
  return {
    folder,
    settings: join(folder, 'settings.json'),
    serving: join(folder, 'serving.json'),
    machine: join(folder, 'machine.json'),
    /** A record of each launch, by its id. */
    launches: join(folder, 'launches'),
    /** The conversation of each agent that was launched, by its run's id. */
    agents: join(folder, 'agents'),
    log: join(beckonDirectory(environment), 'launcher.log'),
  }
}

export const agentFile = (environment: Environment, runId: string): string =>
  join(launcherPaths(environment).agents, runId)

export const writeRecord = (file: string, value: object): void =>
  replaceFile(file, `${JSON.stringify(value, null, 2)}\n`, { fsync: true })

/** A damaged file counts as none, and so allows nothing. */
export function readSettings(environment: Environment): Settings {
  const { folders, variables, umask } = readRecord<Settings>(launcherPaths(environment).settings)
  const paths = Array.isArray(folders) ? folders.filter((path) => typeof path === 'string' && isAbsolute(path)) : []
  return { folders: paths, variables: Object(variables), umask }
}

/** A service starts with a bare PATH, so the variables of the person's terminal go over its own. */
export const atDesk = (environment: Environment): Environment => ({
  ...environment,
  variables: { ...environment.variables, ...readSettings(environment).variables },
})

export const allowedFolders = (environment: Environment, given: string[]): string[] => [
  ...new Set([...readSettings(environment).folders, ...given]),
]

/** A process id may be used again after a reboot, so a launcher also touches its record about once a minute. */
const silentMs = 180_000

export function servingNow(environment: Environment): Serving | undefined {
  const file = launcherPaths(environment).serving
  const { id, pid, folders = [] } = readRecord<Serving>(file)
  const isRecent = (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() - silentMs
  return id && pid && isRecent && isRunning(pid) ? { id, pid, folders } : undefined
}

/** Machines may share a token, and a machine with a new token is new to the relay. */
export function machineId(environment: Environment, token: string): string {
  const file = launcherPaths(environment).machine
  if (!readRecord<{ id: string }>(file).id) writeRecord(file, { id: randomUUID() })
  return hash('sha256', `${readRecord<{ id: string }>(file).id} ${token}`).slice(0, 32)
}

export async function forgetMachine(environment: Environment, { client, token }: Connection): Promise<void> {
  await client.call('DELETE /machines/:id', { params: { id: machineId(environment, token) } }, { timeoutSeconds: 5 })
}

/** With every link followed. Undefined if it is no folder. */
export function realFolder(path: string): string | undefined {
  try {
    return statSync(path).isDirectory() ? realpathSync.native(path) : undefined
  } catch {
    return undefined
  }
}

export function folderToAllow({ directory }: Environment, given: string): string {
  const folder = given.trim() ? realFolder(resolve(directory, given)) : undefined
  if (folder) return folder
  throw new UsageError(`${JSON.stringify(given)} is not a folder, so nothing was allowed.`)
}
