import { repair } from '@beckon/markdown/repair'

const excerptLength = 400
/** How much text an excerpt shows before a match. */
const lead = 30

/** Matching happens here and not in SQL, where the two databases fold case differently and % and _ are wild. */
export type Search = {
  /** The words and phrases that must all occur in one of `formsOf` the texts. */
  words: string[]
  matches(texts: string[]): boolean
  /** A short part of `text`, from just before the first match if it has one. It keeps the Markdown's line breaks. */
  excerpt(text: string): string
}

/** The last two are half-width marks, which become combining ones. */
const stackOfMarks = /[\p{M}\uff9e\uff9f]{2,30}/gu

/** These two Arabic signs stand for phrases, and spelt out would make a text up to 18 times as long. */
const outsidePhraseSigns = /[^\ufdfa\ufdfb]+/g

/**
 * Makes the full-width letters of a Chinese keyboard, and accents typed apart, equal to their plain forms. `normalize`
 * is quadratic in a stack of marks, so an invisible joiner breaks one that no language needs, as UAX #15 advises.
 */
const normalise = (text: string): string =>
  text
    .replace(stackOfMarks, (stack) => (stack.length < 30 ? stack : `${stack}\u034f`))
    .replace(outsidePhraseSigns, (part) => part.normalize('NFKC'))

const lower = (text: string): string => text.toLowerCase().replaceAll('ς', 'σ')

/** Emphasis, code marks, escapes and a link's brackets and address. No part can scan a stretch of text twice. */
const markup = /\]\([^()\s]*\)|[*`~[]+|\\(?=[!-/:-@[-`{-~])|_(?<![\p{L}\p{N}\\]_)_*|_(?![\p{L}\p{N}])/gu

/** About what the person read, so that a phrase is found across Markdown and line breaks. */
const asRead = (text: string): string => text.replace(markup, '').replace(/\s{2,}|[^\S ]/g, ' ')

const fold = (texts: string[]): string => lower(normalise(texts.join('\0')))

/** The texts as `matches` compares them: as they were written, and as they were read. */
export function formsOf(texts: string[]): string[] {
  const written = fold(texts)
  return [...new Set([written, asRead(written)])]
}

/** Decoding a longer message would cost several times as much as searching it. */
const mostDecoded = 100_000

/** A message with its escapes decoded, as the app shows it. */
export const asShown = (message: string): string => (message.length > mostDecoded ? message : repair(message))

/** Reads words that must all occur, and "quoted phrases". A word may occur inside another, which Chinese needs. */
export function parseSearch(query = ''): Search {
  const given = [...lower(normalise(query)).matchAll(/["“]([^"“”]+)["”]|\S+/gu)]
  const terms = given.map(([word, phrase]) => phrase ?? word)
  const find = createFinder(terms)
  const firstIn = (text: string): number | undefined => find(lower(text)).find((index) => index >= 0)
  return {
    words: terms,
    matches(texts) {
      const written = fold(texts)
      const places = find(written)
      if (!places.includes(-1)) return true
      const read = asRead(written)
      return read !== written && find(read).every((place, index) => place >= 0 || places[index] !== -1)
    },
    excerpt(given) {
      if (terms.length === 0) return cut(given, 0)
      const shown = asShown(given)
      const text = shown !== given && firstIn(normalise(given)) === undefined ? shown : given
      const written = normalise(text)
      const source = firstIn(written) === undefined ? asRead(written) : written
      const found = firstIn(source) ?? 0
      if (found <= 2 * lead) return cut(text, 0)
      // Normalising can change a text's length, and then only its result has the match near that place.
      return cut(source.length === text.length ? text : source, found - lead)
    },
  }
}

function cut(text: string, start: number): string {
  const end = start + excerptLength
  const part = text.slice(start, end).replace(/^\p{Surrogate}|\p{Surrogate}$/gu, '')
  return `${start > 0 ? '…' : ''}${part.trim()}${end < text.length ? '…' : ''}`
}

/** Where each term first occurs in a text, or -1. */
type Finder = (text: string) => number[]

type State = {
  next: Map<number, State>
  /** The longest proper suffix of this state's text that also begins a term. */
  fallback?: State
  /** The indexes of the terms that end here. */
  ends: number[]
}

/**
 * Aho-Corasick, which reads a text once whatever the terms. `indexOf` reads it once for each, and on repetitive text
 * compares much of a long term at every place, so one search could hold the relay for seconds.
 */
export function createFinder(terms: string[]): Finder {
  const root: State = { next: new Map(), ends: [] }
  for (const [index, term] of terms.entries()) {
    let state = root
    for (let at = 0; at < term.length; at++) {
      const next = state.next.get(term.charCodeAt(at)) ?? { next: new Map(), ends: [] }
      state.next.set(term.charCodeAt(at), next)
      state = next
    }
    state.ends.push(index)
  }

  function step(from: State | undefined, code: number): State {
    for (let state = from; state; state = state.fallback) {
      const next = state.next.get(code)
      if (next) return next
    }
    return root
  }

  const byDepth = [root]
  for (const state of byDepth) {
    for (const [code, next] of state.next) {
      next.fallback = step(state.fallback, code)
      next.ends.push(...next.fallback.ends)
      byDepth.push(next)
    }
  }

  return (text) => {
    const places = terms.map(() => -1)
    const reached = new Set<State>()
    let missing = terms.length
    let state = root
    for (let at = 0; at < text.length && missing > 0; at++) {
      state = step(state, text.charCodeAt(at))
      if (state.ends.length === 0 || reached.has(state)) continue
      reached.add(state)
      for (const index of state.ends.filter((each) => places[each] === -1)) {
        places[index] = at + 1 - (terms[index]?.length ?? 0)
        missing--
      }
    }
    return places
  }
}
