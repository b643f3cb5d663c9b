import { expect, test } from 'vitest'
import { readActs } from './written.ts'

const replyTo = (message_id) => ({ reply_to_message: { message_id } })
const read = (...messages) =>
  readActs(messages.map((each, id) => ({ update_id: id, message: { chat: { id: 1 }, date: 0, ...each } })))
const entity = (type, offset, length, more = {}) => ({ type, offset, length, ...more })
const url = 'https://docs.example/guide'

test.each([
  ['😀 this guide.', [entity('text_link', 3, 10, { url })], `😀 this guide (${url}).`],
  ['a guide', [entity('bold', 0, 7), entity('text_link', 2, 5, { url })], `**a guide (${url})**`],
  ['src//test/', [entity('bold', 4, 6)], 'src/**/test/**'],
  ['init.py', [entity('italic', 0, 4)], '__init__.py'],
  ['use A B', [entity('strikethrough', 4, 1), entity('code', 6, 1)], 'use ~~A~~ `B`'],
  ['ls\npwd', [entity('pre', 0, 6, { language: 'sh' })], '```sh\nls\npwd\n```'],
  ['one\ntwo\nno', [entity('blockquote', 0, 7)], '> one\n> two\nno'],
  [url, [entity('url', 0, url.length), entity('bold', 900, 2)], url],
])('%j gets back what the app took out of it', (text, entities, written) => {
  expect(read({ text, entities, ...replyTo(7) })[0].update.message.text).toBe(written)
})

const long = { text: 'x'.repeat(3_000), ...replyTo(7) }

test('parts that were cut at a line break are joined by one, around what another chat sent', () => {
  const acts = read(long, { text: 'hello', chat: { id: 2 } }, { text: long.text }, { text: 'end', ...replyTo(7) })
  expect(acts).toMatchObject([
    { ids: [0, 2, 3], unfinished: false, update: { message: { text: `${long.text}\n${long.text}\nend` } } },
    { ids: [1] },
  ])
})

test.each([
  ['follows a short one', { ...long, text: 'Yes' }, replyTo(7)],
  ['replies to another', long, replyTo(8)],
  ['comes a minute later', long, { date: 60, ...replyTo(7) }],
])('a message that %s stands alone', (_what, first, second) => {
  expect(read(first, { text: 'No', ...second })).toMatchObject([{ ids: [0], unfinished: false }, { ids: [1] }])
})
