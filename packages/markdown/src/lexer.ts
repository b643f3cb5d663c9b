import { Hooks, Lexer, type Token, Tokenizer, type TokenizerThis, type Tokens } from 'marked'
import {
  endsInCode,
  isEscape,
  maskLiteralMarks,
  mayBeVerbatim,
  onlyLooksEmphasised,
  onlyLooksLikeMath,
  verbatimStart,
} from './code-in-prose.ts'
import { blockMath, inlineMath, nextBlockMath } from './math-syntax.ts'
import { matchOutsideCode } from './outside-code.ts'

/** marked gives a tokenizer only the text that is left, and some marks are known by what precedes them. */
class AgentLexer extends Lexer {
  private run = ''

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    const outer = this.run
    this.run = source
    const found = super.inlineTokens(source, tokens)
    this.run = outer
    return found
  }

  before(rest: string): string {
    return this.run.slice(0, this.run.length - rest.length)
  }
}

const fullWidthPunctuation = /[、。，．：；！？（）【】《》「」『』“”‘…—～｜]/

const cronLine = /^\*(?: [\d*][\d*/,-]{0,20}){4}(?!\S)/

/** Markdown as agents write it: where the standard would swallow some of their text, it stays text. */
class AgentTokenizer extends Tokenizer {
  declare lexer: AgentLexer

  override html(): undefined {}

  override tag(): undefined {}

  /** "[ERROR]: timeout" is a log line. */
  override def(source: string): Tokens.Def | undefined {
    const definition = super.def(source)
    return definition && /^https?:/i.test(definition.href) ? definition : undefined
  }

  /** One tilde means "about" or a home directory, and `HEAD~~` is a commit. */
  override del(source: string, masked: string, previous?: string): Tokens.Del | undefined {
    return source.startsWith('~~') && !/[A-Z\d]/.test(this.lexer.before(source).slice(-1))
      ? super.del(source, masked, previous)
      : undefined
  }

  override emStrong(source: string, masked: string, previous?: string): Tokens.Em | Tokens.Strong | undefined {
    if (masked[masked.length - source.length] !== source[0]) return undefined
    const token = super.emStrong(source, masked, previous)
    if (!token) return undefined
    return onlyLooksEmphasised(this.lexer.before(source), token.raw, source[token.raw.length] ?? '') ? undefined : token
  }

  override escape(source: string): Tokens.Escape | undefined {
    const token = super.escape(source)
    return token && !isEscape(this.lexer.before(source), source) ? { ...token, text: token.raw } : token
  }

  override br(source: string): Tokens.Br | undefined {
    return source[0] === '\\' && endsInCode(this.lexer.before(source)) ? undefined : super.br(source)
  }

  override url(source: string): Tokens.Link | undefined {
    const link = super.url(source)
    const end = link?.raw.search(fullWidthPunctuation) ?? -1
    return end < 0 ? link : super.url(source.slice(0, end))
  }

  override fences(source: string): Tokens.Code | undefined {
    const code = super.fences(source)
    return code && (fencedDocument(source, code) ?? code)
  }

  override hr(source: string): Tokens.Hr | undefined {
    return cronLine.test(source) ? undefined : super.hr(source)
  }

  override list(source: string): Tokens.List | undefined {
    return cronLine.test(source) ? undefined : super.list(source)
  }

  override lheading(source: string): Tokens.Heading | undefined {
    return nextBlockMath(source) === undefined ? super.lheading(source) : undefined
  }

  override table(source: string): Tokens.Table | undefined {
    const raw = this.rules.block.table.exec(source)?.[0]
    if (!raw) return undefined
    const [header, rule = '', ...lines] = raw.trimEnd().split('\n')
    // Short rows are padded, so a wide header over many of them would make more cells than there are characters.
    if (rule.split('|').length * lines.length > raw.length * 2) return undefined
    const table = super.table(`${header}\n${rule}`)
    if (!table) return undefined
    const rows = lines.map((line) =>
      splitRow(line, table.header.length).map((text, column) => ({
        text,
        tokens: this.lexer.inline(text),
        header: false,
        align: table.align[column] ?? null,
      })),
    )
    return { ...table, raw, rows }
  }
}

/** Pipes in code, as in `string | null`, stay in their cell, and so does whatever overflows the last column. */
function splitRow(row: string, columns: number): string[] {
  const cells = ['']
  const inner = row.trim().replace(/^\||(?<!\\)\|$/g, '')
  for (const [piece] of inner.matchAll(/\\.|`[^`]{1,500}`|[^\\`|]+|./gs)) {
    if (piece === '|' && cells.length < columns) cells.push('')
    else cells[cells.length - 1] += piece
  }
  // In `\(a\|b\)` the backslash is the pattern's own.
  const unescaped = (word: string): string => (word.includes('\\(') ? word : word.replaceAll('\\|', '|'))
  return Array.from({ length: columns }, (_, index) => cells[index]?.trim().replace(/\S+/g, unescaped) ?? '')
}

class AgentHooks extends Hooks {
  override emStrongMask(source: string): string {
    return maskLiteralMarks(source)
  }
}

const textBefore = ({ lexer }: TokenizerThis, rest: string): string =>
  lexer instanceof AgentLexer ? lexer.before(rest) : ''

function verbatimText(this: TokenizerThis, source: string): Tokens.Generic | undefined {
  const raw = verbatimStart(textBefore(this, source), source)
  return raw ? { type: 'escape', raw, text: raw } : undefined
}

function formula(this: TokenizerThis, source: string): Tokens.Generic | undefined {
  const token = inlineMath(source)
  if (!token) return undefined
  const after = source.slice(token.raw.length, token.raw.length + 2)
  return onlyLooksLikeMath(textBefore(this, source), token, after) ? undefined : token
}

/** CommonMark wants a space between punctuation inside the stars and a letter outside them. Chinese has none. */
function boldBesidePunctuation(this: TokenizerThis, source: string): Tokens.Strong | undefined {
  const [raw, text] = /^\*\*(?!\s)((?:`[^`\n]*`|[^*`\n]){1,500})(?<!\s)\*\*(?!\*)/.exec(source) ?? []
  if (!raw || !text || /\w\*\*\d/.test(source.slice(raw.length - 3, raw.length + 1))) return undefined
  // These stars belong to a glob, such as `src/**`.
  if (/^[/.]|[^!-~].*\/$/.test(text) || textBefore(this, source).endsWith('/')) return undefined
  if (!/[\u2e80-\ud7ff\uff00-\uffef]|:\*\*/.test(source.slice(0, raw.length + 1))) return undefined
  return { type: 'strong', raw, text, tokens: this.lexer.inlineTokens(text) }
}

/** marked calls this after every piece of text, so looking far ahead would take quadratic time on a long paragraph. */
function nextInlineSyntax(source: string): number | undefined {
  const index = source.slice(0, 4096).search(mayBeVerbatim)
  return index < 0 ? undefined : index
}

export function lex(source: string): Token[] {
  return new AgentLexer({
    gfm: true,
    breaks: true,
    tokenizer: new AgentTokenizer(),
    hooks: new AgentHooks(),
    extensions: {
      renderers: {},
      childTokens: {},
      block: [blockMath, fold],
      startBlock: [nextBlockMath],
      inline: [verbatimText, formula, boldBesidePunctuation],
      startInline: [nextInlineSyntax],
    },
  }).lex(source)
}

export type FoldToken = { type: 'fold'; raw: string; open: boolean; summary: Token[]; tokens: Token[] }

const foldOpening = /^ {0,3}<details( open(?:="\w*")?)?>(?:\s*<summary>([^\n]{0,500}?|\n[^\n]{0,500}\n *)<\/summary>)?/i

/** `<details>`, up to its own closing tag. Without one it stays text. */
function fold(this: TokenizerThis, source: string): FoldToken | undefined {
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
function fencedDocument(source: string, standard: Tokens.Code): Tokens.Code | undefined {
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
