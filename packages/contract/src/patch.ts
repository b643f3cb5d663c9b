// Reads a patch into a listing for each of its files.
import { parsePatch, type StructuredPatch } from 'diff'

export type Line = {
  /** A `gap` stands for lines that a diff skips, and a `remark` is git's own, on the line before. */
  kind: 'context' | 'added' | 'removed' | 'gap' | 'remark'
  /** In the old file for a removed line, and otherwise in the new one. */
  number: number
  text: string
  /** Given for a changed line, if its file has both kinds. */
  end?: 'LF' | 'CRLF'
}

export type Listing = {
  path: string
  /** Absent for a text file, which is no change. */
  change?: 'added' | 'deleted' | 'renamed' | 'copied' | 'merged' | 'modified'
  oldPath?: string
  /** Such as `100644 → 100755`. */
  mode?: string
  /** A symbolic link, whose one line is its target. */
  isLink?: boolean
  /** Such as `LF → CRLF`. */
  lineEnds?: string
  /** The diff says only that it changed. */
  withheld?: boolean
  added: number
  removed: number
  lines: Line[]
}

/**
 * The library passes over these lines, and each stands for a change. The `m` flag would also find them inside a file's
 * line, after a carriage return.
 */
const unlisted = /(?:^|\n)(?:\* Unmerged path |Only in |Binary files )/
const linkMode = /\n(?:(?:new|deleted) file mode|index \S+) 120000\n/

/** Throws if the patch is damaged, or holds a change that no listing would show. */
export function readDiff(text: string): Listing[] {
  return text.split(/(?<=\n)(?=diff --(?:git|cc|combined) )/).flatMap((section) => {
    const format = /^diff --(git|cc|combined) /.exec(section)?.[1]
    if (unlisted.test(format ? section.replace(/\nBinary files .*/, '') : section))
      throw new Error('It lists no lines.')
    const withheld = (format && /\n(?:Binary files |GIT binary patch)/.test(section)) || undefined
    if (format && format !== 'git') return { ...listMerge(section), withheld }
    // What comes before the first file, such as a commit's message, has neither a name nor hunks.
    const patches = parsePatch(section).filter(({ oldFileName, hunks }) => format || oldFileName || hunks.length > 0)
    const isLink = (format && linkMode.test(section)) || undefined
    return patches.map((patch) => ({ ...listChange(patch), withheld, isLink }))
  })
}

function listChange(patch: StructuredPatch): Listing {
  const [oldPath, newPath] = [patch.oldFileName, patch.newFileName].map((name) =>
    name === '/dev/null' ? undefined : patch.isGit ? name?.replace(/^[ab]\//, '') : name,
  )
  const { isCreate, isDelete, isRename, isCopy, oldMode, newMode } = patch
  const kept = isRename ? 'renamed' : isCopy ? 'copied' : 'modified'
  return {
    path: newPath ?? oldPath ?? '',
    change: isCreate || !oldPath ? 'added' : isDelete || !newPath ? 'deleted' : kept,
    oldPath: kept === 'modified' ? undefined : oldPath,
    mode: oldMode && newMode && `${oldMode} → ${newMode}`,
    ...listLines(patch.hunks.map(({ oldStart, ...hunk }) => ({ ...hunk, oldStarts: [oldStart] }))),
  }
}

/** Each line starts with one sign for each old file. A merge has two or more. */
type Hunk = { oldStarts: number[]; newStart: number; lines: string[] }

/** Git's combined format, which the library does not read. */
function listMerge(section: string): Listing {
  const [header = '', ...parts] = section.split(/\n(?=@@@)/)
  const name = header.match(/^diff --\w+ (.*)/)?.[1]
  const hunks = parts.map((part): Hunk => {
    const [ranges = '', ...rest] = part.split('\n')
    const oldStarts = [...(ranges.split(' @@@')[0] ?? '').matchAll(/ [-+](\d+)/g)].map(
      ([, start]) => Number(start) || 1,
    )
    const newStart = oldStarts.pop()
    if (!newStart || oldStarts.length < 2) throw new Error('A hunk has no line numbers.')
    const signs = new RegExp(`^(?:[-+ ]{${oldStarts.length}}|\\\\)`)
    const end = rest.findIndex((line) => !signs.test(line))
    if (end >= 0 && rest.slice(end).some((line) => /^(?:[-+]|@@)/.test(line))) throw new Error('A hunk is damaged.')
    return { oldStarts, newStart, lines: end < 0 ? rest : rest.slice(0, end) }
  })
  // The library knows how git quotes a name.
  const path = parsePatch(`--- ${name}\n+++ ${name}\n`)[0]?.newFileName ?? ''
  return { path, change: 'merged', ...listLines(hunks) }
}

function listLines(hunks: Hunk[]): Pick<Listing, 'lines' | 'added' | 'removed' | 'lineEnds'> {
  const lines: Line[] = []
  for (const { oldStarts, newStart, lines: written } of hunks) {
    if (Number.isNaN(newStart)) throw new Error('A hunk has no line numbers.')
    let [before, after] = [oldStarts, newStart]
    if (after > 1) lines.push({ kind: 'gap', number: after, text: '' })
    for (const [index, line] of written.entries()) {
      if (line.startsWith('\\')) {
        lines.push({ kind: 'remark', number: after, text: line.slice(1).trim() })
        continue
      }
      const signs = line.slice(0, before.length)
      const kind = signs.includes('-') ? 'removed' : signs.includes('+') ? 'added' : 'context'
      const number = before[signs.indexOf('-')] ?? after
      const hasEnd = !written[index + 1]?.startsWith('\\')
      const end = hasEnd ? (line.endsWith('\r') ? 'CRLF' : 'LF') : undefined
      lines.push({ kind, number, text: line.slice(signs.length).replace(/\r$/, ''), end })
      before = before.map((at, old) => ((signs[old] ?? ' ') === (kind === 'removed' ? '-' : ' ') ? at + 1 : at))
      if (kind !== 'removed') after++
    }
  }
  const [removed = [], added = []] = ['removed', 'added'].map((own) => lines.filter(({ kind }) => kind === own))
  const endsOf = (some: Line[]): string[] => [...new Set(some.flatMap(({ end }) => end ?? []))]
  const [from, to] = [endsOf(removed), endsOf(added)]
  const isMixed = endsOf(lines).length > 1
  for (const line of lines) if (!isMixed || line.kind === 'context') line.end = undefined
  const lineEnds = from.length === 1 && to.length === 1 && from[0] !== to[0] ? `${from} → ${to}` : undefined
  return { lines, added: added.length, removed: removed.length, lineEnds }
}
