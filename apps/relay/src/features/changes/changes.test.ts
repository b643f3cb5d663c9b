import { expect, test } from 'vitest'
import { stoppedClock } from '../../testing/channels.ts'
import { newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

const diff = { patch: '+a line', warnings: [], from: 1, late: false, shared: false, olderCommits: false }

async function setUp() {
  const relay = await startRelay({ clock: stoppedClock(Date.parse('2027-01-10T12:00:00Z')) })
  const ada = await relay.addUser('ada')
  await ada.patch('/settings', { remoteMode: true })
  const run = newRun({ aliveSeconds: 3600 })
  const path = `/runs/${run.id}`
  await ada.agent.post(`${path}/progress`, { run, sequence: 1, state: 'working' })
  return {
    relay,
    ada,
    run,
    path,
    ask: async (query = '') => (await ada.get(`${path}/changes${query}`)).body,
    watch: async (changes = [], wait = 50) =>
      (await ada.agent.post(`${path}/watch?wait=${wait}`, { known: { remoteMode: true, changes } })).body.changes,
    rows: () => relay.db.read(({ orm, tables }) => orm.select().from(tables.changeRequests)),
  }
}

test("a request reaches the run's watch, only its own token can reply, and nothing is kept", async () => {
  const { relay, ada, ask, watch, rows } = await setUp()
  const watching = watch()
  const asking = ask('?since=turn')
  const [{ id, since }] = await watching
  expect(since).toBe('turn')
  expect((await (await relay.addToken(ada)).put(`/changes/${id}`, { diff })).status).toBe(404)
  expect((await ada.agent.put(`/changes/${id}`, { diff })).status).toBe(204)
  expect(await asking).toEqual({ diff })
  expect([await rows(), await watch([id], 0)]).toEqual([[], undefined])
})

test('no browser or proxy may keep a diff, or the steps of a run', async () => {
  const { ada, path, watch } = await setUp()
  const asking = ada.get(`${path}/changes`)
  await ada.agent.put(`/changes/${(await watch())[0].id}`, { diff })
  for (const { headers } of [await asking, await ada.get(`${path}/steps`)])
    expect(headers.get('cache-control')).toBe('no-store')
})

test('a machine that stays silent is said to, and few requests wait at once', async () => {
  const { relay, ask, rows } = await setUp()
  const asking = Array.from({ length: 5 }, () => ask())
  await expect.poll(rows).toHaveLength(5)
  expect((await ask()).error.code).toBe('rate_limited')
  relay.clock.advance(25_000)
  expect(await Promise.all(asking)).toEqual(Array(5).fill({ problem: 'no_answer' }))
  expect(await rows()).toEqual([])
})

test('it says at once that the machine is offline, that the run has ended, or that remote mode is off', async () => {
  const { relay, ada, path, ask } = await setUp()
  await ada.agent.post(`${path}/watch`, { watcher: { id: 'one', sequence: 1 } })
  relay.clock.advance(3601_000)
  expect(await ask()).toEqual({ problem: 'offline' })
  await ada.agent.post(`${path}/end`)
  expect(await ask()).toEqual({ problem: 'ended' })
  await ada.patch('/settings', { remoteMode: false })
  expect(await ask()).toEqual({ problem: 'remote_off' })
})

test("an ended run's request goes to its machine's launcher, while that is up", async () => {
  const { relay, ada, run, path, ask } = await setUp()
  await ada.agent.post(`${path}/end`)
  const launcher = (wait) =>
    ada.agent.post(`/machines/desk/watch?wait=${wait}`, { name: 'desk', folders: [], clients: [] })
  await launcher(0)
  const asking = ask()
  const [request] = (await launcher(50)).body.requests
  expect(request).toMatchObject({ kind: 'changes', runId: run.id, since: 'run' })
  await ada.agent.put(`/changes/${request.id}`, { diff })
  expect(await asking).toEqual({ diff })
  relay.clock.advance(120_000)
  expect(await ask()).toEqual({ problem: 'offline' })
})
