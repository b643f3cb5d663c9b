import { expect, test } from 'vitest'
import { signIn } from '../support/api.ts'
import { createDesk } from '../support/desk.ts'
import { password } from '../support/relay-process.ts'
import { startClient } from './real-clients.ts'

const asking = (message) => [{ ours: true, tool: 'interactive_feedback', args: { message } }]

test('Claude Code, configured only by `up`, gets an answer, and starts the relay once that was killed', async () => {
  const desk = await createDesk()
  await desk.addUser('ada')
  expect((await desk.up()).status).toBe(0)
  const user = await signIn(desk.url, 'ada', password)

  const first = await startClient('claude-code', { home: desk.home, relay: desk, user, steps: asking('Ship it?') })
  await user.post(`/questions/${(await first.nextQuestion()).id}/answer`, { text: 'After lunch' })
  await first.finished
  expect(first.turns[1]).toContain('After lunch')

  // With no door to a relay, the client has to start one in its own namespace, which ends with it.
  await user.patch('/settings', { checkInSeconds: 2 })
  process.kill((await desk.status()).pid, 'SIGKILL')
  const second = await startClient('claude-code', { home: desk.home, user, steps: asking('Still there?') })
  await second.finished
  expect(second.turns[1]).toContain('This is not approval')
  expect((await desk.up()).status).toBe(0)
  expect((await user.get('/questions')).body.items.map(({ message }) => message)).toContain('Still there?')
})
