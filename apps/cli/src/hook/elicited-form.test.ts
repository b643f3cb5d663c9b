import { Fields } from '@beckon/contract'
import { formFault } from '@beckon/contract/form'
import { expect, test } from 'vitest'
import { readElicitedForm } from './elicited-form.ts'

const formOf = (property, required = []) => readElicitedForm({ type: 'object', properties: { it: property }, required })
const titled = [
  { const: 'eu', title: 'Europe' },
  { const: 'us', title: 'America' },
]

test.each([
  [{ type: 'string', minLength: 3 }, { text: 'shop' }, 'shop', { text: 'ab' }],
  [{ type: 'string', format: 'email' }, { text: 'ada@example.com' }, 'ada@example.com', { text: 'ada' }],
  [{ type: 'string', format: 'uri' }, { text: 'https://example.com/a' }, 'https://example.com/a', { text: 'example' }],
  [{ type: 'string', format: 'date' }, { text: '2028-02-29' }, '2028-02-29', { text: '2027-02-29' }],
  [
    { type: 'string', format: 'date-time' },
    { text: '2027-01-05T09:30:00+08:00' },
    '2027-01-05T09:30:00+08:00',
    { text: '2027-01-05' },
  ],
  [{ type: 'integer', maximum: 5 }, { text: ' 0' }, 0, { text: '6' }],
  [{ type: 'number' }, { text: '-.5' }, -0.5, { text: '1,5' }],
  [{ type: 'boolean', default: true }, { choices: [1] }, false, { text: 'No' }],
  [{ type: 'string', enum: ['eu', 'us'], enumNames: ['Europe', 'America'] }, { choices: [1] }, 'us', { text: 'asia' }],
  [{ type: 'string', oneOf: titled }, { choices: [0] }, 'eu', { choices: [0, 1] }],
  [{ type: 'array', minItems: 2, items: { anyOf: titled } }, { choices: [0, 1] }, ['eu', 'us'], { choices: [0] }],
])('%j takes %j as %j, and the form refuses %j', (property, good, it, bad) => {
  const form = formOf(property, ['it'])
  const fault = (value) => formFault(Fields.parse(form.fields), { kind: 'reply', values: [value] })?.code
  expect([fault(good), fault(bad), fault({})]).toEqual([undefined, 'invalid_value', 'invalid_value'])
  expect(form.read([good])).toEqual({ content: { it } })
})

test('what is left open is left out, and a default is told but not filled in', () => {
  const form = formOf({ type: 'integer', title: 'Port', default: 80 })
  expect(form.fields).toMatchObject([{ label: 'Port', description: 'Default: 80' }])
  expect(form.read([{ text: ' ' }])).toEqual({ content: {} })
})

test('a rule that no field has is still checked', () => {
  const form = formOf({ type: 'string', pattern: '^v\\d+$' })
  expect(form.read([{ text: 'one' }])).toEqual({ problem: expect.stringMatching(/^it: .*pattern/) })
})

test.each([{ type: 'object' }, { type: 'array', items: { type: 'string' } }, { type: 'string', format: 'password' }])(
  '%j is left to the terminal',
  (property) => expect(formOf(property)).toBeUndefined(),
)
