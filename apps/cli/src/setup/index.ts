import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { installCommand } from '@beckon/client/install'
import { whatHooksSend } from '@beckon/contract/away'
import type { McpClient, SetupContext, SetupOptions } from '../clients/client.ts'
import { clientNamed, installedClients, knownClients } from '../clients/index.ts'
import { lastingProgram, type Program, shellCommand } from '../clients/program.ts'
import { createEditor } from '../config-files/editor.ts'
import { defaultLoginFile, type Environment, findLogin, readLogin, writeLogin } from '../connection/index.ts'
import { exitCodes, UsageError } from '../exit-codes.ts'
import { type Context, printableJson, shortPath } from '../terminal.ts'
import { install, uninstall } from './install.ts'

export async function setup(
  given: Context,
  running: Program,
  name: string | undefined,
  options: SetupOptions,
): Promise<number> {
  const { environment } = given
  const terminal = options.plan ? { ...given.terminal, print() {} } : given.terminal
  const named = name === undefined ? undefined : clientNamed(environment, name)
  const found = name === undefined ? findClients(environment, options) : withOtherName(environment, named)
  const names = knownClients(environment).map((client) => client.name)
  // Whoever has no client that we know still gets an entry to paste.
  const clients = found.length > 0 ? found : knownClients(environment).slice(-1)
  const onlyInProjects = named?.config.project !== undefined && named.config.user === undefined
  const scope = options.project || onlyInProjects ? 'project' : 'user'
  if (named?.config.user && !named.config[scope]) {
    throw new UsageError(`${named.title} has no config for one project. Run this without --project.`)
  }

  const editor = createEditor({ environment, terminal }, { ...options, isPrivate: scope === 'user' })
  const context: SetupContext = {
    environment,
    terminal,
    options,
    scope,
    editor,
    clients,
    program: lastingProgram(environment, running),
  }
  if (!options.remove) copyProgram(context, running)
  try {
    for (const client of clients) await configure(context, client)
  } finally {
    editor.created.save()
  }
  if (!options.remove) await storeLogin(context)
  if (options.plan) given.terminal.print(printableJson({ ...editor.tally, found: found.length > 0 }))

  if (found.length === 0) {
    const problem = name === undefined ? 'No MCP client was found' : `"${name}" is not a client that Beckon knows`
    terminal.remark(`${problem}, so no config was changed. Name one of: ${names.join(', ')}.`)
    return name === undefined ? exitCodes.failed : exitCodes.usage
  }
  conclude(context, running)
  return editor.tally.failed > 0 ? exitCodes.failed : exitCodes.ok
}

function withOtherName(environment: Environment, named: McpClient | undefined): McpClient[] {
  return named ? [named, ...installedClients(environment).filter(({ name }) => name === named.otherName)] : []
}

/** A client that was set up by name may not be installed here, as with an editor that works over SSH. */
function findClients(environment: Environment, { remove, project }: SetupOptions): McpClient[] {
  const installed = installedClients(environment).map(({ name }) => name)
  return knownClients(environment).filter(({ name, config }) => {
    const file = config[project ? 'project' : 'user']
    return installed.includes(name) || (remove && file && existsSync(file))
  })
}

async function configure(context: SetupContext, client: McpClient): Promise<void> {
  const { terminal, scope, options } = context
  terminal.print(client.title, 'bold')
  if (!client.config[scope] && (client.config.user || client.config.project)) {
    const where = scope === 'user' ? 'in each project' : 'without --project'
    terminal.print(`  Skipped: run \`beckon setup ${client.name}${options.remove ? ' --remove' : ''}\` ${where}.`)
  } else if (options.remove) {
    uninstall(context, client)
  } else {
    await install(context, client)
  }
  terminal.print('')
}

function conclude({ environment, terminal, options, scope, program, editor }: SetupContext, running: Program): void {
  const { changed, failed } = editor.tally
  if (options.dryRun) terminal.print('This was a dry run: nothing was written.')
  else if (changed.length === 0) terminal.print('No config was changed.')
  else terminal.print(`Restart your agents to load the change.${options.remove ? '' : ' `beckon doctor` checks it.'}`)
  if (failed > 0) terminal.remark(`${failed === 1 ? 'One file' : `${failed} files`} could not be changed: see above.`)
  if (options.remove || changed.length === 0) return
  if (options.hooks) terminal.print(`${whatHooksSend} \`beckon remote\` shows or switches it.`)
  if (scope === 'project') terminal.print("These files hold no token, but their paths are this machine's.")
  if (program.script === running.script) return
  const command = shellCommand(environment, program)
  terminal.print(
    environment.platform === 'win32'
      ? `To run \`beckon\`, use: ${command}`
      : `For a \`beckon\` command, add this to your shell's profile:\n  alias beckon='${command.replaceAll("'", String.raw`'\''`)}'`,
  )
}

/** Copies the program out of a package runner's cache, before any entry points at the copy. */
function copyProgram({ environment, terminal, options, program }: SetupContext, running: Program): void {
  if (program.script === running.script) return
  const folder = dirname(program.script)
  terminal.print(`The program is kept in ${shortPath(environment, folder)}, since this copy is in a cache.\n`)
  if (!options.dryRun) installCommand(dirname(running.script), environment.home)
}

/** Clients hide variables from their servers, and an entry must hold no token, so the login has to be a stored one. */
async function storeLogin({ environment, terminal, options }: SetupContext): Promise<void> {
  const file = defaultLoginFile(environment)
  const name = shortPath(environment, file)
  const stored = await readLogin(file).catch(() => undefined)
  const given = await findLogin(environment).catch(() => undefined)
  if (!given && !stored) {
    terminal.print("You are not logged in yet: run `beckon login URL` with your relay's address.", 'yellow')
  } else if (given && !stored) {
    if (!options.dryRun) await writeLogin(file, given)
    terminal.print(`BECKON_URL and BECKON_TOKEN are kept in ${name}, since clients may not pass them on.`)
  } else if (given?.token !== stored?.token) {
    terminal.print(`Clients that drop BECKON_URL or BECKON_TOKEN will use the other login in ${name}.`, 'yellow')
  }
}
