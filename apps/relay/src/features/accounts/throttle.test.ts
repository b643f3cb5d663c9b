import { quotas } from '@beckon/contract'
import { expect, test } from 'vitest'
import { from, outcome, tally } from '../../testing/accounts.ts'
import { startRelay } from '../../testing/relay.ts'

const times = (count, request) => Array.from({ length: count }, (_, n) => request(n))
const guess = (relay, username, options?) => relay.anyone.post('/sessions', { username, password: 'wrong' }, options)
const signIn = (relay, { name, password }, options?) =>
  relay.anyone.post('/sessions', { username: name, password }, options)

test('of guesses sent together ten are checked, and the rest wait out the window, through a restart', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')

  const guesses = times(25, (n) => guess(relay, n % 2 ? 'ada' : ' ADA '))
  expect(await tally(guesses)).toEqual({ '401 invalid_credentials': 10, '429 rate_limited': 15 })

  await relay.restart()
  const refused = await signIn(relay, ada)
  expect(outcome(refused)).toBe('429 rate_limited')
  expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(0)
  relay.clock.advance(quotas.signInWindowSeconds * 1000)
  expect(outcome(await signIn(relay, ada))).toBe('201')
})

test('a name that does not exist is limited like one that does', async () => {
  const relay = await startRelay()
  expect(await tally(times(11, () => guess(relay, 'nobody')))).toEqual({
    '401 invalid_credentials': 10,
    '429 rate_limited': 1,
  })
})

test('an address that guesses across many accounts is stopped, with the rest of its IPv6 network', async () => {
  const relay = await startRelay()
  const users = await Promise.all(times(6, (n) => relay.addUser(`user${n}`)))

  const guesses = times(54, (n) => guess(relay, `user${n % 6}`, from(`2001:db8::${n + 1}`)))

  expect(await tally(guesses)).toEqual({ '401 invalid_credentials': 50, '429 rate_limited': 4 })
  expect(outcome(await signIn(relay, users[0], from('2001:db8:0:1::1')))).toBe('201')
})

test('guesses from many addresses leave each new one two tries, so the owner still gets in', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  await Promise.all(times(50, (n) => guess(relay, 'ada', from(`203.0.113.${n % 5}`))))

  const more = times(5, () => guess(relay, 'ada', from('203.0.113.99')))

  expect(await tally(more)).toEqual({ '401 invalid_credentials': 2, '429 rate_limited': 3 })
  expect(outcome(await signIn(relay, ada, from('198.51.100.1')))).toBe('201')
})

test("a browser that has signed in before gets in although a stranger shares its address, and only to its user's account", async () => {
  const relay = await startRelay()
  const [ada, eve] = [await relay.addUser('ada'), await relay.addUser('eve')]
  const browserOf = async (user) => ({
    headers: { cookie: (await signIn(relay, user)).headers.getSetCookie()[1].split(';')[0] },
  })
  const [adas, eves] = [await browserOf(ada), await browserOf(eve)]
  await Promise.all(times(10, () => guess(relay, 'ada')))

  expect(outcome(await guess(relay, 'ada', eves))).toBe('429 rate_limited')
  expect(outcome(await signIn(relay, ada, adas))).toBe('201')
  expect(await tally(times(11, () => guess(relay, 'ada', adas)))).toEqual({
    '401 invalid_credentials': 10,
    '429 rate_limited': 1,
  })
})

test('right passwords use up no allowance, however many come at once', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  expect(await tally(times(60, () => signIn(relay, ada)))).toEqual({ 201: 60 })
})

test('a borrowed browser cannot guess the password without limit', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const guesses = times(25, () => ada.delete('/me', { password: 'wrong' }))
  expect(await tally(guesses)).toEqual({ '403 wrong_password': 20, '429 rate_limited': 5 })
})

test('with quotas off nothing is limited', async () => {
  const relay = await startRelay({ config: { quotas: false } })
  await relay.addUser('ada')
  expect(await tally(times(60, () => guess(relay, 'ada')))).toEqual({ '401 invalid_credentials': 60 })
})

test('a password reset lifts the lock on signing in', async () => {
  const relay = await startRelay()
  const [root, ada] = [await relay.addUser('root', { admin: true }), await relay.addUser('ada')]
  await tally(times(10, () => guess(relay, 'ada')))
  expect(outcome(await signIn(relay, ada))).toBe('429 rate_limited')

  const code = (await root.post(`/users/${ada.id}/reset`)).body.url.split('#')[1]
  await relay.anyone.post('/resets/redeem', { code, password: 'a new password' })

  expect(outcome(await signIn(relay, { name: 'ada', password: 'a new password' }))).toBe('201')
})
