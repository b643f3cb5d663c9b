import { resolve } from 'node:path'
import { NewChannel } from '@beckon/contract'
import type { Command } from 'commander'
import { writeSettings } from '../../common/settings.ts'
import { type LoadedConfig, settingList } from '../../config/index.ts'
import { editConfigFile } from '../../config/write-file.ts'
import { findName } from '../../features/accounts/index.ts'
import { addChannel, changeNotificationSettings } from '../../features/notify/index.ts'
import { OperatorError } from '../../platform/errors.ts'
import type { AppDeps } from '../../platform/platform.ts'
import { loadCommandConfig, withDatabase } from '../context.ts'
import { requireTerminalAtDesk } from '../desk/person.ts'
import { formatTable } from '../output.ts'
import type { BarkPlan, ImportPlan } from './plan.ts'

const help = `
Network rules go to the relay's config.jsonc. Bark, sound and prompt texts go to the user.

Example:
  beckon-relay import ~/.config/ai-intervention-agent/config.toml --user ada`

export function addImportCommand(program: Command): void {
  program
    .command('import <file>')
    .description("carry over ai-intervention-agent's config.jsonc or config.toml")
    .requiredOption('--user <name>', 'the user who gets its personal settings')
    .addHelpText('after', help)
    .action(async (file: string, { user }: { user: string }, command: Command) => {
      const [{ readOldFile }, { planImport }] = await Promise.all([import('./old-file.ts'), import('./plan.ts')])
      const plan = planImport(readOldFile(file), file)
      // Both tools call their file config.jsonc, and it may well be imported from where it lies.
      const loaded = await loadCommandConfig(command, { ignore: resolve(file) })
      await requireTerminalAtDesk(loaded.config, 'Importing network rules and a channel')
      await withDatabase(loaded.config, (deps) => applyImport(deps, plan, { userName: user, configFile: loaded.file }))
      console.log(report(plan, loaded))
    })
}

function report({ outcomes, relay, warnings }: ImportPlan, { file, sources }: LoadedConfig): string {
  const rows = outcomes.map(({ key, carried, mistyped, note }) => [
    key.replace(/\p{Cc}/gu, '?'),
    mistyped ? 'not understood' : carried ? 'carried over' : 'not needed',
    note,
  ])
  const written = Object.entries(relay).flatMap(([key, value]) => (value === undefined ? [] : key))
  const overridden = settingList
    .filter(({ name, key, variable }) => written.includes(key) && sources.get(name) === variable)
    .map(({ key, variable }) => `${variable} is set, and beats the imported ${key}.`)
  return [
    formatTable(rows),
    written.length > 0 ? `The network rules are in ${file.path}. Restart the relay to apply them.` : '',
    [...warnings, ...overridden].map((warning) => `Warning: ${warning}`).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n')
}

type ImportTarget = { userName: string; configFile: LoadedConfig['file'] }

/** Stores all of the plan or none of it. Importing the same file again changes nothing. */
export async function applyImport(
  { db, clock }: Pick<AppDeps, 'db' | 'clock'>,
  { relay, settings, paused, bark }: ImportPlan,
  { userName, configFile }: ImportTarget,
): Promise<void> {
  const channel = bark && parseBark(bark)
  await db.write(async (tx) => {
    const user = await findName(tx, userName)
    if (user?.kind !== 'user') {
      throw new OperatorError(`There is no user "${userName}". Add one first, with \`beckon-relay user add\`.`)
    }
    await writeSettings(tx, user.id, settings)
    if (paused !== undefined) await changeNotificationSettings(tx, user.id, { paused })
    if (channel) await addChannel(tx, { ownerId: user.id, channel, now: clock.now() })
    // Last and inside the write, so that a file which cannot be written undoes the rest.
    editConfigFile(configFile, relay)
  })
}

function parseBark(bark: BarkPlan): NewChannel {
  const { data, error } = NewChannel.safeParse({ kind: 'bark', ...bark })
  if (data) return data
  const [issue] = error.issues
  throw new OperatorError(
    `Bark's ${issue?.path.join('.')} is not valid: ${issue?.message}. Correct it and import again.`,
  )
}
