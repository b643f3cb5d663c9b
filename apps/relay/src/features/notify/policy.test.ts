import { describe, expect, test } from 'vitest'
import {
  addBark,
  addNtfy,
  addSlack,
  addWebPush,
  expectDeliveries,
  minutes,
  setNotifications,
  settled,
  startWithBark,
  stoppedClock,
} from '../../testing/channels.ts'
import { createTestClock } from '../../testing/clock.ts'
import { answer, ask, newCall, newRun } from '../../testing/questions.ts'
import { quietUntil } from './policy.ts'

const reminder = { reminder: true }
const update = async (user, message, run = newRun()) => (await user.agent.post('/updates', { message, run })).body
const bodies = (service) => service.requests.map(({ json }) => json.body?.split('\n')[0])

async function startTeam(options?) {
  const { relay, ada, bark } = await startWithBark(options)
  const bob = await relay.addUser('bob', { admin: true })
  const team = await relay.addTeam('core', [bob, ada])
  const [adas, bobs] = [bark, await addBark(bob, { label: 'Private name' })]
  return { relay, team, ada, bob, adas, bobs }
}

test('a pause holds back questions, updates and page notifications', async () => {
  const { ada, bark } = await startWithBark()
  await setNotifications(ada, { paused: true })
  const question = await ask(ada.agent)
  await expectDeliveries(ada, question).toMatchObject([{ state: 'skipped', reason: 'paused' }])
  expect((await ada.agent.get(`/questions/${question.id}/reach`)).body.reason).toBe('notifications are paused')
  const forPage = async (about, { id }) =>
    (await ada.get(`/notifications/page?about=${about}&id=${id}`)).body.notification
  expect(await forPage('question', question)).toBeNull()
  expect(await forPage('update', await update(ada, 'Built'))).toBeNull()
  expect(bark.requests).toEqual([])
  await setNotifications(ada, { paused: false })
  expect(await forPage('question', question)).toMatchObject({ tag: question.id })
})

test("hidden content leaves out the project, the text and the buttons, in the user's language", async () => {
  const { ada, bark } = await startWithBark()
  const ntfy = await addNtfy(ada)
  await setNotifications(ada, { hideContent: true })
  await ada.patch('/settings', { language: 'zh-CN' })
  await ask(ada.agent, { title: 'Launch', run: newRun() })
  const sent = [(await bark.request()).json, (await ntfy.request()).json]
  expect(sent[0]).toMatchObject({ title: 'Beckon', body: '智能体有一个问题要问你。', group: 'Beckon' })
  expect(JSON.stringify(sent)).not.toMatch(/"shop|Ship it|Launch|"Yes/)
})

test('an update notifies once, and can be muted', async () => {
  const { relay, ada, bark } = await startWithBark()
  await update(ada, 'Built **it**')
  expect((await bark.request()).json).toMatchObject({ title: 'shop: Update', body: 'Built it' })
  await setNotifications(ada, { muteUpdates: true })
  await update(ada, 'Muted')
  await expect.poll(async () => (await ada.get('/channels')).body.items[0].state).toBe('working')
  relay.clock.advance(minutes(60))
  await expectDeliveries(ada, await ask(ada.agent)).toMatchObject([{ state: 'accepted' }])
  expect(bodies(bark)).toEqual(['Built it', 'Ship it?'])
})

test('at the desktop, the phone waits 30 s and is spared only what was seen', async () => {
  const { relay, ada, bark } = await startWithBark({ clock: stoppedClock() })
  relay.clock.advance(1)
  await addWebPush(ada, { desktop: true })
  await ada.put('/notifications/presence', { active: true })
  const [seen, missed] = [await ask(ada.agent, { message: 'Seen' }), await ask(ada.agent, { message: 'Missed' })]
  for (const question of [seen, missed]) {
    await expectDeliveries(ada, question).toMatchObject([{ state: 'queued', reason: 'desktop' }, { state: 'accepted' }])
  }
  await ada.post(`/questions/${seen.id}/seen`)
  relay.clock.advance(30_000)
  await expectDeliveries(ada, missed).toMatchObject([{ state: 'accepted' }, {}])
  await expectDeliveries(ada, seen).toMatchObject([{ state: 'skipped', reason: 'seen' }, {}])
  relay.clock.advance(31_000)
  await expectDeliveries(ada, await ask(ada.agent, { message: 'Left' })).toMatchObject([{ state: 'accepted' }, {}])
  expect(bodies(bark)).toEqual(['Missed', 'Left'])
})

describe('bursts', () => {
  test("one run's burst makes one sound, and another run still makes its own", async () => {
    const { relay, ada, bark } = await startWithBark({ clock: stoppedClock() })
    const run = newRun()
    await Promise.all([update(ada, 'Built', run), ask(ada.agent, { run }), ask(ada.agent, { run })])
    await bark.request(2)
    expect(bark.requests.map(({ json }) => json.level).sort()).toEqual(['passive', 'passive', undefined])
    await ask(ada.agent, { run: newRun() })
    expect((await bark.request(3)).json.level).toBeUndefined()
    relay.clock.advance(10_000)
    await ask(ada.agent, { run })
    expect((await bark.request(4)).json.level).toBeUndefined()
  })

  test('the question that follows a quick answer is no burst', async () => {
    const { ada, bark } = await startWithBark({ clock: stoppedClock() })
    const run = newRun()
    const first = await ask(ada.agent, { run })
    await bark.request()
    await answer(ada, first)
    await bark.request(1)
    await ask(ada.agent, { run })
    expect((await bark.request(2)).json).not.toHaveProperty('level')
  })

  test('a service that cannot be silent gets the rest of a burst as one summary', async () => {
    const { relay, ada } = await startWithBark({ clock: stoppedClock() })
    relay.clock.advance(1)
    const slack = await addSlack(ada)
    const run = newRun()
    await ask(ada.agent, { run })
    await slack.request()
    const rest = [await ask(ada.agent, { run }), await ask(ada.agent, { run })]
    for (const question of rest)
      await expectDeliveries(ada, question).toMatchObject([{}, { state: 'queued', reason: 'burst' }])
    relay.clock.advance(10_000)
    await expectDeliveries(ada, rest[0]).toMatchObject([{}, { state: 'accepted' }])
    expect(slack.requests.slice(1)).toMatchObject([{ json: { text: expect.stringMatching(/^2 questions waiting/) } }])
  })
})

describe('quiet hours', () => {
  const night = { start: '22:00', end: '07:00', timeZone: 'Asia/Shanghai' }

  test.each([
    [night, '2027-01-10T13:59:59Z', undefined],
    [night, '2027-01-10T14:00:00Z', '2027-01-10T23:00:00Z'],
    [night, '2027-01-10T22:59:30Z', '2027-01-10T23:00:00Z'],
    [night, '2027-01-10T23:00:00Z', undefined],
    [{ start: '12:00', end: '13:30', timeZone: 'Asia/Kathmandu' }, '2027-01-10T07:00:00Z', '2027-01-10T07:45:00Z'],
    [{ ...night, timeZone: 'Europe/Berlin' }, '2027-03-27T22:00:00Z', '2027-03-28T05:00:00Z'],
    [{ ...night, timeZone: 'Europe/Berlin' }, '2027-10-30T22:00:00Z', '2027-10-31T06:00:00Z'],
  ])('%j at %s last until %s', (hours, now, end) => {
    expect(quietUntil(hours, Date.parse(now))).toBe(end && Date.parse(end))
  })

  async function startAtMidnight() {
    const started = await startWithBark({ clock: createTestClock(Date.parse('2027-01-10T16:00:00Z')) })
    await setNotifications(started.ada, { quietHours: night, remindAfterMinutes: null })
    return started
  }

  test('what comes in them is one summary after, without what was answered meanwhile', async () => {
    const { relay, ada, bark } = await startAtMidnight()
    await update(ada, 'Built')
    const questions = []
    for (const message of ['One', 'Two', 'Done']) questions.push(await ask(ada.agent, { message, run: newRun() }))
    for (const question of questions) await expectDeliveries(ada, question).toMatchObject([{ reason: 'quiet_hours' }])
    await answer(ada, questions[2])
    expect(bark.requests).toEqual([])
    relay.clock.advance(minutes(7 * 60))
    await expectDeliveries(ada, questions[0]).toMatchObject([{ state: 'accepted' }])
    expect(bark.requests).toMatchObject([
      { json: { title: '2 questions waiting, 1 update', body: '• shop: One\n• shop: Two' } },
    ])
  })

  test('turning them off sends a lone question as itself', async () => {
    const { ada, bark } = await startAtMidnight()
    const question = await ask(ada.agent)
    await expectDeliveries(ada, question).toMatchObject([{ reason: 'quiet_hours' }])
    await setNotifications(ada, { quietHours: null })
    expect((await bark.request()).json.id).toBe(question.id)
  })

  test.each([
    ['are turned off', ({ ada }) => setNotifications(ada, { quietHours: null })],
    ['are shortened', ({ ada }) => setNotifications(ada, { quietHours: { ...night, end: '00:30' } })],
    [
      'pass while the relay is down',
      ({ relay }) => Promise.all([relay.restart(), relay.clock.advance(minutes(10 * 60))]),
    ],
  ])('when they %s, the reminders follow the summary by a whole interval, with one sound', async (_how, end) => {
    const { relay, ada, bark } = await startWithBark({ clock: stoppedClock(Date.parse('2027-01-10T16:00:00Z')) })
    const sentAfter = async (count) => {
      relay.clock.advance(minutes(count))
      await settled(relay)
      return bark.requests.splice(0).map(({ json }) => `${json.title}: ${json.level ?? 'sound'}`)
    }
    await setNotifications(ada, { quietHours: night })
    for (const message of ['One', 'Two', 'Three']) await ask(ada.agent, { message })
    expect(await sentAfter(60)).toEqual([])
    await end({ relay, ada })
    expect(await sentAfter(0)).toEqual(['3 questions waiting: sound'])
    await setNotifications(ada, { remindAfterMinutes: 15 })
    expect(await sentAfter(14)).toEqual([])
    expect((await sentAfter(1)).sort()).toEqual(
      ['passive', 'passive', 'sound'].map((how) => `Still waiting: Beckon: ${how}`),
    )
  })

  test('a summary that is retried into the next quiet hours tells of each question once', async () => {
    const { relay, ada, bark } = await startWithBark({ clock: stoppedClock(Date.parse('2027-01-10T16:00:00Z')) })
    const hold = async () => {
      await setNotifications(ada, { quietHours: night, remindAfterMinutes: null })
      await Promise.all([ask(ada.agent), ask(ada.agent)])
      relay.clock.advance(minutes(1))
      await settled(relay)
      await setNotifications(ada, { quietHours: null })
      await settled(relay)
    }
    bark.replies.push({ status: 503 })
    await hold()
    await hold()
    expect(bark.requests.map(({ json }) => json.title)).toEqual(['2 questions waiting', '4 questions waiting'])
  })

  test('their times are remembered while they are off', async () => {
    const { ada } = await startAtMidnight()
    for (const change of [{ quietHours: null }, { quietHours: null }, { paused: true }])
      await setNotifications(ada, change)
    expect((await ada.get('/notifications/settings')).body).toMatchObject({ quietHours: null, lastQuietHours: night })
  })

  test('a wrong time or zone is refused', async () => {
    const { ada } = await startAtMidnight()
    for (const wrong of [{ start: '24:00' }, { end: '22:00' }, { timeZone: 'Mars/Olympus' }]) {
      expect((await ada.patch('/notifications/settings', { quietHours: { ...night, ...wrong } })).status).toBe(400)
    }
  })
})

describe('reminders', () => {
  test('only an unseen question is reminded of, on the fallback channel, which is kept for that', async () => {
    const { relay, ada, bark } = await startWithBark()
    const fallback = await addNtfy(ada)
    await setNotifications(ada, { remindAfterMinutes: 5, fallbackChannelId: fallback.id })
    const [seen, unseen] = [await ask(ada.agent), await ask(ada.agent)]
    for (const question of [seen, unseen])
      await expectDeliveries(ada, question).toMatchObject([{ kind: 'bark', state: 'accepted' }])
    await ada.post(`/questions/${seen.id}/seen`)
    relay.clock.advance(minutes(5))
    await expectDeliveries(ada, unseen, reminder).toMatchObject([{ kind: 'ntfy', state: 'accepted' }])
    expect(fallback.requests).toMatchObject([
      { json: { title: 'Still waiting: Beckon', sequence_id: expect.any(String) } },
    ])
    expect(bark.requests).toHaveLength(2)
  })

  test('the fallback is used at once while the other channels fail', async () => {
    const { ada, bark } = await startWithBark()
    const fallback = await addNtfy(ada)
    await setNotifications(ada, { fallbackChannelId: fallback.id })
    bark.always = { status: 400 }
    await ada.post(`/channels/${bark.id}/test`)
    await expectDeliveries(ada, await ask(ada.agent)).toMatchObject([{ state: 'failed' }, { state: 'accepted' }])
  })

  test.each([400, 503])('the fallback is told of the very question or update that fails with %i', async (status) => {
    const { ada, bark } = await startWithBark()
    const fallback = await addNtfy(ada)
    await setNotifications(ada, { fallbackChannelId: fallback.id })
    bark.always = { status }
    await ask(ada.agent)
    expect((await fallback.request()).json.message).toContain('Ship it?')
    bark.replies.push({ status: 200 })
    await ada.post(`/channels/${bark.id}/test`)
    await update(ada, 'Built')
    expect((await fallback.request(1)).json.message).toBe('Built')
  })

  test.each([
    ['fails', ({ fallback }) => Object.assign(fallback, { always: { status: 400 } })],
    ['is removed', ({ ada, fallback }) => ada.delete(`/channels/${fallback.id}`)],
  ])('the other channels get the reminder if the fallback %s', async (_what, lose) => {
    const { relay, ada, bark } = await startWithBark({ clock: stoppedClock() })
    const fallback = await addNtfy(ada)
    await setNotifications(ada, { fallbackChannelId: fallback.id })
    await ask(ada.agent)
    await settled(relay)
    await lose({ ada, fallback })
    relay.clock.advance(minutes(15))
    expect((await bark.request(1)).json.title).toBe('Still waiting: Beckon')
  })

  test('ntfy is given a new id each time that it must sound again, and each of them is cleared', async () => {
    const { relay, ada, bob } = await startTeam({ clock: stoppedClock() })
    const ntfy = await addNtfy(ada)
    const question = await ask(ada.agent)
    const path = `/questions/${question.id}`
    for (const step of [
      () => relay.clock.advance(minutes(15)),
      () => ada.post(`${path}/hand-over`, { to: 'bob' }),
      () => bob.post(`${path}/hand-over`, { to: 'ada' }),
      () => answer(ada, question),
    ]) {
      await settled(relay)
      await step()
    }
    await settled(relay)
    const shown = ntfy.requests.flatMap(({ json }) => json?.sequence_id ?? [])
    const cleared = ntfy.requests.flatMap(({ path }) => path.match(/^\/topic\/(.+)\/clear$/)?.[1] ?? [])
    expect(new Set(shown).size).toBe(3)
    expect(cleared.sort()).toEqual(shown.sort())
  })

  test('there is none while the agent is gone', async () => {
    const { relay, ada } = await startWithBark()
    const [run, call] = [newRun({ aliveSeconds: 86_400 }), newCall(86_400)]
    const question = await ask(ada.agent, { run, call })
    await expectDeliveries(ada, question).toMatchObject([{ state: 'accepted' }])
    await ada.agent.post(`/runs/${run.id}/end`)
    relay.clock.advance(minutes(15))
    await expectDeliveries(ada, question, reminder).toMatchObject([{ state: 'queued', reason: 'agent_gone' }])
    await ada.agent.post(`/questions/${question.id}/calls`, {
      run: newRun({ aliveSeconds: 86_400 }),
      call: newCall(86_400),
    })
    relay.clock.advance(minutes(15))
    await expectDeliveries(ada, question, reminder).toMatchObject([{ state: 'accepted' }])
  })

  test("a claim pauses others' reminders until it lapses", async () => {
    const { relay, ada, bob } = await startTeam()
    await setNotifications(ada, { remindAfterMinutes: 1 })
    const question = await ask(ada.agent, { to: 'core' })
    await expectDeliveries(ada, question).toMatchObject(Array(2).fill({ state: 'accepted' }))
    await bob.post(`/questions/${question.id}/seen`)
    const { claim } = (await bob.put(`/questions/${question.id}/claim`)).body
    relay.clock.advance(minutes(1))
    await expectDeliveries(ada, question, reminder).toMatchObject([{ to: 'ada', state: 'queued', reason: 'claimed' }])
    relay.clock.advance(claim.until - relay.clock.now())
    await expectDeliveries(ada, question, reminder).toMatchObject([{ to: 'ada', state: 'accepted' }])
  })
})

describe('teams', () => {
  test("each member is notified, and sees a teammate's outcome but not their channel", async () => {
    const { ada, bobs } = await startTeam()
    bobs.always = { status: 400, body: 'what the service said' }
    const question = await ask(ada.agent, { to: 'core' })
    await expectDeliveries(ada, question).toMatchObject([
      { to: 'ada', label: 'Bark', state: 'accepted' },
      { to: 'bob', label: null, state: 'failed', problem: { message: expect.not.stringContaining('service said') } },
    ])
  })

  test('a hand-over tells its new person each time who passed it on, and ends the reminders of the last', async () => {
    const { relay, ada, bob, adas, bobs } = await startTeam()
    const question = await ask(ada.agent)
    await adas.request()
    await ada.post(`/questions/${question.id}/hand-over`, { to: 'bob', comment: 'Your\ncall' })
    expect((await bobs.request()).json).toMatchObject({
      title: 'Beckon (ada)',
      body: expect.stringMatching(/^Handed over by ada: Your call\n/),
    })
    await bob.post(`/questions/${question.id}/hand-over`, { to: 'ada' })
    expect((await adas.request(1)).json.id).toBe(question.id)
    await expectDeliveries(ada, question).toContainEqual(expect.objectContaining({ to: 'ada', state: 'accepted' }))
    relay.clock.advance(minutes(15))
    await expectDeliveries(ada, question, reminder).toMatchObject([{ to: 'ada', state: 'accepted' }])
  })

  test.each([
    ['leaves the team', ({ ada, team }) => ada.delete(`/teams/${team.id}/members/${ada.id}`)],
    ['is disabled', ({ ada, bob }) => bob.patch(`/users/${ada.id}`, { disabled: true })],
  ])('what is queued for a user who %s is not sent', async (_what, revoke) => {
    const { relay, team, ada, bob, adas } = await startTeam()
    adas.replies.push({ status: 429, headers: { 'retry-after': '300' } })
    const question = await ask(bob.agent, { to: 'core' })
    await expectDeliveries(bob, question).toMatchObject([{ problem: {} }, { state: 'accepted' }])
    expect((await revoke({ team, ada, bob })).status).toBeLessThan(300)
    relay.clock.advance(minutes(15))
    await expectDeliveries(bob, question).toMatchObject([{ state: 'skipped', reason: 'no_access' }, {}])
    await expectDeliveries(bob, question, reminder).toMatchObject([{ to: 'bob', state: 'accepted' }])
    expect(adas.requests).toHaveLength(1)
  })

  test("teammates are not reminded of a disabled user's question", async () => {
    const { relay, ada, bob, bobs } = await startTeam({ clock: stoppedClock() })
    const question = await ask(ada.agent, { to: 'bob' })
    await settled(relay)
    await bob.patch(`/users/${ada.id}`, { disabled: true })
    await settled(relay)
    relay.clock.advance(minutes(15))
    await settled(relay)
    await expectDeliveries(bob, question, reminder).toEqual([])
    // The question was withdrawn, so all that follows is the clearing of its notification.
    expect((await bobs.request(1)).json).toMatchObject({ delete: '1' })
    expect(bobs.requests).toHaveLength(2)
  })
})
