import { createHash } from 'node:crypto'
import { createServer } from 'node:http'
import { quotas } from '@beckon/contract'
import { auth, Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { expect, onTestFinished, test } from 'vitest'
import { asToken } from '../../../../../tests/support/api.ts'
import { oauthProvider } from '../../../../../tests/support/oauth.ts'
import { backUp } from '../../db/backup/back-up.ts'
import { restore } from '../../db/backup/restore.ts'
import { createLog } from '../../platform/log.ts'
import { dumpDatabase, outcome } from '../../testing/accounts.ts'
import { startRelay } from '../../testing/relay.ts'

const hour = 3_600_000
const callback = 'https://agent.example/callback'
const verifier = 'v'.repeat(43)
const challenge = createHash('sha256').update(verifier).digest('base64url')

async function scene(config = {}) {
  const relay = await startRelay({ config })
  const ada = await relay.addUser('ada')
  async function post(path, body) {
    const reply = await fetch(relay.url + path, { method: 'POST', body })
    return { status: reply.status, ...(await reply.json()) }
  }
  const register = (...redirect_uris) =>
    post('/oauth/register', JSON.stringify({ client_name: 'Cloud', redirect_uris }))
  const { client_id } = await register(callback, 'http://127.0.0.1:1/back')
  const asked = { response_type: 'code', client_id, redirect_uri: callback, code_challenge_method: 'S256' }
  const request = (more?) => String(new URLSearchParams({ ...asked, code_challenge: challenge, ...more }))
  const token = (form) => post('/oauth/token', new URLSearchParams({ client_id, ...form }))
  const approve = async (more?) =>
    new URL((await ada.post('/oauth/approve', { request: request(more) })).body.redirect).searchParams.get('code')
  const redeem = (code, more?) =>
    token({ grant_type: 'authorization_code', code, code_verifier: verifier, redirect_uri: callback, ...more })
  const refresh = ({ refresh_token }) => token({ grant_type: 'refresh_token', refresh_token })
  const preview = (more?) => ada.post('/oauth/preview', { request: request(more) })
  async function opens({ access_token }) {
    const headers = { authorization: `Bearer ${access_token}` }
    return (await fetch(`${relay.url}/mcp`, { headers })).status !== 401
  }
  return { relay, ada, register, request, preview, approve, redeem, refresh, opens }
}

test("the SDK's client connects by URL alone, and its waiting question outlives its access token", async () => {
  const { relay, ada } = await scene()
  const serverUrl = new URL(`${relay.url}/mcp?wait=86400`)
  const authProvider = oauthProvider(callback)
  const client = new Client({ name: 'cloud', version: '1' })
  await expect(client.connect(new StreamableHTTPClientTransport(serverUrl, { authProvider }))).rejects.toThrow()
  const { redirect } = (await ada.post('/oauth/approve', { request: authProvider.sentTo.search })).body
  const transport = new StreamableHTTPClientTransport(serverUrl, { authProvider })
  await transport.finishAuth(new URL(redirect).searchParams)
  await client.connect(transport)
  onTestFinished(() => client.close())

  const waiting = client.callTool({ name: 'interactive_feedback', arguments: { message: 'Ship it?' } })
  await expect.poll(async () => (await ada.get('/questions?state=open')).body.items).toHaveLength(1)
  const [{ id }] = (await ada.get('/questions?state=open')).body.items
  const first = authProvider.tokens()
  expect(await auth(authProvider, { serverUrl })).toBe('AUTHORIZED')
  expect(authProvider.tokens().access_token).not.toBe(first.access_token)
  await ada.post(`/questions/${id}/answer`, { text: 'Yes, today' })
  expect(JSON.stringify(await waiting)).toContain('Yes, today')

  const { access_token, refresh_token } = authProvider.tokens()
  expect(outcome(await asToken(relay.url, access_token).get(`/questions/${id}`))).toBe('401 invalid_token')
  const stored = await dumpDatabase(relay)
  for (const secret of [access_token, ...refresh_token.split('.')]) expect(stored).not.toContain(secret)
})

test('a grant is one listed token through every refresh, and revoking it ends both secrets', async () => {
  const { relay, ada, approve, redeem, refresh, opens } = await scene()
  const first = await redeem(await approve())
  expect(first).toMatchObject({ token_type: 'Bearer', expires_in: 3600 })
  await relay.clock.advance(hour)
  expect(await opens(first)).toBe(false)
  const second = await refresh(first)
  expect(await opens(second)).toBe(true)

  const grants = (await ada.get('/tokens')).body.items.filter(({ label }) => label === 'Cloud')
  expect(grants).toHaveLength(1)
  await ada.delete(`/tokens/${grants[0].id}`)
  expect([await opens(second), (await refresh(second)).error]).toEqual([false, 'invalid_grant'])
})

test('of refreshes that race one wins, and an old refresh token used later revokes the grant', async () => {
  const { relay, approve, redeem, refresh, opens } = await scene()
  const first = await redeem(await approve())
  const winners = (await Promise.all([1, 2, 3, 4].map(() => refresh(first)))).filter(({ status }) => status === 200)
  expect(winners).toHaveLength(1)
  expect(await opens(winners[0])).toBe(true)
  await relay.clock.advance(60_000)
  expect((await refresh(first)).error_description).toContain('revoked')
  expect(await opens(winners[0])).toBe(false)
})

test('a code works once, in time, for its own client, verifier, redirect and resource', async () => {
  const { relay, ada, register, approve, redeem } = await scene()
  const { client_id } = await register(callback)
  const faults = [{ code_verifier: 'w'.repeat(43) }, { code_verifier: '' }, { client_id }, { client_id: 'unknown' }]
  const errors = []
  for (const fault of [...faults, { redirect_uri: `${callback}/` }, { resource: 'https://other.example/mcp' }]) {
    errors.push((await redeem(await approve(), fault)).error)
  }
  expect(errors.join(' ')).toBe(
    'invalid_grant invalid_grant invalid_grant invalid_client invalid_request invalid_target',
  )

  const [guessed, raced, late] = [await approve(), await approve(), await approve()]
  await redeem(guessed, faults[0])
  expect((await redeem(guessed)).error).toBe('invalid_grant')
  expect((await Promise.all([redeem(raced), redeem(raced)])).map(({ status }) => status).sort()).toEqual([200, 400])
  await relay.clock.advance(5 * 60_000)
  expect((await redeem(late)).error).toBe('invalid_grant')
  expect((await ada.get('/tokens')).body.items).toHaveLength(1)
})

test('a code that is used again revokes its grant, but only along with its verifier', async () => {
  const { approve, redeem, refresh, opens } = await scene()
  const [code, other] = [await approve(), await redeem(await approve())]
  const granted = await refresh(await redeem(code))
  expect((await redeem(code, { code_verifier: 'w'.repeat(43) })).error).toBe('invalid_grant')
  expect(await opens(granted)).toBe(true)
  expect((await redeem(code)).error_description).toContain('revoked')
  expect([await opens(granted), (await refresh(granted)).status, await opens(other)]).toEqual([false, 400, true])
})

test.each([
  ['is on loopback, though the relay has a public URL', { publicUrl: 'https://beckon.example' }, {}],
  ['has a description that the relay could not fetch', {}, { clientMetadataUrl: 'https://127.0.0.1:1/client.json' }],
])("the SDK's client is authorized when it %s", async (_, config, traits) => {
  const { relay, ada, opens } = await scene(config)
  const provider = Object.assign(oauthProvider(callback), traits)
  const serverUrl = `${relay.url}/mcp`
  await auth(provider, { serverUrl })
  const { redirect } = (await ada.post('/oauth/approve', { request: provider.sentTo.search })).body
  const { code: authorizationCode, iss } = Object.fromEntries(new URL(redirect).searchParams)
  await auth(provider, { serverUrl, authorizationCode, iss })
  expect(await opens(provider.tokens())).toBe(true)
})

test('nobody is asked to consent unless the redirect is a registered one, with PKCE and for this relay', async () => {
  const { relay, ada, request, preview } = await scene()
  expect((await preview()).body).toEqual({ name: 'Cloud', redirectUri: callback, local: false })
  expect((await preview({ redirect_uri: 'http://127.0.0.1:4567/back' })).body.local).toBe(true)
  for (const [fault, cause] of [
    [{ redirect_uri: `${callback}?next=1` }, 'did not register'],
    [{ redirect_uri: 'https://agent.example:8443/callback' }, 'did not register'],
    [{ redirect_uri: 'http://127.0.0.1:1/other' }, 'did not register'],
    [{ code_challenge_method: 'plain' }, 'code_challenge_method'],
    [{ code_challenge: '' }, 'code_challenge'],
    [{ resource: 'https://other.example/mcp' }, 'another server'],
  ]) {
    expect((await preview(fault)).body.error.message).toContain(cause)
  }
  const { redirect } = (await ada.post('/oauth/deny', { request: request({ state: 'a b' }) })).body
  expect(Object.fromEntries(new URL(redirect).searchParams)).toEqual({
    error: 'access_denied',
    state: 'a b',
    iss: relay.url,
  })
})

test('registering refuses unsafe redirects, is limited by address, and lapses unless it is used', async () => {
  const { relay, register, preview, approve, redeem } = await scene()
  for (const uri of ['javascript:alert(1)', 'http://agent.example/', `${callback}#x`, 'https://a@b.example/', 'back']) {
    expect(await register(uri)).toMatchObject({ status: 400, error: 'invalid_redirect_uri' })
  }
  const { client_id } = await register(callback, 'cursor://anysphere.cursor-mcp/oauth/callback')
  const flood = await Promise.all(Array.from({ length: quotas.failedSignInsPerAddress }, () => register(callback)))
  expect(flood.filter(({ status }) => status === 429)).toHaveLength(2)

  await redeem(await approve())
  await relay.clock.advance(24 * hour)
  expect((await preview({ client_id })).body.error.message).toContain('has expired')
  expect((await preview()).status).toBe(200)
})

test('a client may be known by a document at its own URL, which must name that URL', async () => {
  const { preview, approve, redeem, opens } = await scene()
  const site = createServer((_, reply) => reply.end(JSON.stringify(document)))
  await new Promise((listening) => site.listen(0, '127.0.0.1', listening))
  onTestFinished(() => void site.close())
  const client_id = `http://127.0.0.1:${site.address().port}/client.json`
  const document = { client_id, client_name: 'Described', redirect_uris: [callback] }

  expect((await preview({ client_id })).body.name).toBe('Described')
  expect(await opens(await redeem(await approve({ client_id }), { client_id }))).toBe(true)
  expect((await preview({ client_id: `${client_id}?copy` })).body.error.message).toContain('is faulty. client_id')
})

test('a restore keeps a grant at its newest secrets, and a revoked one revoked', async () => {
  const { relay, ada, approve, redeem, refresh, opens } = await scene()
  const revoked = await redeem(await approve())
  const [{ id }] = (await ada.get('/tokens')).body.items
  const first = await redeem(await approve())
  const storage = { config: relay.config, migrations: 'drizzle', log: createLog({ level: 'silent' }) }
  const file = `${relay.config.dataDir}/backup.db`
  await backUp(file, storage)
  relay.clock.advance(1000)
  const second = await refresh(first)
  await ada.delete(`/tokens/${id}`)

  await relay.restart(() => restore(file, storage))
  expect([await opens(revoked), await opens(first), await opens(second)]).toEqual([false, false, true])
  expect([(await refresh(revoked)).status, (await refresh(second)).status]).toEqual([400, 200])
})

test('a grant does nothing while the sign-on provider refuses its user', async () => {
  const { relay, approve, redeem, refresh, opens } = await scene()
  const granted = await redeem(await approve())
  await relay.db.write(async ({ orm, tables: { users, signOns } }) => {
    await orm.update(users).set({ identity: 'ada' })
    await orm.insert(signOns).values({ identity: 'ada', issuer: '', inDoubt: false, refusedAt: 1, updatedAt: 1 })
  })
  expect([await opens(granted), (await refresh(granted)).status]).toEqual([false, 400])
})

test('a client that is revoked while it waits is told to authorize again, and nothing of the command line', async () => {
  const { relay, ada, approve, redeem } = await scene()
  const { access_token } = await redeem(await approve())
  const requestInit = { headers: { authorization: `Bearer ${access_token}` } }
  const client = new Client({ name: 'cloud', version: '1' })
  await client.connect(new StreamableHTTPClientTransport(new URL(`${relay.url}/mcp`), { requestInit }))
  onTestFinished(() => client.close())
  const call = client.callTool({ name: 'interactive_feedback', arguments: { message: 'Go?' } })
  await expect.poll(async () => (await ada.get('/questions')).body.items).toHaveLength(1)
  await ada.delete(`/tokens/${(await ada.get('/tokens')).body.items.find(({ label }) => label === 'Cloud').id}`)
  const { text } = (await call).content[0]
  expect(text).toContain('Authorize this client again')
  expect(text).not.toMatch(/beckon login|BECKON_TOKEN/)
})
