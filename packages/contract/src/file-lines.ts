// The numbered lines of a diff or a text file: what the app shows, and what a comment points at.
import { parsePatch, type StructuredPatch } from 'diff'
import type { Comment } from './attachments.ts'
import { type FileAttachment, fileTypes } from './files.ts'
import { limits } from './limits.ts'

export type Line = {
  /** A `gap` stands for lines that a diff skips, and a `remark` is git's own, on the line before. */
  kind: 'context' | 'added' | 'removed' | 'gap' | 'remark'
  /** In the old file for a removed line, and otherwise in the new one. */
  number: number
  text: string
}

export type Listing = {
  path: string
  /** Absent for a text file, which is no change. */
  change?: 'added' | 'deleted' | 'renamed' | 'modified'
  oldPath?: string
  /** Such as `100644 → 100755`. */
  mode?: string
  /** The diff says only that it changed. */
  withheld?: boolean
  added: number
  removed: number
  lines: Line[]
}

/** One listing for a text file, and one for each file of a diff. A diff that cannot be read is shown as its text. */
export function listingsOf({ name, path = name, mediaType }: FileAttachment, text: string): Listing[] {
  const changes = mediaType === fileTypes.diff ? tryDiff(text) : []
  if (changes.length > 0 && changes.every((change) => change.path)) return changes
  const texts = text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/)
  const lines = texts.map((line, index): Line => ({ kind: 'context', number: index + 1, text: line }))
  return [{ path, added: 0, removed: 0, lines }]
}

function tryDiff(text: string): Listing[] {
  try {
    return readDiff(text)
  } catch {
    return []
  }
}

export const readDiff = (text: string): Listing[] => parsePatch(text).map(listChange)

function listChange(patch: StructuredPatch): Listing {
  const [oldPath, newPath] = [patch.oldFileName, patch.newFileName].map((name) =>
    name === '/dev/null' ? undefined : patch.isGit ? name?.replace(/^[ab]\//, '') : name,
  )
  const lines: Line[] = []
  const counts = { added: 0, removed: 0 }
  for (const hunk of patch.hunks) {
    let [before, after] = [hunk.oldStart, hunk.newStart]
    if (after > 1) lines.push({ kind: 'gap', number: after, text: '' })
    for (const line of hunk.lines) {
      const kind = kinds[line[0] ?? ' '] ?? 'context'
      lines.push({ kind, number: kind === 'removed' ? before : after, text: line.slice(1).replace(/\r$/, '') })
      if (kind === 'context' || kind === 'removed') before++
      if (kind === 'context' || kind === 'added') after++
      if (kind === 'added' || kind === 'removed') counts[kind]++
    }
  }
  const { isCreate, isDelete, isRename, isBinary, oldMode, newMode } = patch
  return {
    path: newPath ?? oldPath ?? '',
    change: isCreate || !oldPath ? 'added' : isDelete || !newPath ? 'deleted' : isRename ? 'renamed' : 'modified',
    oldPath: isRename ? oldPath : undefined,
    mode: oldMode && newMode && `${oldMode} → ${newMode}`,
    withheld: isBinary,
    ...counts,
    lines,
  }
}

const kinds: Record<string, Line['kind']> = { '+': 'added', '-': 'removed', '\\': 'remark' }

export const takesComments = ({ kind }: Line): boolean => kind !== 'gap' && kind !== 'remark'

export const isCommentOn = (line: Line, comment: Pick<Comment, 'line' | 'removed'>): boolean =>
  line.number === comment.line && (line.kind === 'removed') === Boolean(comment.removed) && takesComments(line)

export function quoteOf(line: string): string {
  return line.length > limits.quote ? `${line.slice(0, limits.quote - 1).toWellFormed()}…` : line
}
