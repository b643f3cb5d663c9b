import { expect, test } from 'vitest'
import { codeOf, outcome, signedInBy, tally } from '../../testing/accounts.ts'
import { startRelay } from '../../testing/relay.ts'
import { day } from './lifetimes.ts'
import { issueSetupPath } from './setup-routes.ts'

const account = { username: 'Ada', password: 'a long password' }

test('the set-up link makes the first admin, signs them in and works once', async () => {
  const relay = await startRelay()
  await relay.addUser('a member is no admin')
  const code = codeOf(await issueSetupPath(relay))
  expect((await relay.anyone.get('/setup')).body).toEqual({ needed: true })

  const reply = await relay.anyone.post('/setup', { code, ...account })

  expect((await signedInBy(relay, reply).get('/me')).body).toMatchObject({ name: 'Ada', admin: true })
  expect((await relay.anyone.get('/setup')).body).toEqual({ needed: false })
  expect(outcome(await relay.anyone.post('/setup', { ...account, code, username: 'eve' }))).toBe('400 invalid_code')
  expect(await issueSetupPath(relay)).toBeNull()
})

test('replicas that start together each print a good link, and only one admin comes of them', async () => {
  const relay = await startRelay()
  const codes = (await Promise.all([1, 2, 3].map(() => issueSetupPath(relay)))).map(codeOf)

  const requests = codes.map((code, n) => relay.anyone.post('/setup', { ...account, code, username: `admin${n}` }))

  expect(await tally(requests)).toEqual({ 201: 1, '400 invalid_code': 2 })
})

test('a link is not spent by a refused name or password, nor by a later start', async () => {
  const relay = await startRelay()
  await relay.addUser('taken')
  const code = codeOf(await issueSetupPath(relay))
  await issueSetupPath(relay)
  const attempt = (change) => relay.anyone.post('/setup', { code, ...account, ...change })

  expect((await attempt({ password: 'short' })).body.error.message).toContain('at least 8 characters')
  for (const username of ['  ', 'a\nb', 'a\u200Bda', 'a\u202Eda', 'a\0']) {
    expect(outcome(await attempt({ username }))).toBe('400 invalid_request')
  }
  expect(outcome(await attempt({ username: ' TAKEN ' }))).toBe('409 name_taken')
  expect(outcome(await attempt({}))).toBe('201')
})

test('a wrong or expired code is refused, and so is any code once an admin was added another way', async () => {
  const relay = await startRelay()
  const attempt = async (code) => outcome(await relay.anyone.post('/setup', { code, ...account }))
  const old = codeOf(await issueSetupPath(relay))
  relay.clock.advance(day)
  expect([await attempt(''), await attempt('guess'), await attempt(old)]).toEqual(Array(3).fill('400 invalid_code'))

  const fresh = codeOf(await issueSetupPath(relay))
  await relay.addUser('root', { admin: true })
  expect(await attempt(fresh)).toBe('400 invalid_code')
})
