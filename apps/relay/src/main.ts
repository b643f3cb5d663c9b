#!/usr/bin/env node
import { getDefaultAutoSelectFamilyAttemptTimeout, setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net'
import { version } from '@beckon/contract'
import { Command } from 'commander'
import { addBackupCommands } from './commands/backup.ts'
import { addCommonFlags, addConfigCommand, refuseRepeats } from './commands/config.ts'
import { addDeskCommands } from './commands/desk/command.ts'
import { addImportCommand } from './commands/import/command.ts'
import { describeFailure } from './commands/output.ts'
import { addServeCommand } from './commands/serve.ts'
import { addTeamCommands } from './commands/teams.ts'
import { addTokenCommands } from './commands/tokens.ts'
import { addUserCommands } from './commands/users.ts'

const examples = `
Examples:
  beckon-relay up
  beckon-relay serve --public-url https://beckon.example
  beckon-relay user add ada --admin --password-stdin < password.txt
  beckon-relay token create --user ada --label laptop
  beckon-relay team add platform --member ada --member lin
  beckon-relay backup beckon-backup.db`

// A log on a full disk, or a pipe that was closed, must not bring the relay down.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

// Node gives up on each address of a host but the last after 250 ms, less than a distant one needs (nodejs/node#54359).
setDefaultAutoSelectFamilyAttemptTimeout(Math.max(2_000, getDefaultAutoSelectFamilyAttemptTimeout()))

const program = new Command('beckon-relay')
  .description('The relay between agents that ask and people who answer.')
  .version(version)
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'beckon-relay:')) })
  .addHelpText('after', examples)
addCommonFlags(program)
addDeskCommands(program)
addServeCommand(program)
addUserCommands(program)
addTokenCommands(program)
addTeamCommands(program)
addBackupCommands(program)
addImportCommand(program)
addConfigCommand(program)
refuseRepeats(program)

try {
  await program.parseAsync()
} catch (error) {
  process.stderr.write(`beckon-relay: ${describeFailure(error)}\n`, () => process.exit(1))
}
