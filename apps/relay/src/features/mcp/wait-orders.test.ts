import { randomUUID } from 'node:crypto'
import { createClient, createMemoryStore, linkRun, systemClock } from '@beckon/client'
import { callTool } from '@beckon/tools'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

const lifeSeconds = 3_600
/** Cuts short the pauses between polls and retries. Every deadline is longer, and is left as it is. */
const impatientClock = { ...systemClock, after: (ms, callback) => systemClock.after(ms <= 1_000 ? 5 : ms, callback) }
const pick = (list, index) => list[index % list.length]

/**
 * One agent and one person. The agent runs the tools as the shim does, over HTTP, but here the test decides when a
 * budget ends and whether a result is written. Every answer's text is unique, so each can be followed to its end.
 */
function createWorld(relay, person, token) {
  function newRun() {
    const run = { id: randomUUID(), directory: '/shop', aliveSeconds: 2_000_000 }
    const client = createClient({ url: relay.url, token: token.token, clock: impatientClock })
    const link = linkRun({ client, runId: run.id, store: createMemoryStore(), describe: async () => run })
    const disconnected = new AbortController()
    const stopLink = link.start(disconnected.signal)
    function stop() {
      stopLink()
      disconnected.abort()
    }
    return { run, link, cancelled: new Set(), stop }
  }
  let shim = newRun()
  let answersTried = 0
  let answering: Promise<void> | undefined
  const calls = []
  const handles = []
  /** By question id: its message, the text of the one answer that the relay accepted, and whether it reached the agent. */
  const questions = new Map()
  const waiting = () => calls.filter((call) => !call.done)

  function hear(call, text) {
    const [own, ...lateAnswers] = text.split('SEPARATELY')
    const question = questions.get(call.questionId)
    if (question && call.args.message) expect(question.message).toBe(call.args.message)
    const heard = own.match(/<\d+>/g)
    expect(heard).toEqual(own.startsWith('ANSWERED') ? [question.answer] : null)
    if (heard) {
      // Only a handle alone may bring back an answer that the agent had before it called.
      if (call.args.message) expect(call.deliveredBefore).not.toContain(question)
      question.delivered = true
    }
    for (const late of lateAnswers) {
      const earlier = [...questions.values()].find(({ answer }) => late.includes(answer))
      expect(earlier).toMatchObject({ delivered: false })
      expect(late).toContain(earlier.message)
      earlier.delivered = true
    }
    const handle = own.match(/resume="(.+?)"/)?.[1]
    if (handle) handles.push({ resume: handle, message: question.message })
  }

  /** Starts a call, and resolves once it waits on an open question or has ended. */
  async function call(args, { name = 'interactive_feedback', written = true } = {}) {
    const deliveredBefore = [...questions.values()].filter(({ delivered }) => delivered)
    const made = { args, deliveredBefore, cancel: new AbortController(), checkIn: new AbortController(), written }
    let onWaiting: () => void
    async function transport(url, request) {
      const response = await fetch(url, request)
      const body = await response
        .clone()
        .json()
        .catch(() => ({}))
      if (body.label) {
        made.questionId = body.id
        if (!questions.has(body.id)) questions.set(body.id, { id: body.id, message: body.message, delivered: false })
      }
      return response
    }
    const client = createClient({ url: relay.url, token: token.token, transport, clock: impatientClock })
    const { wait } = shim.link
    const link = {
      ...shim.link,
      async wait(question, options) {
        if (question.state === 'open') onWaiting()
        return wait(question, options)
      },
    }
    const host = { ...shim, link, client, lifeSeconds, waitSeconds: 1_000_000, stopping: made.checkIn.signal }
    const isWaiting = new Promise<void>((resolve) => (onWaiting = resolve))
    made.ended = callTool(host, { name, arguments: args, signal: made.cancel.signal }).then(
      async ({ result, settle }) => {
        await answering
        const reached = made.written && !made.cancel.signal.aborted
        made.done = true
        settle(reached)
        if (!made.cancel.signal.aborted) expect(result.isError, result.content[0].text).toBeUndefined()
        if (reached) hear(made, result.content[0].text)
      },
    )
    // A failure is reported where `ended` is awaited.
    made.ended.catch(() => {})
    calls.push(made)
    await Promise.race([isWaiting, made.ended])
  }

  async function end(made, how) {
    made?.[how].abort()
    await made?.ended
  }

  const steps = {
    ask: (index, written) => call({ message: pick(['Delete A?', 'Deploy B?'], index) }, { written }),
    resume: (index, written) => handles.length && call({ resume: pick(handles, index).resume }, { written }),
    repeat: (index, written) => handles.length && call(pick(handles, index), { written }),
    notify: (_, written) => call({ message: 'News' }, { name: 'notify_user', written }),
    checkIn: (index) => end(pick(waiting(), index), 'checkIn'),
    cancel: (index) => end(pick(waiting(), index), 'cancel'),
    /** Two answers race. The next step may come before the waiting call has heard. */
    async answer(index, awaitCalls) {
      const question = pick([...questions.values()].slice(-3), index)
      if (!question) return
      const texts = [`<${++answersTried}>`, `<${++answersTried}>`]
      const before = question.answer
      // A call can have the answer before the person's request returns, so calls wait for this before they are judged.
      const replies = Promise.all(texts.map((text) => person.post(`/questions/${question.id}/answer`, { text })))
      answering = replies.then((settled) => {
        const accepted = texts.filter((_, position) => settled[position].status === 200)
        expect(accepted.length).toBeLessThanOrEqual(before ? 0 : 1)
        question.answer ??= accepted[0]
      })
      await answering
      if (awaitCalls)
        await Promise.all(
          waiting()
            .filter((made) => made.questionId === question.id)
            .map((made) => made.ended),
        )
    },
    async expire() {
      relay.clock.advance(lifeSeconds * 1000)
      await Promise.all(waiting().map((made) => made.ended))
    },
    restartRelay: () => relay.restart(),
    async restartShim() {
      await endCalls('cancel')
      shim.stop()
      await token.post(`/runs/${shim.run.id}/end`)
      shim = newRun()
    },
  }

  async function endCalls(how) {
    await Promise.all(calls.map((made) => end(made, how)))
    await shim.link.flush({ retrySeconds: 60 })
  }

  /** No answer is lost: the relay says truly which were received, and each of the others can still be had. */
  async function audit() {
    await endCalls('checkIn')
    const answered = [...questions.values()].filter(({ answer }) => answer)
    await steps.notify(0, true)
    await endCalls('checkIn')
    for (const question of answered) {
      const { answer, run } = await reread(person, question)
      expect([answer.text, answer.receivedAt !== null]).toEqual([question.answer, question.delivered])
      if (run.id === shim.run.id) expect(question.delivered).toBe(true)
      await call({ resume: `${question.id}.00` })
      expect(question.delivered).toBe(true)
    }
    await endCalls('checkIn')
    return answered.length
  }

  return { steps, audit, stop: () => Promise.allSettled(calls.map((made) => end(made, 'cancel'))).then(shim.stop) }
}

test('in any order of asks, resumes, cancels, answers, expiries and restarts, no answer is lost, doubled, misplaced or invented', async () => {
  const relay = await startRelay({ config: { quotas: false } })
  const person = await relay.addUser('ada')
  const weights = {
    ask: 6,
    answer: 6,
    checkIn: 4,
    cancel: 3,
    resume: 3,
    repeat: 3,
    notify: 1,
    expire: 1,
    restartShim: 1,
    restartRelay: 1,
  }
  const name = fc.oneof(...Object.entries(weights).map(([step, weight]) => ({ arbitrary: fc.constant(step), weight })))
  const mostly = fc.nat(4).map((roll) => roll > 0)
  const orders = fc.array(fc.tuple(name, fc.nat(5), mostly), { minLength: 12, maxLength: 24 })
  let answers = 0

  const property = fc.asyncProperty(orders, async (order) => {
    const world = createWorld(relay, person, await relay.addToken(person))
    try {
      for (const [step, index, flag] of order) await world.steps[step](index, flag)
      answers += await world.audit()
    } finally {
      await world.stop()
    }
  })
  await fc.assert(property, { seed: 3, numRuns: 25, endOnFailure: true })
  expect(answers).toBeGreaterThan(25)
}, 300_000)
