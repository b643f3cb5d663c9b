import { closest } from 'fastest-levenshtein'
import { OperatorError } from '../platform/operator-error.ts'
import { parseJsonc } from './jsonc.ts'
import { readSetting } from './kinds.ts'
import { type SettingName, settingList } from './settings.ts'
import { readTextFile } from './text-file.ts'

export type FileSettings = Map<SettingName, { value: unknown; line: number }>

const interventionAgentSections = ['notification', 'web_ui', 'network_security', 'feedback']

export function readConfigFile(file: string): FileSettings {
  return parseConfig(readTextFile(file), file)
}

export function parseConfig(text: string, file: string): FileSettings {
  const found: FileSettings = new Map()
  for (const { key, value, line, entryLines } of parseJsonc(text, file)) {
    if (key === '$schema') continue
    const setting = settingList.find((candidate) => candidate.key === key)
    if (!setting) throw new OperatorError(`${file}:${line}: ${unknownKey(key)}`)
    const earlier = found.get(setting.name)
    if (earlier) throw new OperatorError(`${file}:${line}: "${key}" is also set on line ${earlier.line}. Keep one.`)
    if (value === null || value === '') continue
    const place = (entry?: number) => `${file}:${entryLines[entry ?? -1] ?? line}: "${key}"`
    found.set(setting.name, { value: readSetting(setting, value, place), line })
  }
  return found
}

function unknownKey(key: string): string {
  if (interventionAgentSections.includes(key)) {
    const fix = 'Move the file out of this directory, then run `beckon-relay import FILE --user NAME`.'
    return `"${key}" is a section of ai-intervention-agent's settings. ${fix}`
  }
  const keys = settingList.map((setting) => setting.key)
  const folded = key.toLowerCase().replace(/^beckon_/, '')
  const nearest = keys.find((known) => folded.length > 3 && known.includes(folded)) ?? closest(folded, keys)
  return `There is no setting ${JSON.stringify(key)}. The nearest is "${nearest}".`
}
