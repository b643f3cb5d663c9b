import { createHash } from 'node:crypto'

/** Letters and digits that look random, and are the same in every run. */
export function random(length: number, seed = 'a'): string {
  const bytes = createHash('shake256', { outputLength: length * 2 }).update(`${seed}${length}`)
  return bytes.digest('base64').replace(/\W/g, '').slice(0, length)
}

export const hex = (length: number): string => createHash('sha512').update(`${length}`).digest('hex').slice(0, length)

/** In a case, «these marks» stand around what must go. Keys are built from parts, or push protection would refuse them. */
export const textOf = (marked: string): string => marked.replace(/[«»]/g, '')
export const keysOf = (marked: string): string[] => marked.match(/(?<=«)[^»]+/g) ?? []
