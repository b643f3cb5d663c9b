// The numbered lines of a diff or a text file: what the app shows, and what a comment points at.
import type { Comment } from './attachments.ts'
import { type FileAttachment, fileTypes } from './files.ts'
import { type Line, type Listing, readDiff } from './patch.ts'

export type { Line, Listing }

/** One listing for a text file, and one for each file of a diff. A diff that cannot be read is shown as its text. */
export function listingsOf(
  { name, path = name, mediaType }: Pick<FileAttachment, 'name' | 'path' | 'mediaType'>,
  text: string,
): Listing[] {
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

export const takesComments = ({ kind }: Line): boolean => kind !== 'gap' && kind !== 'remark'

export const isCommentOn = (line: Line, comment: Pick<Comment, 'line' | 'removed'>): boolean =>
  line.number === comment.line && (line.kind === 'removed') === Boolean(comment.removed) && takesComments(line)
