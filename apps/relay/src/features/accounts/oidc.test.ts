import { expect, test } from 'vitest'
import { asCookie } from '../../../../../tests/support/api.ts'
import { startProvider } from '../../../../../tests/support/oidc.ts'
import { softPasskey } from '../../../../../tests/support/passkeys.ts'
import { outcome, signedInBy } from '../../testing/accounts.ts'
import { startRelay } from '../../testing/relay.ts'
import { lifetimes } from './lifetimes.ts'

async function scene(config = {}, providerOptions = {}) {
  const provider = await startProvider(providerOptions)
  const relay = await startRelay({ config: { ...provider.settings, ...config } })
  provider.serve(relay.url)
  const ada = await relay.addUser('ada', { admin: true })

  /** Goes to the provider as `subject`, and gives the function that brings the browser back. */
  async function visit(subject, started = relay.anyone.post('/oidc/start'), edit = (url) => url) {
    const { body, headers } = await started
    const browser = asCookie(relay.url, headers.getSetCookie()[0].split(';')[0])
    const query = await provider.signIn(edit(body.url), subject)
    return (from = browser) => from.post('/oidc/finish', { query })
  }
  const identify = async (subject) => (await (await visit(subject))()).body
  const link = async (user, subject) => (await visit(subject, user.post('/me/oidc', { password: user.password })))()
  const redeem = ({ code }, username?) => relay.anyone.post('/oidc/redeem', { code, username })
  return { provider, relay, ada, visit, identify, link, redeem }
}

test('an account is found by its link alone, which takes its password and ends with a reset', async () => {
  const { relay, ada, identify, link, redeem } = await scene()
  const bob = await relay.addUser('bob')
  const namesake = await identify('bob')
  expect(namesake).toMatchObject({ outcome: 'unknown', name: 'bob' })
  expect(outcome(await redeem(namesake, 'bob2'))).toBe('403 forbidden')

  expect(outcome(await bob.post('/me/oidc', { password: 'a guess' }))).toBe('403 wrong_password')
  expect((await link(bob, 'u-17')).body.outcome).toBe('linked')
  expect(outcome(await link(ada, 'u-17'))).toBe('409 conflict')
  const known = await identify('u-17')
  expect((await redeem(known)).body.name).toBe('bob')
  expect(outcome(await redeem(known))).toBe('400 invalid_code')

  await ada.patch(`/users/${bob.id}`, { disabled: true })
  expect(outcome(await redeem(await identify('u-17')))).toBe('403 account_disabled')
  await ada.patch(`/users/${bob.id}`, { disabled: false })
  await ada.post(`/users/${bob.id}/reset`)
  expect((await identify('u-17')).outcome).toBe('unknown')
})

test('an unknown person gets in with an invitation or with sign-up on, and never under a name that is taken', async () => {
  const { relay, ada, identify, redeem } = await scene({ oidcSignUp: true })
  const eve = await identify('ada')
  expect(outcome(await redeem(eve, 'ada'))).toBe('409 name_taken')
  const made = await redeem(eve, 'eve')
  expect(made.body).toMatchObject({ name: 'eve', admin: false })
  const session = asCookie(relay.url, made.headers.getSetCookie()[0].split(';')[0])
  expect((await session.delete('/me/oidc', { password: '' })).body.error.message).toContain('has no password')

  await relay.addTeam('ops', [ada])
  const code = (await ada.post('/invitations', { team: 'ops' })).body.url.split('#')[1]
  const accept = (identity) => relay.anyone.post('/invitations/redeem-oidc', { code, identity, username: 'grace' })
  expect(outcome(await accept('made up'))).toBe('400 invalid_code')
  expect((await accept((await identify('u-2')).code)).body.teams).toMatchObject([{ name: 'ops' }])
  expect((await identify('u-2')).name).toBe('grace')
})

test('a reset says that it unlinked a sign-on, which makes no second account and can be linked again', async () => {
  const { relay, ada, identify, link, redeem } = await scene({ oidcSignUp: true })
  const { id } = (await redeem(await identify('u-1'), 'grace')).body
  await ada.post(`/users/${id}/reset`)
  expect((await ada.get('/audit?about=password')).body.items).toMatchObject([{ detail: 'sign-on unlinked' }])
  const code = (await ada.post(`/users/${id}/reset`)).body.url.split('#')[1]

  const person = await identify('u-1')
  expect(person).toMatchObject({ outcome: 'unknown', unlinkedFrom: 'grace' })
  const invitation = { code: (await ada.post('/invitations', {})).body.url.split('#')[1], identity: person.code }
  const invited = await relay.anyone.post('/invitations/redeem-oidc', { ...invitation, username: 'grace2' })
  for (const { body } of [invited, await redeem(person, 'grace2')])
    expect(body.error.message).toContain('link it again')

  const password = 'a long password'
  const reset = await relay.anyone.post('/resets/redeem', { code, password })
  expect(reset.body.signOnUnlinked).toBe(true)
  await link({ ...signedInBy(relay, reset), password }, 'u-1')
  const me = (await redeem(await identify('u-1'))).body
  expect([me.id, me.signOnUnlinked]).toEqual([id, undefined])
})

test.each([true, false])("a team owner's invitation admits a newcomer if sign-up is open: %s", async (oidcSignUp) => {
  const { relay, identify } = await scene({ oidcSignUp })
  const bob = await relay.addUser('bob')
  await relay.addTeam('ops', [bob])
  const account = { code: (await bob.post('/invitations', { team: 'ops' })).body.url.split('#')[1], username: 'grace' }
  const byPassword = await relay.anyone.post('/invitations/redeem', { ...account, password: 'a long password' })
  expect(outcome(byPassword)).toBe('403 forbidden')
  const identity = (await identify('u-1')).code
  const { body } = await relay.anyone.post('/invitations/redeem-oidc', { ...account, identity })
  expect(body).toMatchObject(oidcSignUp ? { teams: [{ name: 'ops' }] } : { error: { code: 'forbidden' } })
})

test('an account with no password deletes itself after a recent sign-on, which a pairing does not renew', async () => {
  const { relay, ada, identify, redeem } = await scene({ oidcSignUp: true })
  const grace = signedInBy(relay, await redeem(await identify('u-1'), 'grace'))
  relay.clock.advance(lifetimes.signOn + 1)
  const code = (await grace.post('/pairings')).body.shortCode
  const paired = signedInBy(relay, await relay.anyone.post('/pairings/redeem', { code }))
  for (const stale of [grace, paired]) expect(outcome(await stale.delete('/me', {}))).toBe('403 sign_on_too_old')
  expect(outcome(await ada.delete('/me', {}))).toBe('403 wrong_password')
  expect(outcome(await signedInBy(relay, await redeem(await identify('u-1'))).delete('/me', {}))).toBe('204')
  expect((await ada.get('/users')).body.items).toHaveLength(1)
})

test('a return that is replayed, late, in another browser, or for another nonce or verifier signs nobody in', async () => {
  const { relay, visit } = await scene()
  const once = await visit('u-1')
  expect([outcome(await once()), outcome(await once())]).toEqual(['200', '400 invalid_code'])
  expect(outcome(await (await visit('u-1'))(relay.anyone))).toBe('400 invalid_code')
  for (const name of ['nonce', 'code_challenge']) {
    const edit = (url) => url.replace(new RegExp(`${name}=[\\w-]+`), `${name}=${'x'.repeat(43)}`)
    expect((await (await visit('u-1', undefined, edit))()).body.error.message).toMatch(/nonce|invalid_grant/)
  }
  const late = await visit('u-1')
  await relay.clock.advance(10 * 60_000)
  expect(outcome(await late())).toBe('400 invalid_code')
})

test('while the provider is down that is said and passwords work, and it is used again once it is back', async () => {
  const { provider, relay, ada, identify } = await scene()
  provider.down = true
  expect(outcome(await relay.anyone.post('/oidc/start'))).toBe('502 provider_unavailable')
  expect(outcome(await relay.anyone.post('/sessions', { username: 'ada', password: ada.password }))).toBe('201')
  provider.down = false
  expect((await identify('u-1')).outcome).toBe('unknown')
})

test('an account with no password adds a passkey, and once it requires that, the provider no longer signs it in', async () => {
  const { relay, identify, redeem } = await scene({ oidcSignUp: true })
  const grace = signedInBy(relay, await redeem(await identify('grace'), 'grace'))
  const key = softPasskey()
  relay.clock.advance(lifetimes.newAccount + 1)
  expect(outcome(await key.add(grace))).toBe('201')
  await key.confirmed(grace, 'PATCH', '/me/requirements', { passkeyToSignIn: true })
  expect(outcome(await redeem(await identify('grace')))).toBe('403 passkey_only')
  expect((await key.signIn(relay.anyone)).body.name).toBe('grace')
})

test('a provider that signs with the client secret is refused, with the cause and the fix', async () => {
  const { identify } = await scene({}, { signsWith: 'HS256' })
  expect((await identify('u-1')).error.message).toContain('signs with HS256, so an admin must give it a signing key')
})
