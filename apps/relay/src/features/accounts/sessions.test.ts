import { expect, test } from 'vitest'
import { anotherBrowser, dumpDatabase, from, outcome, signedInBy } from '../../testing/accounts.ts'
import { startRelay } from '../../testing/relay.ts'
import { pruneLogins } from '../tokens/index.ts'
import { day, pruneAccounts } from './lifetimes.ts'

const iPhone =
  'Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.4 Mobile/15E148 Safari/604.1'

const signIn = (relay, { name, password }, options?) =>
  relay.anyone.post('/sessions', { username: name, password }, options)

test('names match whatever their case, width or surrounding spaces', async () => {
  const relay = await startRelay()
  const user = await relay.addUser('Straße')
  for (const name of [' straße\t', 'STRASSE', 'Ｓｔｒａße']) {
    expect((await signIn(relay, { ...user, name })).body.name).toBe('Straße')
  }
})

test("a wrong password, an unknown name and a team's name are refused alike", async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  await relay.addTeam('ops', [ada])

  const wrong = await signIn(relay, { name: 'ada', password: 'wrong' })

  expect(outcome(wrong)).toBe('401 invalid_credentials')
  expect(wrong.headers.getSetCookie()).toEqual([])
  for (const name of ['nobody', 'ops']) expect((await signIn(relay, { ...ada, name })).body).toEqual(wrong.body)
})

test('cookies are HttpOnly and SameSite=Lax, Secure over HTTPS only, and not stored in the clear', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')

  const plain = (await signIn(relay, ada)).headers.getSetCookie()
  const secure = (await signIn(relay, ada, { headers: { 'x-forwarded-proto': 'https' } })).headers.getSetCookie()

  expect(plain[0]).toMatch(/^beckon_session=[\w-]{43}; Max-Age=\d+; Path=\/;/)
  for (const cookie of [...plain, ...secure]) expect(cookie).toMatch(/HttpOnly.*SameSite=Lax/)
  expect([...plain, ...secure].map((cookie) => cookie.includes('; Secure'))).toEqual([false, false, true, true])
  const dump = await dumpDatabase(relay)
  for (const secret of [plain[0].split(/[=;]/)[1], ada.password, ada.agent.token]) expect(dump).not.toContain(secret)
})

test('a write by cookie is refused from another origin, and allowed from the app or a script', async () => {
  const relay = await startRelay({ config: { publicUrl: 'https://beckon.example' } })
  const ada = await relay.addUser('ada')
  const write = async (headers) => outcome(await ada.post('/tokens', {}, { headers }))

  for (const origin of [
    'https://evil.example',
    'null',
    'http://beckon.example',
    'http://127.0.0.1:1',
    `${relay.url}.evil.example`,
  ]) {
    expect(await write({ origin }), origin).toBe('403 cross_origin')
  }
  expect(await write({ 'sec-fetch-site': 'same-site' })).toBe('403 cross_origin')
  expect(outcome(await signIn(relay, ada, { headers: { origin: 'https://evil.example' } }))).toBe('403 cross_origin')

  const behindUnknownProxy = { origin: 'https://other-name.example', 'sec-fetch-site': 'same-origin' }
  for (const headers of [{}, { origin: relay.url }, { origin: 'https://beckon.example' }, behindUnknownProxy]) {
    expect(await write(headers)).toBe('201')
  }
})

test('a user lists their browsers, and revoking one ends its open stream at once', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const phone = signedInBy(relay, await signIn(relay, ada, from('203.0.113.9', { 'user-agent': iPhone })))
  const stream = await phone.events()
  const { items } = (await ada.get('/sessions')).body
  const listed = items.find(({ current }) => !current)
  expect(items).toHaveLength(2)
  expect(listed).toMatchObject({ label: 'Safari, iPhone', address: '203.0.113.9' })

  expect(outcome(await ada.delete(`/sessions/${listed.id}`))).toBe('204')

  await expect.poll(() => stream.ended).toBe(true)
  expect(outcome(await phone.get('/me'))).toBe('401 unauthenticated')
  expect(outcome(await ada.get('/me'))).toBe('200')
})

test('signing out ends the session on the relay, not only in the browser', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const reply = await ada.delete('/sessions/current')
  expect(reply.headers.getSetCookie()[0]).toMatch(/^beckon_session=; Max-Age=0/)
  expect(outcome(await ada.get('/me'))).toBe('401 unauthenticated')
})

test('signing out all other browsers keeps this one', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const other = await anotherBrowser(relay, ada)
  await ada.delete('/sessions')
  expect([outcome(await ada.get('/me')), outcome(await other.get('/me'))]).toEqual(['200', '401 unauthenticated'])
})

test('a session lasts while it is used, and ends after 90 idle days', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const idle = await anotherBrowser(relay, ada)
  relay.clock.advance(60 * day)
  await ada.get('/me')
  relay.clock.advance(31 * day)

  expect([outcome(await ada.get('/me')), outcome(await idle.get('/me'))]).toEqual(['200', '401 unauthenticated'])
})

test('pruning deletes expired sessions, codes and counts, and nothing that is live', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  await anotherBrowser(relay, ada)
  await ada.post('/pairings')
  await relay.anyone.post('/device/code')
  const prune = (now) =>
    relay.db.write(
      async (tx) => (await pruneAccounts(tx, { now, limit: 100 })) + (await pruneLogins(tx, { now, limit: 100 })),
    )

  expect(await prune(relay.clock.now())).toBe(0)
  await prune(relay.clock.now() + 91 * day)

  expect(JSON.parse(await dumpDatabase(relay))).toMatchObject({
    sessions: [],
    codes: [],
    deviceRequests: [],
    attempts: [],
  })
})

test('changing the password needs the present one, signs other browsers out and keeps tokens', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const other = await anotherBrowser(relay, ada)
  const password = 'a new password'

  expect(outcome(await ada.put('/me/password', { currentPassword: 'wrong', password }))).toBe('403 wrong_password')
  expect(outcome(await ada.put('/me/password', { currentPassword: ada.password, password }))).toBe('204')

  expect(outcome(await other.get('/me'))).toBe('401 unauthenticated')
  expect(outcome(await ada.get('/me'))).toBe('200')
  expect(outcome(await ada.agent.get('/agent'))).toBe('200')
  expect(outcome(await signIn(relay, ada))).toBe('401 invalid_credentials')
  expect(outcome(await signIn(relay, { ...ada, password }))).toBe('201')
})
