// What the index holds of a text, and what a search asks of it. The index only narrows a search down: every match has
// the terms that are asked for, and `Search.matches` then decides.
import { formsOf, type Search } from './search.ts'
import type { Searchable } from './searchable.ts'

/** Storing or removing more at once would hold up other requests. A larger text is read by every search instead. */
const most = { characters: 100_000, pieces: 4_000 }
/** More pieces of a search narrow it no further, and each costs a look-up. */
const mostAsked = 16

// A piece's term has at most four characters, so it is none of these.
const tooLarge = 'large'
const routedTerm = 'routed'

/** From here on are Chinese, Japanese and Korean, where one or two characters make a word, and emoji. */
const firstWide = 0x2e80
const space = 0x20

/** FNV-1a, a character at a time. */
const mix = (hash: number, code: number): number => Math.imul(hash ^ code, 0x01000193) >>> 0
const seed = 0x811c9dc5

/**
 * The hashes of each wide character, each pair that has one, and each three other characters in a row. Whether something
 * is a piece never depends on what is around it, so a text has all the pieces of any part of it.
 */
function piecesOf(texts: string[]): Set<number> {
  const pieces = new Set<number>()
  const add = (hash: number): unknown => pieces.add(hash % 36 ** 4)
  for (const text of texts) {
    let [first, second] = [space, space]
    for (let at = 0; at < text.length; at++) {
      const third = text.charCodeAt(at)
      if (third >= firstWide) add(mix(seed, third))
      if (second > space && third > space) {
        if (second >= firstWide || third >= firstWide) add(mix(mix(seed, second), third))
        else if (first > space && first < firstWide) add(mix(mix(mix(seed, first), second), third))
      }
      first = second
      second = third
    }
  }
  return pieces
}

const termOf = (piece: number): string => piece.toString(36)

const ownerTerm = (id: string): string =>
  `owner${[...id].reduce((hash, character) => mix(hash, character.charCodeAt(0)), seed).toString(36)}`

/** Sorted, so that they do not spell the text. What only the owner may find is under terms that no one else asks for. */
export function termsOf({ forAll, forOwner }: Searchable, ownerId: string, routed: boolean): string[] {
  const owner = ownerTerm(ownerId)
  const readers = routed ? [owner, routedTerm] : [owner]
  const texts = [...forAll, ...forOwner]
  if (texts.reduce((sum, text) => sum + text.length, 0) > most.characters) return [...readers, tooLarge]
  const shared = piecesOf(formsOf(forAll))
  const own = forOwner.length > 0 ? [...piecesOf(formsOf(texts))].filter((piece) => !shared.has(piece)) : []
  if (shared.size + own.length > most.pieces) return [...readers, tooLarge]
  return [...readers, ...[...shared].map(termOf), ...own.map((piece) => owner + termOf(piece))].sort()
}

/** Undefined for a search with no pieces, such as two Latin letters. */
export function queryOf({ words }: Search, userId: string): string | undefined {
  const owner = ownerTerm(userId)
  const pieces = [...piecesOf(words)]
  if (pieces.length === 0) return undefined
  const stride = Math.ceil(pieces.length / mostAsked)
  const asked = pieces.filter((_, index) => index % stride === 0).map(termOf)
  return `(${owner}|${routedTerm})&(${tooLarge}|(${asked.map((term) => `(${term}|${owner}${term})`).join('&')}))`
}
