// Lists that come a page at a time.

import { limits } from '@beckon/contract'
import { RelayError } from './errors.ts'

/** A place in a list that is ordered by time and then by id. */
export type Position = { createdAt: number; id: string }

const toCursor = ({ createdAt, id }: Position): string => `${createdAt}.${id}`

export function fromCursor(cursor: string | undefined): Position | undefined {
  if (!cursor) return undefined
  const [, createdAt, id] = /^(\d{1,15})\.([\w-]+)$/.exec(cursor) ?? []
  if (!id)
    throw new RelayError('invalid_request', "cursor: is not one of ours. Pass the previous page's `next` unchanged.")
  return { createdAt: Number(createdAt), id }
}

export const oldestFirst = (a: Position, b: Position): number =>
  a.createdAt - b.createdAt || (a.id < b.id ? -1 : Number(a.id > b.id))

export const newestFirst = (a: Position, b: Position): number => oldestFirst(b, a)

/** The first page of ordered entries: `limit` of them, or fewer if they are large, and always at least one. */
export function cutPage<Entry extends Position & { bytes: number }>(
  entries: Entry[],
  limit: number,
): { entries: Entry[]; next: string | null } {
  let count = 0
  let bytes = 0
  for (const entry of entries) {
    if (count === limit || bytes >= limits.pageBytes) break
    count++
    bytes += entry.bytes
  }
  const last = entries[count - 1]
  return { entries: entries.slice(0, count), next: last && count < entries.length ? toCursor(last) : null }
}
