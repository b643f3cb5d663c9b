import { expect, test } from 'vitest'
import { asToken } from '../../../../../tests/support/api.ts'
import { dumpDatabase, from, outcome, tally } from '../../testing/accounts.ts'
import { startRelay } from '../../testing/relay.ts'

async function startLogin() {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const grant = (await relay.anyone.post('/device/code', { label: 'build-box' }, from('203.0.113.9'))).body
  const poll = () => relay.anyone.post('/device/token', { device_code: grant.device_code })
  return { relay, ada, grant, code: grant.user_code, poll }
}

test('a login is pending until it is approved, and then gets a token on the terms that the user chose', async () => {
  const { relay, ada, grant, code, poll } = await startLogin()
  await relay.addTeam('ops', [ada])
  expect(grant.verification_uri_complete).toBe(`${relay.url}/device#${code}`)
  expect((await ada.post('/device/preview', { code })).body).toMatchObject({
    label: 'build-box',
    address: '203.0.113.9',
    sameAddress: false,
  })
  expect(outcome(await poll())).toBe('400 authorization_pending')

  await ada.post('/device/approve', { code: code.toLowerCase(), team: 'ops', expiresInDays: 7 })
  await relay.restart()
  const { access_token, token_type } = (await poll()).body

  expect(token_type).toBe('Bearer')
  expect((await asToken(relay.url, access_token).get('/agent')).body).toMatchObject({
    user: 'ada',
    tokenLabel: 'build-box',
  })
  expect((await ada.get('/tokens')).body.items[0]).toMatchObject({ team: 'ops', expiresAt: expect.any(Number) })
  expect(await dumpDatabase(relay)).not.toContain(access_token)
})

test('polls that come faster than the interval are told to slow down', async () => {
  const { relay, grant, poll } = await startLogin()
  expect(await tally(Array.from({ length: 10 }, poll))).toHaveProperty('400 slow_down')
  relay.clock.advance(grant.interval * 1000)
  expect(outcome(await poll())).toBe('400 authorization_pending')
})

test('one user of two approves, and one poll of many collects', async () => {
  const { relay, ada, code, poll } = await startLogin()
  const bob = await relay.addUser('bob')
  expect(await tally([ada, bob].map((user) => user.post('/device/approve', { code })))).toEqual({
    204: 1,
    '400 invalid_code': 1,
  })
  expect(await tally(Array.from({ length: 10 }, poll))).toEqual({ 200: 1, '400 expired_token': 9 })
})

test('a denied login is told so, and cannot be approved after all', async () => {
  const { ada, code, poll } = await startLogin()
  await ada.post('/device/deny', { code })
  expect(outcome(await ada.post('/device/approve', { code }))).toBe('400 invalid_code')
  expect(outcome(await poll())).toBe('400 access_denied')
})

test('a code expires', async () => {
  const { relay, ada, grant, code, poll } = await startLogin()
  relay.clock.advance(grant.expires_in * 1000)
  expect(outcome(await ada.post('/device/approve', { code }))).toBe('400 invalid_code')
  expect(outcome(await poll())).toBe('400 expired_token')
})

test('the code that people see collects no token, and signing the browser out takes its approval back', async () => {
  const { relay, ada, code, poll } = await startLogin()
  await ada.post('/device/approve', { code })
  expect(outcome(await relay.anyone.post('/device/token', { device_code: code }))).toBe('400 expired_token')
  await ada.delete('/sessions/current')
  expect(outcome(await poll())).toBe('400 expired_token')
})

test('guessing codes and asking for them are both limited', async () => {
  const { relay, ada } = await startLogin()
  const guesses = Array.from({ length: 12 }, () => ada.post('/device/preview', { code: 'AAAA-AAAA' }))
  expect(await tally(guesses)).toEqual({ '400 invalid_code': 10, '429 rate_limited': 2 })
  const logins = Array.from({ length: 52 }, () => relay.anyone.post('/device/code'))
  expect(await tally(logins)).toEqual({ 200: 50, '429 rate_limited': 2 })
})
