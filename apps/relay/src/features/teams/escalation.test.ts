import { expect, test } from 'vitest'
import { answer, ask, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { refusal, route, startTeamRelay } from '../../testing/teams.ts'

const minute = 60_000
const routeOf = async (user, question) => route(await reread(user, question))

/** Moves the clock, and returns once all that fell due has been dealt with: a change of settings does that. */
async function pass({ relay, eve }, ms) {
  relay.clock.advance(ms)
  expect((await eve.patch('/escalation', {})).status).toBe(200)
}

test('an unanswered question goes on to the cover after the set time, and stays with its owner too', async () => {
  const world = await startTeamRelay()
  const { relay, ada, bob } = world
  const set = await ada.patch('/escalation', { cover: ' BOB ', afterMinutes: 10 })
  expect(set.body).toEqual({ cover: 'bob', afterMinutes: 10, away: false })
  const question = await ask(ada.agent)
  const answered = await answer(ada, await ask(ada.agent))

  await pass(world, 8 * minute)
  expect((await bob.get(`/questions/${question.id}`)).status).toBe(404)
  relay.clock.advance(2 * minute)
  await expect.poll(() => routeOf(ada, question)).toEqual(['escalated bob'])
  for (const user of [ada, bob]) expect((await reread(user, question)).forMe).toBe(true)
  expect(await routeOf(ada, answered)).toEqual([])

  await answer(bob, question)
  expect((await reread(ada.agent, question)).answer.by).toBe('bob')
})

test('an escalation survives a restart, and fires once even if the cover then changes', async () => {
  const world = await startTeamRelay()
  const { relay, ada } = world
  await ada.patch('/escalation', { cover: 'bob', afterMinutes: 10 })
  const question = await ask(ada.agent)
  await relay.restart()
  relay.clock.advance(10 * minute)
  await expect.poll(() => routeOf(ada, question)).toEqual(['escalated bob'])
  const { recipients } = await reread(ada, question)

  await ada.patch('/escalation', { cover: 'cyd' })
  await relay.restart()
  await pass(world, 30 * minute)
  expect((await reread(ada, question)).recipients).toEqual(recipients)
})

test('relays that race for an escalation route it once', async () => {
  const { relay, ada, bob, eve } = await startTeamRelay()
  const { dataDir, databaseUrl } = relay.config
  // Two relays in one process would block each other on an SQLite file, so there the race is between requests.
  const replica = databaseUrl ? await startRelay({ config: { dataDir, databaseUrl }, clock: relay.clock }) : relay
  await ada.patch('/escalation', { cover: 'bob', afterMinutes: 10 })
  const questions = []
  for (let count = 0; count < 5; count++) questions.push(await ask(ada.agent))
  const stream = await bob.events()

  relay.clock.advance(10 * minute)
  const nudge = (target) => target.anyone.patch('/escalation', {}, { headers: eve.headers })
  await Promise.all([relay, replica, relay, replica].map(nudge))
  const last = await ask(bob.agent)
  await expect.poll(() => stream.events).toContainEqual({ type: 'question', id: last.id })
  const announced = () => stream.events.filter((event) => event.type === 'question').map((event) => event.id)
  await expect.poll(() => announced().sort()).toEqual([...questions, last].map(({ id }) => id).sort())
})

test('while a user is away their questions go on at once, the open ones too, but no permission question', async () => {
  const { ada, bob } = await startTeamRelay()
  const earlier = await ask(ada.agent)
  const earlierPermission = await ask(ada.agent, { kind: 'permission' })
  const forBob = await ask(ada.agent, { to: 'bob' })
  await ada.patch('/escalation', { cover: 'platform', away: true })

  expect(await routeOf(ada, earlier)).toEqual(['escalated platform'])
  expect(await routeOf(ada, earlierPermission)).toEqual([])
  expect(await routeOf(ada, forBob)).toEqual(['asked bob'])
  expect(route(await ask(ada.agent))).toEqual(['escalated platform'])
  expect(route(await ask(ada.agent, { kind: 'permission' }))).toEqual([])
  expect((await bob.get('/teams')).body.items[0].members[0]).toMatchObject({ name: 'ada', away: true })

  await ada.patch('/escalation', { away: false })
  expect(route(await ask(ada.agent))).toEqual([])
})

test('a question follows a chain of covers who are away, and never goes round', async () => {
  const { ada, bob, cyd } = await startTeamRelay()
  await ada.patch('/escalation', { cover: 'bob', away: true })
  await bob.patch('/escalation', { cover: 'ada', away: true })
  expect(route(await ask(ada.agent))).toEqual(['escalated bob'])
  expect(route(await ask(cyd.agent, { to: 'ada' }))).toEqual(['asked ada', 'escalated bob'])

  await bob.patch('/escalation', { cover: 'cyd' })
  await cyd.patch('/escalation', { cover: 'ada', away: true })
  expect(route(await ask(ada.agent)).sort()).toEqual(['escalated bob', 'escalated cyd'])
})

test("a question never goes to a cover who is a stranger to the question's owner", async () => {
  const { relay, ada, bob, eve } = await startTeamRelay()
  await relay.addTeam('other', [bob, eve])
  await bob.patch('/escalation', { cover: 'eve', away: true })
  expect(route(await ask(ada.agent, { to: 'bob' }))).toEqual(['asked bob', 'escalated ada'])
})

test('a claim holds the escalation back until it lapses', async () => {
  const world = await startTeamRelay()
  const { ada } = world
  await ada.patch('/escalation', { cover: 'bob', afterMinutes: 5 })
  const question = await ask(ada.agent)
  await ada.put(`/questions/${question.id}/claim`)
  await pass(world, 13 * minute)
  expect(await routeOf(ada, question)).toEqual([])
  await pass(world, 2 * minute)
  expect(await reread(ada, question)).toMatchObject({ claim: null, recipients: [{ name: 'bob' }] })
})

test('a pending escalation ends when the cover is removed or leaves the team', async () => {
  const world = await startTeamRelay()
  const { ada, bob, cyd, team } = world
  for (const user of [ada, cyd]) await user.patch('/escalation', { cover: 'bob', afterMinutes: 5 })
  const [adas, cyds] = [await ask(ada.agent), await ask(cyd.agent)]
  expect((await ada.patch('/escalation', { cover: null })).body).toEqual({
    cover: null,
    afterMinutes: null,
    away: false,
  })
  await bob.delete(`/teams/${team.id}/members/${bob.id}`)
  await pass(world, 10 * minute)
  expect([await routeOf(ada, adas), await routeOf(cyd, cyds)]).toEqual([[], []])
})

test('a question whose recipient leaves returns to its owner, and goes on if the owner is away', async () => {
  const world = await startTeamRelay()
  const { ada, bob, team } = world
  await ada.patch('/escalation', { cover: 'cyd', away: true })
  const question = await ask(ada.agent, { to: 'bob' })
  await bob.delete(`/teams/${team.id}/members/${bob.id}`)
  await expect.poll(() => routeOf(ada, question)).toEqual(['escalated ada', 'escalated cyd'])
})

test('a cover must be a teammate or a team, and the refusal tells nothing of strangers', async () => {
  const { ada } = await startTeamRelay()
  const refused = async (cover) => (await ada.patch('/escalation', { cover })).body.error.message.replace(cover, '')
  expect(await refused('eve')).toBe(await refused('nobody'))
  expect(await refused('ada')).toContain('Use one of: bob, cyd, platform (team).')
  expect(refusal(await ada.patch('/escalation', { away: true }))).toBe('400 invalid_request')
  expect(refusal(await ada.patch('/escalation', { cover: 'bob', afterMinutes: 0 }))).toBe('400 invalid_request')
})
