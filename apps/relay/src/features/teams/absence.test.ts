import { describe, expect, test } from 'vitest'
import { signInAgain } from '../../testing/accounts.ts'
import { addBark } from '../../testing/channels.ts'
import { ask, newRun, reread } from '../../testing/questions.ts'
import { route, startTeamRelay } from '../../testing/teams.ts'
import { updateUser } from '../accounts/index.ts'

async function start() {
  const world = await startTeamRelay()
  const root = await world.relay.addUser('root', { admin: true })
  return { ...world, root, setDisabled: (user, disabled) => root.patch(`/users/${user.id}`, { disabled }) }
}
const routeOf = async (user, question) => route(await reread(user, question))
const staying = async (user) => (await user.get('/escalation/staying')).body
const hand = (user, question, to, comment?) => user.post(`/questions/${question.id}/hand-over`, { to, comment })

describe('while a user is away', () => {
  test('and their cover is disabled, they are told what stays, its owner gets it, and it goes on once it can', async () => {
    const { ada, bob, cyd, setDisabled } = await start()
    await bob.patch('/escalation', { cover: 'cyd', away: true })
    await setDisabled(cyd, true)
    const question = await ask(ada.agent, { to: 'bob' })

    expect(await staying(bob)).toEqual({
      coverDisabled: true,
      count: 1,
      items: [{ id: question.id, label: question.label, owner: 'ada', reason: 'cover_disabled' }],
    })
    expect(await reread(ada, question)).toMatchObject({
      forMe: true,
      recipients: [
        { name: 'bob', waiting: true },
        { name: 'ada', returned: { from: 'bob', cause: 'away' } },
      ],
    })

    await setDisabled(cyd, false)
    expect(await routeOf(ada, question)).toEqual(['asked bob', 'escalated ada', 'escalated cyd'])
    expect(await staying(bob)).toEqual({ coverDisabled: false, count: 0, items: [] })
  })

  test('a newly chosen cover gets the open questions too', async () => {
    const { ada } = await start()
    await ada.patch('/escalation', { cover: 'bob', away: true })
    const question = await ask(ada.agent)
    await ada.patch('/escalation', { cover: 'cyd' })
    expect(await routeOf(ada, question)).toEqual(['escalated bob', 'escalated cyd'])
  })

  test('a question stays from a stranger to its owner, who is notified, until the two share a team', async () => {
    const { relay, ada, bob, eve, team } = await start()
    const bark = await addBark(ada)
    await relay.addTeam('other', [bob, eve])
    await bob.patch('/escalation', { cover: 'eve', away: true })
    const question = await ask(ada.agent, { to: 'bob' })

    expect((await staying(bob)).items).toMatchObject([{ id: question.id, reason: 'cover_stranger' }])
    expect((await bark.request()).json.body).toContain('Ship it?')
    expect((await eve.get(`/questions/${question.id}`)).status).toBe(404)
    expect(JSON.stringify(await reread(ada, question))).not.toContain('"eve"')

    const { url } = (await ada.post('/invitations', { team: team.name })).body
    await eve.post('/invitations/join', { code: url.split('#')[1] })
    await ada.patch('/escalation', {})
    expect((await reread(eve, question)).forMe).toBe(true)
  })

  test("their own claims end, while another's holds the question back and they are told so", async () => {
    const { ada, bob } = await start()
    const [own, teams, held] = [
      await ask(bob.agent),
      await ask(ada.agent, { to: 'platform' }),
      await ask(ada.agent, { to: 'bob' }),
    ]
    for (const question of [own, teams]) await bob.put(`/questions/${question.id}/claim`)
    await ada.put(`/questions/${held.id}/claim`)
    const permission = await ask(bob.agent, { kind: 'permission' })
    await bob.patch('/escalation', { cover: 'cyd', away: true })

    expect(await reread(bob, own)).toMatchObject({ claim: null, recipients: [{ name: 'cyd' }] })
    expect((await reread(bob, teams)).claim).toBeNull()
    const reasons = Object.fromEntries((await staying(bob)).items.map(({ id, reason }) => [id, reason]))
    expect(reasons).toEqual({ [held.id]: 'claimed', [permission.id]: 'permission' })
    expect(route((await ada.delete(`/questions/${held.id}/claim`)).body)).toEqual(['asked bob', 'escalated cyd'])
  })
})

describe('disabling a user', () => {
  test('returns what waited for them alone, and notifies its owner again', async () => {
    const { relay, ada, bob, setDisabled } = await start()
    const bark = await addBark(ada)
    const handed = await ask(ada.agent, { message: 'Handed over' })
    await bark.request()
    await hand(ada, handed, 'bob')
    await setDisabled(bob, true)

    const told = () => bark.requests.filter(({ json }) => json.body?.includes('Handed over')).length
    await expect.poll(told).toBe(2)
    expect(await reread(ada, handed)).toMatchObject({
      forMe: true,
      recipients: [
        { name: 'bob', waiting: false },
        { name: 'ada', returned: { from: 'bob', cause: 'gone' } },
      ],
    })

    await setDisabled(bob, false)
    expect((await reread(await signInAgain(relay, bob), handed)).forMe).toBe(false)
  })

  test('ends their claims and runs, and withdraws their questions', async () => {
    const { ada, bob, setDisabled } = await start()
    const theirs = await ask(bob.agent, { to: 'platform', run: newRun() })
    const question = await ask(ada.agent, { to: 'platform' })
    await bob.put(`/questions/${question.id}/claim`)
    await setDisabled(bob, true)
    expect(await reread(ada, question)).toMatchObject({ claim: null, recipients: [{ name: 'platform' }] })
    expect(await reread(ada, theirs)).toMatchObject({ state: 'withdrawn', agent: { runEnded: true } })
  })

  test('passes on a team that has no other owner', async () => {
    const { ada, bob, setDisabled } = await start()
    await setDisabled(ada, true)
    expect((await bob.get('/me')).body.teams).toMatchObject([{ owner: true }])
  })

  test('at the moment when they are asked parks nothing on them', async () => {
    const { ada, bob, setDisabled } = await start()
    const asking = () => Array.from({ length: 8 }, () => ada.agent.post('/questions', { message: 'x', to: 'bob' }))
    await Promise.all([...asking(), setDisabled(bob, true), ...asking()])
    for (const question of (await ada.get('/questions?state=open')).body.items) {
      expect(route(question)).toEqual(['asked bob', 'escalated ada'])
    }
  })

  test('is caught up with at the next start, if the database holds questions parked on them', async () => {
    const { relay, ada, bob } = await start()
    const [parked, theirs] = [await ask(ada.agent, { to: 'bob' }), await ask(bob.agent, { to: 'ada' })]
    await relay.db.write((tx) => updateUser(tx, bob.id, { disabledAt: 1 }))
    await relay.restart()
    await expect
      .poll(() => ada.patch('/escalation', {}).then(() => routeOf(ada, parked)))
      .toEqual(['asked bob', 'escalated ada'])
    await expect.poll(async () => (await reread(ada, theirs)).state).toBe('withdrawn')
  })
})

test('the trail keeps every comment through hand-overs, an escalation and a departure', async () => {
  const { ada, bob, cyd, team } = await start()
  const question = await ask(ada.agent)
  await hand(ada, question, 'bob', 'one')
  await hand(bob, question, 'cyd', 'two')
  await hand(cyd, question, 'bob', 'three')
  await bob.patch('/escalation', { cover: 'cyd', away: true })
  await bob.delete(`/teams/${team.id}/members/${bob.id}`)

  const { recipients } = await reread(cyd, question)
  expect(recipients.map(({ by, name, comment, waiting }) => [by, name, comment, waiting])).toEqual([
    ['ada', 'bob', 'one', false],
    ['bob', 'cyd', 'two', false],
    ['cyd', 'bob', 'three', false],
    [null, 'cyd', null, true],
  ])
})

test('the audit log has claims and hand-overs, without renewals or comments, and admins hear of each entry', async () => {
  const { ada, bob, root } = await start()
  const question = await ask(ada.agent, { to: 'platform' })
  const streams = [await root.events(), await ada.events()]
  for (const { events } of streams) await expect.poll(() => events.length).toBeGreaterThan(0)
  for (const method of ['put', 'put', 'delete', 'delete']) await bob[method](`/questions/${question.id}/claim`)
  await hand(bob, question, 'cyd', 'private')

  const { items } = (await root.get('/audit?about=question')).body
  expect(items.map(({ actor, action, user, detail }) => [actor, action, user, detail]).reverse()).toEqual([
    ['bob', 'question.claimed', 'ada', question.label],
    ['bob', 'question.released', 'ada', question.label],
    ['bob', 'question.handed', 'ada', `${question.label} → cyd`],
  ])
  await expect.poll(() => streams[0].events).toContainEqual({ type: 'audit' })
  expect(streams[1].events).not.toContainEqual({ type: 'audit' })
})
