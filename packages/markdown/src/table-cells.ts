/** Pipes in code, as in `string | null`, stay in their cell, and so does whatever overflows the last column. */
export function splitRow(row: string, columns: number): string[] {
  const cells = ['']
  const inner = row.trim().replace(/^\||(?<!\\)\|$/g, '')
  for (const [piece] of inner.matchAll(/\\.|`[^`]{1,500}`|[^\\`|]+|./gs)) {
    if (piece === '|' && cells.length < columns) cells.push('')
    else cells[cells.length - 1] += piece.replaceAll('\\|', '|')
  }
  return Array.from({ length: columns }, (_, index) => cells[index]?.trim() ?? '')
}
