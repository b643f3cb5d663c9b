import { type Branch, isBranch, type Lines, type Tree } from '@beckon/markdown/tree'

/** About as much as a slow phone lays out between two frames. A character weighs 1. */
export const pageWeight = 16_000
const elementWeight = 24
const formulaWeight = 200
const codeWeight = 400

/** Cuts a message into pages that can be shown one at a time. A block that is too heavy continues on the next. */
export function paginate(trees: Tree[], budget = pageWeight): Tree[][] {
  const pages: Tree[][] = []
  let room = 0
  for (const piece of trees.flatMap((tree) => split(tree, budget))) {
    const weight = weigh(piece)
    if (weight > room || pages.length === 0) {
      pages.push([])
      room = budget
    }
    pages.at(-1)?.push(piece)
    room -= weight
  }
  return pages
}

/** Cuts after a line break if it can, else after a space, and never inside a character. */
export function splitText(text: string, length: number): string[] {
  const pieces: string[] = []
  let start = 0
  while (text.length - start > length) {
    const window = text.slice(start, start + length)
    const gap = [window.lastIndexOf('\n'), window.lastIndexOf(' ')].find((index) => index > length / 2)
    const piece = gap === undefined ? window.replace(/[\ud800-\udbff]$/, '') : window.slice(0, gap + 1)
    pieces.push(piece)
    start += piece.length
  }
  return [...pieces, text.slice(start)]
}

function weigh(tree: Tree): number {
  if (typeof tree === 'string') return tree.length
  if (tree.tag === 'pre') return codeWeight + tree.text.length
  if (tree.tag === 'math') return formulaWeight + tree.tex.length * 4
  return isBranch(tree) ? tree.children.reduce((sum, child) => sum + weigh(child), elementWeight) : elementWeight
}

/** Code stays whole, so that it is copied whole; its block shows a long text in steps of its own. */
function split(tree: Tree, budget: number): Tree[] {
  if (weigh(tree) <= budget) return [tree]
  if (typeof tree === 'string') return splitText(tree, budget)
  if (!isBranch(tree)) return [tree]
  if (tree.tag === 'table' || tree.tag === 'details') return splitUnderHeader(tree, budget)
  let start = tree.start
  return paginate(tree.children, budget).map((children, index) => {
    // Only one piece takes the block's comments.
    const piece = { ...tree, start, children, lines: index === 0 ? tree.lines : undefined }
    if (start !== undefined) start += children.length
    return piece
  })
}

/** Each piece of a table repeats its first row, and each piece of a fold its summary. */
function splitUnderHeader(table: Branch & { lines?: Lines }, budget: number): Tree[] {
  const [header = '', ...rows] = table.children
  const repeated = weigh(header) < budget / 2 ? [header] : []
  return paginate(repeated.length ? rows : table.children, budget).map((page, index) => ({
    ...table,
    lines: index === 0 ? table.lines : undefined,
    children: [...repeated, ...page],
  }))
}
