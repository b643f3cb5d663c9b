import { expect, onTestFinished, test, vi } from 'vitest'
import { openConversation } from '../../conversation/index.ts'
import { createMachine } from '../../testing/machine.ts'
import { copilotAdapter } from './adapter.ts'
import { untilHookIsLogged } from './session-log.ts'

vi.mock('./session-log.ts', async (original) => ({ ...(await original()), untilHookIsLogged: vi.fn() }))

test.each([
  ['before any prompt does not wait', [], 0],
  ['in the middle of a turn waits', [{ type: 'turnStarted', task: 'Paint it', mark: 0 }], 1],
])('a session that ends %s for its log', async (_, events, waits) => {
  onTestFinished(() => void vi.clearAllMocks())
  const { environment } = createMachine({}, { variables: { COPILOT_CLI: '1' } })
  const identity = { clientName: 'copilot', session: 'one', directory: environment.directory }
  const conversation = openConversation(environment, { token: 'bk_made_up', client: {} }, identity)
  for (const event of events) conversation.store.apply(event)
  const fields = { sessionId: 'one', timestamp: 1, reason: 'user_exit' }
  const event = copilotAdapter.read(fields, { environment, flags: ['sessionEnd'] })
  await copilotAdapter.serve({ conversation, event })
  expect(untilHookIsLogged).toHaveBeenCalledTimes(waits)
  expect(conversation.store.read().phase).toBe('ended')
})
