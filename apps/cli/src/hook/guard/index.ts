// What no agent may do, whether remote mode is on or off: approve or release itself with Beckon's own commands and files.
import { readFileSync } from 'node:fs'
import { basename, dirname, join, resolve, sep } from 'node:path'
import { readRecord } from '@beckon/client/whole-file'
import { beckonDirectory, defaultLoginFile, type Environment, originOf, readLogin } from '../../connection/index.ts'
import { type HookEvent, textOf } from '../event.ts'
import type { Run } from './shell.ts'

type Exception = (environment: Environment, args: string[]) => boolean | Promise<boolean>

/** A command is denied if its arguments hold these words in this order. Its flags may stand anywhere. */
const deniedCommands: { command: string; because: string; unless?: Exception }[] = [
  { command: 'beckon resume', because: 'lifts a pause' },
  { command: 'beckon remote off', because: "ends the user's watch over their agents" },
  { command: 'beckon logout', because: "ends the user's watch over their agents" },
  { command: 'beckon login', because: 'would hand this machine to another relay', unless: isSameRelay },
  { command: 'beckon setup --remove', because: "ends the user's watch over their agents" },
  { command: 'beckon launcher allow', because: 'lets the app start programs here' },
  { command: 'beckon launcher serve', because: 'lets the app start programs here' },
  { command: 'beckon launcher work', because: 'starts an agent' },
  { command: 'beckon launcher open', because: "can answer an agent's prompts" },
  { command: 'beckon hook', because: 'can lift a stop' },
  { command: 'beckon-relay up --phone', because: 'lets a browser sign in' },
  { command: 'beckon-relay up --public', because: 'opens the relay to the internet' },
  { command: 'beckon-relay up --oidc-issuer', because: 'lets a browser sign in' },
  { command: 'beckon-relay up --oidc-sign-up', because: 'lets a browser sign in' },
  {
    command: 'beckon-relay up',
    because: 'asks whether the app may start programs here',
    unless: (_, args) => args.includes('--yes') || args.includes('-y'),
  },
  { command: 'beckon-relay user add', because: 'lets a browser sign in' },
  { command: 'beckon-relay user reset-password', because: 'lets a browser sign in' },
  { command: 'beckon-relay backup', because: "copies the relay's data and keys" },
  { command: 'beckon-relay restore', because: "replaces the relay's data" },
]

/** The fields in which the four clients' tools, and most MCP servers' too, name a file or a folder. */
const pathFields = ['file_path', 'filePath', 'notebook_path', 'path', 'dir_path', 'include', 'source', 'destination']

/** These may be given `~/.beckon` as a whole, since they show only names and sizes. */
const listers = ['ls', 'tree', 'du', 'df', 'stat', 'test', '[', 'cd', 'pushd', 'mkdir']

type Folder = { path: string; holds: string }

const advice = 'Do not try another way. If it is needed, ask the user to do it in their own terminal.'

/** Why the tool call must be denied, if it must. */
export async function forbidden(
  environment: Environment,
  { tool, input, directory }: HookEvent,
): Promise<string | undefined> {
  const fields: Record<string, unknown> = Object(input)
  const folders = await guardedFolders(environment)
  const base = directory ?? environment.directory
  const workdir = fromHome(environment, textOf(fields.workdir) ?? textOf(fields.dir_path) ?? '.', base)
  const command = fields.command ?? fields.cmd
  const patch = textOf(tool === 'apply_patch' ? (fields.patchText ?? command ?? input) : undefined)

  const patched = [...(patch ?? '').matchAll(/^\*\*\* (?:\w+ File|Move to): (.+)$/gm)].map((found) => found[1])
  const named = [...pathFields.flatMap((name) => fields[name]), ...patched].flatMap((path) => textOf(path) ?? [])
  const opened = folders.find((folder) => named.some((path) => isIn(fromHome(environment, path, base), folder.path)))
  if (opened) return touching(opened)
  if (patch || !(typeof command === 'string' || Array.isArray(command))) return undefined

  const text = `${workdir} ${command}`.replace(/["'\\]/g, '').toLowerCase()
  if (!['beckon', ...folders.map(({ path }) => basename(path).toLowerCase())].some((name) => text.includes(name))) {
    return undefined
  }
  const { runsOf } = await import('./shell.ts')
  for (const run of runsOf(command, workdir, { ...environment.variables, HOME: environment.home })) {
    const denied = deniedCommands.find((entry) => isCommand(run, entry.command))
    if (denied && !(await denied.unless?.(environment, run.args))) {
      return `Beckon denies \`${denied.command}\` to agents, because it ${denied.because}. ${advice}`
    }
    const touched = folders.find((folder) => touches(run, folder.path, environment))
    if (touched) return touching(touched)
  }
  return undefined
}

/** With no login yet, there is no relay to leave. An address that cannot be read counts as another. */
async function isSameRelay(environment: Environment, args: string[]): Promise<boolean> {
  const stored = await readLogin(defaultLoginFile(environment)).catch(() => undefined)
  const present = environment.variables.BECKON_URL ?? stored?.url
  if (!present) return true
  const isValue = (at: number): boolean => ['--label', '--header'].includes(args[at - 1] ?? '')
  const [, ...addresses] = args.filter((arg, at) => !arg.startsWith('-') && !isValue(at))
  return addresses.length > 0 && addresses.every((address) => originOf(address) === originOf(present))
}

const touching = ({ path, holds }: Folder): string =>
  `Beckon denies agents access to ${path}, because it holds ${holds}. ${advice}`

function isCommand({ program, args }: Run, command: string): boolean {
  const [name, ...wanted] = command.split(' ')
  // The package is named beckon, and `npm start` runs the relay, so either name may stand for either program.
  if (!/^beckon(-relay|-agent)?$/.test(program) || args.includes('--help') || args.includes('-h')) return false
  const given = args.map((arg) => arg.toLowerCase())
  const flags = wanted.filter((word) => word.startsWith('-'))
  const words = wanted.filter((word) => !word.startsWith('-'))
  // Only the relay takes options before its command, and each of those has a value.
  const takesValue = (arg = ''): boolean => name === 'beckon-relay' && /^--[^=]+$/.test(arg) && !flags.includes(arg)
  const rest = given.filter((arg, at) => words.includes(arg) || !(arg.startsWith('-') || takesValue(given[at - 1])))
  return (
    words.every((word, at) => rest[at] === word) &&
    flags.every((flag) => given.some((arg) => arg.split('=')[0] === flag))
  )
}

function touches({ program, paths, code }: Run, folder: string, environment: Environment): boolean {
  const whole = beckonDirectory(environment)
  const isAllOfIt = (path: string): boolean => isIn(folder, whole) && isIn(path, whole) && isIn(whole, resolve(path))
  const isReached = (path: string): boolean =>
    isIn(path, folder) || (!listers.includes(program) && !/[*?]/.test(basename(path)) && isAllOfIt(path))
  const withSlashes = (text: string): string => text.replace(/\\+/g, '/')
  return (
    paths.some(isReached) || withSlashes(code ?? '').includes(withSlashes(folder.replace(environment.home + sep, '')))
  )
}

/** `path` may hold wildcards. Case is ignored, as it is by the file systems of macOS and Windows. */
function isIn(path: string, folder: string): boolean {
  const parts = path.split(sep)
  return folder.split(sep).every((name, at) => {
    const part = parts[at] ?? '/'
    const pattern = part.replace(/[^\w*?]/g, '\\$&').replace(/\*+/g, '.*')
    // A shell's wildcard passes over a name that begins with a dot.
    return name.startsWith('.') === part.startsWith('.') && RegExp(`^${pattern.replaceAll('?', '.')}$`, 'i').test(name)
  })
}

const fromHome = ({ home }: Environment, path: string, base: string): string =>
  resolve(base, path.replace(/^~(?=$|[/\\])/, home))

async function guardedFolders(environment: Environment): Promise<Folder[]> {
  const { home, variables } = environment
  const dataHomes = [
    variables.XDG_DATA_HOME,
    variables.LOCALAPPDATA,
    join(home, '.local', 'share'),
    join(home, 'Library', 'Application Support'),
  ]
  const given = variables.BECKON_DATA_DIR && fromHome(environment, variables.BECKON_DATA_DIR, environment.directory)
  const record = join(beckonDirectory(environment), 'relay.json')
  const settings = settingsFile(environment, record)
  // Where the data shares the folder in which the agent works, only the database is the relay's.
  const chosen = [given, await chosenDataFolder(environment, settings)].map((path) =>
    path && isIn(environment.directory, path) ? join(path, 'beckon.db') : path,
  )
  const relays = [...dataHomes.map((path) => path && join(path, 'beckon-relay')), ...chosen]
  return [
    ...['conversations', 'brakes', 'links'].map((name) => ({
      path: join(beckonDirectory(environment), name),
      holds: 'the state of Pause and Stop',
    })),
    ...['launcher', 'sessions'].map((name) => ({
      path: join(beckonDirectory(environment), name),
      holds: 'the folders and conversations that the app may start agents in',
    })),
    ...relays.flatMap((path) => (path ? { path, holds: "the relay's data" } : [])),
    ...[record, settings].map((path) => ({ path, holds: "the relay's settings" })),
  ]
}

/** The settings of the relay that `beckon-relay up` runs. `down` removes the record, and leaves them in the usual place. */
function settingsFile({ home, platform, variables }: Environment, record: string): string {
  const usual = platform === 'darwin' ? join(home, 'Library', 'Application Support') : join(home, '.config')
  const chosen = platform === 'win32' ? variables.APPDATA : variables.XDG_CONFIG_HOME
  return textOf(readRecord(record).config) ?? join(chosen || usual, 'beckon-relay', 'config.jsonc')
}

async function chosenDataFolder(environment: Environment, file: string): Promise<string | undefined> {
  try {
    const settings = readFileSync(file, 'utf8')
    if (!/^[^/\n]*"data_dir"/m.test(settings)) return undefined
    const { parse } = await import('jsonc-parser')
    return fromHome(environment, parse(settings).data_dir, dirname(file))
  } catch {
    // No relay has run on this machine.
    return undefined
  }
}
