import fc from 'fast-check'
import { expect, test } from 'vitest'
import { instructions, listTools, outcomeMarks } from './definitions.ts'
import * as say from './result-text.ts'

const answerOf = (fields) => ({ kind: 'reply', choices: [], text: '', by: 'ada', receivedAt: null, ...fields })
const question = {
  message: 'Which?',
  options: [{ label: 'Rebase', recommended: true }, { label: 'Merge' }],
  fields: [],
}
const hostile = fc.string({
  unit: fc.constantFrom('`', '```', '\n', '\r', '\u2028', ' ', 'a', 'They wrote:'),
  minLength: 1,
})

test('a reply with no choice says so, and names no option, not even the recommended one', () => {
  const text = say.answered(question, answerOf({ text: 'Neither' }))
  expect(text).toContain('They chose none of your options.')
  expect(text).not.toMatch(/Rebase|Merge/)
})

test('a decline names no option, even if one was selected when it was sent', () => {
  expect(say.answered(question, answerOf({ kind: 'decline', choices: [0] }))).not.toContain('Rebase')
})

test('whatever an option or a question holds, it stays inside its quotes on one line', () => {
  const property = fc.property(hostile, (label) => {
    const text = say.lateAnswer({ message: `?${label}`, options: [{ label }], fields: [] }, answerOf({ choices: [0] }))
    const lines = text.split(/[\n\r\u2028]/)
    expect(lines).toHaveLength(3)
    const [, marks, inside] = lines[2].match(/^They chose: (`+)(.*)\1$/)
    expect(inside).not.toContain(marks)
  })
  fc.assert(property, { seed: 3, numRuns: 500 })
})

test('a note is kept as typed, inside a fence that it cannot close', () => {
  const property = fc.property(hostile, (typed) => {
    const [, fence, inside] = say.note({ by: 'ada', about: null, text: `a${typed}` }).match(/\n(`{3,})\n(.*)\n\1$/s)
    expect(inside).toBe(`a${typed}`)
    expect(inside).not.toContain(fence)
  })
  fc.assert(property, { seed: 3, numRuns: 500 })
})

test('only the result of an answer holds that kind’s mark', () => {
  const others = [
    instructions(false),
    JSON.stringify(listTools('paths')),
    say.noAnswerYet({ handle: 'q.1', checkInText: null, outage: undefined, unreached: undefined }),
    ...Object.keys(outcomeMarks).map((kind) => say.lateAnswer(question, answerOf({ kind }))),
  ].join()
  for (const [kind, mark] of Object.entries(outcomeMarks)) {
    expect(say.answered(question, answerOf({ kind })).startsWith(mark)).toBe(true)
    expect(others).not.toContain(mark)
  }
})
