import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { delimiter, dirname, isAbsolute, join, sep } from 'node:path'
import { installedScript } from '@beckon/client/install'
import { replaceFile } from '@beckon/client/whole-file'
import * as z from 'zod'
import { type Environment, readEnvironment } from '../../config/index.ts'
import { OperatorError, reasonOf } from '../../platform/errors.ts'
import { makePrivateDirectory } from '../../platform/files.ts'

/** A person's computer, and where `up` keeps things on it. */
export type Desk = Environment & {
  /** Node, by a path that survives its upgrade where there is one. */
  node: string
  paths: Record<
    | 'folder'
    | 'record'
    | 'served'
    | 'login'
    | 'log'
    | 'pid'
    | 'serving'
    | 'changing'
    | 'relay'
    | 'relayScript'
    | 'agentScript',
    string
  >
}

/** One thing that `up` shows before it does it. */
export type Change = { summary: string; make(): unknown }

export const DeskRecord = z.object({
  url: z.string(),
  node: z.string(),
  script: z.string(),
  config: z.string(),
  /** A hash of the settings that it was started with. */
  settings: z.string(),
  /** The variables of the desktop session, which clients hide from a shim that must open a browser. */
  session: z.record(z.string(), z.string()),
})

/** What `up` set up. The shim reads it too, to start the relay, so fields are only ever added. */
export type DeskRecord = z.infer<typeof DeskRecord>

/** Folders that are on the PATH only for now: fnm's for one shell, and npm's for one command. */
const temporaryFolders = /[\\/](fnm_multishells|node_modules)[\\/]/

export function openDesk(environment = readEnvironment()): Desk {
  // Beside the shim's login, since some clients pass their servers no variable but HOME.
  const folder = join(environment.home, '.beckon')
  const paths = {
    folder,
    record: join(folder, 'relay.json'),
    served: join(folder, 'relay.tailscale'),
    login: join(folder, 'login.json'),
    log: join(folder, 'relay.log'),
    pid: join(folder, 'relay.pid'),
    serving: join(folder, 'relay.serving'),
    changing: join(folder, 'relay.changing'),
    relay: join(folder, 'relay'),
    relayScript: join(folder, 'relay', 'relay', 'beckon-relay.js'),
    agentScript: installedScript(environment.home),
  }
  const link = findOnPath(environment, 'node').find((path) => realpathSync(path) === process.execPath)
  return { ...environment, node: link ?? process.execPath, paths }
}

export function pathFolders({ variables }: Environment): string[] {
  return (variables.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !temporaryFolders.test(folder + sep))
}

export function findOnPath(environment: Environment, program: string): string[] {
  const names = environment.platform === 'win32' ? [`${program}.exe`, `${program}.cmd`] : [program]
  return pathFolders(environment)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .filter(existsSync)
}

export function shortPath({ home }: Environment, path: string): string {
  return path.startsWith(home + sep) ? `~${path.slice(home.length)}` : path
}

/** Empty for a file that cannot be read. Whatever stands in the way is reported when the file is written. */
export function readOrEmpty(path: string): Buffer {
  try {
    return readFileSync(path)
  } catch {
    return Buffer.alloc(0)
  }
}

/** A damaged file counts as none, since running `up` again is how it is mended. */
export function readJson<Value>(path: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.parse(JSON.parse(readOrEmpty(path).toString().trim()))
  } catch {
    return undefined
  }
}

export function readRecord({ paths }: Desk): DeskRecord | undefined {
  return readJson(paths.record, DeskRecord)
}

/** In one step, so that an interrupt leaves the old file or the new one. */
export function writeWhole(path: string, content: string | Buffer, mode = 0o600): void {
  writingTo(path, () => {
    makePrivateDirectory(dirname(path))
    replaceFile(path, content, { fsync: true, mode })
  })
}

export function writingTo<Result>(path: string, write: () => Result): Result {
  try {
    return write()
  } catch (cause) {
    const reason = Object(cause).code === 'EEXIST' ? 'a file stands where a folder must be' : reasonOf(cause)
    const fix = 'Let this user write there, and run `beckon-relay up` again.'
    throw new OperatorError(`Cannot write ${path}: ${reason}. ${fix}`, { cause })
  }
}
