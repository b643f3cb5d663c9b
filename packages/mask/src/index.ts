import { findByRules, findRandomWords } from './rules.ts'
import { looksRandom, type Span } from './values.ts'

/** What stands in a key's place. */
export const hidden = '•••'

/**
 * Hides the keys in a file or a diff, and counts them. Everything else stays as it is, line breaks and a diff's
 * prefixes included. The time is linear in the text's length.
 */
export async function hideKeys(text: string): Promise<{ text: string; count: number }> {
  return hide(text, [...findByRules(text), ...(await findKnownFormats(text))])
}

/**
 * Hides the keys in a command or a message. Unlike `hideKeys`, it also hides a long random word that has no label,
 * which in a file is more often a checksum or an image. Mask first and cut afterwards: half a key matches no rule.
 */
export async function mask(text: string): Promise<string> {
  return hide(text, [...findByRules(text), ...findRandomWords(text), ...(await findKnownFormats(text))]).text
}

/** Enough of a text to mask its first `most` characters: what tells a key is never further from it than this. */
export const startOf = (text: string, most: number): string => text.trimStart().slice(0, most + 4_000)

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
