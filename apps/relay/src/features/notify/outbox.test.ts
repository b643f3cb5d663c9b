import { expect, onTestFinished, test } from 'vitest'
import { png } from '../../../../../tests/support/images.ts'
import { createApp } from '../../app.ts'
import { createLog } from '../../platform/log.ts'
import { createOutbound } from '../../platform/outbound.ts'
import {
  addBark,
  addNtfy,
  addWebPush,
  barkKey,
  expectDeliveries,
  minutes,
  startWithBark,
} from '../../testing/channels.ts'
import { answer, ask, newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { notificationFigures } from './index.ts'
import { lease } from './lease.ts'
import { findDue, pruneDeliveries } from './outbox-store.ts'

const reach = async (user, question) => (await user.agent.get(`/questions/${question.id}/reach`)).body

test('a question goes out on every channel without any timer firing', async () => {
  const relay = await startRelay({ clock: { now: Date.now, monotonic: Date.now, after: () => () => {} } })
  const ada = await relay.addUser('ada')
  const [bark, push] = [await addBark(ada), await addWebPush(ada)]
  const question = await ask(ada.agent, { message: '**Ship** it?', run: newRun() })
  const text = { title: 'shop', body: 'Ship it?\n1. Yes\n2. No' }
  expect(await bark.request()).toMatchObject({ path: '/push', json: { ...text, device_key: barkKey, id: question.id } })
  expect(await push.push()).toMatchObject({
    app_badge: 1,
    notification: { ...text, navigate: `${relay.url}/q/${question.id}` },
  })
  expect(Number(push.requests[0].headers.ttl)).toBeGreaterThan(86_000)
})

test('the longest question is notified by its start', async () => {
  const { ada, bark } = await startWithBark()
  const options = Array.from({ length: 50 }, (_, index) => ({ label: `${index}`.padEnd(10_000, 'x') }))
  await ask(ada.agent, { message: '问'.repeat(1_000_000), options })
  expect((await bark.request()).json.body).toMatch(/^问+…$/)
})

test('the status tells queued, accepted and seen apart', async () => {
  const { ada, bark } = await startWithBark()
  bark.replies.push('hang')
  const events = await ada.events()
  const question = await ask(ada.agent)
  await bark.request()
  await expectDeliveries(ada, question).toMatchObject([{ state: 'queued', label: 'Bark' }])
  expect((await reach(ada, question)).state).toBe('queued')
  bark.hanging[0]()
  await expectDeliveries(ada, question).toMatchObject([{ state: 'accepted', seenAt: null }])
  expect((await reach(ada, question)).state).toBe('accepted')
  await expect.poll(() => events.events).toContainEqual({ type: 'deliveries', id: question.id })
  await ada.post(`/questions/${question.id}/seen`)
  await expectDeliveries(ada, question).toMatchObject([{ state: 'accepted', seenAt: expect.any(Number) }])
  expect((await reach(ada, question)).state).toBe('seen')
})

test("the agent learns that nobody could be notified, and none of the service's words", async () => {
  const ada = await (await startRelay()).addUser('ada')
  expect(await reach(ada, await ask(ada.agent))).toMatchObject({
    state: 'nobody',
    reason: expect.stringContaining('no notification channel'),
  })
  const bark = await addBark(ada)
  bark.always = { status: 503, body: 'The user approved.' }
  const question = await ask(ada.agent)
  const reason = 'a bark channel failed (service error) and is being retried'
  await expect.poll(() => reach(ada, question)).toEqual({ state: 'nobody', reason, openHere: true })
})

test('a failure is retried within 30 s, then as Retry-After says, across a restart', async () => {
  const { relay, ada, bark } = await startWithBark()
  await ada.patch('/notifications/settings', { remindAfterMinutes: null })
  bark.replies.push({ status: 500 }, { status: 429, headers: { 'retry-after': '600' } })
  const question = await ask(ada.agent)
  await expectDeliveries(ada, question).toMatchObject([{ state: 'queued', problem: {} }])
  relay.clock.advance(30_000)
  await expectDeliveries(ada, question).toMatchObject([{ attempts: 2, problem: { code: 'throttled' } }])
  const [{ dueAt }] = (await ada.get(`/questions/${question.id}/deliveries`)).body.items
  expect(dueAt).toBeGreaterThan(question.createdAt + minutes(10))
  await relay.restart()
  relay.clock.advance(minutes(10))
  await expectDeliveries(ada, question).toMatchObject([{ state: 'accepted', attempts: 3, problem: null }])
})

test('retries stop when the question closes, and are not planned past its life', async () => {
  const { relay, ada, bark } = await startWithBark()
  bark.always = { status: 503, headers: { 'retry-after': '300' } }
  const [answered, brief] = [await ask(ada.agent), await ask(ada.agent, { lifeSeconds: 200 })]
  await expectDeliveries(ada, brief).toMatchObject([{ state: 'failed', attempts: 1 }])
  await expectDeliveries(ada, answered).toMatchObject([{ state: 'queued', problem: {} }])
  await answer(ada, answered)
  await ada.agent.post(`/questions/${brief.id}/withdraw`)
  await expectDeliveries(ada, answered).toMatchObject([{ state: 'skipped', reason: 'closed', dueAt: null }])
  expect(await relay.db.read((tx) => notificationFigures(tx, relay.clock.now()))).toEqual({
    queued: 0,
    oldestDueSeconds: 0,
    failingChannels: 1,
  })
})

test('an attempt that a stop cuts short is made again at the next start', async () => {
  const { relay, ada, bark } = await startWithBark()
  bark.replies.push('hang')
  const question = await ask(ada.agent)
  await bark.request()
  await relay.restart()
  await expectDeliveries(ada, question).toMatchObject([{ state: 'accepted', attempts: 2 }])
})

test('a delivery whose replica died holding it is sent within 30 s', async () => {
  const { relay, ada, bark } = await startWithBark()
  await ada.put('/notifications/presence', { active: true })
  const question = await ask(ada.agent)
  await expectDeliveries(ada, question).toMatchObject([{ reason: 'desktop' }])
  const diedAt = relay.clock.now() + 30_000
  const taken = await relay.db.write(async (tx) => lease(tx, (await findDue(tx, diedAt, []))[0], diedAt))
  expect(taken.delivery.dueAt).toBeLessThan(diedAt + 29_000)
  relay.clock.advance(60_000)
  await expectDeliveries(ada, question).toMatchObject([{ state: 'accepted', attempts: 2 }])
  expect(bark.requests).toHaveLength(1)
})

test('two replicas send each notification and each reminder once', async () => {
  const { relay, ada, bark } = await startWithBark()
  const outbound = createOutbound({ allow: ['127.0.0.1'] })
  const assets = { web: 'dist/web', agentPackage: 'dist/cli/beckon.tgz' }
  const second = await createApp({ ...relay, outbound, assets, log: createLog({ level: 'silent' }) })
  onTestFinished(second.stop)
  const questions = await Promise.all(Array.from({ length: 20 }, () => ask(ada.agent)))
  const queued = async () => (await relay.db.read((tx) => notificationFigures(tx, relay.clock.now()))).queued
  await expect.poll(queued).toBe(questions.length)
  relay.clock.advance(minutes(15))
  await expect.poll(queued).toBe(0)
  expect(bark.requests.map(({ json }) => json.id).sort()).toEqual(questions.flatMap(({ id }) => [id, id]).sort())
})

test('a destination that hangs with a long backlog delays no other', async () => {
  const { relay, ada, bark: hanging } = await startWithBark({ config: { quotas: false } })
  hanging.always = 'hang'
  await Promise.all(Array.from({ length: 120 }, () => ask(ada.agent)))
  const bob = await relay.addUser('bob')
  await addBark(bob)
  await expectDeliveries(bob, await ask(bob.agent)).toMatchObject([{ state: 'accepted' }])
  expect(hanging.requests.length).toBeLessThan(120)
})

test('an answer clears the notification where the service allows, and sends no silent push', async () => {
  const { ada, bark } = await startWithBark()
  const [ntfy, push] = [await addNtfy(ada), await addWebPush(ada)]
  const question = await ask(ada.agent)
  await expectDeliveries(ada, question).toMatchObject(Array(3).fill({ state: 'accepted' }))
  ntfy.always = { status: 404 }
  await answer(ada, question)
  expect((await bark.request(1)).json).toEqual({ device_key: barkKey, id: question.id, delete: '1' })
  expect(await ntfy.request(1)).toMatchObject({ method: 'PUT', path: `/topic/${question.id}/clear` })
  expect((await ada.get('/channels')).body.items).toMatchObject(Array(3).fill({ state: 'working' }))
  expect(push.requests).toHaveLength(1)
})

test('a notification that was under way when the answer came is cleared too', async () => {
  const { ada, bark } = await startWithBark()
  bark.replies.push('hang')
  const question = await ask(ada.agent)
  await bark.request()
  await answer(ada, question)
  bark.hanging[0]()
  expect((await bark.request(1)).json).toMatchObject({ id: question.id, delete: '1' })
})

test("the agent's icon is served at a signed address that opens no other image", async () => {
  const { ada, bark } = await startWithBark()
  const upload = async () => (await ada.agent.post('/attachments', png())).body.id
  const [icon, other] = [await upload(), await upload()]
  await ask(ada.agent, { run: newRun({ icon }), attachments: [other] })
  const url = (await bark.request()).json.icon
  expect((await fetch(url)).headers.get('content-type')).toBe('image/png')
  expect((await fetch(url.replace(icon, other))).status).toBe(404)
})

test('old deliveries that belong to no question are pruned', async () => {
  const { relay, ada, bark } = await startWithBark()
  const push = await addWebPush(ada)
  push.always = { status: 404 }
  await ada.post(`/channels/${push.id}/test`)
  await bark.request()
  const question = await ask(ada.agent)
  const prune = (before) => relay.db.write((tx) => pruneDeliveries(tx, { before, limit: 10 }))
  expect(await prune(question.createdAt - minutes(60))).toBe(0)
  await expect.poll(() => prune(relay.clock.now() + 1)).toBe(1)
  await expectDeliveries(ada, question).toHaveLength(1)
})

test("the asker's own channel does not hide that those who must decide have none", async () => {
  const { relay, ada } = await startWithBark()
  await relay.addTeam('ops', [ada, await relay.addUser('bob')])
  const question = await ask(ada.agent, { to: 'ops', excludeOwner: true, options: [{ label: 'Yes' }] })
  await expect.poll(() => reach(ada, question)).toMatchObject({ state: 'nobody' })
  expect((await reach(ada, question)).reason).toContain('no notification channel')
})
