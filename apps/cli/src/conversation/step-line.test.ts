import { expect, test } from 'vitest'
import { mask, stepLine } from './step-line.ts'

test.each([
  ['API_TOKEN=hunter2 npm test', 'API_TOKEN=••• npm test'],
  ['export AWS_SECRET_ACCESS_KEY="a b"; ls', 'export AWS_SECRET_ACCESS_KEY=•••; ls'],
  ['PGPASSWORD=hunter2 psql', 'PGPASSWORD=••• psql'],
  ['deploy --password hunter2 --api-key=abc', 'deploy --password ••• --api-key=•••'],
  ['curl -H "Authorization: Bearer abc.def" x', 'curl -H "Authorization: Bearer •••" x'],
  ["curl -H 'X-Api-Key: abc' -u ada:hunter2 x", "curl -H 'X-Api-Key: •••' -u ada:••• x"],
  ['git clone https://ada:hun@ter2@host/x', 'git clone https://ada:•••@host/x'],
  ['curl host/?access_token=abc&page=2', 'curl host/?access_token=•••&page=2'],
  ['{"password": "hunter2"}', '{"password": •••}'],
  ['mysql -u root -phunter2 shop', 'mysql -u root -p••• shop'],
  ['use sk-ant-made-up-key-for-a-test', 'use •••'],
  ['echo Zm9vYmFyMTIzNDU2Nzg5MGFiY2RlZkdISUo', 'echo •••'],
])('%s is shown as %s', (text, shown) => expect(mask(text)).toBe(shown))

test.each([
  'mkdir -p src/tokens && git log --author=ada',
  'cat src/token-store.ts',
  'Basic support for tokenizer=fast',
])('%s is left alone', (text) => expect(mask(text)).toBe(text))

test.each([
  ['Write', { file_path: '/shop/a.ts', content: 'private' }, 'Write: a.ts'],
  ['Bash', { command: 'cat > .env <<E\nprivate\nE' }, 'Bash: cat > .env <<E …'],
  ['apply_patch', { command: '*** Begin Patch\n*** Add File: a.ts\n+private' }, 'apply_patch: a.ts'],
  ['mcp__db__insert', { row: 'private' }, 'db insert'],
  ['Bash', { command: 'x'.repeat(5000) }, `Bash: ${'x'.repeat(193)}…`],
  ['', null, 'A tool'],
])('a step of %s holds no content', (tool, input, line) => expect(stepLine(tool, input, '/shop')).toBe(line))
