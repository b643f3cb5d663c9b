import { parse } from './parse.ts'
import { withoutTerminalEscapes } from './repair.ts'
import { type Branch, isBranch, type Tree, textOf } from './tree.ts'

/** Controls, and the marks that reorder text or hide in it. Joiners stay, since emoji and some scripts need them. */
export const invisible = /[^\P{Cc}\n\t]|[\u200B\u200E\u200F\u202A-\u202E\u2060-\u2069\uFEFF]/gu

/** For text that is not Markdown, such as a title or an option. */
export function oneLine(text: string): string {
  return withoutTerminalEscapes(text).replace(invisible, '').replace(/\s+/g, ' ').trim()
}

/** `whole` is false if the text leaves out something that a person should see before answering. */
export type PlainText = { text: string; whole: boolean }

/** Each opening mark or escape can cost the lexer a pass over its surroundings, so it is given at most 400 of them. */
function untilTooManyMarks(text: string): string {
  return text.slice(0, [...text.matchAll(/[*_~[<&]|\\[^a-z]/g)][400]?.index)
}

/** A message as the app reads it, in lines of text. Only its first `read` characters are parsed. */
export function plainText(markdown: string, read: number): PlainText {
  const start = untilTooManyMarks(markdown.slice(0, read))
  const cut = start.length < markdown.length
  const trees = parse(start.toWellFormed())
  const lines = write(trees)
    .replace(invisible, '')
    .split('\n')
    .map((line) => line.trimEnd())
  const text = lines.filter(Boolean).join('\n').trim()
  return { text: cut && text ? `${text}…` : text, whole: !cut && !trees.some(losesSomething) }
}

/** The start of a message on one line, for a list. */
export function excerpt(markdown: string, length = 240): string {
  const source = markdown.trimStart()
  // A character that was encoded twice is written as six.
  const read = Math.max(1_200, length * 6)
  const lines = (plainText(source, read).text || oneLine(source.slice(0, read))).split('\n')
  const joined = lines
    .map((line) => line.replace(/^• (?:\[[ x]\] )?/, ''))
    // A heading or an item has no full stop, and would run into the next line.
    .map((line, index) => (index === lines.length - 1 || /[.,;:!?…。，；：！？]$/.test(line) ? line : `${line} ·`))
  const characters = [...oneLine(joined.join(' '))]
  return characters.length > length ? `${characters.slice(0, length).join('')}…` : characters.join('')
}

function losesSomething(tree: Tree): boolean {
  if (!isBranch(tree)) return typeof tree !== 'string' && tree.tag === 'pre' && tree.language === 'mermaid'
  if (tree.tag === 'image' || (tree.href && !tree.href.endsWith(textOf(tree)))) return true
  return tree.children.some(losesSomething)
}

function write(trees: Tree[]): string {
  return trees.map(writeOne).join('')
}

function writeOne(tree: Tree): string {
  if (typeof tree === 'string') return tree
  switch (tree.tag) {
    case 'pre':
      return `\n${tree.text}\n`
    case 'math':
      return tree.display ? `\n${tree.source}\n` : tree.source
    case 'task':
      return tree.done ? '[x] ' : '[ ] '
    case 'br':
      return '\n'
    case 'del':
      return `~~${write(tree.children)}~~`
    case 'strong':
    case 'em':
    case 'code':
    case 'link':
    case 'image':
      return write(tree.children)
    case 'blockquote':
      return `\n${tree.alert ? `${tree.alert.toUpperCase()}: ` : ''}${write(tree.children).trim()}\n`
    case 'ul':
    case 'ol':
      return writeList(tree)
    case 'tr':
      return `${tree.children.map((cell) => writeOne(cell).trim()).join(' | ')}\n`
    default:
      return `\n${write(tree.children)}\n`
  }
}

function writeList({ start, children }: Branch): string {
  const items = children.map(
    (item, index) => `${start === undefined ? '•' : `${start + index}.`} ${writeOne(item).trim()}`,
  )
  return `\n${items.join('\n')}\n`
}
