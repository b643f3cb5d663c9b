import { longerThan, storableText } from '@beckon/contract/characters'
import { jsonExcess } from '@beckon/contract/json-size'
import { withoutUnicodeEscapes } from '@beckon/markdown/repair'

/** A call that cannot be served as it stands. The message names the argument and the fix. */
export class ArgumentError extends Error {}

export type Fields = Record<string, unknown>

const longestList = 1_000

const isBlank = (value: unknown): boolean => value == null || (typeof value === 'string' && value.trim() === '')

/** The value of the first of these names that has one. */
export function firstGiven(fields: Fields, names: string[]): unknown {
  return names.map((name) => fields[name]).find((value) => !isBlank(value) && !(Array.isArray(value) && !value.length))
}

/** For an argument that names something, where models also spell out that it is absent. */
export function unlessNull(value: unknown): unknown {
  return value === false || (typeof value === 'string' && /^(null|undefined|None)$/.test(value.trim()))
    ? undefined
    : value
}

/** Text as it was given, a number or a boolean spelt out, or a list of those as lines. Blank gives undefined. */
export function readText(value: unknown, name: string, limit: number): string | undefined {
  const lines: unknown[] = Array.isArray(value) ? value : [value]
  if (lines.some((line) => typeof line === 'object' && line !== null)) {
    throw new ArgumentError(`${name} must be a string, not an object.`)
  }
  const text = lines.join('\n')
  if (longerThan(text, limit)) {
    throw new ArgumentError(`${name} is longer than the limit of ${limit.toLocaleString('en')} characters. Shorten it.`)
  }
  return isBlank(text) ? undefined : storableText(text)
}

/** Text that is shown as it is stored, so it is repaired here. A message is repaired as it is shown, and keeps its source. */
export function readLabel(value: unknown, name: string, limit: number): string | undefined {
  // An escape is six characters long, and one character may take two.
  const mayFit = typeof value === 'string' && value.length <= 12 * limit
  return readText(mayFit ? withoutUnicodeEscapes(value) : value, name, limit)
}

export function readFlag(value: unknown): boolean {
  return typeof value === 'string' ? /^(true|yes|1)$/i.test(value.trim()) : value === true || value === 1
}

/** Anything but a plain no, for a flag that it would do harm to overlook. */
export function isSaid(value: unknown): boolean {
  const said = unlessNull(value)
  return said != null && !/^(false|no|0)?$/i.test(JSON.stringify(said).replaceAll('"', '').trim())
}

/** A list, a list sent as a string, or one value where a list belongs. */
export function readList(value: unknown, name: string): unknown[] {
  const parsed = typeof value === 'string' ? parseList(value.trim(), name) : unlessNull(value)
  const items: unknown[] = Array.isArray(parsed) ? parsed.flat() : [parsed]
  // Blank and repeated items do not count towards a list's own limit, but sifting millions would stall a relay.
  if (items.length > longestList) throw new ArgumentError(`${name} has more than the limit of ${longestList} items.`)
  return items.filter((item) => !isBlank(item))
}

function parseList(text: string, name: string): unknown {
  if (!/^[[{]/.test(text)) return unlessNull(text)
  const excess = jsonExcess(text)
  if (excess) {
    // Within single quotes, the commas of a drawing are no values.
    const items = parseQuotedItems(text)
    if (!items) throw new ArgumentError(`${name} ${excess}. Send a shorter list.`)
    return items
  }
  try {
    return JSON.parse(text)
  } catch {
    return parseQuotedItems(text) ?? text
  }
}

/** A list as Python prints it or JavaScript allows it: `['a', "b",]`. Anything else, such as `[WIP] ship`, is not one. */
function parseQuotedItems(text: string): string[] | undefined {
  if (!text.startsWith('[')) return undefined
  const item = /\s*(?:'([^'\\]*)'|"([^"\\]*)")\s*(?:,|(?=\]$))/y
  const items: string[] = []
  let end = 1
  item.lastIndex = end
  for (let match = item.exec(text); match; match = item.exec(text)) {
    items.push(match[1] ?? match[2] ?? '')
    if (items.length > longestList) return items
    end = item.lastIndex
  }
  return text.slice(end).trim() === ']' ? items : undefined
}
