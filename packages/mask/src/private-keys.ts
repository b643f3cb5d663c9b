import { looksRandom, matchAt, type Span } from './values.ts'

const keyMarker = /-----(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g
/** A line of a key, after whatever a diff, a string or a comment puts before it. */
const keyLine =
  /(?:[\s"'`,;>#*+-]|\\{1,2}[nr]|\\(?![nr\\])|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}(?=[\n\\])){0,200}([A-Za-z\d/=][A-Za-z\d+/=]*)(?![A-Za-z\d+/=]|-[A-Z]|: )/y

/** Finds each line of a PEM block, and leaves its markers, so that a reader still sees what it is. */
export function* findPrivateKeys(text: string): Generator<Span> {
  let position = 0
  for (const { 0: marker, 1: side, index } of text.matchAll(keyMarker)) {
    const lines = side === 'BEGIN' ? linesAfter(text, index + marker.length) : linesBefore(text, position, index)
    for (const [number, line] of lines.entries()) yield { ...line, continues: number > 0 }
    position = Math.max(index + marker.length, lines.at(-1)?.end ?? 0)
  }
  yield* findInHunks(text)
}

/** Git heads a hunk with the last line above it that begins with a letter, which may be a key's. */
const hunkStart = /^@@ [-+\d, ]{1,60} @@(?: (?<heading>[A-Za-z\d+/]{16,80}={0,2})(?=\r?$)|.{0,200})/dgm
const fullLine = /\r?\n[ +-]([A-Za-z\d+/]{64,76})(?=\r?\n)/y

/** A diff's hunk can show lines of a key with neither of its markers. */
function* findInHunks(text: string): Generator<Span> {
  for (const { 0: start, index, indices } of text.matchAll(hunkStart)) {
    const [from, to] = indices?.groups?.heading ?? [0, 0]
    const lines = isKeyLine(text.slice(from, to)) ? [{ start: from, end: to }] : []
    let position = index + start.length
    for (let match = matchAt(fullLine, text, position); match; match = matchAt(fullLine, text, position)) {
      const { 0: whole, 1: line = '' } = match
      if (lines.length === 0 && !isKeyLine(line)) break
      position += whole.length
      lines.push({ start: position - line.length, end: position })
    }
    for (const [number, line] of lines.entries()) yield { ...line, continues: number > 0 }
  }
}

/** A checksum has only one case of letters. */
const isKeyLine = (line: string): boolean => /[g-z]/.test(line) && /[A-Z]/.test(line) && looksRandom(line)

function linesAfter(text: string, from: number): Span[] {
  const lines: Span[] = []
  let [position, wasFull] = [from, false]
  for (let match = matchAt(keyLine, text, position); match; match = matchAt(keyLine, text, position)) {
    const { 0: whole, 1: line = '' } = match
    position += whole.length
    const isLast = wasFull && /^(?:["'\r\n\\]| ?-----|$)/.test(text.slice(position, position + 6))
    wasFull = line.length >= 16
    if (!wasFull && !isLast) break
    lines.push({ start: position - line.length, end: position })
  }
  return lines
}

/** A diff's hunk can hold the end of a key without its start. */
function linesBefore(text: string, from: number, to: number): Span[] {
  const lines: Span[] = []
  let end = text.slice(from, to).lastIndexOf('\n') + from
  while (end > from) {
    const start = from + text.slice(from, end).lastIndexOf('\n') + 1
    const [, prefix = '', line] =
      /^([\s+-]{0,40})([A-Za-z\d/][A-Za-z\d+/=]{0,100})\r?$/.exec(text.slice(start, end)) ?? []
    if (!line || (lines.length > 0 && line.length < 16)) break
    lines.push({ start: start + prefix.length, end: start + prefix.length + line.length })
    end = start - 1
  }
  return lines.some((line) => line.end - line.start >= 40) ? lines.reverse() : []
}
