import { limits } from '@beckon/contract/limits'
import { matchOutsideCode } from '@beckon/markdown/outside-code'
import type { Fields } from './loose-values.ts'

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
