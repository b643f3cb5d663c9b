import { NewQuestion } from '@beckon/contract'
import fc from 'fast-check'
import { expect } from 'vitest'
import { readAskArguments } from '../../packages/tools/src/arguments.ts'
import { ArgumentError, readList } from '../../packages/tools/src/loose-values.ts'
import { fuzz, textFrom } from './support.ts'

const text = textFrom(
  [
    '[',
    ']',
    '{',
    '}',
    '"',
    "'",
    ',',
    ':',
    ' ',
    '\\',
    '\\n',
    '\n',
    'a',
    '"label"',
    'None',
    'true',
    '\0',
    '\ud800',
    '\u0085',
    '\\u4e2d',
    '\\u0000',
    '</message>',
    '<parameter name="options">',
    '![a](b)',
  ],
  12,
)
const itemKey = fc.constantFrom('label', 'text', 'description', 'recommended', 'path', 'data', 'toString', '__proto__')
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.constantFrom(null, true, false, 0, 1, -1.5, 1e21),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(itemKey, tie('value'), { maxKeys: 3 }),
    tie('value').map((inner) => JSON.stringify(inner)),
  ),
}))
const name = fc.constantFrom(
  'message',
  'summary',
  'predefined_options',
  'predefined_options_defaults',
  'choices',
  'message_images',
  'title',
  'multiple',
  'to',
  'resume',
  'placeholder',
)

fuzz(
  'any arguments make a question that the relay takes, or an error for the model',
  fc.property(fc.dictionary(name, value, { maxKeys: 3 }), (fields) => {
    try {
      const { content } = readAskArguments(JSON.parse(JSON.stringify({ message: 'Ship?', ...fields })))
      if (content) expect(NewQuestion.safeParse(content).error).toBeUndefined()
    } catch (error) {
      if (!(error instanceof ArgumentError)) throw error
    }
  }),
)

fuzz(
  'a list that is sent as a string of JSON reads as the list does',
  fc.property(fc.array(text), (items) => {
    expect(readList(JSON.stringify(items), 'list')).toEqual(readList(items, 'list'))
  }),
)
