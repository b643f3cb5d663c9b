import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { hideKeys, mask, maskedLine } from './index.ts'
import * as fresh from './testing/fresh.ts'
import { hex, keysOf, textOf } from './testing/made-up.ts'
import * as tuned from './testing/tuned.ts'
import { maskedFirstLine } from './tool-line.ts'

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

test("a key's lines are hidden in a hunk that has neither of its markers, and in a hunk's heading", async () => {
  const hunks = (line: string): string =>
    `@@ -9,2 +9,2 @@ ${line}\n ${line}\n-${line}\n+${line}\n@@ -40 +40 @@ ${line}\n-a\n+b\n@@ -50 +50 @@ function main\n+${hex(64)}\n`
  expect(await hideKeys(hunks(body))).toEqual({ text: hunks('•••'), count: 2 })
})

test('other work goes on while a large text is read, and no key is lost between its slices', async () => {
  const lines = (key: string, long: string): string => `${`DB_PASSWORD=${key}\n`.repeat(19_000)}TOKEN=${long} end`
  let waited = true
  setTimeout(() => (waited = false))
  const { text, count } = await hideKeys(lines('hunter2x', body.repeat(3_000)))
  expect([text === lines('•••', '•••'), count, waited]).toEqual([true, 19_001, false])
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

test('the first line of a command is masked by what its next line shows', async () => {
  expect(await maskedFirstLine('echo hunter2 |\n  docker login --password-stdin', 80)).toBe('echo ••• | …')
})

test.each([
  ['export AWS_SECRET_ACCESS_KEY="a b"; ls', 'export AWS_SECRET_ACCESS_KEY="•••"; ls'],
  ["curl -H 'X-Api-Key: abc' -u ada:hunter2 x", "curl -H 'X-Api-Key: •••' -u ada:••• x"],
  ['curl host/?access_token=abc&page=2', 'curl host/?access_token=•••&page=2'],
  ['mysql -u root -phunter2 shop', 'mysql -u root -p••• shop'],
  ['**Password:** hunter2. Change it.', '**Password:** •••. Change it.'],
])('of %s only the key goes, and a second pass finds none', async (text, shown) => {
  expect(await mask(text)).toBe(shown)
  expect(await hideKeys(shown)).toEqual({ text: shown, count: 0 })
})

async function mistakes({ mustGo, mustStay }): Promise<{ missed: string[]; harmed: string[] }> {
  const [gone, stayed] = await Promise.all([mustGo.map(textOf), mustStay].map((texts) => Promise.all(texts.map(mask))))
  return {
    missed: mustGo.filter((marked, index) => keysOf(marked).some((key) => gone[index].includes(key))),
    harmed: mustStay.filter((text, index) => stayed[index] !== text),
  }
}

test('of the cases that the rules were written against, only these are beyond them', async () => {
  const missed = ['Kite 42', 'Sign in as', 'mc alias', 'doctl', 'appid=', 'infura', 'jwt.sign', 'xfreerdp']
  const harmed = ['docs.google.com', 'Charge ch_', 'Forgot password']
  const containing = (part: string): unknown => expect.stringContaining(part)
  expect(await mistakes(tuned)).toEqual({ missed: missed.map(containing), harmed: harmed.map(containing) })
})

test.each([
  ['Tuned on', tuned],
  ['Fresh', fresh],
])('the manual gives the rates of the set "%s"', async (name, set) => {
  const { missed, harmed } = await mistakes(set)
  const rate = (all: string[], wrong: string[]): string => `${all.length - wrong.length} of ${all.length}`
  const manual = readFileSync(new URL('../../../docs/security.md', import.meta.url), 'utf8').replace(/ +/g, ' ')
  expect(manual).toContain(`| ${name} | ${rate(set.mustGo, missed)} | ${rate(set.mustStay, harmed)} |`)
})

// A rule that was quadratic would not finish, and one without a bound would overflow the stack.
test.each([
  ['token=', 50_000],
  ['echo "a', 50_000],
  ['://a:', 50_000],
  [`${marker('BEGIN')} `, 10_000],
  [`a\n${marker('END')}`, 10_000],
  ['aB3', 3_000_000],
])(
  'a long run of %j is read to its end',
  async (unit, times) => {
    const { text } = await hideKeys(`${unit.repeat(times)}\n\nDB_PASSWORD=hunter2`)
    expect(text.slice(-16)).toBe('\nDB_PASSWORD=•••')
  },
  30_000,
)
