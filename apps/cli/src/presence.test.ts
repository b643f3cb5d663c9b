import { spawn } from 'node:child_process'
import { expect, onTestFinished, test } from 'vitest'
import { readEnvironment } from './connection/index.ts'
import { hasJustTyped, isFreshKey } from './presence.ts'

test.each([
  ['codex --no-daemon', 1, 60, true],
  ['node /usr/bin/gemini -i Paint', 9, 60, true],
  ['opencode --prompt Paint', 1, 2, true],
  ['opencode --prompt Please run the tests', 1, 2, true],
  ['node /usr/bin/gemini -i Now review it', 1, 2, true],
  ['opencode', 2, 1, false],
  ['opencode', 30, 60, false],
  ['codex exec Paint', 1, 60, false],
  ['codex app-server --listen unix://', 1, 60, false],
  ['node /usr/bin/gemini -p Paint', 1, 60, false],
  ['node /usr/bin/gemini --acp', 1, 60, false],
  ['opencode run Paint', 1, 60, false],
  ['opencode serve', 1, 60, false],
])('in `%s`, a key %i s ago and a report %i s ago show a person: %s', (command, key, report, expected) =>
  expect(isFreshKey(command, Date.now() - key * 1000, Date.now() - report * 1000)).toBe(expected),
)

test('nobody has typed at a client that has no terminal, or is gone', async () => {
  const client = spawn('sleep', ['60'], { detached: true })
  onTestFinished(() => void client.kill())
  expect(await hasJustTyped(readEnvironment(), client.pid, 0)).toBe(false)
  await new Promise((resolve) => client.on('exit', resolve).kill())
  expect(await hasJustTyped(readEnvironment(), client.pid, 0)).toBe(false)
})
