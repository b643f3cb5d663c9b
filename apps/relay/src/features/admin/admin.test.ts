import { expect, test } from 'vitest'
import { topics } from '../../platform/announce.ts'
import { anotherBrowser, codeOf, outcome, signedInBy, tally } from '../../testing/accounts.ts'
import { ask, held } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { day } from '../accounts/index.ts'
import { activeAdminIds } from '../accounts/users-store.ts'

async function startWithAdmin() {
  const relay = await startRelay()
  return { relay, root: await relay.addUser('root', { admin: true }), ada: await relay.addUser('ada') }
}

const signIn = (relay, { name, password }) => relay.anyone.post('/sessions', { username: name, password })

test.each([
  ['Disabling', (root, id) => root.patch(`/users/${id}`, { disabled: true }), '403 account_disabled'],
  ['Deleting', (root, id) => root.delete(`/users/${id}`), '401 invalid_credentials'],
])('%s a user ends their stream and long-poll at once, and they cannot come back', async (_, remove, refusal) => {
  const { relay, root, ada } = await startWithAdmin()
  const { id } = await ask(ada.agent)
  const stream = await ada.events()
  const poll = await held(relay, topics.question(id), () => ada.agent.get(`/questions/${id}?wait=60`))
  const { url } = (await ada.post('/pairings')).body

  await remove(root, ada.id)

  expect(outcome(await poll.reply)).toBeOneOf(['401 invalid_token', '404 not_found'])
  await expect.poll(() => stream.ended).toBe(true)
  expect(outcome(await ada.get('/me'))).toBe('401 unauthenticated')
  expect(outcome(await signIn(relay, ada))).toBe(refusal)
  expect(outcome(await signIn(relay, { ...ada, password: 'wrong' }))).toBe('401 invalid_credentials')
  expect(outcome(await relay.anyone.post('/pairings/redeem', { code: codeOf(url) }))).toBe('400 invalid_code')
})

test('enabling a user brings back their password, tokens and questions, but not their browsers', async () => {
  const { relay, root, ada } = await startWithAdmin()
  const { id } = await ask(ada.agent)
  expect((await root.patch(`/users/${ada.id}`, { disabled: true })).body).toMatchObject({ name: 'ada', disabled: true })
  await root.patch(`/users/${ada.id}`, { disabled: false })

  expect(outcome(await ada.get('/me'))).toBe('401 unauthenticated')
  for (const caller of [ada.agent, await anotherBrowser(relay, ada)])
    expect(outcome(await caller.get(`/questions/${id}`))).toBe('200')
})

test('the last admin cannot be removed in any way, and a disabled admin does not count as another', async () => {
  const { root, ada } = await startWithAdmin()
  await root.patch(`/users/${ada.id}`, { admin: true, disabled: true })
  const path = `/users/${root.id}`

  const requests = [
    root.patch(path, { admin: false }),
    root.patch(path, { disabled: true }),
    root.delete(path),
    root.delete('/me', { password: root.password }),
  ]

  expect(await tally(requests)).toEqual({ '409 last_admin': 4 })
})

test('when all admins remove themselves at once, one stays', async () => {
  const relay = await startRelay()
  const admins = await Promise.all(Array.from({ length: 9 }, (_, n) => relay.addUser(`admin${n}`, { admin: true })))
  const ways = [
    (admin) => admin.patch(`/users/${admin.id}`, { admin: false }),
    (admin) => admin.patch(`/users/${admin.id}`, { disabled: true }),
    (admin) => admin.delete(`/users/${admin.id}`),
  ]

  const counts = await tally(admins.map((admin, n) => ways[n % 3](admin)))

  expect(counts['409 last_admin']).toBe(1)
  expect(counts[200] + counts[204]).toBe(8)
  expect(await relay.db.read(activeAdminIds)).toHaveLength(1)
})

test('a reset voids the password and the browsers, its link works once, and the user is told for 30 days', async () => {
  const { relay, root, ada } = await startWithAdmin()
  const code = codeOf((await root.post(`/users/${ada.id}/reset`)).body.url)
  expect(outcome(await ada.get('/me'))).toBe('401 unauthenticated')
  expect(outcome(await signIn(relay, ada))).toBe('401 invalid_credentials')
  expect((await relay.anyone.post('/resets/preview', { code })).body).toEqual({ name: 'ada' })

  const passwords = ['the first password', 'the second password']
  const replies = await Promise.all(
    passwords.map((password) => relay.anyone.post('/resets/redeem', { code, password })),
  )

  expect(await tally(replies)).toEqual({ 201: 1, '400 invalid_code': 1 })
  const winner = replies.findIndex(({ status }) => status === 201)
  expect((await signIn(relay, { name: 'ada', password: passwords[winner] })).body.resets).toEqual([
    { by: 'root', at: expect.any(Number) },
  ])
  relay.clock.advance(30 * day)
  expect((await signedInBy(relay, replies[winner]).get('/me')).body.resets).toEqual([])
})

test('a reset link is void after a day, or once there is a newer one', async () => {
  const { relay, root, ada } = await startWithAdmin()
  const reset = async () => codeOf((await root.post(`/users/${ada.id}/reset`)).body.url)
  const preview = async (code) => outcome(await relay.anyone.post('/resets/preview', { code }))
  const [older, newer] = [await reset(), await reset()]

  expect([await preview(older), await preview(newer)]).toEqual(['400 invalid_code', '200'])
  relay.clock.advance(day)
  expect(await preview(newer)).toBe('400 invalid_code')
})

test('an admin cannot get round their own password by a reset, nor treat a team as a user', async () => {
  const { relay, root, ada } = await startWithAdmin()
  const team = await relay.addTeam('ops', [ada])
  expect(outcome(await root.post(`/users/${root.id}/reset`))).toBe('409 conflict')
  expect(outcome(await root.delete(`/users/${team.id}`))).toBe('404 not_found')
})
