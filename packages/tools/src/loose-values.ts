import { longerThan, storableText } from '@beckon/contract/characters'
import { jsonExcess } from '@beckon/contract/json-size'
import { limits } from '@beckon/contract/limits'
import { matchOutsideCode } from '@beckon/markdown/outside-code'
import { withoutUnicodeEscapes } from '@beckon/markdown/repair'

/** A call that cannot be served as it stands. The message names the argument and the fix. */
export class ArgumentError extends Error {}

export type Fields = Record<string, unknown>

const longestList = 1_000

export const isBlank = (value: unknown): boolean => value == null || (typeof value === 'string' && value.trim() === '')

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

/** Any name may follow `<parameter`, but only these count as a bare tag. */
const ownNames = 'message|title|predefined_options|options|message_images|files|diff|multiple|questions|to|resume'
const opening = `<(?:(?:\\w{1,20}:)?parameter name="(?<named>\\w{1,50})"|(?<tag>${ownNames}))>`
const mostArguments = 20

/**
 * Some models write a call as XML. When one closes an argument with the wrong tag, its client leaves all the later
 * arguments inside that one: `Ship?</message><parameter name="options">["Yes"]`. This takes them out
 * of the first of `hosts` that has any.
 */
export function withLeakedArguments(fields: Fields, hosts: string[]): Fields {
  for (const name of hosts) {
    const text = fields[name]
    if (typeof text !== 'string' || text.length > 2 * limits.message || !text.includes('</')) continue
    const boundary = new RegExp(
      `</(?:(?:\\w{1,20}:)?parameter|${name})>\\s{0,20}(?=${opening}|</(?:\\w{1,20}:)?invoke>)`,
    )
    const end = matchOutsideCode(text, boundary).next().value
    if (!end) continue
    const own = text.slice(0, end.index)
    // A tag that the text itself opened is a part of what it says.
    if (own.includes(`<${name}>`) || own.includes('<parameter ')) continue
    const leaked = readArguments(text.slice(end.index + end[0].length))
    const given = Object.entries(fields).filter(([, value]) => value != null && value !== '')
    if (leaked) return { ...leaked, ...Object.fromEntries(given), [name]: own }
  }
  return fields
}

/** Gives nothing unless all of the text is arguments, so that no word of a question is dropped. */
function readArguments(text: string): Fields | undefined {
  const found: [string, string][] = []
  let rest = text.trimEnd().replace(/(?:<\/(?:\w{1,20}:)?(?:invoke|function_calls)>\s{0,20}){1,2}$/, '')
  while (rest) {
    const match = new RegExp(`^${opening}`).exec(rest)
    const name = match?.groups?.named ?? match?.groups?.tag
    if (!match || !name || found.length === mostArguments) return undefined
    rest = rest.slice(match[0].length)
    const closing = new RegExp(`</(?:(?:\\w{1,20}:)?parameter|${name})>`).exec(rest)
    found.push([name, rest.slice(0, closing?.index).trim()])
    rest = closing ? rest.slice(closing.index + closing[0].length).trimStart() : ''
  }
  return Object.fromEntries(found)
}
