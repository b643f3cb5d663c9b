import { type Command, Option } from 'commander'
import { type NamedSetting, type SettingName, settingList } from '../config/index.ts'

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
