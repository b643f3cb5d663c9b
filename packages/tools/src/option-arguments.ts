import type { Option } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { ArgumentError, type Fields, firstGiven, readFlag, readLabel, readList, readText } from './loose-values.ts'

const names = {
  options: ['predefined_options', 'options', 'choices'],
  multiple: ['multiple', 'multi_select', 'multiSelect'],
  label: ['label', 'text', 'value', 'title', 'name'],
  recommended: ['recommended', 'default', 'selected', 'checked'],
  preview: ['preview', 'markdown'],
}

/** `name` is what an error calls the list. */
type Reading = { name: string; previews?: boolean }

/** The options of a call, or of one of its questions. */
export function readOptions(fields: Fields, reading: Reading): Option[] {
  const defaults = readList(fields.predefined_options_defaults, 'predefined_options_defaults')
  const options = new Map<string, Option>()
  for (const [index, item] of readList(firstGiven(fields, names.options), reading.name).entries()) {
    const option = readOption(item, readFlag(defaults[index]), reading)
    if (option && !options.has(option.label)) options.set(option.label, option)
    if (options.size > limits.options) {
      throw new ArgumentError(`${reading.name} has more than the limit of ${limits.options} options. Offer 2 to 4.`)
    }
  }
  return [...options.values()]
}

function readOption(item: unknown, isDefault: boolean, reading: Reading): Option | undefined {
  const fields: Fields = typeof item === 'object' ? Object(item) : { label: item }
  const name = `An option in ${reading.name}`
  const description = readLabel(fields.description, name, limits.option)?.trim()
  const label = readLabel(firstGiven(fields, names.label), name, limits.option)?.trim() ?? description
  if (label === undefined) {
    if (names.label.some((key) => key in fields)) return undefined
    throw new ArgumentError(`${name} has no label. Pass each option as a string.`)
  }
  const recommended = isDefault || names.recommended.some((key) => readFlag(fields[key]))
  const preview = reading.previews && readText(firstGiven(fields, names.preview), name, limits.option)
  return {
    label,
    ...(description && description !== label && { description }),
    ...(preview && { preview }),
    ...(recommended && { recommended }),
  }
}

/** Where the call does not say, one option is the rule, and the person may ask to choose several. */
export function readMultiple(
  fields: Fields,
  options: Option[],
): { multiple: boolean; severalOnRequest: true | undefined } {
  const said = firstGiven(fields, names.multiple)
  return { multiple: readFlag(said), severalOnRequest: (said === undefined && options.length > 1) || undefined }
}
