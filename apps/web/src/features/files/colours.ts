import type { Line } from '@beckon/contract/file-lines'

type Highlight = (code: string, language: string) => string | null

/** Grammars backtrack within a line, so minified code would hold the page for seconds. */
const longestLine = 1000

/** Each line as escaped HTML with coloured spans, or nothing if the file's language has no grammar. */
export function colourLines(highlight: Highlight, path: string, lines: Line[]): Map<Line, string> {
  const language = path.toLowerCase().match(/\w+$/)?.[0] ?? ''
  const coloured = new Map<Line, string>()
  if (lines.some(({ text }) => text.length > longestLine)) return coloured
  // The old and the new text are highlighted separately, since their lines mixed together are not valid code.
  for (const own of lines.some(({ kind }) => kind === 'removed') ? ['removed', 'added'] : ['added']) {
    const side = lines.filter(({ kind }) => kind === own || kind === 'context')
    const pieces = splitLines(highlight(side.map(({ text }) => text).join('\n'), language) ?? '')
    for (const [index, line] of side.entries()) if (pieces[index]) coloured.set(line, pieces[index])
  }
  return coloured
}

/** A span that runs over several lines, as a comment's may, is closed and opened again on each. */
function splitLines(html: string): string[] {
  const open: string[] = []
  return html.split('\n').map((line) => {
    const start = open.join('')
    for (const [tag] of line.matchAll(/<\/?span[^>]*>/g)) {
      if (tag === '</span>') open.pop()
      else open.push(tag)
    }
    return start + line + '</span>'.repeat(open.length)
  })
}
