import { expect, test } from 'vitest'
import { asToken } from '../../../../../tests/support/api.ts'
import { expectDeliveries, minutes, setNotifications, startWithBark } from '../../testing/channels.ts'
import { createTestClock } from '../../testing/clock.ts'
import { ask, newRun, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { deleteToken } from '../accounts/index.ts'

test("revoking a token withdraws its questions and calls off its notifications, and no other token's", async () => {
  const { relay, ada, bark } = await startWithBark({ clock: createTestClock(Date.parse('2027-01-10T06:00:00Z')) })
  await setNotifications(ada, {
    remindAfterMinutes: null,
    quietHours: { start: '22:00', end: '07:00', timeZone: 'UTC' },
  })
  const other = await relay.addToken(ada)
  const questions = []
  for (const agent of [ada.agent, other]) {
    await agent.post('/updates', { message: 'Built', run: newRun() })
    questions.push(await ask(agent))
    await expectDeliveries(ada, questions.at(-1)).toMatchObject([{ reason: 'quiet_hours' }])
  }

  await ada.agent.delete('/tokens/current')

  expect((await reread(ada, questions[0])).state).toBe('withdrawn')
  expect((await bark.request()).json.title).toBe('A machine logged out of Beckon')
  relay.clock.advance(minutes(60))
  expect((await bark.request(1)).json.title).toBe('1 question waiting, 1 update')
})

test("revoking a token ends its runs, and no other token's", async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const runs = [newRun({ aliveSeconds: 600 }), newRun()]
  await ask(ada.agent, { run: runs[0] })
  await ask(await relay.addToken(ada), { run: runs[1] })
  await ada.agent.delete('/tokens/current')
  expect(await Promise.all(runs.map(async ({ id }) => (await ada.get(`/runs/${id}`)).body.live))).toEqual([false, true])
})

test('the questions of a token are withdrawn when it expires', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const { token } = (await ada.post('/tokens', { expiresInDays: 1 })).body
  const lifeSeconds = 3 * 24 * 3600
  const [lapsing, lasting] = [
    await ask(asToken(relay.url, token), { lifeSeconds }),
    await ask(ada.agent, { lifeSeconds }),
  ]
  relay.clock.advance(minutes(24 * 60))
  await expect.poll(async () => (await reread(ada, lapsing)).state).toBe('withdrawn')
  expect((await reread(ada, lasting)).state).toBe('open')
})

test('a revocation that a crash cut short is finished at the next start, over several batches', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  await Promise.all(Array.from({ length: 55 }, () => ask(ada.agent)))
  const [{ id }] = (await ada.get('/tokens')).body.items
  await relay.db.write((tx) => deleteToken(tx, ada.id, id))
  await relay.restart()
  await expect.poll(async () => (await ada.get('/questions?state=withdrawn&limit=100')).body.items.length).toBe(55)
})
