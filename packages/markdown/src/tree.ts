/** A parsed message. It is plain data, so it can leave a worker, and no part of it is ever read as HTML. */
export type Tree = string | ((Branch | Code | Formula | Task) & { lines?: Lines })

/** Where the source has a top-level block, or an item of a top-level list. They count from 1. */
export type Lines = { first: number; last: number }

export type Branch = {
  tag: BlockTag | InlineTag | 'details' | 'summary'
  children: Tree[]
  href?: string
  title?: string
  /** An ordered list's first number. */
  start?: number
  /** A heading's, from 1. */
  level?: number
  align?: 'left' | 'center' | 'right'
  /** What kind of box a quote is, if it opens with `[!WARNING]` or the like. */
  alert?: Alert
  /** Whether a fold starts open. Its first child is its summary. */
  open?: boolean
}

export const alerts = ['note', 'tip', 'important', 'warning', 'caution'] as const
type Alert = (typeof alerts)[number]

type BlockTag = 'p' | 'plain' | 'heading' | 'blockquote' | 'hr' | 'ul' | 'ol' | 'li' | 'table' | 'tr' | 'th' | 'td'
type InlineTag = 'strong' | 'em' | 'del' | 'code' | 'br' | 'link' | 'image'

export type Code = { tag: 'pre'; text: string; language: string; caption: string }
export type Formula = { tag: 'math'; tex: string; source: string; display: boolean }
type Task = { tag: 'task'; done: boolean }

export function isBranch(tree: Tree): tree is Branch {
  return typeof tree !== 'string' && 'children' in tree
}

export function textOf(tree: Tree): string {
  if (typeof tree === 'string') return tree
  if (tree.tag === 'pre') return tree.text
  if (tree.tag === 'math') return tree.source
  if (tree.tag === 'task') return ''
  return tree.tag === 'br' ? '\n' : tree.children.map(textOf).join('')
}

/** The direction of the first letter outside code. `dir="auto"` would count code, and skip the blocks in a list or a quote. */
export function directionOf(tree: Tree): 'ltr' | 'rtl' | undefined {
  if (typeof tree === 'string') {
    const letter = /\p{L}/u.exec(tree)?.[0]
    return letter ? (/[\u0590-\u08ff\ufb1d-\ufefc]/.test(letter) ? 'rtl' : 'ltr') : undefined
  }
  for (const child of isBranch(tree) && tree.tag !== 'code' ? tree.children : []) {
    const direction = directionOf(child)
    if (direction) return direction
  }
  return undefined
}
