import { expect, onTestFinished } from 'vitest'
import { startPushService, startService } from '../../../../tests/support/push.ts'
import { leaseMs } from '../features/notify/lease.ts'
import { createTestClock } from './clock.ts'
import { startRelay } from './relay.ts'

export const barkKey = 'ExampleDeviceKey123456'

/** Adds a channel, and gives its stand-in with the channel's `id`. `describe` makes the body from the stand-in. */
export async function addChannelAt(user, describe, start = startService) {
  const service = await start()
  onTestFinished(service.close)
  const reply = await user.post('/channels', describe(service))
  expect(reply.status, JSON.stringify(reply.body)).toBe(201)
  return Object.assign(service, { id: reply.body.id })
}

export const addBark = (user, extra = {}) =>
  addChannelAt(user, ({ url }) => ({ kind: 'bark', url: `${url}/${barkKey}`, ...extra }))

export const addNtfy = (user, extra = {}) =>
  addChannelAt(user, ({ url }) => ({ kind: 'ntfy', url: `${url}/topic`, ...extra }))

export const addSlack = (user, extra = {}) =>
  addChannelAt(
    user,
    ({ url }) => ({ kind: 'webhook', format: 'slack', url, ...extra }),
    () => startService({ status: 200, body: 'ok' }),
  )

export const addWebPush = (user, extra = {}) =>
  addChannelAt(user, ({ subscription }) => ({ kind: 'webpush', subscription, ...extra }), startPushService)

/** A relay with one user, who has a Bark channel. */
export async function startWithBark(options?) {
  const relay = await startRelay(options)
  const ada = await relay.addUser('ada')
  return { relay, ada, bark: await addBark(ada) }
}

export async function setNotifications(user, settings) {
  const reply = await user.patch('/notifications/settings', settings)
  expect(reply.status, JSON.stringify(reply.body)).toBe(200)
}

/** Polls a question's deliveries: its first notifications, or with `reminder` its reminders. */
export function expectDeliveries(user, question, { reminder = false } = {}) {
  return expect.poll(async () =>
    (await user.get(`/questions/${question.id}/deliveries`)).body.items.filter((item) => item.reminder === reminder),
  )
}

export const minutes = (count) => count * 60_000

/** A clock that stands still until it is moved, for rules whose window a slow machine could outlast. */
export function stoppedClock(start = Date.now()) {
  let now = start
  const timers = createTestClock()
  const advance = (ms) => {
    now += ms
    timers.advance(ms)
  }
  return { ...timers, now: () => now, monotonic: () => now, advance }
}

/** Waits until nothing is due or under way, on a relay whose clock is stopped. */
export async function settled(relay) {
  const now = relay.clock.now()
  const busy = async () => {
    const rows = await relay.db.read(async ({ orm, tables }) => orm.select().from(tables.deliveries))
    const isLeased = ({ dueAt, reason }) => dueAt === now + leaseMs && (reason === null || reason === 'burst')
    return rows.filter((row) => row.dueAt !== null && (row.dueAt <= now || isLeased(row)))
  }
  await expect.poll(busy, { interval: 2 }).toEqual([])
}
