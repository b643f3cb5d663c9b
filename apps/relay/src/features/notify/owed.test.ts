import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createSubscriber } from '../../../../../tests/support/push.ts'
import {
  addBark,
  addChannelAt,
  addNtfy,
  addSlack,
  addWebPush,
  barkKey,
  setNotifications,
  settled,
  startWithBark,
  stoppedClock,
} from '../../testing/channels.ts'
import { ask, newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { setUp as setUpTelegram } from '../../testing/telegram.ts'

const titles = (service) => service.requests.map(({ json }) => json.title)

test('a corrected key gets the question that the wrong one lost, once', async () => {
  const { relay, ada, bark } = await startWithBark({ clock: stoppedClock() })
  bark.always = { status: 400 }
  await ask(ada.agent)
  await settled(relay)
  bark.always = { status: 200 }
  bark.requests.length = 0
  await ada.put(`/channels/${bark.id}/address`, { kind: 'bark', url: `${bark.url}/${barkKey}2` })
  await settled(relay)
  await ada.post(`/channels/${bark.id}/test`)
  await settled(relay)
  expect(bark.requests.filter(({ json }) => json.body.includes('Ship it?'))).toHaveLength(1)
})

test('a new address gets what waits, although the old one had accepted it', async () => {
  const { relay, ada, bark } = await startWithBark({ clock: stoppedClock() })
  const [ntfy, push] = [await addNtfy(ada), await addWebPush(ada)]
  await ask(ada.agent)
  await ada.post(`/questions/${(await ask(ada.agent, { message: 'Opened?' })).id}/seen`)
  await settled(relay)
  for (const service of [bark, ntfy, push]) service.requests.length = 0
  const fresh = createSubscriber(`${push.url}/fresh`)
  for (const _twice of [1, 2]) {
    await ada.put(`/channels/${bark.id}/address`, { kind: 'bark', url: `${bark.url}/${barkKey}2` })
    await ada.put(`/channels/${ntfy.id}/address`, { kind: 'ntfy', url: `${ntfy.url}/meant` })
    await ada.put(`/channels/${push.id}/subscription`, fresh.subscription)
    await settled(relay)
  }
  const told = expect.stringContaining('Ship it?')
  expect(bark.requests).toMatchObject([{ json: { body: told } }])
  expect(ntfy.requests).toMatchObject([{ json: { topic: 'meant', message: told } }])
  expect(push.requests.map(({ body }) => fresh.read(body).notification.body)).toEqual([told])
})

test('a chat that is paired later gets what waits', async () => {
  const { bot, ada, phone, pair } = await setUpTelegram()
  await ask(ada.agent)
  await pair(ada, phone)
  expect(bot.messages.filter(({ text }) => text.includes('Ship it?'))).toHaveLength(1)
})

test('a new channel is told nothing that its owner has opened or passed on, and a shared one is told too', async () => {
  const relay = await startRelay({ clock: stoppedClock() })
  const [ada, bob] = [await relay.addUser('ada'), await relay.addUser('bob')]
  await relay.addTeam('core', [bob])
  await ada.post(`/questions/${(await ask(ada.agent)).id}/seen`)
  await relay.addTeam('all', [ada, bob])
  await ask(ada.agent, { to: 'bob' })
  await ask(bob.agent, { to: 'core', title: 'Shared' })
  const channels = [await addBark(ada), await addBark(bob), await addSlack(bob, { team: 'core' })]
  await settled(relay)
  expect(channels.slice(0, 2).map(titles)).toEqual([[], ['2 questions waiting']])
  expect(channels[2].requests).toMatchObject([{ json: { text: expect.stringContaining('Shared') } }])
})

test('a stall that a burst held, and then a pause, is told after both', async () => {
  const relay = await startRelay({ clock: stoppedClock() })
  const ada = await relay.addUser('ada')
  await ada.patch('/settings', { remoteMode: true, awaySeconds: 0 })
  const [slack, run] = [await addSlack(ada), newRun()]
  await ada.agent.post('/updates', { message: 'Built', run })
  await settled(relay)
  const stall = { id: 'one', kind: 'error', message: 'Rate limit' }
  await ada.agent.post(`/runs/${run.id}/progress`, { run, sequence: 1, state: 'stuck', stall })
  await settled(relay)
  await setNotifications(ada, { paused: true })
  relay.clock.advance(10_000)
  await settled(relay)
  expect(slack.requests).toHaveLength(1)
  await setNotifications(ada, { paused: false })
  expect((await slack.request(1)).json.text).toContain('Rate limit')
})

const step = (weight, name, ...values) => ({
  weight,
  arbitrary: fc.tuple(fc.constant(name), ...values.map((choices) => fc.constantFrom(...choices))),
})
const some = [0, 1, 2]
const steps = fc.array(
  fc.oneof(
    step(8, 'begin', ['question', 'prompt', 'turn_ended', 'error']),
    step(8, 'wait', [5, 30, 70, 70, 4000]),
    step(1, 'goDown', [30, 4000]),
    step(4, 'touch', some, [false, false, true]),
    step(4, 'dealWith', some, ['phone', 'desktop']),
    step(2, 'setPaused', [true, false, false]),
    step(2, 'setQuiet', [true, false, false]),
    step(1, 'setAway', [0, 60, 600]),
    step(2, 'breakChannel', some, [400, 503]),
    step(3, 'repair', some),
    step(2, 'addChannel'),
  ),
  { minLength: 60, maxLength: 60 },
)
const agents = { phone: 'Mozilla/5.0 (iPhone) Mobile/15E148', desktop: 'Mozilla/5.0 (X11; Linux) Firefox/140.0' }

/** A user who wants no reminders, so that nothing else can make up for a lost notification. */
async function startScene() {
  const relay = await startRelay({ clock: stoppedClock(Date.parse('2027-01-10T01:00:00Z')) })
  const { clock } = relay
  const ada = await relay.addUser('ada')
  await ada.patch('/settings', { remoteMode: true })
  await setNotifications(ada, { remindAfterMinutes: null })
  const person = { paused: false, quiet: false, awaySeconds: 60, onPhone: false }
  const channels = []
  let waiting = []
  let begun = 0

  const isStall = ({ kind }) => kind === 'turn_ended' || kind === 'error'
  const isDue = ({ kind, at, locked }) =>
    kind === 'question' || locked || person.onPhone || clock.now() >= at + person.awaySeconds * 1000

  const actions = {
    async begin(kind) {
      // A summary names five questions.
      if (waiting.length >= 5) return
      const [message, run] = [`W${begun++}`, newRun({ aliveSeconds: 86_400 })]
      const item = { kind, message, run, at: clock.now(), told: new Set(), id: undefined }
      waiting.push(item)
      if (isStall(item)) {
        const state = kind === 'error' ? 'stuck' : 'idle'
        await ada.agent.post(`/runs/${run.id}/progress`, { run, sequence: 1, state, stall: { id: 'a', kind, message } })
        item.id = (await ada.get('/reports')).body.items.find((each) => each.run.id === run.id).id
      } else {
        item.id = (await ask(ada.agent, { message, run, fromClient: kind === 'prompt', lifeSeconds: 86_400 })).id
      }
    },
    wait: (seconds) => clock.advance(seconds * 1000),
    goDown: (seconds) => relay.restart(() => clock.advance(seconds * 1000)),
    async touch(index, locked) {
      const item = waiting[index]
      if (!item) return
      clock.advance(1)
      await ada.agent.put('/agent/presence', { runId: item.run.id, idleMs: 0, lagMs: 0, locked })
      Object.assign(item, { at: clock.now(), locked })
      person.onPhone = false
    },
    async dealWith(index, device) {
      const item = waiting[index]
      if (!item) return
      waiting = waiting.filter((each) => each !== item)
      if (isStall(item)) return ada.post('/reports/done', { ids: [item.id] })
      clock.advance(1)
      await ada.post(`/questions/${item.id}/answer`, { text: 'Yes' }, { headers: { 'user-agent': agents[device] } })
      person.onPhone = device === 'phone'
    },
    setPaused: (paused) => Object.assign(person, { paused }) && setNotifications(ada, { paused }),
    setQuiet(quiet) {
      person.quiet = quiet
      return setNotifications(ada, { quietHours: quiet ? { start: '00:00', end: '23:59', timeZone: 'UTC' } : null })
    },
    setAway: (awaySeconds) => Object.assign(person, { awaySeconds }) && ada.patch('/settings', { awaySeconds }),
    breakChannel: (index, status) => Object.assign(channels[index] ?? {}, { always: { status } }),
    async repair(index) {
      if (!channels[index]) return
      channels[index].always = { status: 200 }
      await ada.post(`/channels/${channels[index].id}/test`)
    },
    async addChannel() {
      if (channels.length < 3) channels.push(await addChannelAt(ada, ({ url }) => ({ kind: 'webhook', url })))
    },
  }

  function check() {
    const held = person.paused || person.quiet
    // What quiet hours hold for a summary stays in it, even if the person comes back meanwhile.
    for (const item of waiting) item.wasDue ||= isDue(item)
    for (const channel of channels) {
      const works = channel.always.status === 200
      for (const { json } of channel.requests.splice(0).filter(({ json }) => json.type !== 'test')) {
        expect(held, 'nothing in quiet hours or a pause').toBe(false)
        const named = (json.body.match(/W\d+/g) ?? []).map((name) => waiting.find(({ message }) => message === name))
        for (const item of named) {
          expect(item?.wasDue, `only what waits, and not while the person is at the desk: ${json.body}`).toBe(true)
          expect(item.told.has(channel), `${item.message} is told once`).toBe(false)
          if (works) item.told.add(channel)
        }
        // A summary only counts the agents that have stopped.
        if (works) channel.counted = (channel.counted ?? 0) + Number(/(\d+) agents? stopped/.exec(json.title)?.[1] ?? 0)
      }
      const untold = waiting.filter((item) => item.wasDue && !item.told.has(channel))
      const stalls = untold.filter(isStall).sort((a, b) => Number(isDue(b)) - Number(isDue(a)))
      expect(channel.counted ?? 0, 'a summary counts only what is owed').toBeLessThanOrEqual(stalls.length)
      for (const item of stalls.slice(0, channel.counted ?? 0)) item.told.add(channel)
      channel.counted = 0
      const missed = untold.filter((item) => isDue(item) && !item.told.has(channel))
      if (works && !held)
        expect(
          missed.map(({ message }) => message),
          'all that waits has been told',
        ).toEqual([])
    }
  }

  return async ([name, ...values]) => {
    await actions[name](...values)
    await settled(relay)
    check()
  }
}

const recovery = [['addChannel'], ...some.map((index) => ['repair', index]), ['setQuiet', false], ['setPaused', false]]
const seeds = Array.from({ length: Number(process.env.SEQUENCES ?? 6) }, (_, index) => index + 1)

test.each(seeds)('in sequence %i whatever waits has been told, or is once nothing holds it back', async (seed) => {
  const take = await startScene()
  const taken = []
  for (const next of [...fc.sample(steps, { seed, numRuns: 1, unbiased: true })[0], ...recovery, ['wait', 600]]) {
    taken.push(next.join(' '))
    await take(next).catch((cause) => {
      throw new Error(`${cause.message}\nafter: ${taken.join(', ')}`, { cause })
    })
  }
})
