import { NewQuestion } from '@beckon/contract'
import { expect, test } from 'vitest'
import { readAskArguments, readNotifyArguments } from './arguments.ts'

const read = (given) => readAskArguments(given).content
const options = [{ label: 'Zod', description: 'Strict' }, { label: 'Yup' }]
const choice = { kind: 'choice', label: 'Which?', options }

test.each([
  [
    "Claude Code's shape",
    [{ question: 'Which?', header: 'Schemas', options, multiSelect: true }],
    { ...choice, header: 'Schemas', multiple: true },
  ],
  [
    "Codex's shape",
    [{ id: 'lib', question: 'Which?', options }],
    { ...choice, multiple: false, severalOnRequest: true },
  ],
  [
    'a title for the question',
    [{ title: 'Which?', options: ['Zod'] }],
    { label: 'Which?', options: [{ label: 'Zod' }] },
  ],
  ['a list in a string', JSON.stringify([{ question: 'Which?', options }]), choice],
  ['objects in strings', [JSON.stringify({ question: 'Which?', options })], choice],
  ['one object', { question: 'Which?', options }, choice],
  ['a bare string', ['Why?', null], { kind: 'text', label: 'Why?' }],
  [
    'a preview',
    [{ question: 'A?', options: [{ label: 'A', preview: ' a\n b' }] }],
    { options: [{ preview: ' a\n b' }] },
  ],
  ['a secret', [{ question: 'Key', isSecret: 'true' }], { kind: 'secret' }],
  ['no secret', [{ question: 'Key', secret: 'false' }], { kind: 'text' }],
])('questions may have %s', (_, questions, field) => {
  expect(read({ questions })).toMatchObject({ fields: [field], message: expect.any(String) })
})

test('a call with no questions is no form, and `secret` beside a message asks for one secret', () => {
  for (const questions of [null, '', [], '[]', 'null'])
    expect(read({ message: 'Go?', questions }).fields).toBeUndefined()
  expect(read({ message: 'Key', secret: true }).fields).toMatchObject([{ kind: 'secret', label: 'Key' }])
})

test('the person may choose several only where the call did not say', () => {
  const several = (more) => NewQuestion.parse(read({ message: 'Which?', options, ...more })).severalOnRequest
  expect([{}, { multiple: false }, { multiple: true }].map(several)).toEqual([true, undefined, undefined])
})

test.each([
  [Array.from({ length: 21 }, (_, index) => `${index}?`), 'limit of 20'],
  [['Fine?', { options }], 'questions[1] has no question'],
  [[{ question: 'Key', secret: true, options }], 'takes no options'],
  ["[{'question': 'Key', 'secret': True}]", 'not valid JSON'],
])('questions %j are refused with the cause', (questions, cause) => {
  expect(() => read({ message: 'Set up', questions })).toThrow(cause)
})

test('an update does not drop questions in silence', () => {
  expect(() => readNotifyArguments({ message: 'Done', questions: ['More?'] })).toThrow('interactive_feedback')
})

test('a rule on who decides is refused, since without it one answer would pass for several', () => {
  for (const rule of [{ approvals: 2 }, { approvals: '2' }, { excludeOwner: true }, { not_me: 'true' }])
    expect(() => read({ message: 'Deploy?', ...rule })).toThrow('beckon ask')
  expect(() => read({ message: 'Deploy?', approvals: null, excludeOwner: 'false' })).not.toThrow()
})

test('a secret is masked however its kind is spelt', () => {
  const questions = [
    { type: 'Password' },
    { kind: 'SECRET' },
    { type: 'string', format: 'password' },
    { sensitive: true },
  ]
  const { content } = readAskArguments({ questions: questions.map((shape) => ({ question: 'Key?', ...shape })) })
  expect(content.fields.map(({ kind }) => kind)).toEqual(questions.map(() => 'secret'))
})

test.each([
  [
    { kind: 'integer', min: 0, max: '10', required: true },
    { kind: 'number', integer: true, min: 0, max: 10, required: true },
  ],
  [{ min: 0.5 }, { kind: 'number', min: 0.5 }],
  [
    { type: 'string', maxLength: 20 },
    { kind: 'text', max: 20 },
  ],
  [
    { kind: 'text', min: 3, max: null },
    { kind: 'text', min: 3 },
  ],
  [{ kind: 'boolean', min: '' }, { kind: 'boolean' }],
  [
    { options, min: 2 },
    { kind: 'choice', min: 2, multiple: true },
  ],
])('a question with %j is asked as %j', (given, field) => {
  expect(NewQuestion.parse(read({ questions: [{ question: 'A?', ...given }] })).fields).toMatchObject([field])
})

test.each([
  [{ min: 5, max: 1 }, 'more than max'],
  [{ min: 'few' }, 'not a number'],
  [{ exclusiveMinimum: 0 }, 'exclusive'],
  [{ kind: 'boolean', max: 1 }, 'takes neither'],
  [{ secret: true, minLength: 8 }, 'takes neither'],
  [{ kind: 'integer', min: 0.2, max: 0.8 }, 'no whole number'],
  [{ kind: 'text', max: 0 }, 'at least 1'],
  [{ options, min: 3 }, 'only 2'],
  [{ options, min: 2, multiple: false }, 'only 1'],
  [{ options, kind: 'number', max: 2 }, 'leave the options out'],
])('the bounds in %j are refused with the cause', (given, cause) => {
  expect(() => read({ questions: [{ question: 'A?', ...given }] })).toThrow(cause)
})

test('bounds beside a message are refused', () => {
  expect(() => read({ message: 'Pick two', options, max: 2 })).toThrow('inside the one of questions')
})
