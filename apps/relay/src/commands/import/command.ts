import { resolve } from 'node:path'
import type { Command } from 'commander'
import { type LoadedConfig, settingList } from '../../config/index.ts'
import { loadCommandConfig, withDatabase } from '../context.ts'
import { formatTable } from '../table.ts'
import type { ImportPlan } from './index.ts'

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
      const { applyImport, planImport, readOldFile } = await import('./index.ts')
      const plan = planImport(readOldFile(file), file)
      // Both tools call their file config.jsonc, and it may well be imported from where it lies.
      const loaded = await loadCommandConfig(command, { ignore: resolve(file) })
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
