import { expect, test } from 'vitest'
import { asToken } from '../../../../../tests/support/api.ts'
import { topics } from '../../platform/announce.ts'
import { outcome } from '../../testing/accounts.ts'
import { ask, held } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { day } from '../accounts/index.ts'

async function makeToken(relay, user, body = {}) {
  const made = (await user.post('/tokens', body)).body
  const listed = async () => (await user.get('/tokens')).body.items.find(({ id }) => id === made.id)
  return { ...made, listed, agent: asToken(relay.url, made.token) }
}

test('a token is listed with its label and team, but never again with its secret', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  await relay.addTeam('Ops', [ada])

  const { id, createdAt, agent, listed } = await makeToken(relay, ada, { label: ' laptop ', team: 'ops' })

  expect(await listed()).toEqual({
    id,
    createdAt,
    agentVersion: null,
    label: 'laptop',
    team: 'Ops',
    lastUsedAt: null,
    expiresAt: null,
  })
  expect((await ask(agent)).recipients).toMatchObject([{ name: 'Ops' }])
})

test("a default team must be the user's own, and the refusal lists those", async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  await relay.addTeam('ops', [ada])
  await relay.addTeam('secret', [await relay.addUser('bob')])

  const reply = await ada.post('/tokens', { team: 'secret' })

  expect(outcome(reply)).toBe('400 unknown_recipient')
  expect(reply.body.error.message).toContain('are: ops.')
})

test("a token's last use is stored once a minute, not at each request", async () => {
  const relay = await startRelay()
  const { agent, listed } = await makeToken(relay, await relay.addUser('ada'))
  await agent.get('/agent')
  const { lastUsedAt } = await listed()

  relay.clock.advance(1_000)
  await agent.get('/agent')
  expect((await listed()).lastUsedAt).toBe(lastUsedAt)

  relay.clock.advance(60_000)
  await agent.get('/agent')
  expect((await listed()).lastUsedAt).toBeGreaterThan(lastUsedAt + 60_000)
})

test('an expired token is told so', async () => {
  const relay = await startRelay()
  const { agent } = await makeToken(relay, await relay.addUser('ada'), { expiresInDays: 2 })
  relay.clock.advance(day)
  expect(outcome(await agent.get('/agent'))).toBe('200')
  relay.clock.advance(day)
  expect((await agent.get('/agent')).body.error).toEqual({
    code: 'invalid_token',
    message: expect.stringContaining('expired'),
  })
})

test("revoking a token ends its long-poll at once, and not that of the user's other token", async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const { id, agent } = await makeToken(relay, ada)
  const question = await ask(agent)
  const poll = await held(relay, topics.question(question.id), () => agent.get(`/questions/${question.id}?wait=60`))

  await ada.delete(`/tokens/${id}`)

  expect(outcome(await poll.reply)).toBe('401 invalid_token')
  expect(outcome(await ada.agent.get('/agent'))).toBe('200')
})

test('a token revokes itself', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  expect(outcome(await ada.agent.delete('/tokens/current'))).toBe('204')
  expect(outcome(await ada.agent.get('/agent'))).toBe('401 invalid_token')
  expect((await ada.get('/me')).body.hasTokens).toBe(false)
})

test('a cookie is no token, a token is no cookie, and a bad token does not fall back on the cookie', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const send = async (headers) => outcome(await relay.anyone.get('/me', { headers }))

  expect(await send({ authorization: `Bearer ${ada.cookie.split('=')[1]}` })).toBe('401 invalid_token')
  expect(await send({ cookie: `beckon_session=${ada.agent.token}` })).toBe('401 unauthenticated')
  expect(await send({ cookie: ada.cookie, authorization: 'Bearer' })).toBe('401 invalid_token')
  for (const cookie of ['beckon_session=%00', 'beckon_session=%E0%A4%A', ';;='])
    expect(await send({ cookie })).toBe('401 unauthenticated')
  expect(await send({ cookie: ada.cookie, authorization: 'Basic cHJveHk6cHJveHk=' })).toBe('200')
})
