import fc from 'fast-check'
import { expect, test } from 'vitest'
import { diffLines, isDiff } from './code-block.tsx'

test('file names are headings, and a removed SQL comment is not', () => {
  const patch = '--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1,2 @@\n--- old comment\n+-- new comment\n select 1'
  expect(isDiff('', patch)).toBe(true)
  expect(diffLines(patch).map((line) => line.kind)).toEqual([
    'heading',
    'heading',
    'heading',
    'removed',
    'added',
    'context',
  ])
})

test('the lines of any diff join to its exact text', () => {
  const text = fc.string({ unit: fc.constantFrom('+', '-', '--- ', '+++ ', '@@', ' ', '\n', '\r', 'x') })
  const isExact = (patch) => diffLines(patch).reduce((joined, line) => joined + line.text, '') === patch
  fc.assert(fc.property(text, isExact), { seed: 6 })
})
