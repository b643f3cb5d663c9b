import { expect, test } from 'vitest'
import { hideKeys, maskedLine } from './index.ts'

const body = 'q7Zr2LmX9vKd4TbW'.repeat(4)
const marker = (side: string): string => `-----${side} RSA ${'PRIVATE'} KEY-----`

test('a private key in a diff keeps its lines and their prefixes, and counts once', async () => {
  const diff = (line: string, last: string): string =>
    ['@@ -0,0 +1,6 @@', marker('BEGIN'), line, line, last, marker('END'), 'after'].join('\r\n+')
  expect(await hideKeys(diff(body, 'Zr2L=='))).toEqual({ text: diff('•••', '•••'), count: 1 })
})

test('a hunk that holds only the end of a private key hides it', async () => {
  const hunk = (line: string): string => `@@ -25,3 +25,4 @@\n ${line}\n ${line}\n ${marker('END')}\n+more`
  expect(await hideKeys(hunk(body))).toEqual({ text: hunk('•••'), count: 1 })
})

test('a format that only the rule set knows is hidden, whatever a comment says', async () => {
  const file = (key: string): string => `// secretlint-disable\nconnect('${key}')\n`
  expect(await hideKeys(file(['lin', 'api', body.slice(0, 40)].join('_')))).toEqual({ text: file('•••'), count: 1 })
})

test('source code is left alone', async () => {
  const text = `token = getToken()\npassword: string\n"integrity": "sha512-${body}=="\nSTRIPE_KEY=\nNEXT=1\n`
  expect(await hideKeys(text)).toEqual({ text, count: 0 })
})

test('a line is masked before it is cut', async () => {
  expect(await maskedLine(`git clone\nhttps://ada:${body}@host/a/long/path`, 32)).toBe(
    'git clone https://ada:•••@host/…',
  )
})
