import { Lexer, type Token, Tokenizer, type TokenizerThis, type Tokens } from 'marked'
import { blockMath, inlineMath, nextBlockMath } from './math-syntax.ts'
import { splitRow } from './table-cells.ts'

/** Markdown as agents write it: where the standard would swallow some of their text, it stays text. */
class AgentTokenizer extends Tokenizer {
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

const windowsPath = /(?:\b[A-Za-z]:|\\\\[\w.-]+|%\w+%)\\[\w.$~\\-]*/
/** `__init__.py` and `src/__tests__/`, which would otherwise turn bold and lose their underscores. */
const dunderFile = /__\w{1,40}__(?=\/|\.[a-z])/
const glob = /\*\*\/(?:\*(?=\.))?|\*\.[a-z]+\b/
const verbatim = new RegExp(`^(?:${windowsPath.source}|${dunderFile.source}|${glob.source})`)

function verbatimText(source: string): Tokens.Generic | undefined {
  const raw = verbatim.exec(source)?.[0]
  if (!raw || /^(?:\*\*\/[^\s*]+\*\*(?!\/)|\*\.\w+\*)/.test(source)) return undefined
  return { type: 'escape', raw, text: raw }
}

/** CommonMark wants a space between punctuation inside the stars and a letter outside them. Chinese has none. */
function boldBesidePunctuation(this: TokenizerThis, source: string): Tokens.Strong | undefined {
  const [raw, text] = /^\*\*(?!\s)((?:`[^`\n]*`|[^*`\n]){1,500})(?<!\s)\*\*(?!\*)/.exec(source) ?? []
  if (!raw || !text) return undefined
  if (!/[\u2e80-\ud7ff\uff00-\uffef]|:\*\*/.test(source.slice(0, raw.length + 1))) return undefined
  return { type: 'strong', raw, text, tokens: this.lexer.inlineTokens(text) }
}

/** marked asks after every piece of text, so looking far ahead would make a long paragraph quadratic. */
function nextInlineSyntax(source: string): number | undefined {
  const index = source.slice(0, 4096).search(/\$|\b[A-Za-z]:\\|%\w+%\\/)
  return index < 0 ? undefined : index
}

export function lex(source: string): Token[] {
  return Lexer.lex(source, {
    gfm: true,
    breaks: true,
    tokenizer: new AgentTokenizer(),
    extensions: {
      renderers: {},
      childTokens: {},
      block: [blockMath],
      startBlock: [nextBlockMath],
      inline: [verbatimText, inlineMath, boldBesidePunctuation],
      startInline: [nextInlineSyntax],
    },
  })
}
