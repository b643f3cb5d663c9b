import fc from 'fast-check'
import { expect, test } from 'vitest'
import { addChannelAt, minutes, setNotifications, settled, stoppedClock } from '../../testing/channels.ts'
import { answer, ask } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

/** A summary names five questions, and the checks must see each one. */
const mostWaiting = 5
const minuteOfDay = (at) => Math.floor(at / 60_000) % 1440
const timeOfDay = (at) => new Date(at).toISOString().slice(11, 16)

const step = (weight, name, ...values) => ({
  weight,
  arbitrary: fc.tuple(fc.constant(name), ...values.map((choices) => fc.constantFrom(...choices))),
})
const steps = fc.array(
  fc.oneof(
    step(6, 'ask'),
    step(6, 'wait', [1, 4, 15, 20, 90, 600]),
    step(2, 'goDown', [5, 30, 200]),
    step(3, 'setQuietHours', [-60, -5, 10], [20, 60, 180]),
    step(2, 'endQuietHours'),
    step(4, 'setHealth', [0, 1], [200, 200, 400, 503]),
    step(2, 'setFallback', [0, 1, 1, null]),
    step(1, 'setInterval', [5, 15, 30]),
    step(1, 'setPaused', [true, false, false]),
    step(2, 'see', [0, 1, 2]),
    step(2, 'answer', [0, 1, 2]),
  ),
  { minLength: 60, maxLength: 60 },
)

/** A user with two channels, and what the user expects of them. It knows only what was done and what arrived. */
async function startScene() {
  const relay = await startRelay({ clock: stoppedClock(Date.parse('2027-01-10T20:00:00Z')) })
  const { clock } = relay
  const ada = await relay.addUser('ada')
  const addHook = () => addChannelAt(ada, ({ url }) => ({ kind: 'webhook', url }))
  const channels = [await addHook(), await addHook()]
  const settings = { quiet: null, paused: false, interval: 15, fallback: null }
  const questions = []
  /** `{at, channel, question, kind, accepted, silent}`, for each question that a request told of. */
  const sent = []

  const waiting = () => questions.filter(({ over }) => !over)
  const isQuiet = () =>
    settings.quiet !== null && (minuteOfDay(clock.now()) - settings.quiet.from + 1440) % 1440 < settings.quiet.length
  const about = (question, kind) => sent.filter((each) => each.question === question && each.kind === kind)
  const arrived = (question, kind) => about(question, kind).filter(({ accepted }) => accepted)
  const refusedBy = (channel, attempts) => attempts.some((each) => each.channel === channel && !each.accepted)
  const isFailing = (channel) => refusedBy(channel, sent.filter((each) => each.channel === channel).slice(-1))
  const change = (expected, body) => Object.assign(settings, expected) && setNotifications(ada, body)

  async function end(index, how) {
    const question = waiting()[index]
    if (!question) return
    await how(question)
    question.over = true
  }

  const actions = {
    async ask() {
      if (waiting().length >= mostWaiting) return
      const message = `Q${questions.length}`
      const { id } = await ask(ada.agent, { message, options: [], lifeSeconds: 30 * 86_400 })
      questions.push({ id, message, askedAt: clock.now() })
    },
    wait: (count) => clock.advance(minutes(count)),
    // The clock moves once the relay has begun to stop, and before it starts again.
    goDown: (count) => Promise.all([relay.restart(), clock.advance(minutes(count))]),
    setQuietHours(offset, length) {
      const from = clock.now() + minutes(offset)
      const quietHours = { start: timeOfDay(from), end: timeOfDay(from + minutes(length)), timeZone: 'UTC' }
      return change({ quiet: { from: minuteOfDay(from), length } }, { quietHours })
    },
    endQuietHours: () => change({ quiet: null }, { quietHours: null }),
    setHealth: (index, status) => Object.assign(channels[index], { always: { status } }),
    setFallback: (index) => change({ fallback: channels[index] }, { fallbackChannelId: channels[index]?.id ?? null }),
    setInterval: (interval) => change({ interval }, { remindAfterMinutes: interval }),
    setPaused: (paused) => change({ paused }, { paused }),
    see: (index) => end(index, ({ id }) => ada.post(`/questions/${id}/seen`)),
    answer: (index) => end(index, (question) => answer(ada, question, { text: 'Yes' })),
  }

  function collect() {
    const fresh = channels.flatMap((channel) =>
      channel.requests.splice(0).flatMap(({ json: { type, body, silent } }) =>
        body.match(/Q\d+/g).map((message) => ({
          at: clock.now(),
          channel,
          question: questions.find((each) => each.message === message),
          kind: type === 'reminder' ? 'reminder' : 'news',
          accepted: channel.always.status === 200,
          silent,
        })),
      ),
    )
    sent.push(...fresh)
    return fresh
  }

  function check() {
    const failedBefore = channels.filter(isFailing)
    const fresh = collect()
    const held = isQuiet() || settings.paused
    if (held) expect(fresh.length, 'nothing in quiet hours or a pause').toBe(0)

    for (const { channel, question, kind } of fresh) {
      const here = (each) => each.channel === channel
      const name = `${kind} of ${question.message}`
      expect(question.over, `no ${name} once it is seen or answered`).toBeFalsy()
      expect(arrived(question, kind).filter(here).length, `nothing twice: ${name}`).toBeLessThan(2)
      if (kind === 'news') continue
      const told = arrived(question, 'news').filter((each) => here(each) || !fresh.includes(each))
      const since = clock.now() - Math.max(question.askedAt, ...told.map(({ at }) => at))
      expect(since, `the ${name} follows its news by the interval`).toBeGreaterThanOrEqual(minutes(settings.interval))
      const sounds = fresh.filter((each) => here(each) && each.kind === kind && each.accepted && !each.silent)
      expect(sounds.length, 'reminders that fall due together make one sound').toBeLessThan(2)
    }

    for (const { channel, question, kind } of fresh) {
      const standsBy = settings.fallback && (channel === settings.fallback) === (kind === 'news')
      const other = channels.find((each) => each !== channel)
      const needed = failedBefore.includes(other) || isFailing(other) || refusedBy(other, about(question, kind))
      if (standsBy) expect(needed, `${kind} of ${question.message} goes to a standby only in need`).toBe(true)
    }

    for (const question of waiting()) {
      if (held || arrived(question, 'news').length > 0) continue
      const tried = channels.every((channel) => isFailing(channel) || refusedBy(channel, about(question, 'news')))
      expect(tried, `nothing missed: ${question.message} arrived, or every channel failed`).toBe(true)
    }
  }

  return {
    async take([name, ...values]) {
      await actions[name](...values)
      await settled(relay)
      check()
    },
    checkReminded() {
      for (const question of waiting()) {
        const refused = channels.every((channel) => refusedBy(channel, about(question, 'reminder')))
        expect(
          refused || arrived(question, 'reminder').length > 0,
          `nothing missed: a reminder of ${question.message}`,
        ).toBe(true)
      }
    },
  }
}

const recovery = [
  ['setHealth', 0, 200],
  ['setHealth', 1, 200],
  ['endQuietHours'],
  ['setPaused', false],
  ...Array(4).fill(['wait', 30]),
]
const seeds = Array.from({ length: Number(process.env.SEQUENCES ?? 6) }, (_, index) => index + 1)

test.each(seeds)('in sequence %i nothing is sent in quiet hours, twice, or not at all', async (seed) => {
  const scene = await startScene()
  const taken = []
  for (const next of [...fc.sample(steps, { seed, numRuns: 1, unbiased: true })[0], ...recovery]) {
    taken.push(next.join(' '))
    await scene.take(next).catch((cause) => {
      throw new Error(`${cause.message}\nafter: ${taken.join(', ')}`, { cause })
    })
  }
  scene.checkReminded()
})
