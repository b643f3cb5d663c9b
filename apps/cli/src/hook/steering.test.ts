import { expect, test } from 'vitest'
import { lastLines, stepLine } from './steering.ts'

test.each([
  ['Bash', { command: 'redis-cli -a hunter2 ping' }, 'Bash: redis-cli -a ••• ping'],
  ['Write', { file_path: '/shop/a.ts', content: 'private' }, 'Write: a.ts'],
  ['Bash', { command: 'cat > .env <<E\nprivate\nE' }, 'Bash: cat > .env <<E …'],
  ['apply_patch', { command: '*** Begin Patch\n*** Add File: a.ts\n+private' }, 'apply_patch: a.ts'],
  ['mcp__db__insert', { row: 'private' }, 'db insert'],
  ['Bash', { command: 'x'.repeat(5000) }, `Bash: ${'x'.repeat(193)}…`],
  ['', null, 'A tool'],
])('a step of %s holds no content', async (tool, input, line) =>
  expect(await stepLine(tool, input, '/shop')).toBe(line),
)

test("a failed step's output is masked before it is cut to its last lines, and loses its colours", async () => {
  const key = `-----BEGIN PRIVATE KEY-----\n${'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n'.repeat(30)}`
  const output = `${'noise\n'.repeat(9000)}${key}-----END PRIVATE KEY-----\nAPI_\x1b[1mTOKEN=hunter2\r\n\x1b[31mFAIL\x1b[0m\n`
  const lines = await lastLines(output)
  expect(lines).toMatch(/\nAPI_TOKEN=•••\nFAIL$/)
  expect([lines.split('\n').length, lines.includes('MIIE')]).toEqual([20, false])
})
