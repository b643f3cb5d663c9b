import { expect, test } from 'vitest'
import { stepLine } from './steering.ts'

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
