import { expect, test } from 'vitest'
import { seedHistory } from '../../testing/history.ts'
import { startTeamRelay } from '../../testing/teams.ts'

/**
 * A scan rests on the clock after each window. This clock stands still, so the periodic jobs, which wait a second or
 * more, never come round. It counts the shorter waits, and ends them only while it is not held.
 */
function createHeldClock() {
  const start = Date.now()
  let waiting = []
  const clock = {
    rests: 0,
    now: () => start,
    monotonic: () => start,
    after(ms, callback) {
      if (ms === 0 || ms >= 1_000) return () => {}
      clock.rests++
      if (waiting) waiting.push(callback)
      else setImmediate(callback)
      return () => {}
    },
    release() {
      for (const callback of waiting) callback()
      waiting = undefined
    },
  }
  return clock
}

/** A relay on which ada's 1,000 questions went to her team. */
async function startWithHistory() {
  const clock = createHeldClock()
  const world = await startTeamRelay({ clock })
  await seedHistory(world.relay.db, { owner: world.ada, count: 1_000, recipient: world.team })
  return { ...world, clock }
}

/** Holds an export after its first window, does `meanwhile`, and gives the number of questions that it ends with. */
async function exportAround({ relay, bob, clock }, query, meanwhile) {
  const response = await fetch(`${relay.url}/api/v1/history/export.json${query}`, { headers: bob.headers })
  let text = ''
  async function readBody() {
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) text += chunk
  }
  const read = readBody()
  await expect.poll(() => text.split('\n{').length - 1).toBe(100)
  await meanwhile()
  clock.release()
  await read
  return JSON.parse(text).length
}

test('a scan reads a bounded window at a time, and other requests are served between them', async () => {
  const world = await startWithHistory()
  const exported = await exportAround(world, '?search=step', async () => {
    expect((await world.ada.get('/me')).status).toBe(200)
  })
  expect(exported).toBe(1_000)
  expect(world.clock.rests).toBe(10)
})

test.each(['/history?search=absent', '/history/export.csv?search=absent'])(
  'the relay stops reading for %s when the connection closes',
  async (path) => {
    const { ada, eve, clock } = await startWithHistory()
    const abort = new AbortController()
    const request = ada.get(path, { signal: abort.signal })
    await expect.poll(() => clock.rests).toBe(1)
    abort.abort()
    await expect(request).rejects.toMatchObject({ name: 'AbortError' })
    // By the time that it answers this, the relay has seen the connection close.
    await ada.get('/me')
    clock.release()

    // Scans take turns, so one that went on would read a window between each two of these, which have one each.
    for (let turn = 0; turn < 10; turn++) await eve.get('/history')
    const windowsOfAborted = clock.rests - 10
    // The second was already waiting for its turn.
    expect(windowsOfAborted).toBe(2)

    const before = clock.rests
    expect((await ada.get(path)).status).toBe(200)
    expect(clock.rests - before).toBe(10)
  },
)

test("a scan under way stops at a team's questions when its caller leaves the team", async () => {
  const world = await startWithHistory()
  const { bob, team, clock } = world
  expect(await exportAround(world, '', () => bob.delete(`/teams/${team.id}/members/${bob.id}`))).toBe(100)
  expect(clock.rests).toBe(2)
})
