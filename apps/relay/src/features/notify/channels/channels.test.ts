import { expect, test } from 'vitest'
import { apiCaller, signIn } from '../../../../../../tests/support/api.ts'
import { createSubscriber } from '../../../../../../tests/support/push.ts'
import { createOutbound } from '../../../platform/outbound.ts'
import {
  addBark,
  addNtfy,
  addSlack,
  addWebPush,
  barkKey,
  expectDeliveries,
  startWithBark,
} from '../../../testing/channels.ts'
import { ask } from '../../../testing/questions.ts'
import { startRelay } from '../../../testing/relay.ts'

const listed = async (user, query = '') => (await user.get(`/channels${query}`)).body.items
const pushTo = (endpoint) => ({ kind: 'webpush', subscription: createSubscriber(endpoint).subscription })

test('a channel that cannot work, or may not be reached, is refused with its fix', async () => {
  const resolve = async () => [{ address: '192.168.1.20', family: 4 }]
  const relay = await startRelay({ outbound: createOutbound({ allow: [], resolve }) })
  const ada = await relay.addUser('ada')
  const onChineseScreen = apiCaller(relay.url, { ...ada.headers, 'beckon-language': 'zh-CN' })
  const badKeys = { endpoint: 'https://fcm.googleapis.com/a', keys: { p256dh: 'B'.repeat(87), auth: 'a'.repeat(22) } }
  const cases = [
    [{ kind: 'pigeon', url: 'x' }, 'invalid_request', 'kind'],
    [{ kind: 'bark' }, 'invalid_request', 'url'],
    [{ kind: 'bark', url: 'https://bark.example/' }, 'invalid_channel', 'no Bark key'],
    [{ kind: 'bark', url: barkKey, encryption: { mode: 'cbc', key: 'short' } }, 'invalid_channel', '16, 24 or 32'],
    [{ kind: 'bark', url: barkKey, icon: 'bell' }, 'invalid_channel', 'icon'],
    [{ kind: 'ntfy', url: 'https://ntfy.example/' }, 'invalid_channel', 'topic'],
    [{ kind: 'ntfy', url: 'https://ntfy.example/t', token: 'a\nb' }, 'invalid_channel', 'token'],
    [{ kind: 'webhook', url: 'file:///tmp/hook' }, 'invalid_channel', 'https://'],
    [{ kind: 'webhook', url: 'https://api.telegram.org/bot1:x' }, 'invalid_channel', 'chat_id'],
    [{ kind: 'webpush', subscription: badKeys }, 'invalid_channel', 'p256dh'],
    [pushTo('https://permanently-removed.invalid/a'), 'invalid_channel', 'Use another'],
    [pushTo('https://push.example/a'), 'destination_refused', 'BECKON_OUTBOUND_ALLOW=push.example '],
    [
      { kind: 'bark', url: `http://nas.lan:8080/${barkKey}` },
      'destination_refused',
      'BECKON_OUTBOUND_ALLOW=nas.lan:8080 ',
    ],
    [{ kind: 'bark', url: `https://nas.lan/${barkKey}` }, 'destination_refused', 'BECKON_OUTBOUND_ALLOW=nas.lan '],
  ]
  for (const [channel, code, words] of cases) {
    const { status, body } = await ada.post('/channels', channel)
    expect([status, body.error]).toEqual([400, { code, message: expect.stringContaining(words) }])
    expect(body.error.message).not.toContain(barkKey)
    if (code === 'invalid_request') continue
    const { message } = (await onChineseScreen.post('/channels', channel)).body.error
    expect(message).toMatch(/请|必须|需要/)
    expect(message).not.toMatch(/[a-z]+ [a-z]+ [a-z]+/)
  }
  expect(await listed(ada)).toEqual([])
})

test("a test shows its outcome, explained in the user's language, and no reply or log holds a secret", async () => {
  const { relay, ada, bark } = await startWithBark()
  expect((await ada.post(`/channels/${bark.id}/test`)).body).toMatchObject({ state: 'working', problem: null })
  expect(bark.requests).toMatchObject([{ json: { title: 'Test from Beckon' } }])

  bark.always = { status: 400, body: { code: 400, message: `failed to get device token: [${barkKey}]` } }
  const question = await ask(ada.agent)
  await expectDeliveries(ada, question).toMatchObject([{ state: 'failed', problem: { code: 'bark_key_unknown' } }])
  await ada.patch('/settings', { language: 'zh-CN' })
  const tested = (await ada.post(`/channels/${bark.id}/test`)).body
  expect(tested).toMatchObject({ state: 'failing', problem: { message: expect.stringContaining('请打开 Bark') } })

  const health = (await ada.agent.get('/agent/channels')).body
  const problem = expect.stringContaining('Open Bark')
  expect(health).toEqual({ paused: false, items: [{ kind: 'bark', label: 'Bark', state: 'failing', problem }] })
  const deliveries = (await ada.get(`/questions/${question.id}/deliveries`)).body
  expect(JSON.stringify([tested, health, deliveries, await listed(ada), relay.logs])).not.toContain(barkKey)
  expect(relay.logs).toContainEqual(expect.objectContaining({ msg: 'delivery failed', problem: 'bark_key_unknown' }))
})

test('tests are limited by the minute', async () => {
  const { relay, ada, bark } = await startWithBark()
  const replies = await Promise.all(Array.from({ length: 31 }, () => ada.post(`/channels/${bark.id}/test`)))
  expect(replies.filter(({ status }) => status === 429)).toHaveLength(1)
  relay.clock.advance(60_000)
  expect((await ada.post(`/channels/${bark.id}/test`)).status).toBe(200)
})

test('a destination that is added twice is one channel, whose options can be changed', async () => {
  const { ada, bark } = await startWithBark()
  const again = await ada.post('/channels', { kind: 'bark', url: `${bark.url}/push`, key: barkKey, sound: 'bell' })
  expect(again.body.id).toBe(bark.id)
  await ada.patch(`/channels/${bark.id}`, { label: 'Phone', level: 'critical' })
  expect(await listed(ada)).toMatchObject([{ label: 'Phone', options: { sound: 'bell', level: 'critical' } }])
  await ask(ada.agent)
  expect((await bark.request()).json).toMatchObject({ device_key: barkKey, sound: 'bell', level: 'critical' })
})

test('adding a channel again keeps all that is not named', async () => {
  const ada = await (await startRelay()).addUser('ada')
  const encryption = { mode: 'gcm', key: '1234567890123456' }
  const bark = await addBark(ada, { label: 'Phone', answerLinks: false, sound: 'bell', encryption })
  await ada.post(`/channels/${bark.id}/test`)
  const again = await ada.post('/channels', { kind: 'bark', url: `${bark.url}/${barkKey}?group=work`, label: '' })
  const options = { answerLinks: false, sound: 'bell', group: 'work' }
  expect(again.body).toMatchObject({ id: bark.id, label: 'Phone', options, form: { encryption: 'gcm' } })

  const ntfy = await addNtfy(ada, { token: 'tk_old' })
  const signsInAs = async (extra) => {
    await ada.post('/channels', { kind: 'ntfy', url: `${ntfy.url}/topic`, ...extra })
    await ada.post(`/channels/${ntfy.id}/test`)
    return ntfy.requests.at(-1).headers.authorization
  }
  expect(await signsInAs({ token: '' })).toBe('Bearer tk_old')
  expect(await signsInAs({ username: 'me', password: 'pw' })).toBe(`Basic ${btoa('me:pw')}`)
})

test("a failing channel's address is corrected in place, as its advice says", async () => {
  const { ada, bark } = await startWithBark()
  const [path, other] = [`/channels/${bark.id}`, await addBark(ada)]
  await ada.patch(path, { label: 'Phone', answerLinks: false, sound: 'bell' })
  await ada.patch('/notifications/settings', { fallbackChannelId: bark.id })
  bark.replies.push({ status: 400, body: { code: 400, message: 'failed to get device token' } })
  expect((await ada.post(`${path}/test`)).body.problem.message).toContain("correct the channel's address")

  const correct = async (address) => (await ada.put(`${path}/address`, address)).body
  expect((await correct({ kind: 'ntfy', url: `${bark.url}/topic` })).error.message).toContain('keeps its kind')
  expect((await correct({ kind: 'bark', url: `${other.url}/${barkKey}` })).error.message).toContain('Another channel')
  expect((await correct({ kind: 'bark', url: 'http://nas.lan/key' })).error.code).toBe('destination_refused')
  expect(await correct({ kind: 'bark', url: `${bark.url}/RightKey` })).toMatchObject({
    id: bark.id,
    label: 'Phone',
    state: 'untested',
    options: { answerLinks: false },
  })
  await ada.post(`${path}/test`)
  expect(bark.requests[1].json).toMatchObject({ device_key: 'RightKey', sound: 'bell' })
  expect((await ada.get('/notifications/settings')).body.fallbackChannelId).toBe(bark.id)
})

test('a user may add 100 channels, and keeps any that they already have beyond that', async () => {
  const { relay, ada, bark } = await startWithBark()
  const add = async (key) => (await ada.post('/channels', { kind: 'bark', url: bark.url, key: `key${key}` })).body
  const replies = await Promise.all(Array.from({ length: 101 }, (_, index) => add(index)))
  const refusal = { code: 'quota_exceeded', message: expect.stringContaining('100 channels') }
  expect(replies.flatMap(({ error }) => error ?? [])).toEqual([refusal, refusal])

  relay.config.quotas = false
  const { id } = await add('beyond')
  relay.config.quotas = true
  expect([(await add('beyond')).id, (await add('new')).error]).toEqual([id, refusal])
  await ask(ada.agent)
  await bark.request(100)
})

test("a user cannot see, change, test or remove another's channel", async () => {
  const { relay, bark } = await startWithBark()
  const bob = await relay.addUser('bob', { admin: true })
  const path = `/channels/${bark.id}`
  const replies = await Promise.all([bob.patch(path, { label: 'x' }), bob.post(`${path}/test`), bob.delete(path)])
  expect(replies.map(({ status }) => status)).toEqual([404, 404, 404])
  expect((await bob.patch('/notifications/settings', { fallbackChannelId: bark.id })).status).toBe(400)
  expect([await listed(bob), bark.requests]).toEqual([[], []])
})

test("a team's owners manage its shared channel, which gets a plain link and no reminder", async () => {
  const relay = await startRelay()
  const [ada, bob, eve] = [await relay.addUser('ada'), await relay.addUser('bob'), await relay.addUser('eve')]
  await relay.addTeam('core', [ada, bob])
  const shared = await addBark(ada, { team: 'Core' })
  const chat = await addSlack(ada, { team: 'core' })
  const another = { kind: 'webhook', url: chat.url, team: 'core' }
  const refusals = [
    bob.post('/channels', another),
    bob.delete(`/channels/${chat.id}`),
    eve.post('/channels', another),
    eve.get('/channels?team=core'),
  ]
  expect((await Promise.all(refusals)).map(({ status }) => status)).toEqual([403, 403, 404, 404])
  expect(await listed(bob, '?team=core')).toHaveLength(2)

  await ask(bob.agent, { message: 'Private' })
  const question = await ask(bob.agent, { to: 'core' })
  await expectDeliveries(bob, question).toMatchObject([{ to: 'core', state: 'accepted' }, { state: 'accepted' }])
  await expectDeliveries(bob, question, { reminder: true }).toEqual([])
  expect(shared.requests).toMatchObject([{ json: { title: 'Beckon (bob)', url: `${relay.url}/q/${question.id}` } }])
})

test('a subscription is dropped on 410, its user is told elsewhere, and a resync with a new one revives it', async () => {
  const { ada, bark } = await startWithBark()
  const push = await addWebPush(ada, { label: 'Pixel' })
  push.replies.push({ status: 410 })
  await ask(ada.agent)
  await expect.poll(() => bark.requests.map(({ json }) => json.body)).toContainEqual(expect.stringContaining('Pixel'))
  await expectDeliveries(ada, await ask(ada.agent)).toMatchObject([{ kind: 'bark' }])

  const resync = async (subscription) => (await ada.put(`/channels/${push.id}/subscription`, subscription)).body
  expect(await resync(push.subscription)).toMatchObject({ dropped: true, problem: { code: 'subscription_gone' } })
  const fresh = createSubscriber(`${push.url}/fresh`)
  expect(await resync(fresh.subscription)).toMatchObject({ dropped: false, state: 'untested', current: true })
  expect(fresh.read((await push.request(1)).body).notification.title).toBe('2 questions waiting')
})

test.each([400, 403, 500])('a subscription outlives HTTP %i', async (status) => {
  const ada = await (await startRelay()).addUser('ada')
  const push = await addWebPush(ada)
  push.replies.push({ status })
  expect((await ada.post(`/channels/${push.id}/test`)).body).toMatchObject({ state: 'failing', dropped: false })
  expect((await ada.post(`/channels/${push.id}/test`)).body).toMatchObject({ state: 'working' })
})

test("a subscription goes with its browser's sign-in, and the push key outlives a restart", async () => {
  const { relay, ada } = await startWithBark()
  await addWebPush(await signIn(relay.url, 'ada', ada.password))
  const before = (await ada.get('/channels')).body
  expect(before.items).toMatchObject([{ kind: 'bark' }, { kind: 'webpush', current: false }])
  await ada.delete('/sessions')
  await relay.restart()
  expect((await ada.get('/channels')).body).toMatchObject({ items: [{ kind: 'bark' }], pushKey: before.pushKey })
})
