import { expect, test } from 'vitest'
import { parseDuration } from './options.ts'

test.each([
  ['90', 90],
  ['0.5', 0.5],
  ['10m', 600],
  [' 1.5H ', 5400],
  ['1h30m', 5400],
  ['2 days', 172_800],
])('%j is %d seconds', (text, seconds) => {
  expect(parseDuration(text)).toBe(seconds)
})

test.each(['', '0', '-5', 'soon', '500ms', '1,5h', '1 month', '1h30', '31d'])('%j is refused', (text) => {
  expect(() => parseDuration(text)).toThrow('--timeout')
})
