import { awayAt } from '@beckon/contract/away'
import { expect, test } from 'vitest'
import { reportPresence } from './away.ts'
import { initialState } from './state.ts'

const stalled = { ...initialState, remoteMode: true, controls: [], phase: 'stuck' }

/** Follows one stall, which begins at 0 by a clock that jumps over each pause. Gives when the relay would notify. */
async function follow({ lastKey, lockedAt = Infinity, awaySeconds = 60, isDown = (_now) => false }) {
  const done = new AbortController()
  let now = 0
  let dueAt = awaySeconds * 1000
  let requests = 0
  const clock = {
    now: () => now,
    after(ms, callback) {
      now += ms
      queueMicrotask(callback)
      return () => {}
    },
  }
  async function call(_route, { body: { idleMs, locked } }) {
    if (isDown(now)) throw new Error('unreachable')
    requests++
    if (now < dueAt) dueAt = Math.max(now, awayAt(0, { awaySeconds, inputAt: now - idleMs, locked }))
    return { awaySeconds }
  }
  const store = { read: () => stalled, until: async (test) => (test(stalled) ? stalled : Promise.reject('over')) }
  const read = async () => ({ idleMs: now - lastKey(now), lagMs: 0, locked: now >= lockedAt })
  const reports = reportPresence({ client: { clock, call }, runId: 'run', store, read })
  await expect(reports.keepSending(() => true, done.signal)).rejects.toBe('over')
  return { dueAt, requests }
}

const hour = 3_600_000
const typingUntil = (end) => (now) => Math.min(now, end)

test.each([2, 60, 600])('after an hour of typing it is due %i s after the last key', async (awaySeconds) => {
  expect((await follow({ lastKey: typingUntil(hour), awaySeconds })).dueAt).toBe(hour + awaySeconds * 1000)
})

test('an hour of typing costs few requests', async () => {
  expect((await follow({ lastKey: typingUntil(hour) })).requests).toBeLessThan(150)
})

test('a key a second before it is due still puts it off', async () => {
  expect((await follow({ lastKey: (now) => (now < 59_000 ? 0 : 59_000) })).dueAt).toBe(119_000)
})

test('a locked screen is told within five seconds', async () => {
  expect((await follow({ lastKey: typingUntil(100_000), lockedAt: 100_001 })).dueAt).toBeLessThanOrEqual(105_001)
})

test('an outage of twenty seconds lets no notification through', async () => {
  const isDown = (now) => now > 25_000 && now < 45_000
  expect((await follow({ lastKey: typingUntil(200_000), isDown })).dueAt).toBe(260_000)
})
