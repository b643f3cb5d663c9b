import { RequestError } from '@beckon/client'
import { version } from '@beckon/contract/version'
import { Command, CommanderError, Option } from 'commander'
import { ask } from './ask/ask.ts'
import { notify } from './ask/content.ts'
import { parseApprovals, parseDuration } from './ask/options.ts'
import { awake } from './awake/setting.ts'
import { knownClients } from './clients/index.ts'
import { openInTerminal } from './clients/opencode/server.ts'
import { readEnvironment } from './connection/index.ts'
import { doctor } from './doctor/index.ts'
import { exitCodeOf, exitCodes } from './exit-codes.ts'
import { clientsHelp, helpEndings } from './help.ts'
import * as launcher from './launcher/commands.ts'
import { type LoginOptions, login, logout } from './login.ts'
import { remote, resume } from './remote.ts'
import { setup } from './setup/index.ts'
import { openTerminal } from './terminal.ts'
import { update } from './update.ts'

/** Runs every command but the shim and the hooks, and gives its exit code. `script` is this program's own file. */
export async function runCommandLine(args: string[], script: string): Promise<number> {
  const environment = readEnvironment()
  const context = { environment, terminal: openTerminal(environment) }
  const running = { node: process.execPath, script }
  const clients = knownClients(environment)
  const hooked = clients.filter(({ hooks }) => hooks)
  const hookedNames = hooked.map(({ name }) => name).join(', ')
  let exitCode: number = exitCodes.ok

  const program = new Command('beckon')
    .description('Lets an agent or a script ask a person, who answers from a phone or desktop.')
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand('help [command]', "print a command's help")
    .addHelpText('after', helpEndings.beckon)
    .showHelpAfterError('Add --help to see the options and examples.')
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'beckon:')) })
    .enablePositionalOptions()
    .exitOverride()

  /** Commander passes a command's arguments, then its options, as declared beside each action below. */
  function add<Args extends unknown[]>(
    name: keyof typeof helpEndings,
    description: string,
    action: (...args: Args) => Promise<number>,
  ): Command {
    return program
      .command(name)
      .description(description)
      .addHelpText('after', helpEndings[name])
      .action(async (...given) => {
        exitCode = await action(...(given as Args))
      })
  }

  add('login', 'connect this machine to a relay', async (url: string, options: LoginOptions) => {
    await login(context, url, options)
    return options.setup ? setup(context, running, undefined, { hooks: options.hooks }) : exitCodes.ok
  })
    .argument('<url>', "the relay's address, or any page of its app")
    .option('--label <text>', "the token's name in the app (default: this machine's name)")
    .option('--header <header>', '"NAME: VALUE" for a proxy that has its own sign-in; repeat for each', collect)
    .option('--setup', 'then configure the clients that are installed')
    .addOption(new Option('--hooks', 'as --setup, and add the hooks too').implies({ setup: true }))

  add('logout', "revoke this machine's token and forget it", logout.bind(null, context)).option(
    '--force',
    'forget the token even if the relay cannot revoke it',
  )

  add('setup', 'add Beckon to your MCP clients', setup.bind(null, context, running))
    .addHelpText('after', clientsHelp(clients))
    .argument('[client]', 'one client (default: all that are installed)')
    .option('-y, --yes', 'also make settings that affect other servers, without asking')
    .option('--dry-run', 'show the changes and write nothing')
    .option('--project', "use this directory's config files, not your own")
    .option('--rules', "add a short rule to the agent's instructions file")
    .option(
      '--hooks',
      `follow and steer ${new Intl.ListFormat('en-GB').format(hooked.map(({ title }) => title))} in remote mode`,
    )
    .option('--remove', 'take out what setup added; with --hooks or --rules, only that')
    .addOption(new Option('--plan', 'for `beckon-relay up`: a dry run, as JSON').implies({ dryRun: true }).hideHelp())

  add('update', "fetch the relay's own version of this command, and run setup again", () => update(context, running))

  add('doctor', 'check the relay, the token, your clients and your channels', () => doctor(context, running))

  withMessage(
    add('ask', 'ask a person for a yes or no, a choice or words, and wait for the answer', ask.bind(null, context)),
  )
    .option('-o, --option <text>', 'an option to choose; repeat for each', collect)
    .option('--multiple', 'let the person choose several options')
    .addOption(
      new Option('--confirm', 'ask for a yes or no, as by default, and print which').conflicts(['option', 'multiple']),
    )
    .addOption(
      new Option('--text', 'ask for words, and exit 0 on any reply').conflicts([
        'option',
        'multiple',
        'confirm',
        'secret',
        'approvals',
      ]),
    )
    .addOption(
      new Option('--secret <label>', 'ask for a secret, and print only its value').conflicts([
        'option',
        'multiple',
        'confirm',
        'approvals',
        'json',
      ]),
    )
    .option('--to <name>', 'a teammate or a team; repeat for each', collect)
    .addOption(
      new Option('--approvals <count>', 'exit 0 only once this many people have chosen Yes, or the first option')
        .argParser(parseApprovals)
        .conflicts('multiple'),
    )
    .option('--not-me', "do not let this token's own user answer")
    .option('--timeout <time>', 'give up after 90 (seconds), 10m, 2h or 7d (default: 24h)', parseDuration)

  withMessage(add('notify', 'send yourself an update that needs no answer', notify.bind(null, context)))

  add('remote', 'switch whether you follow and steer your agents in the app', remote.bind(null, context)).argument(
    '[state]',
    'on or off (default: show it)',
  )

  add('resume', "lift the pauses of this machine's agents, without the relay", resume.bind(null, context))

  const launching = program
    .command('launcher')
    .description('let the app start and continue agents on this machine')
    .addHelpText('after', helpEndings.launcher)
  const exitWith = (code: number): void => {
    exitCode = code
  }
  launching
    .command('allow')
    .description('let the app start agents in a folder, and keep the launcher running')
    .argument('[dir]', 'the folder, with all that are inside it (default: this one)')
    .action((folder) => launcher.allow(context, running, folder).then(exitWith))
  launching
    .command('remove')
    .description('take a folder back; the last one stops the launcher and ends its agents')
    .argument('[dir]', 'a folder that was allowed (default: this one)')
    .action((folder) => launcher.remove(context, running, folder).then(exitWith))
  launching
    .command('status')
    .description('show the folders, and exit 1 if the launcher is not running')
    .option('--json', 'print it as one line of JSON')
    .action((options) => launcher.status(context, running, options).then(exitWith))
  launching
    .command('open')
    .description('open an opencode session that the app started, in this terminal')
    .argument('<session>', "its id, from the agent's page")
    .action((session) => openInTerminal(environment, session).then(exitWith))
  // main.ts serves this one.
  launching
    .command('serve')
    .description('run the launcher in the foreground, for a container or your own service manager')
    .option('--allow <dir>', 'also allow this folder while it runs; repeat for each', collect)
  launching.command('restart', { hidden: true }).action(() => launcher.restart(environment, running).then(exitWith))

  add('awake', 'set whether agents keep this machine awake', awake.bind(null, context)).argument(
    '[setting]',
    'on, off, or the minutes with nothing happening after which it may sleep (default: show it)',
  )

  program.commandsGroup('Commands that only your client runs:')
  // main.ts serves these two. They are here for their help, and for a hook that names no client of ours.
  add('mcp', 'serve the MCP tools on stdio', async () => exitCodes.usage).option(
    '--login <file>',
    'a stored login other than ~/.beckon/login.json',
  )
  add('hook', 'answer a hook event on stdin', async () => {
    // Not a usage error, since a client reads exit code 2 from a hook as "block".
    throw new Error(`Name the client whose event this is: \`beckon hook CLIENT\`, with one of ${hookedNames}.`)
  }).argument('[client]', `one of ${hookedNames}`)

  for (const command of program.commands) refuseRepeats(command)
  try {
    await program.parseAsync(args, { from: 'user' })
    return exitCode
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? exitCodes.ok : exitCodes.usage
    context.terminal.remark(`beckon: ${error instanceof Error ? error.message : error}`)
    if (error instanceof RequestError && error.code === 'invalid_token' && environment.variables.BECKON_TOKEN) {
      context.terminal.remark('The token is from BECKON_TOKEN, which overrides a login until you unset it.')
    }
    return exitCodeOf(error)
  }
}

function withMessage(command: Command): Command {
  return command
    .argument('[message]', 'Markdown; without it, or with -, it is read from stdin')
    .option('--title <text>', 'a heading, also shown in the notification')
    .option('-i, --image <path>', 'an image to show, by path or URL; repeat for each', collect)
    .option('--file <path>', 'a file to attach; repeat for each', collect)
    .option('--diff <revision>', 'attach git diff: "working", a revision or a range')
    .option('--json', 'print the result as one line of JSON')
}

/** Commander keeps the last value of an option that takes one, and drops the others without a word. */
function refuseRepeats(command: Command): void {
  for (const option of command.options.filter(({ required, parseArg }) => required && parseArg !== collect)) {
    const values = new Set<string>()
    command.on(`option:${option.name()}`, (value: string) => {
      if (values.add(value).size > 1) command.error(`error: ${option.long} takes one value, and was given two.`)
    })
  }
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}
