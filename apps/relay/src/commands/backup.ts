import { statSync } from 'node:fs'
import { constants } from 'node:os'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import type { Undone } from '../db/backup/undone.ts'
import { loadCommandConfig, storageOf } from './context.ts'
import { requireTerminalAtDesk } from './desk/person.ts'

const backupHelp = `
The file holds everything: accounts, keys, questions and images. Keep it as private as the data directory.

Example:
  beckon-relay backup /backups/beckon-$(date +%F).db`

const restoreHelp = `
The file is checked first. What it replaces is kept in the data directory, under backups/.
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
      const { kept, undone } = await restore(name === '-' ? process.stdin : resolve(name), await storageOf(config))
      console.log(`Restored the backup to ${config.databaseUrl ? 'PostgreSQL' : config.dataDir}.`)
      if (kept) console.log(`What it replaced is kept in ${kept}.`)
      console.log(`\n${whatToCheck(undone)}`)
    })
}

/** A signal would otherwise end the process without its `exit` event, at which an unfinished copy is deleted. */
function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => process.exit(128 + constants.signals[signal]))
  }
}

const namesShown = 20

function whatToCheck(undone: Undone | undefined): string {
  const found = (names: string[] | undefined): string => {
    if (!names) return ''
    const shown = names.slice(0, namesShown).map((name) => name.replace(/\p{Cc}/gu, '?'))
    if (names.length > namesShown) shown.push(`and ${names.length - namesShown} more`)
    return `\n    Found: ${shown.join(', ') || 'none'}`
  }
  return `Everything done since the backup is undone. Check these:
  - Tokens that were revoked since then work again. Revoke them in the app.${found(undone?.revivedTokens)}
  - Devices that were signed out are signed in again. Sign them out in the app.${found(undone?.revivedSessions)}
  - Users have their old passwords, rights and teams, even if they were disabled or removed.${found(undone?.changedUsers)}
  - Questions that were answered or withdrawn are open again, and an agent may have acted on the first answer.${undone ? `\n    Found: ${undone.reopenedQuestions || 'none'}` : ''}
  - Tokens and sign-ins that were made since then are gone. Those agents need \`beckon login\`.`
}
