import type { Tokens } from 'marked'

export type MathToken = { type: 'math'; raw: string; tex: string; display: boolean }

const displayed = /^(?:\$\$([^`]{1,10000}?)\$\$|\\\[([^`]{1,10000}?)\\\])/
const parenthesised = /^\\\(([^`]{1,2000}?)\\\)/
/** Prices and shell variables fail here: their second dollar sign follows a space, or a name or number follows it. */
const betweenDollars = /^\$(?![\s$,;)])((?:\\.|[^\\$`\n]){1,2000})(?<![\s(["/:=,-])\$(?![\w${(])/
const blockOpening = /^ {0,3}(?=\$\$|\\\[)/

const token = (raw: string, tex: string, display: boolean): MathToken => ({ type: 'math', raw, tex, display })

/** "\[optional\]" is escaped punctuation, and "kill $$ or wait $$" is a shell's process id. */
const isProse = (text: string): boolean =>
  !/[\\^_=+*/<>{|]/.test(text) && /\p{L}{3}|\p{Lo}/u.test(text.replace(/\b(?:log|sin|cos|tan|exp|min|max)\b/g, ''))

/** What stands between two prices in "$4 or 5$", or in Chinese, which has no spaces to give them away. */
const joinsPrices = (text: string): boolean =>
  /^\d[^\\^_=+{]* [a-z]{2,} |[\p{sc=Han}，。]/u.test(text.replace(/\{[^{}]*\}/g, ''))

export function inlineMath(source: string): MathToken | undefined {
  if (source[0] !== '$' && source[0] !== '\\') return undefined
  const block = displayed.exec(source)
  const explicit = block ?? parenthesised.exec(source)
  if (explicit) {
    const tex = explicit[1] ?? explicit[2] ?? ''
    const isCitation = /^\\\[[\dx ]+\\\]$/.test(explicit[0])
    return isProse(tex) || isCitation || !tex.trim() ? undefined : token(explicit[0], tex, block !== null)
  }
  const [raw, tex] = betweenDollars.exec(source) ?? []
  return raw && tex && !joinsPrices(tex) ? token(raw, tex, false) : undefined
}

/** A formula on lines of its own is taken whole, before a line of it can be read as a list item or a heading. */
export function blockMath(source: string): Tokens.Generic | undefined {
  const indent = blockOpening.exec(source)?.[0]
  if (indent === undefined) return undefined
  const match = displayed.exec(source.slice(indent.length))
  const tex = match?.[1] ?? match?.[2]
  if (!match || !tex?.trim() || !tex.includes('\n')) return undefined
  return token(indent + match[0], tex, true)
}

/** Where a formula's own lines interrupt the paragraph at the start of `source`. */
export function nextBlockMath(source: string): number | undefined {
  const found = /\n\n|\n(?= {0,3}(?:\$\$|\\\[) *\n)/.exec(source.slice(0, 4096))
  return found?.[0] === '\n' && blockMath(source.slice(found.index + 1)) ? found.index + 1 : undefined
}
