import type { Token, TokenizerThis, Tokens } from 'marked'
import { matchOutsideCode } from './outside-code.ts'

export type FoldToken = { type: 'fold'; raw: string; open: boolean; summary: Token[]; tokens: Token[] }

const foldOpening = /^ {0,3}<details( open(?:="\w*")?)?>(?:\s*<summary>([^\n]{0,500}?|\n[^\n]{0,500}\n *)<\/summary>)?/i

/** `<details>`, up to its own closing tag. Without one it stays text. */
export function fold(this: TokenizerThis, source: string): FoldToken | undefined {
  const [opening, open, summary = ''] = foldOpening.exec(source) ?? []
  if (!opening) return undefined
  const rest = source.slice(opening.length)
  let depth = 1
  for (const { 0: tag, index } of matchOutsideCode(rest, /<\/?(?:details|DETAILS)(?: open[="\w]{0,9})?>/)) {
    depth += tag.startsWith('</') ? -1 : 1
    if (depth > 0) continue
    const { top } = this.lexer.state
    this.lexer.state.top = true
    const tokens = this.lexer.blockTokens(rest.slice(0, index))
    this.lexer.state.top = top
    return {
      type: 'fold',
      raw: opening + rest.slice(0, index + tag.length),
      open: open !== undefined,
      summary: this.lexer.inline(summary.replace(/<\/?(?:b|strong|i|em|code)>/g, '').trim()),
      tokens,
    }
  }
  return undefined
}

/** A fenced Markdown document that holds code blocks with equally long fences. A fence with a language opens an inner block. */
export function fencedDocument(source: string, standard: Tokens.Code): Tokens.Code | undefined {
  const [opening, fence] = /^(`{3,})(?:markdown|mdx?|text)? *\n/i.exec(source) ?? []
  if (!opening || !standard.text.includes(`${fence}`)) return undefined
  const rest = source.slice(opening.length)
  let depth = 1
  for (const { 0: line, 1: language, index } of rest.matchAll(new RegExp(`^ {0,3}${fence}(\\w[^\`\\n]*)? *$`, 'gm'))) {
    depth += language ? 1 : -1
    if (depth > 0) continue
    const raw = opening + rest.slice(0, index + line.length)
    return raw.length > standard.raw.length ? { ...standard, raw, text: rest.slice(0, index - 1) } : undefined
  }
  return undefined
}
