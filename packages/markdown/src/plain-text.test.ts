import { expect, test } from 'vitest'
import { excerpt } from './plain-text.ts'

test.each([
  ['## Done\n\n- added **search**\n- [x] added `tests`', 'Done · added search · added tests'],
  ['## Done\\n\\n- added search', 'Done · added search'],
  ['Write to C:\\new\\table.csv?', 'Write to C:\\new\\table.csv?'],
  ['Return Promise<User> or a [link](https://example.com)?', 'Return Promise<User> or a link?'],
  ['```sh\n\u001b[31mFAIL\u001b[0m cart | less\n```', 'FAIL cart | less'],
  ['| a | b |\n|---|---|\n| 1 | 2 |', 'a | b · 1 | 2'],
  ['It works. \n\nShip it:\nnow?', 'It works. Ship it: now?'],
  ['---', '---'],
])('%j is listed as %j', (markdown, line) => {
  expect(excerpt(markdown)).toBe(line)
})

test('a long message is cut between characters, with an ellipsis', () => {
  expect(excerpt('😀'.repeat(500_000), 3)).toBe('😀😀😀…')
})
