import { expect, test } from 'vitest'
import { commandLine, recordAudit } from '../../common/audit.ts'
import { anotherBrowser, from, signInAgain } from '../../testing/accounts.ts'
import {
  addBark,
  addWebPush,
  minutes,
  setNotifications,
  settled,
  startWithBark,
  stoppedClock,
} from '../../testing/channels.ts'
import { ask, newRun } from '../../testing/questions.ts'
import { getUser, issuePairing, issueResetPath } from '../accounts/index.ts'

const start = () => startWithBark({ clock: stoppedClock() })
const titles = (bark) => bark.requests.map(({ json }) => json.title)
const firefox = { 'user-agent': 'Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0' }
const reset = async (tx, user, now) => issueResetPath(tx, await getUser(tx, user.id), { ...commandLine, now })

test("a sign-in is told on the user's channels, but not to the browser that signed in, nor to anyone else", async () => {
  const { relay, ada, bark } = await start()
  const [here, phone] = [await addWebPush(ada), await addWebPush(await signInAgain(relay, ada))]
  const bobs = await addBark(await relay.addUser('bob'))

  await ada.post('/sessions', { username: 'ada', password: ada.password }, from('203.0.113.9', firefox))
  await settled(relay)

  expect(bark.requests).toMatchObject([
    { json: { title: 'New sign-in to Beckon', url: `${relay.url}/settings/account` } },
  ])
  expect(bark.requests[0].json.body).toContain('Firefox, Linux signed in as you, from 203.0.113.9.')
  expect([here, phone, bobs].map(({ requests }) => requests.length)).toEqual([0, 1, 0])
})

test('a reset reaches the browsers that it signs out, which then get nothing more', async () => {
  const { relay, ada, bark } = await start()
  const phone = await addWebPush(ada)
  phone.replies.push({ status: 503 }, { status: 503 })
  await ask(ada.agent)
  await settled(relay)

  await relay.db.write((tx) => reset(tx, ada, relay.clock.now()))
  await settled(relay)
  const listed = (await (await signInAgain(relay, ada)).get('/channels')).body.items
  await ask(ada.agent)
  relay.clock.advance(minutes(1))
  await settled(relay)

  expect(titles(bark)).toContain('Your Beckon password was reset')
  expect(listed).toMatchObject([{ id: bark.id }])
  // The question and the reset each failed once, and only the reset was tried again.
  expect(phone.requests).toHaveLength(3)
  expect(phone.requests[2].headers.topic).toBe(phone.requests[1].headers.topic)
  expect(await relay.db.read(async ({ orm, tables }) => orm.select().from(tables.channels))).toMatchObject([
    { id: bark.id },
  ])
})

test('what a command did while the relay was down is told late, with retries, and says how late', async () => {
  const { relay, ada, bark } = await start()
  bark.replies.push({ status: 503 })

  await relay.db.write((tx) => reset(tx, ada, relay.clock.now() - minutes(72 * 60)))
  await settled(relay)
  relay.clock.advance(minutes(1))

  await expect.poll(() => bark.requests[1]?.json.body).toContain('This was 72 hours ago.')
})

test('a change that fails tells nobody', async () => {
  const { relay, bark } = await start()

  const failing = relay.db.write(async (tx) => {
    await recordAudit(tx, { action: 'session.offered', user: 'ada', now: relay.clock.now() })
    throw new Error('refused')
  })

  await expect(failing).rejects.toThrow('refused')
  await settled(relay)
  expect(bark.requests).toEqual([])
})

test("a command's sign-in link is told in the user's language, and one that their own browser shows is not", async () => {
  const { relay, ada, bark } = await start()
  await ada.patch('/settings', { language: 'zh-CN' })

  await ada.post('/pairings')
  await issuePairing(relay, { userId: ada.id })
  await settled(relay)

  expect(titles(bark)).toEqual(['已生成登录链接'])
})

test('remote mode going off is audited and told only when a token turns it off', async () => {
  const { relay, ada, bark } = await start()
  const root = await relay.addUser('root', { admin: true })

  for (const remoteMode of [true, false]) await ada.patch('/settings', { remoteMode })
  for (const on of [true, false, false]) await ada.agent.put('/agent/remote-mode', { on })
  await settled(relay)

  expect(titles(bark)).toEqual(['Remote mode was turned off'])
  expect((await root.get('/audit')).body.items).toMatchObject([
    { action: 'token.remote_off', user: 'ada', detail: 'test' },
  ])
})

test('a pause that is lifted at a terminal, and a logout, are each audited and told once', async () => {
  const { relay, ada, bark } = await start()
  const root = await relay.addUser('root', { admin: true })
  const run = newRun()
  const report = (more) => ada.agent.post(`/runs/${run.id}/progress`, { run, sequence: 1, ...more })
  await ada.patch('/settings', { remoteMode: true })
  await report({ controls: ['pause', 'resume'] })
  await ada.post(`/runs/${run.id}/control`, { action: 'pause' })
  const { control } = (await ada.agent.post(`/runs/${run.id}/watch`, { watcher: { id: 'shim', sequence: 1 } })).body

  for (const lifts of [control.id, control.id]) await report({ lifts })
  await ada.agent.delete('/tokens/current')
  await settled(relay)

  expect(titles(bark).sort()).toEqual(['A machine logged out of Beckon', 'A pause was lifted at a terminal'])
  expect((await root.get('/audit')).body.items).toMatchObject([
    { action: 'token.logged_out', user: 'ada', detail: 'test' },
    { action: 'token.resumed', user: 'ada', detail: 'test' },
  ])
})

test('a pause takes only the sound away, and hidden content stays hidden', async () => {
  const { relay, ada, bark } = await start()
  await setNotifications(ada, { paused: true, hideContent: true })

  await anotherBrowser(relay, ada)
  await settled(relay)

  expect(bark.requests).toMatchObject([
    {
      json: { title: 'Beckon', body: 'Something changed in your account. Open Beckon to check it.', level: 'passive' },
    },
  ])
})
