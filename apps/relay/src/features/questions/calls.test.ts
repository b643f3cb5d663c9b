import { describe, expect, test } from 'vitest'
import { answer, ask, held, newCall, newRun, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

const watching = { watcher: { id: 'shim', sequence: 1 }, known: { remoteMode: false } }

/** A question that a call of a live run waits on. */
async function setUp() {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const run = newRun({ aliveSeconds: 3600 })
  const call = newCall(50)
  const identical = (from = run, agent = ada.agent) => ask(agent, { run: from, call: newCall(), fingerprint: 'same' })
  const question = await ask(ada.agent, { run, call, fingerprint: 'same' })
  const endCall = (reason) => ada.agent.post(`/questions/${question.id}/calls/${call.id}/end`, { reason })
  const presence = async () => (await reread(ada, question)).agent
  return { relay, ada, run, call, question, identical, endCall, presence }
}

describe("the agent's presence", () => {
  test('it is waiting, then between calls, then gone, and the question stays open', async () => {
    const { relay, ada, question, endCall, presence } = await setUp()
    expect(await presence()).toMatchObject({
      state: 'waiting',
      checkInAt: question.createdAt + 50_000,
      runEnded: false,
    })
    await endCall('check_in')
    expect(await presence()).toMatchObject({ state: 'between_calls', checkInAt: null })

    const stream = await ada.events()
    await expect.poll(() => stream.events).toHaveLength(1)
    relay.clock.advance(5 * 60_000 + 1)
    await expect.poll(() => stream.events).toContainEqual({ type: 'question', id: question.id })
    expect(await reread(ada, question)).toMatchObject({ state: 'open', agent: { state: 'gone', runEnded: false } })
  })

  test('a call that lasts as long as its question never checks in', async () => {
    const { ada } = await setUp()
    const { agent } = await ask(ada.agent, { run: newRun(), call: newCall(600), lifeSeconds: 600 })
    expect(agent).toMatchObject({ state: 'waiting', checkInAt: null })
  })

  test('when one process ends a run, the watch of another that shares it is released, to be renewed', async () => {
    const { relay, ada, run, presence } = await setUp()
    const { reply } = await held(relay, `run-ended:${run.id}`, () =>
      ada.agent.post(`/runs/${run.id}/watch?wait=50`, watching),
    )
    await ada.agent.post(`/runs/${run.id}/end`)
    expect((await reply).status).toBe(200)
    await ada.agent.post(`/runs/${run.id}/watch`, watching)
    expect((await presence()).state).toBe('waiting')
  })

  test('the late end of an earlier call does not hide a newer one', async () => {
    const { ada, run, question, endCall, presence } = await setUp()
    await ada.agent.post(`/questions/${question.id}/calls`, { run, call: newCall() })
    expect((await endCall('cancelled')).status).toBe(204)
    expect((await presence()).state).toBe('waiting')
  })

  test('a broken watch makes the run offline, and the next one brings it back', async () => {
    const { relay, ada, run, presence } = await setUp()
    const abort = new AbortController()
    const beat = () =>
      ada.agent.post(`/runs/${run.id}/watch?wait=50`, watching, { signal: abort.signal }).catch(() => {})
    await held(relay, `access:${ada.id}`, beat)
    abort.abort()
    await expect.poll(presence).toMatchObject({ state: 'gone', runEnded: false, offline: true })
    await ada.agent.post(`/runs/${run.id}/watch`, watching)
    expect(await presence()).toMatchObject({ state: 'waiting', runEnded: false })
    relay.clock.advance(91_000)
    expect((await ada.get(`/runs/${run.id}`)).body).toMatchObject({ live: true, offlineAt: expect.any(Number) })
  })

  test('only the report of the shim marks an answer received, and a poll never does', async () => {
    const { ada, question } = await setUp()
    expect((await ada.agent.post(`/questions/${question.id}/received`)).status).toBe(409)
    await answer(ada, question)
    await ada.agent.get(`/questions/${question.id}?wait=1`)
    expect((await reread(ada, question)).answer.receivedAt).toBeNull()
    await ada.agent.post(`/questions/${question.id}/received`)
    expect((await reread(ada, question)).answer.receivedAt).toEqual(expect.any(Number))
  })
})

describe("a hook's call", () => {
  async function withHook() {
    const { ada, run } = await setUp()
    const prompt = () => ask(ada.agent, { run, call: newCall(600), kind: 'permission' })
    const question = await prompt()
    return { ada, run, question, prompt, presence: async (of = question) => (await reread(ada, of)).agent }
  }

  test.each([
    ['open', () => {}],
    ['answered', answer],
  ])("is not revived by its conversation's next prompt, when its question is %s", async (_, meanwhile) => {
    const { ada, run, question, prompt, presence } = await withHook()
    await meanwhile(ada, question)
    await ada.agent.post(`/runs/${run.id}/end`)
    expect((await prompt()).agent.state).toBe('waiting')
    expect(await presence()).toMatchObject({ state: 'gone', runEnded: true })
  })

  test('is back when a watch names its question', async () => {
    const { ada, run, question, prompt, presence } = await withHook()
    const other = await prompt()
    await ada.agent.post(`/runs/${run.id}/end`)
    await ada.agent.post(`/runs/${run.id}/watch`, { watcher: { id: 'hook', sequence: 1 }, questions: [question.id] })
    expect([await presence(), await presence(other)]).toMatchObject([{ state: 'waiting' }, { state: 'gone' }])
  })
})

describe('an identical call', () => {
  const endRun = ({ ada, run }) => ada.agent.post(`/runs/${run.id}/end`)
  const checkIn = ({ endCall }) => endCall('check_in')
  const answered = ({ ada, question }) => answer(ada, question)
  const received = ({ ada, question }) => ada.agent.post(`/questions/${question.id}/received`)
  const tenMinutes = ({ relay }) => relay.clock.advance(600_001)

  test.each([
    ['rejoins in the same run between calls', [checkIn], 'same', true],
    ['rejoins from another run once the first has ended', [endRun], 'other', true],
    ['rejoins an answer that the same run did not receive', [checkIn, answered], 'same', true],
    ['is new while a call still waits', [], 'same', false],
    ['is new from another run while the first is live', [checkIn], 'other', false],
    ['is new once the answer was received', [answered, received], 'same', false],
    ['is new from another run once it was answered', [answered, endRun], 'other', false],
    ['is new ten minutes after the answer', [checkIn, answered, tenMinutes], 'same', false],
  ])('%s', async (_, steps, from, rejoins) => {
    const scene = await setUp()
    for (const step of steps) await step(scene)
    const second = await scene.identical(from === 'same' ? scene.run : newRun())
    expect(second.id === scene.question.id).toBe(rejoins)
    if (!rejoins) expect(second).toMatchObject({ state: 'open', answer: null })
  })

  test('is new for another token', async () => {
    const scene = await setUp()
    await endRun(scene)
    expect((await scene.identical(newRun(), await scene.relay.addToken(scene.ada))).id).not.toBe(scene.question.id)
  })

  test('made ten times at once, rejoins just once', async () => {
    const scene = await setUp()
    await endRun(scene)
    const asked = await Promise.all(Array.from({ length: 10 }, () => scene.identical(newRun())))
    expect(asked.filter(({ id }) => id === scene.question.id)).toHaveLength(1)
  })

  test('whose reply was lost finds the question that it rejoined', async () => {
    const scene = await setUp()
    await checkIn(scene)
    const body = { run: scene.run, call: newCall(), fingerprint: 'same' }
    expect([(await ask(scene.ada.agent, body)).id, (await ask(scene.ada.agent, body)).id]).toEqual(
      Array(2).fill(scene.question.id),
    )
  })
})
