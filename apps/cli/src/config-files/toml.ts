import { parse, TomlError } from 'smol-toml'
import { type AST, getStaticTOMLValue, ParseError, parseTOML, traverseNodes } from 'toml-eslint-parser'
import { type Format, isTable, type Path, startsWith, type Table, UnusableConfig, type Value } from './format.ts'
import { appendBlock, cut, cutBlock, lineEnding, splice } from './lines.ts'

type Pair = AST.TOMLKeyValue
/** What holds pairs: the root, a `[header]` or an inline table. */
type Section = Pair['parent']

/** smol-toml gives the values, but not where they stand in the text. toml-eslint-parser gives that. */
export const toml: Format = {
  parse: (text) => refuseInvalid(() => parse(text, { integersAsBigInt: 'asNeeded' })),

  set(text, path, value) {
    const sections = sectionsOf(text)
    const present = sections.flatMap(pairsOf).find((pair) => isSame(pathOf(pair), path))
    if (present) return splice(text, ...present.value.range, render(value))

    const holder = sections
      .filter((section) => startsWith(path.slice(0, -1), pathOf(section)))
      .reduce((deepest, section) => (pathOf(section).length > pathOf(deepest).length ? section : deepest))
    if (holder.type !== 'TOMLInlineTable' && isTable(value)) return appendBlock(text, renderSection(path, value))
    return addPair(text, holder, `${renderKey(path.slice(pathOf(holder).length))} = ${render(value)}`)
  },

  remove(text, path) {
    // From the end, so that a section's pairs go before its header.
    for (const section of sectionsOf(text).reverse()) {
      const goes = startsWith(pathOf(section), path)
      if (goes && section.type === 'TOMLInlineTable') continue
      const pair = pairsOf(section).findLast((candidate) => startsWith(pathOf(candidate), path))
      if (pair) return toml.remove(removePair(text, pair), path)
      if (goes && section.type === 'TOMLTable') return toml.remove(cutBlock(text, ...section.range), path)
    }
    return text
  },
}

function refuseInvalid<Result>(read: () => Result): Result {
  try {
    return read()
  } catch (error) {
    if (!(error instanceof TomlError || error instanceof ParseError)) throw error
    const line = error instanceof TomlError ? error.line : error.lineNumber
    const reason = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '')
    throw new UnusableConfig(`is not valid TOML at line ${line}: ${reason}`)
  }
}

function sectionsOf(text: string): Section[] {
  const sections: Section[] = []
  const [root] = refuseInvalid(() => parseTOML(text)).body
  traverseNodes(root, {
    enterNode: (node) => node.type !== 'Program' && 'body' in node && sections.push(node),
    leaveNode() {},
  })
  return sections
}

function pairsOf(section: Section): Pair[] {
  return [...section.body].filter((node) => node.type === 'TOMLKeyValue')
}

function pathOf(node: Section | Pair | AST.TOMLArray): Path {
  if (node.type === 'TOMLTopLevelTable') return []
  if (node.type === 'TOMLTable') return node.resolvedKey
  const above = pathOf(node.parent)
  if (node.type === 'TOMLKeyValue') return [...above, ...getStaticTOMLValue(node.key)]
  return node.parent.type === 'TOMLArray' ? [...above, node.parent.elements.indexOf(node)] : above
}

function addPair(text: string, section: Section, pair: string): string {
  const last = pairsOf(section).at(-1)
  const from = last?.range[1] ?? section.range[0] + 1
  if (section.type === 'TOMLInlineTable') return splice(text, from, from, last ? `, ${pair}` : pair)
  if (section.type === 'TOMLTopLevelTable' && !last) return pair + lineEnding(text) + text
  const lineEnd = from + text.slice(from).search(/[\r\n]|$/)
  return splice(text, lineEnd, lineEnd, lineEnding(text) + pair)
}

function removePair(text: string, { parent, range: [start, end] }: Pair): string {
  if (parent.type !== 'TOMLInlineTable') return cut(text, start, end)
  const previousEnd = parent.body.findLast(({ range }) => range[0] < start)?.range[1]
  if (previousEnd && /^[\s,]*$/.test(text.slice(previousEnd, start))) return splice(text, previousEnd, end)
  const comma = /^[ \t]*,[ \t]*/.exec(text.slice(end))?.[0] ?? ''
  return splice(text, start, end + comma.length)
}

/** A table that holds only tables needs no header, and one for it could clash with the user's dotted keys. */
function renderSection(path: Path, table: Table): string[] {
  const entries = Object.entries(table)
  const [key, only] = entries[0] ?? []
  if (entries.length === 1 && key !== undefined && isTable(only)) return renderSection([...path, key], only)
  return [`[${renderKey(path)}]`, ...entries.map(renderPair)]
}

function renderPair([key, value]: [string, Value]): string {
  return `${renderKey([key])} = ${render(value)}`
}

function renderKey(path: Path): string {
  return path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : render(key))).join('.')
}

function render(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(render).join(', ')}]`
  if (typeof value === 'object') return `{ ${Object.entries(value).map(renderPair).join(', ')} }`
  // TOML reads JSON's escapes, and wants one more.
  return JSON.stringify(value).replaceAll('\x7f', '\\u007f')
}

function isSame(a: Path, b: Path): boolean {
  return a.length === b.length && startsWith(a, b)
}
