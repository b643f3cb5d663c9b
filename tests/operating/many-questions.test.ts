import { limits } from '@beckon/contract'
import { expect, onTestFinished, test } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'

test('changes to many questions at once fit in a heap that their texts do not', async () => {
  const relay = await launchRelay({ env: { NODE_OPTIONS: '--max-old-space-size=96' } })
  onTestFinished(() => relay.remove())
  const [root, ada] = [await relay.addUser('root', { admin: true }), await relay.addUser('ada')]
  const team = (await root.post('/teams', { name: 'ops' })).body
  await root.post(`/teams/${team.id}/members`, { name: 'ada' })
  // One wide character makes each text take 2 MB of heap, for 1 MB of disk.
  const message = '问'.padEnd(limits.message, 'a')
  const run = { id: 'run', aliveSeconds: 600 }
  let id: string
  for (let count = 0; count < 45; count++) ({ id } = (await ada.agent.post('/questions', { message, run })).body)

  expect((await ada.agent.post('/runs/run/end')).status).toBe(204)
  expect((await ada.patch('/escalation', { cover: 'ops', away: true })).status).toBe(200)
  expect((await ada.agent.delete('/tokens/current')).status).toBe(204)
  expect((await root.delete(`/users/${ada.id}`)).status).toBe(204)

  const { state, agent, recipients } = (await root.get(`/questions/${id}`)).body
  expect({ state, agent, recipients }).toMatchObject({
    state: 'withdrawn',
    agent: { runEnded: true },
    recipients: [{ name: 'ops' }],
  })
})
