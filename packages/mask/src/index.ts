import { findPrivateKeys } from './private-keys.ts'
import { findByPlace, findByRules, findRandomWords } from './rules.ts'
import { looksRandom, matchAt, type Span } from './values.ts'

/** What stands in a key's place. */
export const hidden = '•••'

const sliceLength = 128 * 1024
/** What tells a key is never further from its start than this. */
const reach = 4_000

/**
 * Hides the keys in a file or a diff, and counts them. Everything else stays as it is, line breaks and a diff's
 * prefixes included. A large text takes seconds, so it is read in slices, between which the process does other work.
 */
export async function hideKeys(text: string): Promise<{ text: string; count: number }> {
  const slices = [[...findPrivateKeys(text)]]
  for (let from = 0; from < text.length; from += sliceLength) {
    if (from > 0) await new Promise((resolve) => setTimeout(resolve))
    slices.push(await findInSlice(text, from))
  }
  return hide(text, slices.flat())
}

/** The keys that begin in one slice. One that is longer than all that was read goes on to the end of its word. */
async function findInSlice(text: string, from: number): Promise<Span[]> {
  const [offset, to] = [Math.max(0, from - reach), from + sliceLength]
  const read = text.slice(offset, to + reach)
  return [...findByPlace(read), ...(await findKnownFormats(read))]
    .filter(({ start }) => offset + start >= from && offset + start < to)
    .map(({ start, end }) => {
      const rest = end === read.length ? matchAt(/[^\s"'`]*/y, text, offset + end)?.[0] : ''
      return { start: offset + start, end: offset + end + (rest?.length ?? 0) }
    })
}

/**
 * Hides the keys in a command or a message. Unlike `hideKeys`, it also hides a long random word that has no label,
 * which in a file is more often a checksum or an image. Mask first and cut afterwards: half a key matches no rule.
 */
export async function mask(text: string): Promise<string> {
  return hide(text, [...findByRules(text), ...findRandomWords(text), ...(await findKnownFormats(text))]).text
}

/** Enough of a text to mask its first `most` characters. */
export const startOf = (text: string, most: number): string => text.trimStart().slice(0, most + reach)

/** The start of a text as one masked line of at most `most` characters. */
export async function maskedLine(text: string, most: number): Promise<string> {
  const line = (await mask(startOf(text, most))).replace(/[\s\p{Cc}]+/gu, ' ').trim()
  return (line.length > most ? `${line.slice(0, most - 1)}…` : line).toWellFormed()
}

/** Every format in the rule set has a long random part, so a text without one never loads it. */
async function findKnownFormats(text: string): Promise<Span[]> {
  const words = [...text.matchAll(/[\w.+/=:-]{20,10000}/g)].filter(
    ([word]) => word.length <= 2000 && word.split(/[./:=]/).some((part) => part.length >= 16 && mayBeKey(part)),
  )
  return words.length === 0 ? [] : (await import('./known-formats.ts')).findKnownFormats(words)
}

const mayBeKey = (part: string): boolean => !/^[\da-f-]+$/.test(part) && looksRandom(part)

function hide(text: string, spans: Span[]): { text: string; count: number } {
  let [result, position, count] = ['', 0, 0]
  for (const { start, end, continues } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= position) {
      result += text.slice(position, start) + hidden
      if (!continues) count++
    }
    position = Math.max(position, end)
  }
  return { text: result + text.slice(position), count }
}
