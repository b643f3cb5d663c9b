import { expect, test } from 'vitest'
import { readList } from './loose-values.ts'

test.each([
  [`[${'{},'.repeat(20_000)}{}]`, '10,000 JSON values'],
  ['['.repeat(20_000), '10,000 JSON values'],
  [`{"${'k'.repeat(20_000)}": 1}`, 'key longer'],
  [`[${"'a',".repeat(20_000)}]`, '1000 items'],
])('a list in a string that is too costly to parse is refused (%#)', (list, limit) => {
  expect(() => readList(list, 'options')).toThrow(limit)
})

test('the commas inside an item are not counted, in either kind of quotes', () => {
  const drawing = `data:,${'1,'.repeat(20_000)}`
  expect(readList(`["${drawing}"]`, 'images')).toEqual([drawing])
  expect(readList(`['${drawing}']`, 'images')).toEqual([drawing])
})
