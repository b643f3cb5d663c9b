import { expect, test } from 'vitest'
import { ask } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

async function opens(user, fields = {}) {
  const { id } = await ask(user.agent, fields)
  return (await user.agent.get(`/questions/${id}/reach`)).body.openHere ?? false
}

test("a question is to open in the browser only if it is the user's own and nothing else would show it", async () => {
  const relay = await startRelay()
  const [ada, bo] = [await relay.addUser('ada'), await relay.addUser('bo')]
  await relay.addTeam('web', [ada, bo])
  expect(await opens(ada)).toBe(true)
  expect(await opens(ada, { to: 'bo' })).toBe(false)

  await bo.patch('/notifications/settings', { paused: true })
  expect(await opens(bo)).toBe(false)

  const app = await ada.events()
  await expect.poll(() => app.events).toMatchObject([{ type: 'hello' }])
  expect(await opens(ada)).toBe(false)
})

test('open_browser turns it off', async () => {
  const relay = await startRelay({ config: { openBrowser: false } })
  expect(await opens(await relay.addUser('ada'))).toBe(false)
})
