import { expect, test } from 'vitest'
import { budgetSeconds } from './ask.ts'

test.each([
  ['claude-code', true, 50],
  ['codex-mcp-client', true, 280],
  ['gemini-cli-mcp-client', false, 570],
  ['Visual Studio Code', true, 3_600],
  ['cursor-vscode', true, 25],
  ['opencode', true, 3_600],
  ['opencode', false, 50],
  ['copilot-cli', true, 3_600],
  ['constructor', false, 50],
  [undefined, false, 50],
])('%s, taking progress: %s, waits %i s', (client, takesProgress, seconds) => {
  expect(budgetSeconds({ client, takesProgress, waitSeconds: undefined })).toBe(seconds)
})

test('a budget that the user set replaces the client’s, up to the longest life of a question', () => {
  const cursor = { client: 'cursor-vscode', takesProgress: false }
  expect(budgetSeconds({ ...cursor, waitSeconds: 86_100 })).toBe(86_100)
  expect(budgetSeconds({ ...cursor, waitSeconds: 1e12 })).toBe(30 * 86_400)
})
