import { decodeNamedCharacterReference } from 'decode-named-character-reference'
import type { MarkedToken, Token, Tokens } from 'marked'
import { onlyLooksLinked } from './code-in-prose.ts'
import { type FoldToken, lex } from './lexer.ts'
import type { MathToken } from './math-syntax.ts'
import { repair } from './repair.ts'
import { alerts, type Branch, isBranch, type Tree } from './tree.ts'

/** Deeper nesting than this is shown as it was written: it would leave no width to read in. */
const maxDepth = 16
/** A long text is drawn in steps, but a caption or a formula cannot be, so past these lengths each is plain text. */
const longestCaption = 200
const longestFormula = 10_000

type OurToken = MarkedToken | MathToken | FoldToken
/** Where in the message a token stands. */
type Nesting = { depth: number; inCell: boolean }

export function parse(message: string): Tree[] {
  try {
    return convertBlocks(lex(repair(message)))
  } catch {
    // Thousands of nested quotes or lists overflow the lexer's stack.
    return unformatted(message)
  }
}

export function unformatted(message: string): Tree[] {
  return [{ tag: 'plain', children: [repair(message)] }]
}

const lineBreaksIn = (text: string): number => text.split('\n').length - 1

/** Gives each block its lines, or each item if it is a list. */
function convertBlocks(tokens: Token[]): Tree[] {
  let line = 1
  return tokens.flatMap((token) => {
    const trees = convertAll([token], { depth: 0, inCell: false })
    const tree = trees.at(-1)
    const isList = token.type === 'list' && tree && isBranch(tree)
    const [parts, written]: [(Tree | undefined)[], { raw: string }[]] = isList
      ? [tree.children, token.items]
      : [[tree], [token]]
    let first = line
    for (const [index, { raw }] of written.entries()) {
      const part = parts[index]
      if (typeof part === 'object') part.lines = { first, last: first + lineBreaksIn(raw.trimEnd()) }
      first += lineBreaksIn(raw)
    }
    line += lineBreaksIn(token.raw)
    return trees
  })
}

function convertAll(tokens: Token[], nesting: Nesting): Tree[] {
  const inside = { ...nesting, depth: nesting.depth + 1 }
  // marked's type also allows any token of any extension, and ours add only math and folds.
  return (tokens as OurToken[]).flatMap((token) => (nesting.depth > maxDepth ? token.raw : convert(token, inside)))
}

function convert(token: OurToken, nesting: Nesting): Tree | Tree[] {
  switch (token.type) {
    case 'space':
      return []
    case 'text':
      return token.tokens ? convertAll(token.tokens, nesting) : text(token.text, nesting)
    case 'escape':
      return token.text
    case 'paragraph':
      return { tag: 'p', children: convertAll(token.tokens, nesting) }
    case 'heading':
      return { tag: 'heading', level: token.depth, children: convertAll(token.tokens, nesting) }
    case 'blockquote':
      return quote(convertAll(token.tokens, nesting))
    case 'fold': {
      const summary: Branch = { tag: 'summary', children: convertAll(token.summary, nesting) }
      return { tag: 'details', open: token.open, children: [summary, ...convertAll(token.tokens, nesting)] }
    }
    case 'strong':
    case 'em':
    case 'del':
      return { tag: token.type, children: convertAll(token.tokens, nesting) }
    case 'hr':
    case 'br':
      return { tag: token.type, children: [] }
    case 'codespan':
      return { tag: 'code', children: [token.text] }
    case 'code':
      return code(token)
    case 'math':
      return { tag: 'math', tex: token.tex, source: token.raw, display: token.display }
    case 'checkbox':
      return { tag: 'task', done: token.checked }
    case 'list':
      return list(token, nesting)
    case 'table':
      return { tag: 'table', children: [token.header, ...token.rows].map((cells) => row(cells, nesting)) }
    case 'link':
    case 'image':
      return link(token, nesting)
    case 'def':
      return { tag: 'p', children: [token.raw.trim()] }
    default:
      return token.raw
  }
}

/** `<br>` is the only way to break a line in a table's cell, so there it is not text. */
function text(written: string, { inCell }: Nesting): Tree[] {
  return (inCell ? written.split(/<br ?\/?>/i) : [written]).flatMap((line, index): Tree[] => {
    const decoded = line.replace(/&(\w+);/g, (entity, name: string) => decodeNamedCharacterReference(name) || entity)
    return index === 0 ? [decoded] : [{ tag: 'br', children: [] }, decoded]
  })
}

function quote(children: Tree[]): Branch {
  const [first, ...blocks] = children
  const [opening, ...rest] = first && isBranch(first) && first.tag === 'p' ? first.children : []
  const [, name, sameLine = ''] = (typeof opening === 'string' && /^\[!(\w+)\] *(.*)/s.exec(opening)) || []
  const alert = alerts.find((known) => known === name?.toLowerCase())
  if (!alert) return { tag: 'blockquote', children }
  const endsLine = !sameLine && typeof rest[0] === 'object' && rest[0].tag === 'br'
  const said = endsLine ? rest.slice(1) : [sameLine, ...rest].filter(Boolean)
  return { tag: 'blockquote', alert, children: said.length > 0 ? [{ tag: 'p', children: said }, ...blocks] : blocks }
}

function code({ text, lang: caption = '' }: Tokens.Code): Tree | Tree[] {
  if (caption.length > longestCaption) {
    return [
      { tag: 'plain', children: [caption] },
      { tag: 'pre', text, caption: '', language: '' },
    ]
  }
  if (caption === 'math' && text.length <= longestFormula)
    return { tag: 'math', tex: text, source: text, display: true }
  return { tag: 'pre', text, caption, language: /^[\w+#-]*/.exec(caption)?.[0].toLowerCase() ?? '' }
}

function list({ items, start }: Tokens.List, nesting: Nesting): Branch {
  const children = items.map((item): Branch => ({ tag: 'li', children: convertAll(item.tokens, nesting) }))
  return start === '' ? { tag: 'ul', children } : { tag: 'ol', start, children }
}

function row(cells: Tokens.TableCell[], nesting: Nesting): Branch {
  const children = cells.map(
    (cell): Branch => ({
      tag: cell.header ? 'th' : 'td',
      align: cell.align ?? undefined,
      children: convertAll(cell.tokens, { ...nesting, inCell: true }),
    }),
  )
  return { tag: 'tr', children }
}

/** Only http, https and mailto become links. Any other target, such as a script or a local file, is shown as text. */
function link({ type, href, title, text, tokens, raw }: Tokens.Link | Tokens.Image, nesting: Nesting): Tree | Tree[] {
  const label = text ? convertAll(tokens, nesting) : [href]
  if (/^(?:https?:\/\/|mailto:)/i.test(href)) return { tag: type, href, title: title ?? undefined, children: label }
  // `Map<std::string>` and `handlers[name](event)` only look like links.
  if (raw.startsWith('<') || onlyLooksLinked(text, raw.match(/\]\((.*)\)$/s)?.[1] ?? href)) return raw
  const target = type === 'image' ? href.replace(/^(data:image\/[\w+]+;base64,).+/s, '$1…') : href
  return text && text !== href ? [...label, ' (', { tag: 'code', children: [target] }, ')'] : [target]
}
