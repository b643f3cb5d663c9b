import { Hooks, Lexer, type Token, Tokenizer, type TokenizerThis, type Tokens } from 'marked'
import { fencedDocument, fold } from './block-syntax.ts'
import { isLiteralBackslash, maskLiteralMarks, onlyLooksEmphasised } from './literal-marks.ts'
import { blockMath, inlineMath, nextBlockMath } from './math-syntax.ts'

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

  /** One tilde means "about" or a home directory. */
  override del(source: string, masked: string, previous?: string): Tokens.Del | undefined {
    return source.startsWith('~~') ? super.del(source, masked, previous) : undefined
  }

  override emStrong(source: string, masked: string, previous?: string): Tokens.Em | Tokens.Strong | undefined {
    if (masked[masked.length - source.length] !== source[0]) return undefined
    const token = super.emStrong(source, masked, previous)
    if (!token) return undefined
    return onlyLooksEmphasised(this.lexer.before(source), token.raw, source[token.raw.length] ?? '') ? undefined : token
  }

  override escape(source: string): Tokens.Escape | undefined {
    const token = super.escape(source)
    return token && isLiteralBackslash(this.lexer.before(source), source) ? { ...token, text: token.raw } : token
  }

  /** A backslash after a space continues a shell's line. */
  override br(source: string): Tokens.Br | undefined {
    return source[0] === '\\' && this.lexer.before(source).endsWith(' ') ? undefined : super.br(source)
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
    else cells[cells.length - 1] += piece.replaceAll('\\|', '|')
  }
  return Array.from({ length: columns }, (_, index) => cells[index]?.trim() ?? '')
}

class AgentHooks extends Hooks {
  override emStrongMask(source: string): string {
    return maskLiteralMarks(source)
  }
}

const windowsPath = /(?:\b[A-Za-z]:|\\\\[\w.-]+|%\w+%)\\[\w.$~\\-]*/
/** `^\(a*\)$` and `s/\(a\)/\1/`, which hold what looks like emphasis, links and formulas. */
const pattern = /\^[!-_a-~]{1,200}\$|s\/(?=\S{0,200}\\)[!-_a-~]{1,200}\//
const glob = /\*\*\/(?:\*(?=\.))?|\*\.[a-z]+\b/
const verbatim = new RegExp(`^(?:${windowsPath.source}|${pattern.source}|${glob.source})`)

function verbatimText(source: string): Tokens.Generic | undefined {
  const raw = verbatim.exec(source)?.[0]
  if (!raw || /^(?:\*\*\/[^\s*]+\*\*(?!\/)|\*\.\w+\*)/.test(source)) return undefined
  return { type: 'escape', raw, text: raw }
}

/** CommonMark wants a space between punctuation inside the stars and a letter outside them. Chinese has none. */
function boldBesidePunctuation(this: TokenizerThis, source: string): Tokens.Strong | undefined {
  const [raw, text] = /^\*\*(?!\s)((?:`[^`\n]*`|[^*`\n]){1,500})(?<!\s)\*\*(?!\*)/.exec(source) ?? []
  if (!raw || !text || /\w\*\*\d/.test(source.slice(raw.length - 3, raw.length + 1))) return undefined
  if (!/[\u2e80-\ud7ff\uff00-\uffef]|:\*\*/.test(source.slice(0, raw.length + 1))) return undefined
  return { type: 'strong', raw, text, tokens: this.lexer.inlineTokens(text) }
}

/** marked calls this after every piece of text, so looking far ahead would take quadratic time on a long paragraph. */
function nextInlineSyntax(source: string): number | undefined {
  const index = source.slice(0, 4096).search(/[$^]|\bs\/|\b[A-Za-z]:\\|%\w+%\\/)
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
      inline: [verbatimText, inlineMath, boldBesidePunctuation],
      startInline: [nextInlineSyntax],
    },
  }).lex(source)
}
