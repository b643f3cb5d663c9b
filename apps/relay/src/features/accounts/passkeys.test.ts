import { expect, test } from 'vitest'
import { softPasskey } from '../../../../../tests/support/passkeys.ts'
import { codeOf, from, outcome, signedInBy, signInAgain, tally } from '../../testing/accounts.ts'
import { startRelay } from '../../testing/relay.ts'
import { lifetimes } from './lifetimes.ts'
import { issuePairing } from './pairing-routes.ts'

async function scene(requirements?) {
  const relay = await startRelay()
  const ada = await relay.addUser('ada', { admin: true })
  const bob = await relay.addUser('bob', { admin: true })
  const key = softPasskey()
  const { id } = (await key.add(ada)).body
  if (requirements) await key.confirmed(ada, 'PATCH', '/me/requirements', requirements)
  return { relay, ada, bob, key, id }
}

const refused = '403 passkey_refused'
const required = '403 passkey_required'

test('a challenge signs in once, in time, from the right origin, with a verified user and a rising count', async () => {
  const { relay, ada, bob, key } = await scene()
  const begin = async () => (await relay.anyone.post('/sessions/passkey/options', undefined, key.page())).body
  const finish = (body) => relay.anyone.post('/sessions/passkey', body, key.page())

  const signed = key.assert(await begin())
  expect(await tally([finish(signed), finish(signed)])).toEqual({ 201: 1, [refused]: 1 })
  expect(outcome(await finish({ ...signed, challenge: (await begin()).challenge }))).toBe(refused)
  const forged = softPasskey().assert(await begin())
  const { response } = forged.credential
  expect(outcome(await finish({ ...forged, credential: { ...signed.credential, response } }))).toBe(refused)
  const late = key.assert(await begin())
  relay.clock.advance(lifetimes.challenge)
  expect(outcome(await finish(late))).toBe(refused)

  expect((await key.signIn(relay.anyone, { counter: 5 })).body.name).toBe('ada')
  for (const faults of [{ origin: 'https://evil.beckon.example' }, { flags: 0x01 }, { counter: 5 }]) {
    const reply = await key.signIn(relay.anyone, { counter: 6, ...faults })
    expect([outcome(reply), reply.headers.getSetCookie()]).toEqual([refused, []])
  }
  await bob.patch(`/users/${ada.id}`, { disabled: true })
  expect(outcome(await key.signIn(relay.anyone, { counter: 6 }))).toBe('403 account_disabled')
})

test('an address gets only so many challenges', async () => {
  const relay = await startRelay()
  const page = from('203.0.113.9', softPasskey().page().headers)
  const requests = Array.from({ length: 51 }, () => relay.anyone.post('/sessions/passkey/options', undefined, page))
  expect(await tally(requests)).toEqual({ 200: 50, '429 rate_limited': 1 })
})

test('adding one takes the password, a named HTTPS address, and no certificates', async () => {
  const { relay, ada, bob, key, id } = await scene()
  relay.clock.advance(lifetimes.newAccount + 1)
  expect(outcome(await softPasskey().add({ ...ada, password: undefined }))).toBe('403 wrong_password')
  for (const origin of ['http://beckon.lan', 'https://192.0.2.1'])
    expect((await softPasskey(origin).add(ada)).body.error.message).toContain('need HTTPS and a host name')
  expect(outcome(await softPasskey().add(ada, { origin: 'https://evil.example' }))).toBe(refused)
  const certified = await softPasskey().add(ada, { format: 'packed', statement: { x5c: [Buffer.alloc(1)] } })
  expect(certified.body.error.message).toContain('certificates, which were not asked for')
  expect(outcome(await key.add(bob))).toBe('409 conflict')
  expect(outcome(await bob.patch(`/me/passkeys/${id}`, { name: 'Mine' }))).toBe('404 not_found')
  expect(outcome(await bob.delete(`/me/passkeys/${id}`))).toBe('404 not_found')
  expect(outcome(await ada.delete(`/me/passkeys/${id}`))).toBe('204')
  expect(outcome(await key.signIn(relay.anyone))).toBe(refused)
})

test('required for signing in, it leaves only a pairing that a passkey confirmed, and the reset', async () => {
  const { relay, ada, bob, key } = await scene()
  const redeem = async (url) => outcome(await relay.anyone.post('/pairings/redeem', { code: codeOf(url) }))
  const earlier = (await ada.post('/pairings')).body.url
  await key.confirmed(ada, 'PATCH', '/me/requirements', { passkeyToSignIn: true })

  expect(outcome(await relay.anyone.post('/sessions', { username: 'ada', password: ada.password }))).toBe(
    '403 passkey_only',
  )
  expect(await redeem(earlier)).toBe('400 invalid_code')
  expect(await redeem((await issuePairing(relay, { userId: ada.id })).path)).toBe('403 passkey_only')
  expect(await redeem((await key.confirmed(ada, 'POST', '/pairings')).body.url)).toBe('201')
  expect(outcome(await key.signIn(relay.anyone))).toBe('201')

  const code = codeOf((await bob.post(`/users/${ada.id}/reset`)).body.url)
  const back = signedInBy(relay, await relay.anyone.post('/resets/redeem', { code, password: 'a new password' }))
  expect((await back.get('/me/passkeys')).body).toMatchObject({ items: [], passkeyToSignIn: false })
  expect(outcome(await key.signIn(relay.anyone))).toBe(refused)
  const entries = (await bob.get('/audit')).body.items.map(({ actor, action }) => `${actor} ${action}`)
  const expected = ['ada passkey.added', 'ada passkey.required', 'bob password.reset', 'bob passkey.removed']
  expect(entries).toEqual(expect.arrayContaining(expected))
})

test.each(['passkeyToSignIn', 'passkeyToApprove'])(
  'with %s, a cookie cannot change who signs in or votes',
  async (name) => {
    const { relay, ada, bob, key, id } = await scene()
    const team = await relay.addTeam('ops', [ada, bob])
    const begun = (await ada.post('/me/passkeys/options', {}, key.page())).body
    await key.confirmed(ada, 'PATCH', '/me/requirements', { [name]: true })

    for (const [method, path, body] of [
      ['PATCH', '/me/requirements', { [name]: false }],
      ['POST', '/me/passkeys/options', { password: ada.password }],
      ['DELETE', `/me/passkeys/${id}`],
      ['DELETE', '/me', { password: ada.password }],
      ['POST', '/pairings'],
      ['POST', '/invitations', {}],
      ['PATCH', `/users/${bob.id}`, { admin: false }],
      ['POST', `/users/${bob.id}/reset`],
      ['DELETE', `/users/${bob.id}`],
      ['PATCH', `/teams/${team.id}`, { name: 'old' }],
      ['DELETE', `/teams/${team.id}`],
      ['POST', `/teams/${team.id}/members`, { name: 'bob' }],
      ['PATCH', `/teams/${team.id}/members/${bob.id}`, { owner: true }],
    ])
      expect(outcome(await ada.send(method, path, body, key.page())), `${method} ${path}`).toBe(required)
    expect(outcome(await ada.post('/me/passkeys', softPasskey().attest(begun)))).toBe(refused)

    const bobsKey = softPasskey()
    await bobsKey.add(bob)
    expect(outcome(await bobsKey.confirmed(ada, 'POST', '/pairings'))).toBe(required)
    const once = await key.confirm(ada, 'POST /api/v1/pairings')
    expect(outcome(await ada.post('/invitations', {}, once))).toBe(required)
    expect(outcome(await (await signInAgain(relay, ada)).post('/pairings', undefined, once))).toBe(required)
    expect(await tally([1, 2].map(() => ada.post('/pairings', undefined, once)))).toEqual({ 201: 1, [required]: 1 })
    expect(outcome(await key.confirmed(ada, 'DELETE', `/me/passkeys/${id}`))).toBe('409 conflict')
    await key.confirmed(ada, 'PATCH', '/me/requirements', { [name]: false })
    expect(outcome(await ada.post('/pairings'))).toBe('201')
  },
)

test('allowing takes a confirmation of that question and that choice, and denying takes none', async () => {
  const { ada, key } = await scene({ passkeyToApprove: true })
  await ada.patch('/settings', { remoteMode: true })
  const options = ['Allow', 'Deny', 'Allow for this session', 'Always', 'Deny and stop'].map((label) => ({ label }))
  const ask = async (kind = 'permission') =>
    (await ada.agent.post('/questions', { kind, message: 'Run?', options })).body.id
  const answer = async (id, body, page?) => outcome(await ada.post(`/questions/${id}/answer`, body, page))
  const [one, other] = [await ask(), await ask()]

  for (const body of [
    { choices: [0] },
    { choices: [0, 0] },
    { choices: [2] },
    { choices: [3] },
    { kind: 'finish', choices: [0] },
  ])
    expect(await answer(one, body)).toBe(required)
  const confirmed = await key.confirm(ada, `answer ${one} 0`, { 'idempotency-key': 'k' })
  expect(await answer(other, { choices: [0] }, confirmed)).toBe(required)
  expect(await answer(one, { choices: [2] }, confirmed)).toBe(required)
  expect(await answer(one, { choices: [0] }, confirmed)).toBe('200')
  expect(await answer(one, { choices: [0] }, confirmed), 'a retry').toBe('200')

  for (const body of [{ choices: [1] }, { choices: [4] }, { text: 'No' }, { kind: 'decline' }])
    expect(await answer(await ask(), body)).toBe('200')
  expect(await answer(await ask('question'), { choices: [0] })).toBe('200')
})

test('a vote takes one too, and its retry does not bring back a vote that was taken back', async () => {
  const { relay, ada, bob, key } = await scene({ passkeyToApprove: true })
  await relay.addTeam('ops', [ada, bob])
  const gate = { message: 'Deploy?', options: [{ label: 'Yes' }, { label: 'No' }], to: 'ops' }
  const ask = async (rule) => (await bob.agent.post('/questions', { ...gate, ...rule })).body.id
  const vote = (id, page?) => ada.post(`/questions/${id}/answer`, { choices: [0] }, page)
  expect(outcome(await vote(await ask({ excludeOwner: true })))).toBe(required)

  const id = await ask({ approvals: 2 })
  expect(outcome(await vote(id))).toBe(required)
  const confirmed = await key.confirm(ada, `answer ${id} 0`, { 'idempotency-key': 'k' })
  for (const _ of ['first', 'retry']) expect((await vote(id, confirmed)).body.votes).toHaveLength(1)
  await ada.delete(`/questions/${id}/vote`)
  expect((await vote(id, confirmed)).body.votes).toEqual([])
  expect(outcome(await vote(id, { headers: { ...confirmed.headers, 'idempotency-key': 'new' } }))).toBe(required)
  expect((await ada.post(`/questions/${id}/answer`, { choices: [1] })).body.state).toBe('answered')
})
