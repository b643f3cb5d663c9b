import { expect, test } from 'vitest'
import { seedHistory } from '../../testing/history.ts'
import { answer, ask, held, reread } from '../../testing/questions.ts'
import { refusal, route, startTeamRelay } from '../../testing/teams.ts'
import { leaveAllTeams } from './membership.ts'

const membership = (team, user) => `/teams/${team.id}/members/${user.id}`
const teamsOf = async (user) => (await user.get('/teams')).body.items
const owners = (team) => team.members.filter((member) => member.owner).map((member) => member.name)
const statusOf = async (user, question) => (await user.get(`/questions/${question.id}`)).status

test('whoever makes a team owns it, and its name is shared with users whatever the case', async () => {
  const { eve } = await startTeamRelay()
  const made = await eve.post('/teams', { name: '  前端 Team ' })
  expect(made).toMatchObject({ status: 201, body: { name: '前端 Team', owner: true, members: [{ name: 'eve' }] } })
  expect(await teamsOf(eve)).toEqual([made.body])
  expect(refusal(await eve.post('/teams', { name: 'ADA' }))).toBe('409 name_taken')
  expect(refusal(await eve.post('/teams', { name: ' ' }))).toBe('400 invalid_request')
})

test('a renamed team answers to its new name only', async () => {
  const { ada, bob, team } = await startTeamRelay()
  expect(refusal(await ada.patch(`/teams/${team.id}`, { name: 'Bob' }))).toBe('409 name_taken')
  expect((await ada.patch(`/teams/${team.id}`, { name: 'Platform' })).body.name).toBe('Platform')
  await ada.patch(`/teams/${team.id}`, { name: 'infra' })
  expect(route(await ask(bob.agent, { to: 'INFRA' }))).toEqual(['asked infra'])
  expect(refusal(await bob.agent.post('/questions', { message: 'x', to: 'platform' }))).toBe('400 unknown_recipient')
})

test('a member cannot manage the team, and to a stranger or an admin outside it there is no such team', async () => {
  const { relay, bob, cyd, eve, team } = await startTeamRelay()
  const root = await relay.addUser('root', { admin: true })
  for (const [user, expected] of [
    [bob, '403 forbidden'],
    [eve, '404 not_found'],
    [root, '404 not_found'],
  ]) {
    expect(refusal(await user.patch(`/teams/${team.id}`, { name: 'mine' }))).toBe(expected)
    expect(refusal(await user.delete(`/teams/${team.id}`))).toBe(expected)
    expect(refusal(await user.patch(membership(team, bob), { owner: true }))).toBe(expected)
    expect(refusal(await user.delete(membership(team, cyd)))).toBe(expected)
  }
  expect(refusal(await root.post(`/teams/${team.id}/members`, { name: 'root' }))).toBe('404 not_found')
})

test('only an admin adds a user by name, and any other owner learns nothing by trying', async () => {
  const { relay, ada, eve, team } = await startTeamRelay()
  const real = await ada.post(`/teams/${team.id}/members`, { name: 'eve' })
  expect(real.status).toBe(403)
  expect((await ada.post(`/teams/${team.id}/members`, { name: 'nobody' })).body).toEqual(real.body)

  const root = await relay.addUser('root', { admin: true })
  const ops = await relay.addTeam('ops', [root])
  expect((await root.post(`/teams/${ops.id}/members`, { name: ' EVE ' })).status).toBe(201)
  expect(await teamsOf(eve)).toMatchObject([{ name: 'ops', owner: false }])
  expect(refusal(await root.post(`/teams/${ops.id}/members`, { name: 'platform' }))).toBe('400 invalid_request')
})

test('a team keeps an owner, also when all its owners step down or leave at once', async () => {
  const { ada, bob, cyd, team } = await startTeamRelay()
  expect(refusal(await ada.delete(membership(team, ada)))).toBe('409 last_owner')
  expect(refusal(await ada.patch(membership(team, ada), { owner: false }))).toBe('409 last_owner')

  for (const user of [bob, cyd]) await ada.patch(membership(team, user), { owner: true })
  const replies = await Promise.all([
    ada.patch(membership(team, ada), { owner: false }),
    bob.delete(membership(team, bob)),
    cyd.delete(membership(team, cyd)),
  ])
  expect(replies.filter((reply) => reply.status >= 400).map(refusal)).toEqual(['409 last_owner'])
  expect(owners((await teamsOf(ada))[0])).toHaveLength(1)
})

test('leaving ends a long-poll, the stream of team events and the claim at once', async () => {
  const { relay, ada, bob, cyd, team } = await startTeamRelay()
  const question = await ask(ada.agent, { to: 'platform' })
  await bob.put(`/questions/${question.id}/claim`)
  const stream = await bob.events()
  const poll = await held(relay, `question:${question.id}`, () => bob.get(`/questions/${question.id}?wait=60`))

  expect((await ada.delete(membership(team, bob))).status).toBe(204)
  expect((await poll.reply).status).toBe(404)
  expect((await reread(cyd, question)).claim).toBeNull()
  await expect.poll(() => stream.events).toContainEqual({ type: 'resync' })

  const later = await ask(ada.agent, { to: 'platform' })
  const own = await ask(bob.agent)
  await expect.poll(() => stream.events).toContainEqual({ type: 'question', id: own.id })
  expect(JSON.stringify(stream.events)).not.toContain(later.id)
})

test("a leaver's open questions return to them, and the team keeps the closed ones", async () => {
  const { relay, ada, bob, team } = await startTeamRelay()
  const agent = await relay.addToken(bob, { team })
  const closed = await answer(ada, await ask(agent))
  const open = await ask(agent)
  await ada.put(`/questions/${open.id}/claim`)

  await bob.delete(membership(team, bob))
  expect(await statusOf(ada, closed)).toBe(200)
  expect(await statusOf(ada, open)).toBe(404)
  expect(await reread(bob, open)).toMatchObject({ forMe: true, claim: null })
  await expect.poll(async () => route(await reread(bob, open))).toEqual(['escalated bob'])
  expect((await bob.get('/tokens')).body.items.map((token) => token.team)).toEqual([null, null])
})

test('what passed between two people goes with the last team that they share', async () => {
  const { relay, ada, bob, team } = await startTeamRelay()
  const second = await relay.addTeam('second', [ada, bob])
  const toBob = await answer(bob, await ask(ada.agent, { to: 'bob' }))
  const toAda = await ask(bob.agent, { to: 'ada' })
  await ada.patch('/escalation', { cover: 'bob', afterMinutes: 5 })
  await bob.patch('/escalation', { cover: 'ada', afterMinutes: 5 })
  const state = async () => [
    await statusOf(bob, toBob),
    await statusOf(ada, toAda),
    (await ada.get('/escalation')).body.cover,
    (await bob.get('/escalation')).body.cover,
  ]

  await bob.delete(membership(team, bob))
  expect(await state()).toEqual([200, 200, 'bob', 'ada'])
  await bob.delete(membership(second, bob))
  expect(await state()).toEqual([404, 404, null, null])
})

test('leaving two shared teams at once leaves nothing behind', async () => {
  const { relay, ada, bob, team } = await startTeamRelay()
  const teams = [team, await relay.addTeam('second', [ada, bob])]
  const question = await ask(ada.agent, { to: 'bob' })
  await Promise.all(teams.map((shared) => bob.delete(membership(shared, bob))))
  expect(await statusOf(bob, question)).toBe(404)
})

test('deleting a team returns its questions to their owners and frees its name', async () => {
  const { relay, ada, bob, cyd, eve, team } = await startTeamRelay()
  await seedHistory(relay.db, { owner: bob, recipient: team, count: 600 })
  const questions = [await ask(bob.agent, { to: 'platform' }), await ask(bob.agent, { to: 'cyd' })]
  await cyd.patch('/escalation', { cover: 'platform', afterMinutes: 60 })

  expect((await ada.delete(`/teams/${team.id}`)).status).toBe(204)
  for (const question of questions) {
    expect(await reread(bob, question)).toMatchObject({ state: 'open', forMe: true })
    expect(await statusOf(cyd, question)).toBe(404)
  }
  expect((await cyd.get('/escalation')).body.cover).toBeNull()
  expect((await eve.post('/teams', { name: 'platform' })).status).toBe(201)
})

test('a user who is deleted passes their team on, and a team left empty goes', async () => {
  const { relay, ada, bob, eve } = await startTeamRelay()
  await relay.addTeam('solo', [ada])
  const user = { userId: ada.id, name: 'ada' }
  await relay.db.write((tx) => leaveAllTeams(tx, { user, actor: null, now: relay.clock.now() }))
  expect(owners((await teamsOf(bob))[0])).toEqual(['bob'])
  expect((await eve.post('/teams', { name: 'solo' })).status).toBe(201)
})

test('each change of a team is audited, in order', async () => {
  const { relay, bob } = await startTeamRelay()
  const root = await relay.addUser('root', { admin: true })
  const team = (await root.post('/teams', { name: 'ops' })).body
  // Members who joined in the same millisecond are listed by name.
  relay.clock.advance(1)
  await root.post(`/teams/${team.id}/members`, { name: 'bob' })
  await root.patch(membership(team, bob), { owner: true })
  await bob.patch(membership(team, root), { owner: false })
  await bob.patch(`/teams/${team.id}`, { name: 'sre' })
  await bob.delete(`/teams/${team.id}`)

  const entries = (await root.get('/audit')).body.items.filter((entry) => entry.team)
  expect(entries.map(({ actor, action, team, user }) => `${actor} ${action} ${team} ${user}`).reverse()).toEqual([
    'root team.created ops null',
    'root member.added ops root',
    'root member.promoted ops root',
    'root member.added ops bob',
    'root member.promoted ops bob',
    'bob member.demoted ops root',
    'bob team.renamed sre null',
    'bob member.removed sre root',
    'bob member.removed sre bob',
    'bob team.deleted sre null',
  ])
})
