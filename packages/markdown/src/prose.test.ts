import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse } from './parse.ts'
import { isProse, paragraphs } from './prose.ts'

test.each([
  'The list loads slowly (3.5 s). Page it by user_id, or by date?',
  'Tests pass & lint is clean: 12 > 10.\nShip #42?\n\nIt touches src/cart.ts.\n',
  '列表加载很慢，要改成分页吗？',
])('%j is prose', (message) => {
  expect(isProse(message)).toBe(true)
  expect(paragraphs(message)).toEqual(parse(message))
})

test('whatever passes for prose reads the same with the parser as without', () => {
  const signs = [...'!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~\t\r\u001b\u00a0\u2028\u3000。']
  const words = ['a', 'Z', '1', '字', ' ', '\n', '\n\n', 'www', 'http', '://', 'amp;', 'b.co', '---', '==', 's/', '__']
  const piece = fc.oneof(fc.constantFrom(...signs), { arbitrary: fc.constantFrom(...words), weight: 3 })
  fc.assert(
    fc.property(fc.string({ unit: piece }), (message) => {
      fc.pre(isProse(message))
      expect(paragraphs(message)).toEqual(parse(message))
    }),
    { seed: 1, numRuns: 1000 },
  )
})
