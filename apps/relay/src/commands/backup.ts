import { statSync } from 'node:fs'
import { constants } from 'node:os'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import type { CarriedOver } from '../db/backup/carry-over.ts'
import { loadCommandConfig, storageOf } from './context.ts'
import { requireTerminalAtDesk } from './desk/person.ts'

const backupHelp = `
The file holds everything: accounts, keys, questions and images. Keep it as private as the data directory.

Example:
  beckon-relay backup /backups/beckon-$(date +%F).db`

const restoreHelp = `
The file is checked first. What it replaces is kept in the data directory, under backups/.
Revocations, pauses and stops since the backup are carried over, and votes on open questions are dropped.
On a relay that \`up\` runs, it works only in a terminal.

Examples:
  beckon-relay restore beckon-backup.db
  beckon-relay restore - < beckon-backup.db
  beckon-relay restore beckon-backup.db --database-url postgres://beckon@db/beckon    move to PostgreSQL`

export function addBackupCommands(program: Command): void {
  program
    .command('backup <file>')
    .description('write all data to one file, even while the relay runs')
    .addHelpText('after', backupHelp)
    .action(async (name: string, _flags, command: Command) => {
      const { backUp } = await import('../db/backup/back-up.ts')
      const file = resolve(name)
      const { config } = await loadCommandConfig(command)
      exitOnSignals()
      await backUp(file, await storageOf(config))
      console.log(`Backed up to ${file} (${(statSync(file).size / 2 ** 20).toFixed(1)} MiB).`)
    })

  program
    .command('restore <file>')
    .description('replace all data with a backup, while the relay is stopped')
    .addHelpText('after', restoreHelp)
    .action(async (name: string, _flags, command: Command) => {
      const { restore } = await import('../db/backup/restore.ts')
      const { config } = await loadCommandConfig(command)
      await requireTerminalAtDesk(config, 'A restore')
      exitOnSignals()
      const { kept, ...done } = await restore(name === '-' ? process.stdin : resolve(name), await storageOf(config))
      console.log(`Restored the backup to ${config.databaseUrl ? 'PostgreSQL' : config.dataDir}.`)
      if (kept) console.log(`What it replaced is kept in ${kept}.`)
      console.log(`\n${describe(done)}`)
    })
}

/** A signal would otherwise end the process without its `exit` event, at which an unfinished copy is deleted. */
function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => process.exit(128 + constants.signals[signal]))
  }
}

const namesShown = 20

function listed(names: string[]): string {
  const shown = names.map((name) => name.replace(/\p{Cc}/gu, '?'))
  const rest = shown.splice(namesShown).length
  return shown.join(', ') + (rest > 0 ? `, and ${rest} more` : '')
}

const whyNotCarried = {
  none: 'There was no database here',
  unrelated: 'The database that was here belongs to another relay, or is new',
  unreadable: 'The database that was here cannot be read',
}

const whatToRedo = `If any of this was done since the backup, do it again in the app:
  - Revoke tokens and invitations, sign browsers out, and remove channels or turn their answering off.
  - Disable users, remove members and admins, change passwords and remove passkeys.
  - Pause or stop agents.
Questions that were answered or withdrawn since are open again, and an agent may have acted on the first answer.`

function describe({ replaced, carried, unread, droppedVotes, reopenedQuestions, lostAdmins }: CarriedOver): string {
  const kinds = Object.entries(carried).map(([kind, names]) => `  - ${kind}: ${listed(names)}`)
  const whole = replaced === 'read' && unread.length === 0
  const paragraphs = [
    kinds.length > 0 && `Carried over from the data that was replaced:\n${kinds.join('\n')}`,
    whole && kinds.length === 0 && 'Nothing was revoked, paused or stopped since the backup.',
    replaced !== 'read' && `${whyNotCarried[replaced]}, so no revocation, pause or stop was carried over from it.`,
    unread.length > 0 && `The database that was here is damaged, so these were not carried over: ${unread.join('; ')}.`,
    !whole && whatToRedo,
    droppedVotes > 0 && `Votes dropped from open questions, which must be cast again: ${droppedVotes}.`,
    reopenedQuestions > 0 &&
      `Questions that are open again, although an agent may have acted on their first answer: ${reopenedQuestions}.`,
    lostAdmins && 'No admin is left. Add one with `beckon-relay user add NAME --admin --password-stdin`.',
    'Users, tokens and sign-ins that were made since the backup are gone. Those agents need `beckon login`.',
  ]
  return paragraphs.filter(Boolean).join('\n\n')
}
