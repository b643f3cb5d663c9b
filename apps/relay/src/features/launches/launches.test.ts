import { quotas } from '@beckon/contract'
import { expect, test } from 'vitest'
import { softPasskey } from '../../../../../tests/support/passkeys.ts'
import { dumpDatabase, outcome, tally } from '../../testing/accounts.ts'
import { addBark, minutes, settled, stoppedClock } from '../../testing/channels.ts'
import { newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

const task = { machineId: 'laptop', folder: '/src/shop', client: 'claude-code', prompt: 'Paint the shed' }
const keyed = (key) => ({ headers: { 'idempotency-key': key } })

async function scene() {
  const relay = await startRelay({ clock: stoppedClock() })
  const ada = await relay.addUser('ada', { admin: true })
  await ada.patch('/settings', { remoteMode: true })
  const described = { name: 'laptop', folders: ['/src/shop'], clients: ['claude-code'] }
  const watch = (more = {}, wait = 0, options = {}) =>
    ada.agent.post(`/machines/laptop/watch?wait=${wait}`, { ...described, ...more }, options)
  await watch()
  const run = newRun({ host: 'laptop' })
  const machine = {
    watch,
    requests: async (more?) => (await watch(more)).body.requests,
    take: async ({ id }, taker = 'one') => (await ada.agent.post(`/launches/${id}/take`, { taker })).body.seconds,
    report: async ({ id }, body = {}) => (await ada.agent.post(`/launches/${id}/outcome`, body)).body.state,
    hook: () => ada.agent.post(`/runs/${run.id}/progress`, { run, sequence: relay.clock.now(), state: 'working' }),
  }
  return {
    ...{ relay, ada, machine, run },
    launch: async (body = task, options = {}) => (await ada.post('/launches', body, options)).body,
    read: async ({ id }) => (await ada.get(`/launches/${id}`)).body,
    ofRun: async () => (await ada.get(`/runs/${run.id}/launcher`)).body,
    audited: async (action) => (await ada.get('/audit')).body.items.filter((entry) => entry.action === action),
  }
}

test('a launch ends the held request, and has started only once its hooks have reported', async () => {
  const { relay, machine, run, launch, read, audited, ofRun } = await scene()
  const held = machine.watch({}, 50)
  const made = await launch()
  expect(made).toMatchObject({ state: 'requested', runId: null, error: null })
  const { machineId: _, ...asked } = task
  expect((await held).body.requests).toEqual([{ kind: 'start', id: made.id, worktree: false, ...asked }])
  expect(await machine.requests({ known: [made.id] })).toEqual([])

  const started = { runId: run.id, terminal: 'claude attach 1' }
  expect(await machine.report(made, started)).toBe('requested')
  await machine.hook()
  expect(await machine.report(made, started)).toBe('started')
  expect(await read(made)).toMatchObject({ state: 'started', runId: run.id })
  expect(await ofRun()).toMatchObject({ launched: true, terminal: 'claude attach 1', launch: null })
  expect(await audited('launch.requested')).toMatchObject([{ actor: 'ada', detail: 'laptop: /src/shop (claude-code)' }])
  expect(await dumpDatabase(relay)).not.toContain(task.prompt)
})

test('double taps and retries through a restart make one launch, which one taker may start', async () => {
  const { relay, ada, machine, launch } = await scene()
  const made = await Promise.all([1, 2, 3].map(() => launch(task, keyed('k'))))
  expect(new Set(made.map(({ id }) => id)).size).toBe(1)
  const takers = ['a', 'b', 'c']
  const seconds = await Promise.all(takers.map((taker) => machine.take(made[0], taker)))
  expect(seconds.filter(Boolean)).toHaveLength(1)

  await relay.restart()
  expect((await launch(task, keyed('k'))).id).toBe(made[0].id)
  expect(outcome(await ada.post('/launches', { ...task, prompt: 'Other' }, keyed('k')))).toBe(
    '409 idempotency_conflict',
  )
  expect(await machine.requests()).toHaveLength(1)
  const again = await Promise.all(takers.map((taker) => machine.take(made[0], taker)))
  expect(again.map(Boolean)).toEqual(seconds.map(Boolean))
})

test('after ten minutes a launch fails for good, keeps its text and is told, even if it was taken', async () => {
  const { relay, ada, machine, run, launch, read } = await scene()
  const bark = await addBark(ada)
  const [taken, untaken] = [await launch(), await launch()]
  relay.clock.advance(minutes(9))
  expect(await machine.take(taken)).toBeGreaterThan(0)
  expect(await machine.take(taken)).toBeLessThan(60)

  relay.clock.advance(minutes(1))
  expect([await machine.requests(), await machine.take(taken), await machine.take(untaken)]).toEqual([[], 0, 0])
  await machine.hook()
  expect(await machine.report(taken, { runId: run.id })).toBe('failed')
  await expect.poll(() => read(untaken)).toMatchObject({ state: 'failed', cause: 'expired', prompt: task.prompt })
  expect((await ada.get('/launches')).body.items).toHaveLength(2)
  await expect
    .poll(() => bark.requests[0]?.json)
    .toMatchObject({ title: 'An agent did not start', url: `${relay.url}/agents` })
})

test('a launch can be cancelled until it is taken, and a retry does not bring it back', async () => {
  const { ada, machine, launch } = await scene()
  const [first, second] = [await launch(task, keyed('k')), await launch()]
  await machine.take(second)
  expect(outcome(await ada.delete(`/launches/${first.id}`))).toBe('204')
  expect(outcome(await ada.delete(`/launches/${second.id}`))).toBe('409 conflict')
  expect(await launch(task, keyed('k'))).toMatchObject({ state: 'failed', cause: 'cancelled', prompt: null })
  expect(await machine.take(first)).toBe(0)
})

test('with remote mode off a launch fails, since its hooks would not report', async () => {
  const { ada, machine, launch, read } = await scene()
  const earlier = await launch()
  await ada.patch('/settings', { remoteMode: false })
  expect(await launch()).toMatchObject({ state: 'failed', cause: 'remote_mode_off', prompt: task.prompt })
  expect(await machine.take(earlier)).toBe(0)
  expect(await read(earlier)).toMatchObject({ cause: 'remote_mode_off' })
})

test.each([
  [{ ...task, flags: ['--yolo'] }, 'flags'],
  [{ ...task, env: { A: '1' } }, 'env'],
  [{ ...task, runId: 'one' }, 'does not go with runId'],
  [{ ...task, folder: undefined }, 'folder: is required'],
  [{ ...task, prompt: ' ' }, 'must not be blank'],
])('a request that holds more or less than a task is refused: %#', async (body, cause) => {
  const { ada } = await scene()
  expect((await ada.post('/launches', body)).body.error.message).toContain(cause)
})

test('whoever requires a passkey to approve needs it to launch, but not for a retry', async () => {
  const { ada, machine, run } = await scene()
  const key = softPasskey()
  await key.add(ada)
  await key.confirmed(ada, 'PATCH', '/me/requirements', { passkeyToApprove: true })
  await machine.hook()
  const send = async (options, body = task) => outcome(await ada.post('/launches', body, options))
  expect(await send({}, { runId: run.id, prompt: 'Go on' })).toBe('403 passkey_required')
  expect(await send(await key.confirm(ada, 'POST /api/v1/pairings'))).toBe('403 passkey_required')
  const confirmed = await key.confirm(ada, 'POST /api/v1/launches', keyed('k').headers)
  expect([await send(confirmed), await send(confirmed)]).toEqual(['201', '201'])
  expect(await send({ headers: { ...confirmed.headers, 'idempotency-key': 'other' } })).toBe('403 passkey_required')
})

test('launches are limited by the hour', async () => {
  const { relay, ada } = await scene()
  const sent = Array.from({ length: quotas.launchesPerHour + 2 }, () => ada.post('/launches', task))
  expect(await tally(sent)).toEqual({ 201: quotas.launchesPerHour, '429 quota_exceeded': 2 })
  relay.clock.advance(minutes(60))
  expect(outcome(await ada.post('/launches', task))).toBe('201')
})

test('each newly allowed folder is told once', async () => {
  const { relay, ada, machine } = await scene()
  const bark = await addBark(ada)
  for (const _ of [1, 2]) await machine.watch({ folders: ['/src/shop', '/src/blog'] })
  await settled(relay)
  expect(bark.requests.map(({ json }) => json.body)).toEqual([expect.stringContaining('laptop: /src/blog')])
})

test('a machine goes offline when its request breaks, and goes with its token', async () => {
  const { relay, ada, machine } = await scene()
  const listed = async () => (await ada.get('/machines')).body.items
  const cut = new AbortController()
  machine.watch({ name: 'renamed' }, 50, { signal: cut.signal }).catch(() => {})
  const expected = { id: 'laptop', name: 'renamed', online: true, folders: ['/src/shop'], clients: ['claude-code'] }
  await expect.poll(listed).toEqual([expected])
  cut.abort()
  await expect
    .poll(() => dumpDatabase(relay).then((all) => JSON.parse(all).machines[0].onlineUntil))
    .toBeLessThan(relay.clock.now() + 10_000)
  relay.clock.advance(10_000)
  expect(await listed()).toMatchObject([{ online: false }])
  await ada.agent.delete('/tokens/current')
  expect(await listed()).toEqual([])
})

test('a run is continued by its own machine, one request at a time, and then can be ended', async () => {
  const { relay, ada, machine, run, launch, ofRun } = await scene()
  const elsewhere = newRun()
  await (await relay.addToken(ada)).post('/updates', { message: 'Hello', run: elsewhere })
  expect((await launch({ runId: elsewhere.id, prompt: 'Go on' })).error.message).toContain('beckon launcher allow')

  await machine.hook()
  const end = async () => outcome(await ada.post(`/runs/${run.id}/launcher/end`))
  expect(await end()).toBe('409 conflict')
  relay.clock.advance(1000)
  const goOn = () => ada.post('/launches', { runId: run.id, prompt: 'Go on' })
  expect(await tally([goOn(), goOn()])).toEqual({ 201: 1, '409 conflict': 1 })
  const [continued] = await machine.requests()
  expect(continued).toMatchObject({ kind: 'continue', runId: run.id, prompt: 'Go on' })
  expect(await machine.report(continued), 'what the hooks said before does not count').toBe('requested')
  await machine.hook()
  expect(await machine.report(continued)).toBe('started')

  relay.clock.advance(1000)
  expect([await end(), await end()]).toEqual(['200', '200'])
  expect((await ofRun()).ending).toMatchObject({ state: 'requested' })
  const requests = await machine.requests()
  expect(requests).toMatchObject([{ kind: 'end', runId: run.id }])
  await ada.patch('/settings', { remoteMode: false })
  expect(await machine.take(requests[0]), 'with remote mode off too').toBeGreaterThan(0)
  await machine.report(requests[0])
  expect(await ofRun()).toMatchObject({ launched: true, ending: null })
})
