import { plainText } from '@beckon/markdown/plain-text'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { shorten } from './channels/destination.ts'
import { createWording } from './wording.ts'

function wordQuestion(changes, word = createWording()) {
  const options = [{ label: 'Yes' }, { label: 'No' }]
  const base = { ownerId: 'u', kind: 'question', project: 'shop', title: null, message: 'Ship it?', multiple: false }
  const question = { ...base, options, attachments: [], warnings: [], ...changes }
  return word({ type: 'question', question }, { ownerId: 'u', language: 'en', hideContent: false })
}

test.each([
  ['## Done\n\n- added **search**\n- added `tests`', 'Done\n• added search\n• added tests'],
  ['## Done\\n\\n- added search', 'Done\n• added search'],
  ['Write to C:\\new\\table.csv?', 'Write to C:\\new\\table.csv?'],
  ['Return Promise<User> or a <form>? A && B', 'Return Promise<User> or a <form>? A && B'],
  ['It is $12 or $40', 'It is $12 or $40'],
  ['```\n\u001b[31mFAIL\u001b[0m cart\n```', 'FAIL cart'],
  ['rm \u202Etxt.exe\u0007', 'rm txt.exe'],
  ['| a | b |\n|---|---|\n| 1 | 2 |', 'a | b\n1 | 2'],
  ['3. three\n4. four\n\n- [x] done', '3. three\n4. four\n• [x] done'],
  ['Edit __init__.py, so that 2*3*4 holds? ~~Not~~ now', 'Edit __init__.py, so that 2*3*4 holds? ~~Not~~ now'],
])('%j reads as plain text', (markdown, text) => {
  expect(plainText(markdown, 4_000)).toEqual({ text, whole: true })
})

test('Markdown that is nested too deeply to parse is still notified of', () => {
  expect(wordQuestion({ message: `${'>'.repeat(3_900)} Ship it?` }).body).toContain('Ship it?')
})

test('a message is parsed once for all of its channels, and only up to a bound', () => {
  const parse = vi.fn(plainText)
  const word = createWording(parse)
  const worded = Array.from({ length: 100 }, () => wordQuestion({ message: '*a* **'.repeat(700) }, word))
  expect(parse).toHaveBeenCalledOnce()
  expect(worded[99].body).toMatch(/^a.{0,600}…\n1\. Yes/)
})

test('a short question offers its options as buttons', () => {
  expect(wordQuestion({ title: 'Release\nnow' })).toMatchObject({
    title: 'shop: Release now',
    answer: { buttons: ['Yes', 'No'] },
  })
})

test.each([
  ['a long message', { message: 'word '.repeat(60) }],
  ['many lines', { message: 'a\nb\nc\nd' }],
  ['a long title', { title: 'word '.repeat(12) }],
  ['an image', { attachments: [{ id: 'a' }] }],
  ['an image that could not be attached', { warnings: ['missing.png'] }],
  ['a link that hides its address', { message: 'Run [this](https://example.com/x.sh)?' }],
  ['an invisible character in a command', { message: 'Run `rm a\u200Bb`?' }],
  ['a change of direction in an option', { options: [{ label: 'Keep \u202Etxt.exe' }] }],
  ['a diagram', { message: '```mermaid\ngraph TD\n```' }],
  ['a long description', { options: [{ label: 'Yes', description: 'word '.repeat(60) }] }],
  ['options that are too long to read', { options: null }],
  ['text after much white space', { message: `Ship?${' '.repeat(5_000)}And drop the table` }],
])('a question with %s cannot be answered from a notification', (_what, changes) => {
  expect(wordQuestion(changes).answer).toBeUndefined()
})

test.each([
  ['several may be chosen', { multiple: true }],
  ['one is too long for a button', { options: [{ label: 'Yes, and also drop the table' }, { label: 'No' }] }],
])('options are not buttons when %s', (_what, changes) => {
  expect(wordQuestion(changes).answer.buttons).toEqual([])
})

test('shortened text always fits, and is whole characters from the start', () => {
  const charactersOf = (text) => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment)
  const property = fc.property(
    fc.string({ unit: 'grapheme', maxLength: 60 }),
    fc.integer({ min: 3, max: 120 }),
    (text, max) => {
      const short = shorten(text, max)
      expect(Buffer.byteLength(short)).toBeLessThanOrEqual(max)
      if (short === text) return
      const kept = charactersOf(short.slice(0, -1))
      expect(charactersOf(text).slice(0, kept.length)).toEqual(kept)
    },
  )
  fc.assert(property, { seed: 5, numRuns: 200 })
})

test('a form lists its questions once, and has no buttons or reply box', () => {
  const fields = ['Name?', 'Port?'].map((label) => ({ kind: 'text', label }))
  const worded = wordQuestion({ fields, options: [] })
  expect([worded.body, worded.answer]).toEqual(['Ship it?\n• Name?\n• Port?', undefined])
  expect(wordQuestion({ fields, options: [], message: 'Name?\n\nPort?' }).body).toBe('• Name?\n• Port?')
})
