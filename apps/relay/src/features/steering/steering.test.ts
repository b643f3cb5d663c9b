import { expect, test } from 'vitest'
import { answer, ask, held, newCall, newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

const everyControl = ['pause', 'resume', 'stop']

async function setUp() {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  await ada.patch('/settings', { remoteMode: true })
  const run = newRun()
  const path = `/runs/${run.id}`
  let sequence = 0
  const report = (progress) => ada.agent.post(`${path}/progress`, { run, sequence: ++sequence, ...progress })
  const watch = (body = {}, wait = 50, options = {}) => {
    const watching = { watcher: { id: 'shim', sequence: ++sequence }, known: { remoteMode: true }, ...body }
    return ada.agent.post(`${path}/watch?wait=${wait}`, watching, options)
  }
  await report({ state: 'working', task: 'Fix the cart', steps: ['Read cart.ts'], controls: everyControl })
  return {
    relay,
    ada,
    run,
    path,
    report,
    watch,
    hold: (...args) => held(relay, `news:${run.id}`, () => watch(...args)),
    read: async () => (await ada.get(path)).body,
    control: (action) => ada.post(`${path}/control`, { action }),
    heard: async () => (await watch({ known: {} })).body,
    stalls: async () => (await ada.get(`${path}/thread`)).body.items.flatMap(({ update }) => update?.stall ?? []),
  }
}

test('a run shows its task, state and latest steps, and a question the task that it came from', async () => {
  const { ada, run, path, report, read } = await setUp()
  expect(await read()).toMatchObject({ state: 'working', task: 'Fix the cart', activity: 'Read cart.ts' })
  await report({ steps: Array.from({ length: 50 }, (_, step) => `Step ${step}`) })
  await report({ sequence: 1, state: 'idle', steps: ['A report that came twice'] })
  const steps = (await ada.get(`${path}/steps`)).body.items.map(({ text }) => text)
  expect([steps.length, steps[0], steps.at(-1)]).toEqual([50, 'Step 0', 'Step 49'])

  const question = await ask(ada.agent, { run, call: newCall() })
  expect(question.run.task).toBe('Fix the cart')
  expect((await read()).state).toBe('asking')
  await answer(ada, question)
  expect((await read()).state).toBe('working')
})

async function setUpSteps() {
  const scene = await setUp()
  const { ada, path, report } = scene
  await ada.patch('/settings', { sendsWords: true })
  return {
    ...scene,
    send: (steps, more) => report({ sentAt: 0, steps: steps.map((step) => ({ at: 0, ...step })), ...more }),
    all: async () => (await ada.get(`${path}/steps?all=true`)).body.items,
  }
}

const failure = { kind: 'failure', text: 'Bash: make', output: 'No rule' }

test('the first prompt stays the title, and later prompts, words and failures stand in order among the steps', async () => {
  const { ada, path, read, send, all } = await setUpSteps()
  await send([{ kind: 'prompt', text: 'And the tax' }, { text: 'Bash: make' }], { task: 'And the tax' })
  await send([{ text: 'Bash: make' }, { kind: 'words', text: 'Once more.', precedes: 1 }, failure])
  await send([{ kind: 'words', text: 'Done.' }], { stall: { id: 'a', kind: 'turn_ended', message: 'Done.' } })
  expect((await all()).map(({ at, ...step }) => step)).toEqual([
    { text: 'Read cart.ts' },
    { kind: 'prompt', text: 'And the tax' },
    { text: 'Bash: make' },
    { kind: 'words', text: 'Once more.' },
    { text: 'Bash: make', failed: true, output: 'No rule' },
  ])
  expect(await read()).toMatchObject({ title: 'Fix the cart', task: 'And the tax', activity: 'Bash: make' })
  expect((await ada.get(`${path}/steps`)).body.items).toHaveLength(3)
})

test('a step that comes late is dated when it was made, whatever the clock of its machine', async () => {
  const { relay, read, send, all } = await setUpSteps()
  relay.clock.advance(10_000)
  await send([{ text: 'Late', at: 1000 }], { sentAt: 4000 })
  expect((await all()).at(-1).at).toBeCloseTo((await read()).activeAt - 3000, -3)
})

test('words and output are kept only while the user accepts them, and the machine hears of a change', async () => {
  const { ada, send, all, hold } = await setUpSteps()
  const steps = [{ kind: 'words', text: 'Private' }, { text: 'Bash: make' }, failure]
  await send(steps)
  const { reply } = await hold({ known: { remoteMode: true, sendsWords: true } })
  await ada.patch('/settings', { sendsWords: false })
  expect((await reply).body.sendsWords).toBeUndefined()
  await send(steps)
  const failed = { text: 'Bash: make', at: expect.any(Number), failed: true }
  expect((await all()).slice(1)).toEqual([failed, failed])
})

test('of 5,000 steps the latest are kept, after a gap that counts the rest', async () => {
  const { send, all } = await setUpSteps()
  const batch = [{ kind: 'words', text: 'Next.' }, ...Array(98).fill({ text: 'Bash: make' }), failure]
  for (let count = 0; count < 51; count++) await send(batch)
  const [{ leftOut }, ...kept] = await all()
  expect([kept.length, leftOut]).toEqual([399, { steps: 4604, failed: 46, messages: 47 }])
  for (let count = 0; count < 5; count++) await send(Array(15).fill({ kind: 'words', text: 'x'.repeat(2000) }))
  expect(await all()).toHaveLength(41)
})

test('a usage limit says when it resets, until the run goes on', async () => {
  const { report, read } = await setUp()
  await report({ state: 'stuck', stall: { id: 'a', kind: 'error', message: 'Limit', resetsAt: 5000 } })
  await report({ state: 'stuck' })
  expect((await read()).resetsAt).toBe(5000)
  await report({ state: 'working' })
  expect((await read()).resetsAt).toBeNull()
})

test('steps are dropped after a day', async () => {
  const { relay, ada, path } = await setUp()
  relay.clock.advance(25 * 3600_000)
  await expect.poll(async () => (await ada.get(`${path}/steps`)).body.items).toEqual([])
})

test('with remote mode off, no task, step or control is kept or taken', async () => {
  const { ada, path, report, read, control, hold } = await setUp()
  const { reply } = await hold()
  await ada.patch('/settings', { remoteMode: false })
  expect((await reply).body.remoteMode).toBe(false)
  expect((await report({ task: 'Private', steps: ['Private'] })).body).toEqual({ remoteMode: false })
  expect(await read()).toMatchObject({ state: 'unknown', task: null, activity: null, controls: [], control: null })
  expect((await ada.get(`${path}/steps`)).body.items).toEqual([])
  expect((await control('stop')).status).toBe(409)
})

test('a control is requested until the machine confirms that very one', async () => {
  const { report, read, control, hold, heard } = await setUp()
  const { reply } = await hold()
  expect((await control('pause')).body).toMatchObject({ state: 'working', control: { confirmed: false } })
  const pause = (await reply).body.control
  await control('pause')
  await report({ confirms: pause.id })
  expect(await read()).toMatchObject({ state: 'paused', control: { action: 'pause', confirmed: true } })

  await control('stop')
  await report({ confirms: pause.id })
  expect((await read()).control).toEqual({ action: 'stop', confirmed: false })
  expect((await control('resume')).status).toBe(409)
  await report({ state: 'idle', confirms: (await heard()).control.id })
  expect(await read()).toMatchObject({ state: 'idle', control: { action: 'stop', confirmed: true } })
  await report({ state: 'working' })
  expect((await read()).control).toBeNull()
})

test('a pause outlasts a turn, and ends by a resume or on the machine', async () => {
  const { report, read, control, heard } = await setUp()
  await control('pause')
  await report({ state: 'idle', confirms: (await heard()).control.id })
  await report({ state: 'working' })
  expect((await control('resume')).body.state).toBe('paused')
  await report({ confirms: (await heard()).control.id })
  expect((await read()).state).toBe('working')
  await control('pause')
  await report({ lifts: (await heard()).control.id })
  expect(await read()).toMatchObject({ state: 'working', control: null })
})

test('a pause outlasts remote mode that a token turned off, and the app can still resume it', async () => {
  const { ada, report, read, control, heard } = await setUp()
  await control('pause')
  await ada.agent.put('/agent/remote-mode', { on: false })
  const pause = (await heard()).control
  expect(pause).toMatchObject({ action: 'pause' })
  await report({ confirms: pause.id, task: 'Private' })
  expect(await read()).toMatchObject({ state: 'paused', task: null })
  expect((await control('resume')).status).toBe(200)
  await report({ confirms: (await heard()).control.id })
  expect(await read()).toMatchObject({ state: 'unknown', control: { action: 'resume', confirmed: true } })
})

test('a person who turns remote mode off resumes their paused agents', async () => {
  const { ada, read, control, heard } = await setUp()
  await control('pause')
  await ada.patch('/settings', { remoteMode: false })
  expect([(await heard()).control.action, (await read()).control]).toEqual(['resume', null])
})

test.each(['pause', 'stop'])("a token's word that a %s is over does not keep it from the machine", async (action) => {
  const { report, read, control, heard } = await setUp()
  await control(action)
  const { id } = (await heard()).control
  await report({ lifts: id })
  expect((await heard()).control).toMatchObject({ id, action, lifted: true })
  await report(action === 'pause' ? { paused: true } : { confirms: id })
  expect((await read()).control).toEqual({ action, confirmed: true })
})

test("a machine's late word that it is paused does not undo a resume", async () => {
  const { report, control, heard } = await setUp()
  await control('pause')
  await control('resume')
  await report({ paused: true })
  expect((await heard()).control.action).toBe('resume')
})

test('a control that the client lacks, or for a run that has ended, is refused', async () => {
  const { ada, path, report, control } = await setUp()
  await report({ controls: ['stop'] })
  expect((await control('pause')).body.error.message).toContain('no way to pause')
  await ada.agent.post(`${path}/end`)
  expect((await control('stop')).body.error.code).toBe('run_ended')
})

test('one held request returns for a note, for a question that closes, and for its successor', async () => {
  const { ada, run, path, hold, watch, read } = await setUp()
  const first = await hold()
  const question = await ask(ada.agent, { run, call: newCall() })
  const second = await hold({ questions: [question.id] })
  expect((await first.reply).body).toMatchObject({ notes: [], closed: [] })

  const note = (await ada.post(`${path}/notes`, { text: 'Use Redis' })).body
  expect((await second.reply).body.notes).toEqual([note.id])
  const third = await hold({ questions: [question.id], known: { remoteMode: true, notes: [note.id] } })
  await answer(ada, question)
  expect((await third.reply).body.closed).toEqual([question.id])
  expect((await watch({ questions: ['gone'] })).body.closed).toEqual(['gone'])
  expect((await read()).live).toBe(true)
})

test("a watch tells another token nothing of a run's notes, control or questions", async () => {
  const { relay, ada, run, path, control } = await setUp()
  const question = await answer(ada, await ask(ada.agent, { run }))
  await ada.post(`${path}/notes`, { text: 'Use Redis' })
  await control('stop')
  const other = await relay.addToken(ada)
  const { body } = await other.post(`${path}/watch`, { watcher: { id: 'a', sequence: 1 }, questions: [question.id] })
  expect(body).toEqual({
    remoteMode: true,
    control: null,
    notes: [],
    closed: [question.id],
  })
  expect((await other.post(`${path}/progress`, { run, sequence: 99, state: 'idle' })).status).toBe(409)
})

test('a look between two hooks keeps the run live for as long as it asks', async () => {
  const { relay, run, watch, read } = await setUp()
  await watch({ run: { ...run, aliveSeconds: 1800 } }, 0)
  relay.clock.advance(600_000)
  expect(await read()).toMatchObject({ state: 'working', stall: null })
})

test('an update brings an ended run back for only as long as it asks', async () => {
  const { relay, ada, run, path, report, read } = await setUp()
  await report({ state: 'idle' })
  await ada.agent.post(`${path}/end`)
  await ada.agent.post('/updates', { message: 'One more thing', run: { ...run, aliveSeconds: 1 } })
  relay.clock.advance(1_000)
  expect(await read()).toMatchObject({ state: 'ended', stall: null, lastUpdate: 'One more thing' })
})

test('a stall is stored once, however often it is reported', async () => {
  const { report, read, stalls } = await setUp()
  const stall = { id: 'turn-1', kind: 'turn_ended', message: 'All tests pass.' }
  await Promise.all([report({ state: 'idle', stall }), report({ state: 'idle', stall })])
  expect(await stalls()).toEqual(['turn_ended'])
  expect(await read()).toMatchObject({ state: 'idle', stall: 'turn_ended', lastUpdate: 'All tests pass.' })
})

test('a run that ends in mid-turn is a stall, unless it is back at once', async () => {
  const { relay, ada, path, watch, read, stalls } = await setUp()
  await ada.agent.post(`${path}/end`)
  await watch({ known: {} })
  relay.clock.advance(20_000)
  await relay.db.write(async () => {})
  expect(await stalls()).toEqual([])

  await ada.agent.post(`${path}/end`)
  relay.clock.advance(20_000)
  await expect.poll(stalls).toEqual(['lost'])
  expect(await read()).toMatchObject({ state: 'ended', stall: 'lost' })
})

test('a watch with no watcher hears the news, and neither revives its run nor ends it', async () => {
  const { relay, ada, run, path, read } = await setUp()
  const abort = new AbortController()
  const listen = (options?) => ada.agent.post(`${path}/watch?wait=50`, { known: { remoteMode: true } }, options)
  await held(relay, `news:${run.id}`, () => listen({ signal: abort.signal }).catch(() => {}))
  abort.abort()
  const reply = listen()
  const note = (await ada.post(`${path}/notes`, { text: 'Use Redis' })).body
  expect([(await reply).body.notes, (await read()).live]).toEqual([[note.id], true])

  await ada.agent.post(`${path}/end`)
  await listen()
  expect((await read()).live).toBe(false)
})
