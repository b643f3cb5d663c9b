import { readdirSync } from 'node:fs'
import { afterAll, expect, test } from 'vitest'
import { runCli, variablesFor } from '../support/cli.ts'
import { launchRelay } from '../support/relay-process.ts'

const relay = await launchRelay()
const ada = await relay.addUser('ada')
await ada.patch('/settings', { remoteMode: true })
afterAll(() => relay.remove())

const stop = { hook_event_name: 'Stop', session_id: 'one' }
const hook = (env, event) => runCli(['hook', 'claude-code'], { env, input: JSON.stringify(event) })

test.each([
  ['VS Code', { timestamp: '2026-08-13T10:00:00.000Z' }],
  ['Cursor', { cursor_version: '3.18.0' }],
])("Claude Code's hook does nothing when %s runs it", async (_, mark) => {
  const env = variablesFor(relay, ada)
  expect(await hook(env, { ...stop, ...mark })).toEqual({ status: 0, stdout: '', stderr: '' })
  expect(readdirSync(env.HOME)).toEqual([])
  expect((await hook(env, stop)).stdout).toContain('interactive_feedback')
})
