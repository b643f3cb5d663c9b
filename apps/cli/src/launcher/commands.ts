// `beckon launcher allow`, `remove` and `status`, and the launcher's part of `beckon doctor`.
import { existsSync } from 'node:fs'
import { delimiter, isAbsolute, resolve } from 'node:path'
import { limits } from '@beckon/contract/limits'
import type { Finding } from '../clients/client.ts'
import { clientNamed } from '../clients/index.ts'
import { launchableClients, launchers } from '../clients/launchers.ts'
import { type Program, temporaryPath } from '../clients/program.ts'
import { connect, defaultLoginFile, type Environment, readLogin } from '../connection/index.ts'
import { exitCodes, UsageError } from '../exit-codes.ts'
import { isWithin } from '../files/allowed.ts'
import { type Context, printableJson, shortPath } from '../terminal.ts'
import { endAgents } from './agents.ts'
import {
  allowedFolders,
  atDesk,
  folderToAllow,
  forgetMachine,
  launcherPaths,
  readSettings,
  realFolder,
  servingNow,
  writeRecord,
} from './files.ts'
import { keepRunning, launcherService, removeService, stopLauncher } from './service.ts'

/** These say where a client and its files are, and how to reach the network. None of them is a client's login. */
const keptVariables =
  /^(SHELL|LANG|LC_ALL|CLAUDE_CONFIG_DIR|CODEX_HOME|OPENCODE_CONFIG(_DIR)?|XDG_(CONFIG|DATA|STATE|CACHE)_HOME|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY)$/i

function deskVariables({ variables }: Environment): Record<string, string> {
  const path = (variables.PATH ?? '')
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => (temporaryPath.test(folder) ? (realFolder(folder) ?? folder) : folder))
  const kept = Object.entries(variables).flatMap(([name, value]) =>
    value && keptVariables.test(name) ? [[name, value]] : [],
  )
  return Object.fromEntries([...kept, ['PATH', path.join(delimiter)]])
}

export async function allow({ environment, terminal }: Context, running: Program, given = '.'): Promise<number> {
  if (!terminal.stdinIsKeyboard) {
    const other = 'In a container, use `beckon launcher serve --allow DIR`.'
    throw new Error(`Only a person allows a folder, so this needs a terminal. ${other}`)
  }
  const folder = folderToAllow(environment, given)
  if (!(await readLogin(defaultLoginFile(environment)))) {
    throw new Error("The launcher needs a stored login. Run `beckon login URL` with your relay's address first.")
  }
  const folders = allowedFolders(environment, [folder])
  if (folders.length > limits.folders) {
    throw new UsageError(`The limit is ${limits.folders} folders. Remove some, or allow the folder that holds them.`)
  }
  const settings = { folders, variables: deskVariables(environment), umask: process.umask() }
  writeRecord(launcherPaths(environment).settings, settings)
  await keepRunning(environment, running)

  terminal.print(
    `The app can now start agents in ${shortPath(environment, folder)}, and in the folders inside it.`,
    'green',
  )
  terminal.print('Whoever is signed in as you can do so. `beckon launcher remove` takes it back.')
  printProblems({ environment, terminal }, running)
  return exitCodes.ok
}

export async function remove({ environment, terminal }: Context, running: Program, given = '.'): Promise<number> {
  const settings = readSettings(environment)
  // A folder that has been deleted can still be removed by its name.
  const named = resolve(environment.directory, given)
  const folder = settings.folders.includes(named) ? named : (realFolder(named) ?? named)
  if (!settings.folders.includes(folder)) {
    const present = settings.folders.length > 0 ? `These are: ${settings.folders.join(', ')}.` : 'None is.'
    throw new UsageError(`${folder} is not a folder that \`beckon launcher allow\` has allowed. ${present}`)
  }
  const folders = settings.folders.filter((one) => one !== folder)
  const serving = servingNow(environment)
  writeRecord(launcherPaths(environment).settings, { ...settings, folders })
  const left = allowedFolders(environment, serving?.folders ?? [])
  const outer = left.find((one) => isWithin(one, folder))
  terminal.print(
    outer
      ? `${shortPath(environment, folder)} is removed, but agents can still start there, since ${shortPath(environment, outer)} is allowed.`
      : `The app can no longer start agents in ${shortPath(environment, folder)}.`,
  )
  if (left.length === 0) await stopLauncher(environment)
  if (folders.length === 0) removeService(environment, running)
  if (left.length > 0) return exitCodes.ok

  const desk = atDesk(environment)
  const connection = await connect(desk).catch(() => undefined)
  // If the relay cannot be told, it shows the machine as offline.
  if (connection) await forgetMachine(environment, connection).catch(() => {})
  terminal.print('That was the last folder, so the launcher has stopped.')
  let status: number = exitCodes.ok
  for await (const { text, goesOn } of endAgents(desk, connection, { launcherGoes: true })) {
    terminal.print(text, goesOn ? 'yellow' : undefined)
    if (goesOn) status = exitCodes.failed
  }
  return status
}

/** For after the command has been replaced, and for a service manager that cannot keep a process itself. */
export async function restart(environment: Environment, running: Program): Promise<number> {
  if (readSettings(environment).folders.length > 0) await keepRunning(environment, running, { anew: true })
  return exitCodes.ok
}

function readStatus(environment: Environment, running: Program) {
  const serving = servingNow(environment)
  const manager = launcherService(environment, running)
  return {
    running: serving !== undefined,
    pid: serving?.pid ?? null,
    folders: allowedFolders(environment, serving?.folders ?? []),
    clients: launchableClients(atDesk(environment)),
    autostart: manager && existsSync(manager.file) && manager.isEnabled() ? manager.name : null,
    log: launcherPaths(environment).log,
  }
}

export async function status(context: Context, running: Program, { json }: { json?: boolean }): Promise<number> {
  const { environment, terminal } = context
  const found = readStatus(environment, running)
  if (json) terminal.print(printableJson(found))
  else if (found.folders.length === 0) {
    terminal.print('No folder is allowed here. `beckon launcher allow DIR` lets the app start agents in one.')
  } else {
    terminal.print(found.running ? `The launcher is running, as process ${found.pid}.` : 'The launcher is not running.')
    for (const folder of found.folders) terminal.print(`  Folder   ${shortPath(environment, folder)}`)
    terminal.print(`  Clients  ${found.clients.join(', ') || 'none'}`)
    if (found.autostart) terminal.print(`  Starts   at login, by ${found.autostart}`)
    printProblems(context, running)
  }
  return found.running ? exitCodes.ok : exitCodes.failed
}

function printProblems({ environment, terminal }: Context, running: Program): void {
  for (const finding of checkLauncher(environment, running)) {
    if (finding.level !== 'ok') terminal.print(`${finding.text} ${finding.fix}`, 'yellow')
  }
}

export function* checkLauncher(environment: Environment, running: Program): Generator<Finding> {
  const { folders, clients, autostart, log, ...found } = readStatus(environment, running)
  const [first] = folders
  if (!first)
    return yield { level: 'ok', text: 'Launcher: none; `beckon launcher allow` lets the app start agents here' }
  const again = `Run \`beckon launcher allow ${shortPath(environment, first)}\` again`
  const kept = readSettings(environment).folders.length > 0

  yield found.running
    ? { level: 'ok', text: `Launcher: running, for ${folders.map((one) => shortPath(environment, one)).join(', ')}` }
    : { level: 'fail', text: 'Launcher: it is not running.', fix: `${again}. Its log is ${log}.` }
  if (kept && !autostart) {
    const fix = 'Have your own service manager run `beckon launcher serve`.'
    yield { level: 'warn', text: 'Launcher: nothing will start it after a reboot.', fix }
  }
  for (const gone of folders.filter((one) => realFolder(one) !== one)) {
    const fix = `Run \`beckon launcher remove ${shortPath(environment, gone)}\`.`
    yield { level: 'warn', text: `Launcher: ${gone} is gone, or has become a link.`, fix }
  }
  if (clients.length === 0) {
    const programs = [...launchers.values()].map(({ program }) => program).join(', ')
    yield {
      level: 'fail',
      text: `Launcher: it finds none of ${programs}.`,
      fix: `${again}, in a terminal that finds one.`,
    }
  }
  for (const name of clients) {
    const hooksIn = (directory: string) => clientNamed({ ...atDesk(environment), directory }, name)?.hooks
    if (hooksIn(first)?.isInstalled('user') || folders.every((one) => hooksIn(one)?.isInstalled('project'))) continue
    const fix = `Run \`beckon setup ${name} --hooks\`.`
    yield { level: 'warn', text: `Launcher: ${name} has no hooks, so it will not be started.`, fix }
  }
}
