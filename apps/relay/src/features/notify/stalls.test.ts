import { expect, test } from 'vitest'
import { addWebPush, minutes, setNotifications, settled, stoppedClock } from '../../testing/channels.ts'
import { newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

async function setUp(language = 'en') {
  const relay = await startRelay({ clock: stoppedClock(Date.parse('2027-01-10T23:00:00Z')) })
  const ada = await relay.addUser('ada')
  await ada.patch('/settings', { remoteMode: true, awaySeconds: 0, language })
  await setNotifications(ada, { muteUpdates: true })
  const phone = await addWebPush(ada)
  const run = newRun()
  let sequence = 0
  const report = (progress) => ada.agent.post(`/runs/${run.id}/progress`, { run, sequence: ++sequence, ...progress })
  const stall = (kind, message) => report({ state: 'idle', stall: { id: `stall-of-${kind}`, kind, message } })
  return { relay, ada, phone, run, report, stall }
}

test.each([
  ['turn_ended', 'en', 'shop: Finished its turn'],
  ['error', 'en', 'shop: Stopped by an error'],
  ['terminal', 'zh-CN', 'shop: 正在终端等待'],
])('a stall of kind %s makes one urgent notification, though updates are muted', async (kind, language, title) => {
  const { relay, ada, phone, stall } = await setUp(language)
  await stall(kind, 'The **last** words')
  await stall(kind, 'The **last** words')
  const { notification } = await phone.push()
  expect(notification).toMatchObject({ title, body: 'The last words', navigate: `${relay.url}/r/${notification.tag}` })
  const page = await ada.get(`/notifications/page?about=update&id=${notification.tag}`)
  expect(page.body.notification.title).toBe(title)
  // Or the clock would pass the lease of a delivery that is still being recorded.
  await settled(relay)
  relay.clock.advance(minutes(60))
  await settled(relay)
  expect(phone.requests.map(({ headers }) => headers.urgency)).toEqual(['high'])
})

test('a run that is lost before its first step still says what happened', async () => {
  const { relay, ada, phone, run, report } = await setUp()
  await report({ state: 'working' })
  await ada.agent.post(`/runs/${run.id}/end`)
  relay.clock.advance(minutes(1))
  expect((await phone.push()).notification).toMatchObject({
    title: 'shop: Ended in mid-turn',
    body: 'Its client closed or was killed.',
  })
})

test('stalls in quiet hours are counted in the summary', async () => {
  const { relay, ada, phone, stall } = await setUp()
  await setNotifications(ada, { quietHours: { start: '22:00', end: '07:00', timeZone: 'UTC' } })
  await stall('turn_ended', 'Done')
  await stall('error', 'Rate limit')
  await settled(relay)
  expect(phone.requests).toEqual([])
  await setNotifications(ada, { quietHours: null })
  expect((await phone.push()).notification.title).toBe('1 agent stopped')
})
