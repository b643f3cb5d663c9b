import type { Tree } from './tree.ts'

const longestProse = 10_000
/** Whatever might be Markdown, a bare address or an escape: anywhere, then at the start of a line, then at its end. */
const mark =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's escapes are among the marks
  /[*`~[<\\$@\0-\t\v-\x1f\u2028\u2029]|\b_|_\b|&[\w#]|:\/\/|www\.|^(?:[^\S\n]|[-+=#>|:]|\d+[.)])|[^\S\n]$/im

/** Whether a message is short and has no Markdown in it, so that it can be shown without loading the parser. */
export function isProse(message: string): boolean {
  return message.length <= longestProse && !mark.test(message)
}

/** What `parse` makes of such a message. */
export function paragraphs(prose: string): Tree[] {
  return (prose.match(/.+(?:\n.+)*/g) ?? []).map((paragraph) => ({
    tag: 'p',
    children: paragraph.split(/(\n)/).map((piece): Tree => (piece === '\n' ? { tag: 'br', children: [] } : piece)),
  }))
}
