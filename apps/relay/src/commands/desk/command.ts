import { type Command, Option } from 'commander'
import { addSettingFlags } from '../config.ts'

const examples = `
It shows what it will change, and asks once. A setting that you give is stored in config.jsonc.
After the first set-up, changing most settings takes an admin's password, typed in a terminal.

Examples:
  beckon-relay up
  beckon-relay up --phone
  beckon-relay up --phone --public
  beckon-relay up --yes --user ada --port 7400`

/** The commands that keep a relay on a person's own computer. Each is loaded only when it is run. */
export function addDeskCommands(program: Command): void {
  const up = program
    .command('up')
    .description("keep the relay running, and connect this machine's agents")
    .option('-y, --yes', 'make the changes without asking, except to go public')
    .option('--user <name>', 'whom the agents ask (default: the only user)')
    .option('--phone', 'also serve the relay through Tailscale, and ask for your password to sign a phone in')
    .addOption(
      new Option('--public', 'as --phone, but on the internet, so that the phone needs no VPN').implies({
        phone: true,
      }),
    )
    .addHelpText('after', examples)
  addSettingFlags(up).action(async () => (await import('./up.ts')).up(up.optsWithGlobals()))

  const status = program
    .command('status')
    .description('tell whether the relay is running, and what is wrong; exits 1 if it is not running')
    .option('--json', 'print it as one line of JSON')
    .action(async () => (await import('./status.ts')).printStatus(status.optsWithGlobals()))

  program
    .command('down')
    .description('stop the relay, its autostart and its Tailscale address; data and client entries stay')
    .action(async () => (await import('./background.ts')).down())

  // What `npm start` runs on a terminal, what a service manager runs, and what a shim runs when it is refused.
  const start = addSettingFlags(program.command('start', { hidden: true }))
  start.action(async () => (await import('./up.ts')).serveAndOfferUp(start.optsWithGlobals()))
  program
    .command('background', { hidden: true })
    .action(async () => (await import('./background.ts')).serveInBackground())
  program.command('wake', { hidden: true }).action(async () => (await import('./background.ts')).wake())
}
