// Other hosts run the hooks in Claude Code's settings and in Copilot CLI's folder.
import { readdirSync } from 'node:fs'
import { afterAll, expect, test } from 'vitest'
import { runCli, variablesFor } from '../support/cli.ts'
import { launchRelay } from '../support/relay-process.ts'

const relay = await launchRelay()
const ada = await relay.addUser('ada')
await ada.patch('/settings', { remoteMode: true })
afterAll(() => relay.remove())

const prompt = { hook_event_name: 'UserPromptSubmit', session_id: 'theirs', prompt: 'Paint it' }
const ofVsCode = { ...prompt, sessionId: 'theirs', timestamp: '2026-08-13T10:00:00.000Z' }
const noVariable = { CLAUDE_CODE_SESSION_ID: undefined }

async function leavesTraces(args, variables, event) {
  const env = { ...variablesFor(relay, ada), ...variables }
  const result = await runCli(['hook', ...args], { env, input: JSON.stringify(event) })
  expect(result).toEqual({ status: 0, stdout: '', stderr: '' })
  return readdirSync(env.HOME).length > 0
}

test.each([
  ['Devin', { ...noVariable, CLAUDE_PROJECT_DIR: '/shop', DEVIN_PROJECT_DIR: '/shop' }, prompt],
  ['a Devin that Claude Code has started', { CLAUDE_CODE_SESSION_ID: 'one' }, prompt],
  ['VS Code', noVariable, ofVsCode],
  ['Cursor', noVariable, { ...prompt, cursor_version: '3.18.0' }],
])("Claude Code's hooks neither act nor wait when %s runs them", async (_, variables, event) => {
  expect(await leavesTraces(['claude-code'], variables, event)).toBe(false)
  expect(await leavesTraces(['claude-code', '--wake'], variables, event)).toBe(false)
})

test.each([
  ['VS Code', {}],
  ['a VS Code that Copilot CLI has started', { COPILOT_CLI: '1' }],
])("Copilot CLI's hooks neither act nor wait when %s runs them", async (_, variables) => {
  for (const event of ['userPromptSubmitted', 'preToolUse', 'agentStop']) {
    expect(await leavesTraces(['copilot', event], variables, ofVsCode)).toBe(false)
  }
})

test('the same events count when their own client sends them', async () => {
  expect(await leavesTraces(['claude-code'], { CLAUDE_CODE_SESSION_ID: 'theirs' }, prompt)).toBe(true)
  const ofCopilot = { ...ofVsCode, timestamp: 1 }
  expect(await leavesTraces(['copilot', 'userPromptSubmitted'], { COPILOT_CLI: '1' }, ofCopilot)).toBe(true)
})
