import { parse } from '@beckon/markdown/parse'
import { textOf } from '@beckon/markdown/tree'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { paginate, splitText } from './pages.ts'

test('text is cut into whole characters, and none is lost', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '中', '😀'), maxLength: 200, size: 'max' })
  const cutsCleanly = (whole, length) => {
    const pieces = splitText(whole, length)
    expect(pieces.join('')).toBe(whole)
    expect(pieces.filter((piece) => piece.length > length || !piece.isWellFormed())).toEqual([])
  }
  fc.assert(fc.property(text, fc.integer({ min: 2, max: 30 }), cutsCleanly), { seed: 3 })
})

test('pages hold all of a message, in order', () => {
  const piece = fc.constantFrom('word '.repeat(30), '**bold** ', '\n\n', '\n- ', '\n  - ', '\n> ', '$x$ ', '\n```\n')
  const holdsAll = (pieces) => {
    const trees = parse(pieces.join(''))
    expect(paginate(trees, 100).flat().map(textOf).join('')).toBe(trees.map(textOf).join(''))
  }
  fc.assert(fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), holdsAll), { seed: 4 })
})

test('a long table repeats its header on each page', () => {
  const tables = paginate(parse(`|name|\n|-|\n${'|row|\n'.repeat(30)}`), 500).flat()
  expect(tables.length).toBeGreaterThan(1)
  expect(tables.map((table) => textOf(table.children[0]))).toEqual(tables.map(() => 'name'))
  expect(tables.flatMap((table) => table.children.slice(1))).toHaveLength(30)
})

test('a long numbered list goes on counting', () => {
  const lists = paginate(parse('5. item\n'.repeat(9)), 100).flat()
  expect(lists.map((list) => list.start)).toEqual([5, 8, 11])
})
