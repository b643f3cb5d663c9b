import { type Command, Option } from 'commander'
import { type LoadedConfig, type NamedSetting, type SettingName, settingList } from '../config/index.ts'
import { loadCommandConfig } from './context.ts'
import { formatTable } from './output.ts'

export function addConfigCommand(program: Command): void {
  const command = program
    .command('config')
    .description('show the settings in effect, and where each came from')
    .option('--schema', 'print the JSON Schema of config.jsonc')
  addSettingFlags(command).action(async ({ schema }) => {
    if (schema) {
      const { configJsonSchema } = await import('../config/write-file.ts')
      console.log(JSON.stringify(configJsonSchema(), null, 2))
    } else {
      console.log(describeConfig(await loadCommandConfig(command)))
    }
  })
}

function describeConfig({ config, sources, file }: LoadedConfig): string {
  const rows = settingList.map(({ name, key, secret }) => {
    const value = showValue(config[name])
    return [key, value && secret ? '(hidden)' : value || '(none)', sources.get(name) ?? 'default']
  })
  const heading = `File: ${file.path}${file.exists ? '' : ' (not there yet)'}`
  return `${heading}\n\n${formatTable([['SETTING', 'VALUE', 'FROM'], ...rows])}`
}

/** These say which relay is meant, so every command takes them. */
const common: SettingName[] = ['dataDir', 'databaseUrl']

export function addCommonFlags(program: Command): void {
  program.option('--config <file>', 'The file of settings, in place of the config.jsonc that would be found.')
  for (const setting of settingList) if (common.includes(setting.name)) program.addOption(flagFor(setting))
}

export function addSettingFlags(command: Command): Command {
  for (const setting of settingList) {
    if (!common.includes(setting.name)) command.addOption(flagFor(setting).helpGroup(`${setting.group}:`))
  }
  return command
}

/** The default is only described: one given to commander would beat the variable and the file. */
function flagFor({ name, flag, kind, about, default: value }: NamedSetting): Option {
  const shown = name === 'dataDir' ? '' : showValue(value)
  const option = new Option(`${flag} <${kind.placeholder}>`, shown ? `${about} (default: ${shown})` : about)
  return kind.entry ? option.argParser((more, earlier?: string) => (earlier ? `${earlier},${more}` : more)) : option
}

/** Commander keeps only the last value of a repeated flag, unless the flag has a parser that gathers them. */
export function refuseRepeats(command: Command): void {
  for (const option of command.options.filter(({ required, parseArg }) => required && !parseArg)) {
    let first: string | undefined
    command.on(`option:${option.name()}`, (value: string) => {
      first ??= value
      if (value !== first) command.error(`error: ${option.long} takes one value, and was given two.`)
    })
  }
  command.commands.forEach(refuseRepeats)
}

/** A value as a flag or a variable would give it. */
export function showValue(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'on' : 'off'
  return value === null ? '' : String(value)
}
