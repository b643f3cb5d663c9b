import { expect, test } from 'vitest'
import { awayAt } from './away.ts'

test.each([
  ['with no signal of input, the stall alone counts', {}, 160_000],
  ['input before the stall changes nothing', { inputAt: 5_000 }, 160_000],
  ['input after the stall puts it off', { inputAt: 130_000 }, 190_000],
  ['a locked screen ends the wait', { inputAt: 130_000, locked: true }, 100_000],
  ['so does a latest act from a phone', { inputAt: 5_000, phoneAt: 6_000 }, 100_000],
  ['also with no signal of input', { phoneAt: 6_000 }, 100_000],
  ['but not once the person is back at the desk', { inputAt: 7_000, phoneAt: 6_000 }, 160_000],
  [
    'input that may have come before that act does not count',
    { inputAt: 7_000, lagMs: 2_000, phoneAt: 6_000 },
    100_000,
  ],
  ['0 seconds tells at once, whatever is typed', { awaySeconds: 0, inputAt: 130_000 }, 100_000],
])('%s', (_, whereabouts, expected) => {
  expect(awayAt(100_000, { awaySeconds: 60, ...whereabouts })).toBe(expected)
})
