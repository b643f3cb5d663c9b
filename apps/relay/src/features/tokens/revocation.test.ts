import { expect, test } from 'vitest'
import { expectDeliveries, minutes, setNotifications, startWithBark } from '../../testing/channels.ts'
import { createTestClock } from '../../testing/clock.ts'
import { ask, newRun, reread } from '../../testing/questions.ts'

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
  relay.clock.advance(minutes(60))
  expect((await bark.request()).json.title).toBe('1 question waiting, 1 update')
})
