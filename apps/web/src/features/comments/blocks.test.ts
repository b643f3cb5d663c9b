import { expect, test } from 'vitest'
import { splitBlocks } from './blocks.ts'

test('a plan is cut into blocks that know their lines, and code and nested lists stay whole', () => {
  const blocks = [
    '# Plan',
    'First\nsecond',
    '1. One\n   - inner\n\n   more',
    '1. Two',
    '```sh\n# no\n\n- no\n```',
    'End',
  ]
  const [heading, ...rest] = blocks
  const found = splitBlocks(`${heading}\n${rest.join('\n\n')}\n`)
  expect(found.map(({ text }) => text)).toEqual(blocks)
  expect(found.map(({ line }) => line)).toEqual([1, 2, 5, 10, 12, 18])
  expect(found[3].markdown.trim()).toBe('2. Two')
})
