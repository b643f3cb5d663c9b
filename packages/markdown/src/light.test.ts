import fc from 'fast-check'
import { expect, test } from 'vitest'
import { isProse, parseLight } from './light.ts'
import { parse } from './parse.ts'

test.each([
  ['The list loads slowly (3.5 s). Page it by user_id, or by date?', true],
  ['Tests pass & lint is clean: 12 > 10.\nShip #42?\n\nIt touches src/cart.ts.\n', true],
  ['列表加载很慢，要改成分页吗？', true],
  ['**Paging.** Should `list(*args)` take a cursor?\n\n- `limit` stays\n- `offset` goes\n\nSay **which**.', false],
  ['I would:\n1. Add `$HOME/<name>`\n2. Drop it', false],
  ['要把`offset`去掉吗？', false],
])('%j is read without the parser', (message, prose) => {
  expect(isProse(message)).toBe(prose)
  expect(parseLight(message)).toEqual(parse(message))
})

test('whatever is read without the parser reads the same with it', () => {
  const signs = [...'!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~\t\r\u001b\u00a0\u2028\u3000。']
  const words = ['a', 'Z', '1', '字', ' ', '\n', '\n\n', 'www', 'http', '://', 'amp;', 'b.co', '---', '==', 's/', '__']
  const letters = fc.oneof(fc.constantFrom(...signs), { arbitrary: fc.constantFrom(...words), weight: 3 })
  const few = fc.string({ unit: letters, minLength: 1, maxLength: 4 })
  const piece = fc.oneof(
    letters,
    fc.constantFrom('ab', ' ', '\n- ', '\n1. ', '\n2. ', '\n', '**ab**', '**a b:**'),
    few.map((text) => `\`${text}\``),
    few.map((text) => ` **a${text}**`),
  )
  fc.assert(
    fc.property(fc.string({ unit: piece }), (message) => {
      const light = parseLight(message)
      fc.pre(isProse(message) || light !== undefined)
      expect(light).toEqual(parse(message))
    }),
    { seed: 1, numRuns: 3000 },
  )
})
