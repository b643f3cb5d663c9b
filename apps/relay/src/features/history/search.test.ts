import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createFinder, parseSearch } from './search.ts'

test.each([
  ['"use Redis"', 'Shall we use **Redis** here?', true],
  ['"use Redis"', 'Shall we use\n  `Redis`?', true],
  ['"use Redis now"', 'use [Redis](https://redis.example/a_b) _now_', true],
  ['使用redis', '是否使用**Redis**？', true],
  ['"use **Redis**"', 'use **Redis**', true],
  ['redis.example', '[Redis](https://redis.example)', true],
  ['user_id', 'Rename user\\_id', true],
  ['\ufdfa', 'محمد \ufdfa', true],
  ['عليه', 'محمد \ufdfa', false],
  ['userid', 'Rename user_id', false],
  ['"use Redis"', 'use the **Redis** cache', false],
])('the search %s in %j gives %s', (query, text, found) => {
  expect(parseSearch(query).matches([text])).toBe(found)
})

test('an excerpt shows a match that spans Markdown, however deep', () => {
  expect(parseSearch('"use redis"').excerpt(`${'word '.repeat(500)}so use **Redis** now`)).toMatch(/^….*use Redis now$/)
})

// Normalising sorts each run of marks by insertion, so its cost is the square of the run's length.
test.each(['\u0301\u0316', '\u0301\uff9e', '\u{1d185}\u{1d165}'])(
  'a stack of %j is normalised in short runs',
  (pair) => {
    const normalize = vi.spyOn(String.prototype, 'normalize').mockImplementation(function () {
      return String(this)
    })
    onTestFinished(() => normalize.mockRestore())
    const text = `İ${pair.repeat(50_000)} needle`
    const search = parseSearch('needle')
    expect(search.matches([text])).toBe(true)
    expect(search.excerpt(text)).toContain('needle')
    expect(normalize.mock.contexts.filter((given) => given.includes(pair.repeat(16))).length).toBe(0)
  },
)

test('words are found wherever a plain search for each finds them', () => {
  const word = fc.string({ unit: fc.constantFrom('a', 'b', 'c'), minLength: 1, maxLength: 5 })
  const text = fc.string({ unit: fc.constantFrom('a', 'b', 'c'), maxLength: 40, size: 'max' })
  const property = fc.property(fc.array(word, { maxLength: 4 }), text, (words, given) => {
    expect(createFinder(words)(given)).toEqual(words.map((each) => given.indexOf(each)))
  })
  fc.assert(property, { seed: 15, numRuns: 1_000 })
})
