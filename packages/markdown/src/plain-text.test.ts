import { expect, test } from 'vitest'
import { excerpt, plainText } from './plain-text.ts'

test.each([
  ['## Done\n\n- added **search**\n- [x] added `tests`', 'Done · added search · added tests'],
  ['## Done\\n\\n- added search', 'Done · added search'],
  ['Write to C:\\new\\table.csv?', 'Write to C:\\new\\table.csv?'],
  ['Return Promise<User> or a [link](https://example.com)?', 'Return Promise<User> or a link?'],
  ['```sh\n\u001b[31mFAIL\u001b[0m cart | less\n```', 'FAIL cart | less'],
  ['| a | b |\n|---|---|\n| 1 | 2 |', 'a | b · 1 | 2'],
  ['It works. \n\nShip it:\nnow?', 'It works. Ship it: now?'],
  ['---', '---'],
  ['Raise **5*1024*1024** in __init__ to &le; 8*1024*1024?', 'Raise 5*1024*1024 in __init__ to ≤ 8*1024*1024?'],
  ['\\u8981\\u5408\\u5e76', '要合并'],
  ['> [!WARNING]\n> It drops orders.', 'WARNING: It drops orders.'],
  ['<details><summary>Log</summary>\n\nline one\n</details>\n\nRetry?', 'Log · line one · Retry?'],
])('%j is listed as %j', (markdown, line) => {
  expect(excerpt(markdown)).toBe(line)
})

test('a long message is cut between characters, with an ellipsis', () => {
  expect(excerpt('😀'.repeat(500_000), 3)).toBe('😀😀😀…')
})

test.each(['*a* **', '&', '\\.'])('only so many of %j are read, and the text says that there is more', (marks) => {
  const { text, whole } = plainText(marks.repeat(600), 4_000)
  expect(text).toMatch(/^.{100,800}…$/)
  expect(whole).toBe(false)
})
