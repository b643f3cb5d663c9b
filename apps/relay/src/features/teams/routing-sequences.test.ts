import { expect, test } from 'vitest'
import { signInAgain } from '../../testing/accounts.ts'
import { ask } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

// ROUTING_SEEDS=50 makes a long run of it.
const seeds = Array.from({ length: Number(process.env.ROUTING_SEEDS ?? 2) }, (_, index) => index + 4)
const stepsPerSeed = 60

/** Five people in two teams that overlap, so that some are strangers, and an admin who can put them back in. */
async function startWorld(seed) {
  const relay = await startRelay({ config: { quotas: false } })
  const root = await relay.addUser('root', { admin: true })
  const people = []
  for (const name of ['ada', 'bob', 'cyd', 'dan', 'eve']) people.push({ ...(await relay.addUser(name)), active: true })
  const [ada, bob, cyd, dan, eve] = people
  const teams = [await relay.addTeam('web', [ada, bob, cyd]), await relay.addTeam('ops', [cyd, bob, dan, eve])]
  let state = seed * 2_654_435_761
  function pick(list) {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0
    return list[Math.floor((state / 2 ** 32) * list.length)]
  }
  return { relay, root, people, teams, pick, questions: [], active: () => people.filter((person) => person.active) }
}

const inboxOf = async (user) => (await user.get('/questions?state=open')).body.items

/** Each makes one change as `user`, and describes it. The relay may refuse, as it may refuse a person. */
const moves = {
  async ask({ pick, people, teams, questions }, user) {
    const to = pick([undefined, ...people, ...people, ...teams])?.name
    const { status, body } = await user.agent.post('/questions', { message: 'Ship it?', to })
    if (status === 201) questions.push({ id: body.id, owner: user, comments: [] })
    return `${to} ${status}`
  },
  async cover({ pick, people, teams }, user) {
    const body = {
      cover: pick([...people, ...teams]).name,
      afterMinutes: pick([null, 5]),
      away: pick([true, true, false]),
    }
    return `${JSON.stringify(body)} ${(await user.patch('/escalation', body)).status}`
  },
  back: async (_, user) => (await user.patch('/escalation', { away: false })).status,
  async claim({ pick }, user) {
    const question = pick(await inboxOf(user))
    return (
      question &&
      `${question.id} ${(await user[pick(['put', 'put', 'delete'])](`/questions/${question.id}/claim`)).status}`
    )
  },
  async hand({ pick, questions }, user) {
    const { id } = pick(await inboxOf(user)) ?? {}
    const to = id && pick((await user.get(`/questions/${id}/hand-over`)).body.items)?.name
    if (!to) return 'nothing'
    const { comments } = questions.find((question) => question.id === id)
    const comment = `comment ${comments.length}`
    const { status } = await user.post(`/questions/${id}/hand-over`, { to, comment })
    if (status === 200) comments.push(comment)
    return `${id} to ${to} ${status}`
  },
  wait: ({ relay, pick }) => relay.clock.advance(pick([6, 16]) * 60_000),
  async disable({ root }, user) {
    user.active = false
    return (await root.patch(`/users/${user.id}`, { disabled: true })).status
  },
  async enable({ relay, root, people, pick }) {
    const user = pick(people.filter((person) => !person.active))
    if (!user) return 'nobody'
    await root.patch(`/users/${user.id}`, { disabled: false })
    return Object.assign(user, await signInAgain(relay, user), { active: true }).name
  },
  async delete(world, user) {
    world.people.splice(world.people.indexOf(user), 1)
    world.questions = world.questions.filter(({ owner }) => owner !== user)
    return (await world.root.delete(`/users/${user.id}`)).status
  },
  async leave({ teams, pick }, user) {
    const team = pick(teams)
    return `${team.name} ${(await user.delete(`/teams/${team.id}/members/${user.id}`)).status}`
  },
  async join({ active, pick }, user) {
    const team = pick((await user.get('/me')).body.teams.filter(({ owner }) => owner))
    if (!team) return 'no team'
    const code = (await user.post('/invitations', { team: team.name })).body.url.split('#')[1]
    const guest = pick(active())
    return `${guest.name} ${team.name} ${(await guest.post('/invitations/join', { code })).status}`
  },
}
const weights = {
  ask: 7,
  cover: 6,
  back: 1,
  claim: 3,
  hand: 6,
  wait: 2,
  disable: 3,
  enable: 3,
  delete: 1,
  leave: 2,
  join: 2,
}
const deck = Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name))

/** It reads only what each person's app would. */
async function expectPromisesKept(world) {
  // Any change of these settings waits for all that is due.
  await world.root.patch('/escalation', {})
  const views = await Promise.all(
    world.active().map(async (user) => {
      const paths = ['/questions?state=open', '/escalation', '/escalation/staying', '/teams']
      const [inbox, escalation, staying, teams] = await Promise.all(
        paths.map(async (path) => (await user.get(path)).body),
      )
      return { user, inbox: inbox.items, escalation, staying: staying.items ?? [], teams: teams.items }
    }),
  )
  for (const { members } of views.flatMap(({ teams }) => teams)) {
    expect(
      members.some(({ owner, disabled }) => owner && !disabled),
      'a team has an owner who can sign in',
    ).toBe(true)
  }
  for (const asked of world.questions) {
    asked.withdrawn ||= !asked.owner.active
    const seen = views.flatMap((view) => view.inbox.filter(({ id }) => id === asked.id).map((it) => ({ ...view, it })))
    expect(seen.length > 0, `${asked.id} is open unless its owner was disabled`).toBe(!asked.withdrawn)
    if (!asked.withdrawn) expectWaitsWell(asked, seen)
  }
}

function expectWaitsWell({ id, owner, comments }, seen) {
  const { it: question } = seen.find(({ user }) => user === owner)
  const waiting = seen.filter(({ it }) => it.forMe)
  const names = (views) => views.map(({ user }) => user.name)
  expect(names(waiting), `${id} waits for someone who can answer it`).not.toEqual([])
  if (question.claim) expect(names(seen), `${id} is claimed by someone who can answer it`).toContain(question.claim.by)
  expect(
    question.recipients.flatMap(({ comment }) => comment ?? []),
    `the trail of ${id}`,
  ).toEqual(comments)

  const shown = question.recipients.filter((step) => step.waiting).map(({ name }) => name)
  const throughTeam = question.recipients.some(({ kind, waiting }) => waiting && kind === 'team')
  for (const { user, escalation, staying } of waiting) {
    if (user !== owner && !throughTeam) expect(shown, `${id} names whom it waits for`).toContain(user.name)
    if (!escalation.away || (throughTeam && !shown.includes(user.name))) continue
    const stay = staying.find((item) => item.id === id)
    const wentOn = [...shown, ...(throughTeam ? [] : names(waiting))].includes(escalation.cover)
    // Beside a team, the owner may have it without a step that says so.
    if (throughTeam && escalation.cover === owner.name) expect(question.forMe).toBe(true)
    else expect(wentOn, `${id} went to the cover of ${user.name}, or they are told that it stays`).toBe(!stay)
    if (stay?.reason === 'claimed') expect(question.claim.by, `who holds ${id} back`).not.toBe(user.name)
    else if (stay) expect(question.forMe, `the owner is told that ${id} stays`).toBe(true)
  }
}

test.each(seeds)(
  'every open question waits for someone who can answer it, whatever happens (seed %i)',
  async (seed) => {
    const world = await startWorld(seed)
    const { ada } = Object.fromEntries(world.people.map((person) => [person.name, person]))
    world.questions.push({ id: (await ask(ada.agent, { to: 'bob' })).id, owner: ada, comments: [] })
    const story = []
    for (let step = 0; step < stepsPerSeed; step++) {
      const drawn = world.pick(deck)
      const move = world.active().length <= 3 && ['disable', 'delete'].includes(drawn) ? 'enable' : drawn
      const user = world.pick(world.active())
      story.push(`${user.name} ${move} ${(await moves[move](world, user)) ?? ''}`)
      await expectPromisesKept(world).catch((error) => {
        error.message += `\nafter:\n${story.join('\n')}`
        throw error
      })
    }
    expect(world.relay.logs.filter(({ level }) => level >= 50)).toEqual([])
  },
)
