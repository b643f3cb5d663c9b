import { expect, onTestFinished, test } from 'vitest'
import { connectOverHttp, openQuestion } from '../../../../../tests/support/mcp.ts'
import { answer, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

test('a note ends the wait of one call of its run, with a handle, and answers nothing', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const agent = await connectOverHttp({ url: relay.url, token: ada.agent.token, name: 'cloud', query: '?wait=7200' })
  onTestFinished(agent.close)
  const messages = ['Left?', 'Right?']
  const results = messages.map(async (message, index) => ({ index, ...(await agent.ask({ message })) }))
  const questions = await Promise.all(messages.map((message) => openQuestion(ada, message)))
  await ada.post(`/runs/${questions[0].run.id}/notes`, { text: 'Use tabs' })

  const { index, text, handle } = await Promise.race(results)
  expect(text).toMatch(/^WAITING: .*not approval.*ada is the user you work for.*Use tabs/s)
  const presence = async () => (await reread(ada, questions[index])).agent.state
  await expect.poll(presence).toBe('between_calls')
  const resumed = agent.ask({ resume: handle })
  await expect.poll(presence).toBe('waiting')
  for (const question of questions) await answer(ada, question, { text: 'Either' })
  for (const later of [await resumed, await results[1 - index]]) {
    expect(later.text).toMatch(/^ANSWERED/)
    expect(later.text).not.toContain('Use tabs')
  }
})
