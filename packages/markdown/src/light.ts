// Most questions use little Markdown or none. Reading those here saves a cold page the parser and its round trip.
import type { Branch, Tree } from './tree.ts'

const longest = 10_000
/** A backslash or a control character may be repaired away, even in code. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's escapes are among them
const repairable = /[\\\0-\t\v-\x1f\u2028\u2029]/
/** Whatever might be Markdown or a bare address: anywhere, then at the start of a line, then at its end. */
const mark = /[*`~[<$@]|\b_|_\b|&[\w#]|:\/\/|www\.|^(?:[^\S\n]|[-+=#>|:]|\d+[.)])|[^\S\n]$/im
/** Code, and bold words that stand apart. */
const span = /(?<!`)(`[^`\s](?:[^`]*[^`\s])?`(?!`)|(?<![^ ])\*\*\p{L}[\p{L}\d ,'-]*[\p{L}\d.:?]\*\*(?![^ ,.:?，。：]))/u

/** Whether a message is short and has no Markdown in it. */
export function isProse(message: string): boolean {
  return message.length <= longest && !repairable.test(message) && !mark.test(message)
}

/**
 * What `parse` makes of a short message with nothing but paragraphs, flat lists, code and bold words. It gives
 * undefined for any other, and whenever in doubt.
 */
export function parseLight(message: string): Tree[] | undefined {
  if (message.length > longest || repairable.test(message)) return undefined
  const blocks: Branch[] = []
  let open: Branch | undefined
  for (const line of message.split('\n')) {
    if (!line) {
      open = undefined
      continue
    }
    const [, marker, text = ''] = /^(- |\d\. )?(.*)/.exec(line) ?? []
    const tag = marker ? (marker === '- ' ? 'ul' : 'ol') : 'p'
    const children = parseLine(text)
    if (!children) return undefined
    if (open?.tag !== tag) {
      const last = blocks.at(-1)?.tag ?? 'p'
      // A line that touches a list belongs to its item, and so does a list that follows another.
      if ((last !== 'p' && (open || marker)) || (tag === 'ol' && marker !== '1. ')) return undefined
      open = tag === 'ol' ? { tag, start: 1, children: [] } : { tag, children: [] }
      blocks.push(open)
    } else if (!marker) open.children.push({ tag: 'br', children: [] })
    open.children.push(...(marker ? [{ tag: 'li' as const, children }] : children))
  }
  return blocks
}

function parseLine(line: string): Tree[] | undefined {
  const pieces = line.split(span)
  if (!line || mark.test(pieces.filter((_, index) => index % 2 === 0).join('%'))) return undefined
  return pieces.flatMap((piece, index): Tree | Tree[] => {
    if (index % 2 === 0) return piece || []
    const isCode = piece.startsWith('`')
    return { tag: isCode ? 'code' : 'strong', children: [isCode ? piece.slice(1, -1) : piece.slice(2, -2)] }
  })
}
