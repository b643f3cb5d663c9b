import { expect, onTestFinished, test, vi } from 'vitest'
import { openConversation } from '../../conversation/index.ts'
import { createMachine } from '../../testing/machine.ts'
import { copilotAdapter } from './adapter.ts'

test.each([
  ['before any prompt does not wait', [], false],
  ['in the middle of a turn waits', [{ type: 'turnStarted', task: 'Paint it', mark: 0 }], true],
])('a session that ends %s for its log', async (_, events, waits) => {
  const { environment } = createMachine({}, { variables: { COPILOT_CLI: '1' } })
  const identity = { clientName: 'copilot', session: 'one', directory: environment.directory }
  const conversation = openConversation(environment, { token: 'bk_made_up', client: {} }, identity)
  for (const event of events) conversation.store.apply(event)
  const fields = { sessionId: 'one', timestamp: 1, reason: 'user_exit' }
  const event = copilotAdapter.read(fields, { environment, flags: ['sessionEnd'] })
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] })
  onTestFinished(() => void vi.useRealTimers())
  let waitedMs: number | undefined
  const serving = copilotAdapter.serve({ conversation, event }).finally(() => (waitedMs = performance.now()))
  while (waitedMs === undefined) await vi.advanceTimersToNextTimerAsync()
  await serving
  expect(waitedMs >= 3_000).toBe(waits)
  expect(conversation.store.read().phase).toBe('ended')
})
