import { expect, test } from 'vitest'
import { addWebPush, setNotifications, settled, stoppedClock } from '../../testing/channels.ts'
import { ask, newRun, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

async function setUp() {
  const relay = await startRelay({ clock: stoppedClock(Date.parse('2027-01-10T23:00:00Z')) })
  const ada = await relay.addUser('ada')
  await ada.patch('/settings', { remoteMode: true, awaySeconds: 0 })
  let sequence = 0
  function agent(context = {}) {
    const run = newRun({ aliveSeconds: 3600, ...context })
    const path = `/runs/${run.id}`
    const report = (progress) => ada.agent.post(`${path}/progress`, { run, sequence: ++sequence, ...progress })
    const stall = (kind, message = kind) =>
      report({
        state: kind === 'turn_ended' ? 'idle' : 'stuck',
        stall: { id: message.replace(/\W/g, ''), kind, message },
      })
    return { run, path, report, stall }
  }
  const list = async () => (await ada.get('/reports')).body.items
  return { relay, ada, agent, list, inbox: async () => (await list()).map(({ start }) => start) }
}

test('each run has one row, for its latest report, and Done takes only those that it names', async () => {
  const { ada, agent, list, inbox } = await setUp()
  const { path, stall, report } = agent()
  await stall('turn_ended', 'First')
  await report({ state: 'working' })
  await stall('turn_ended', 'Second')
  const [shown, ...others] = await list()
  expect([shown, others]).toMatchObject([{ start: 'Second', earlier: 1, run: { project: 'shop' } }, []])
  expect((await ada.get(`/reports/${shown.id}`)).body).toMatchObject({ waits: true, earlier: [{ message: 'First' }] })

  await stall('turn_ended', 'Third')
  await ada.post('/reports/done', { ids: [shown.id] })
  expect(await list()).toMatchObject([{ start: 'Third', earlier: 1 }])
  await ada.post('/reports/done', { ids: (await list()).map(({ id }) => id) })
  expect(await inbox()).toEqual(['First'])
  expect((await ada.get(path)).body.waiting).toMatchObject({ kind: 'turn_ended' })
  await ada.post('/reports/done', { ids: (await list()).map(({ id }) => id) })
  await stall('turn_ended', 'Third')
  expect([await inbox(), (await ada.get(path)).body.waiting]).toEqual([[], null])
})

test('history finds final reports by their words, and deletes none that waits', async () => {
  const { relay, ada, agent, list } = await setUp()
  const [shop, bank] = [agent(), agent({ project: 'bank' })]
  await shop.stall('turn_ended', 'Rounding is **fixed**')
  relay.clock.advance(1000)
  await ask(ada.agent, { message: 'Keep the rounding?', run: shop.run })
  relay.clock.advance(1000)
  await bank.stall('error', 'Rounding error')
  await bank.stall('turn_ended', 'Ledger migrated')
  const found = async (query = '', user = ada) =>
    (await user.get(`/history?${query}`)).body.items.map((one) => one.excerpt)

  const all = ['Ledger migrated', 'Keep the rounding?', 'Rounding is **fixed**']
  expect(await found()).toEqual(all)
  const { items, next } = (await ada.get('/history?limit=1')).body
  expect(items).toMatchObject([{ kind: 'report', state: 'reported', owner: 'ada', run: { project: 'bank' } }])
  expect(await found(`cursor=${next}`)).toEqual(all.slice(1))
  expect(await found('search=rounding')).toEqual(all.slice(1))
  expect(await found('search="is fixed"')).toEqual(all.slice(2))
  expect(await found('project=bank')).toEqual(all.slice(0, 1))
  expect((await ada.get('/history/projects')).body.items).toEqual(['bank', 'shop'])
  expect(await found('', await relay.addUser('bob'))).toEqual([])
  expect((await ada.get('/history/export.json')).body).toMatchObject([{ message: 'Keep the rounding?' }])

  const [fixed, migrated] = await list()
  await ada.agent.post(`${bank.path}/end`)
  await ada.post('/reports/done', { ids: [fixed.id] })
  expect((await ada.delete(`/history/${migrated.id}`)).status).toBe(409)
  expect((await ada.delete(`/history/${fixed.id}`)).status).toBe(204)
  expect([await found(), (await ada.get(shop.path)).body.lastUpdate]).toEqual([all.slice(0, 2), null])
  await ada.delete('/history')
  expect(await found()).toEqual(all.slice(0, 2))
})

test("nobody else reads a user's report, or marks it done", async () => {
  const { relay, agent, list, inbox } = await setUp()
  await agent().stall('turn_ended', 'Private')
  const [{ id }] = await list()
  const bob = await relay.addUser('bob')
  await bob.post('/reports/done', { ids: [id] })
  expect([(await bob.get('/reports')).body.items, (await bob.get(`/reports/${id}`)).status]).toEqual([[], 404])
  expect(await inbox()).toEqual(['Private'])
})

test.each(['error', 'terminal'])('a stall of kind %s leaves when the agent works again', async (kind) => {
  const { agent, inbox } = await setUp()
  const { stall, report } = agent()
  await stall(kind)
  expect(await inbox()).toEqual([kind])
  await report({ state: 'working' })
  expect(await inbox()).toEqual([])
})

test('a death waits until the run is back, and a report outlasts its run', async () => {
  const { relay, ada, agent, list } = await setUp()
  const [killed, finished] = [agent(), agent()]
  await killed.report({ state: 'working' })
  await finished.stall('turn_ended')
  for (const { path } of [killed, finished]) await ada.agent.post(`${path}/end`)
  relay.clock.advance(60_000)
  const kinds = async () => (await list()).map(({ kind }) => kind)
  await expect.poll(kinds).toEqual(['turn_ended', 'lost'])
  await killed.report({ state: 'idle' })
  expect(await kinds()).toEqual(['turn_ended'])
})

test('a report that an earlier release stored is in history, and not in the inbox', async () => {
  const { relay, ada, agent, inbox } = await setUp()
  const { run, report } = agent()
  await report({ state: 'idle' })
  const content = { stall: 'turn_ended', message: 'Old', bytes: 3, attachments: [], warnings: [] }
  await relay.db.write(({ orm, tables }) =>
    orm.insert(tables.updates).values({ id: 'old', runId: run.id, createdAt: 1, ...content }),
  )
  expect([await inbox(), (await ada.get('/history')).body.items]).toMatchObject([[], [{ excerpt: 'Old' }]])
})

test('a note deals with a report or an error, but not with a prompt at the terminal', async () => {
  const { ada, agent, inbox } = await setUp()
  for (const kind of ['turn_ended', 'error', 'terminal']) {
    const { path, stall } = agent()
    await stall(kind)
    await ada.post(`${path}/notes`, { text: 'Go on' })
  }
  expect(await inbox()).toEqual(['terminal'])
})

test('a note leaves the reports that came after it was written', async () => {
  const { ada, agent, list } = await setUp()
  const { path, stall } = agent()
  await stall('turn_ended', 'Read')
  const [{ createdAt }] = await list()
  await stall('turn_ended', 'Unread')
  await ada.post(`${path}/notes`, { text: 'Go on', readUntil: createdAt })
  expect(await list()).toMatchObject([{ start: 'Unread', earlier: 0 }])
})

test("a typed prompt clears its run's report and its questions to that person alone, once", async () => {
  const { relay, ada, agent, inbox } = await setUp()
  await relay.addTeam('ops', [ada, await relay.addUser('bob')])
  const [{ run, stall, report }, other] = [agent(), agent()]
  await stall('turn_ended', 'Read')
  await other.stall('turn_ended', 'Unread')
  const asked = [{ run }, { run, to: 'ops', message: 'For the team' }, { run: other.run, message: 'Another' }]
  const questions = await Promise.all(asked.map((body) => ask(ada.agent, body)))
  await report({ sequence: 100, state: 'working', typed: true })
  questions.push(await ask(ada.agent, { run, message: 'Asked since' }))
  await report({ sequence: 100, state: 'working', typed: true })

  const states = await Promise.all(questions.map(async (question) => (await reread(ada, question)).state))
  expect([states, await inbox()]).toEqual([['withdrawn', 'open', 'open', 'open'], ['Unread']])
})

test('a report that was dealt with is not told, and a push counts all that waits', async () => {
  const { relay, ada, agent } = await setUp()
  const phone = await addWebPush(ada)
  await setNotifications(ada, { quietHours: { start: '22:00', end: '07:00', timeZone: 'UTC' } })
  const { stall, report } = agent()
  await stall('turn_ended')
  await settled(relay)
  await report({ state: 'working', typed: true })
  await setNotifications(ada, { quietHours: null })
  await settled(relay)
  expect(phone.requests).toEqual([])

  await ask(ada.agent)
  await phone.push()
  await agent().stall('error')
  expect((await phone.push(1)).app_badge).toBe(2)
})
