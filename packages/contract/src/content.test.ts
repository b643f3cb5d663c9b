import { expect, test } from 'vitest'
import { answerFault, answerLines, contentOf, questionIdentity, questionSizeTexts } from './content.ts'
import { NewAnswer, NewQuestion } from './questions.ts'

const options = [{ label: 'Yes', description: 'At once' }, { label: 'No' }]
const asked = NewQuestion.parse({ message: 'Ship?', title: ' Deploy ', placeholder: ' ', options, warnings: ['Lost'] })
const stored = contentOf(asked, [])
const identity = (question) => questionIdentity({ kind: 'question', ...question }, [])

test('a request has the identity of the question that it made', () => {
  expect(stored).toMatchObject({ title: 'Deploy', placeholder: null })
  expect(identity(asked)).toBe(identity(stored))
})

test.each([{ message: 'Stop?' }, { title: undefined }, { options: [] }, { multiple: true }])(
  'a request that differs in %o is no retry',
  (change) => expect(identity({ ...asked, ...change })).not.toBe(identity(stored)),
)

test('warnings take room', () => {
  expect(questionSizeTexts(asked)).toEqual(['Ship?', ' Deploy ', JSON.stringify(options), 'Lost'])
})

test.each([
  [{ choices: [1] }, undefined],
  [{ attachments: ['image'] }, undefined],
  [{ kind: 'finish' }, undefined],
  [{ text: ' \n' }, 'empty_answer'],
  [{ choices: [2] }, 'invalid_choice'],
  [{ choices: [0, 1] }, 'invalid_choice'],
  [{ kind: 'decline', choices: [0] }, 'invalid_choice'],
])('the fault of the answer %j is %s', (answer, code) => {
  expect(answerFault(stored, NewAnswer.parse(answer))?.code).toBe(code)
})

test('an answer in words has the chosen labels, then the text as it was typed', () => {
  expect(answerLines(stored, { choices: [1], text: ' Later' })).toEqual(['No', ' Later'])
})
