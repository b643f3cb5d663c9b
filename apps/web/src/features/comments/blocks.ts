export type Block = {
  /** The number of its first line, from 1. */
  line: number
  text: string
  /** What to draw: a list that numbers every item "1." still counts up when each item is drawn alone. */
  markdown: string
}

/** Cuts Markdown into its headings, paragraphs, top-level list items, tables and code. No line is left out. */
export function splitBlocks(source: string): Block[] {
  const blocks: { line: number; lines: string[]; number?: number }[] = []
  let closer: RegExp | undefined
  let ended = true
  for (const [index, line] of source.split(/\r?\n/).entries()) {
    const last = blocks.at(-1)
    const isHeading = /^#{1,6} /.test(line)
    const item = /^(?:[-*+]|(\d{1,9})[.)]) /.exec(line)
    if (!closer && line.trim() && (!last || isHeading || item || (ended && /^\S/.test(line)))) {
      const number = item?.[1] ? (last?.number ?? Number(item[1]) - 1) + 1 : undefined
      blocks.push({ line: index + 1, lines: [line], number })
    } else last?.lines.push(line)

    const fence = /^\s*(?:(?:[-*+]|\d+[.)]) )?(`{3,}(?!.*`)|~{3,}|\$\$(?=\s*$))/.exec(line)?.[1]
    if (closer) closer = closer.test(line) ? undefined : closer
    else if (fence) closer = new RegExp(`^\\s*[${fence[0]}]{${fence.length},}\\s*$`)
    ended = isHeading || !line.trim()
  }
  return blocks.map(({ line, lines, number }) => {
    const text = lines.join('\n').trimEnd()
    const counted = text.replace(/^1(?=[.)] )/, `${number}`)
    // The parser decodes `\n` in a message of one line. The leading break keeps it from doing that to a block.
    return { line, text, markdown: `\n${counted}` }
  })
}
