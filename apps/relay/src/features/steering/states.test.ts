import fc from 'fast-check'
import { expect, test } from 'vitest'
import { addWebPush, settled } from '../../testing/channels.ts'
import { answer, ask, held, newCall, newRun, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

const controls = ['pause', 'resume', 'stop']
let sequence = 0

async function setUp(relay, name = 'ada') {
  const user = await relay.addUser(name)
  await user.patch('/settings', { remoteMode: true, awaySeconds: 0 })
  const inbox = async () => (await user.get('/reports')).body.items.map(({ kind, run }) => `${run.host} ${kind}`).sort()

  async function startRun(host = 'laptop', first = { state: 'working' }) {
    const run = newRun({ host })
    const path = `/runs/${run.id}`
    const report = (progress) => user.agent.post(`${path}/progress`, { run, sequence: ++sequence, ...progress })
    const watch = (wait = 0, known = {}, options = {}) =>
      user.agent.post(`${path}/watch?wait=${wait}`, { watcher: { id: run.id, sequence: ++sequence }, known }, options)
    const hear = async () => (await watch()).body
    const read = async () => (await user.get(path)).body
    async function hold(options?) {
      const { remoteMode, control, notes } = await hear()
      const known = { remoteMode, control: control?.id, notes }
      return held(relay, `news:${run.id}`, () => watch(50, known, options).catch(() => {}))
    }
    await report({ controls, ...first })
    await hear()
    return {
      run,
      report,
      hear,
      hold,
      read,
      async cut() {
        const abort = new AbortController()
        await hear()
        await hold({ signal: abort.signal })
        abort.abort()
        await expect.poll(async () => (await read()).offlineAt, { interval: 2 }).toBeTruthy()
      },
      end: () => user.agent.post(`${path}/end`),
      note: (body = {}) => user.post(`${path}/notes`, { text: 'Use Redis', ...body }),
      control: (action) => user.post(`${path}/control`, { action }),
      pending: async () => (await user.agent.get(`${path}/pending`)).body,
      stalls: async () => (await user.get(`${path}/thread`)).body.items.flatMap(({ update }) => update?.stall ?? []),
    }
  }
  return { user, inbox, startRun }
}

const stuck = (kind) => ({ state: 'stuck', stall: { id: `stall-${++sequence}`, kind, message: 'Why' } })

test('only a watch that began after the latest end revives a run', async () => {
  const { user, startRun } = await setUp(await startRelay())
  const { run, read } = await startRun('laptop', { state: 'idle' })
  async function isLiveAfterWatch(sequence) {
    await user.agent.post(`/runs/${run.id}/watch`, { watcher: { id: run.id, sequence } })
    return (await read()).live
  }
  for (const sequence of [9, 16]) await user.agent.post(`/runs/${run.id}/end?sequence=${sequence}`)
  expect([await isLiveAfterWatch(15), await isLiveAfterWatch(16), await isLiveAfterWatch(17)]).toEqual([
    false,
    false,
    true,
  ])
})

test('an outage is told once for each machine, what is sent meanwhile waits, and its return clears it', async () => {
  const relay = await startRelay()
  const { user, inbox, startRun } = await setUp(relay)
  const phone = await addWebPush(user)
  const runs = [await startRun(), await startRun(), await startRun(), await startRun('server')]
  const idle = await startRun('desktop', { state: 'idle' })
  const [first] = runs
  const question = await ask(user.agent, { run: first.run, call: newCall(600) })
  await phone.push()
  for (const one of [...runs, idle]) await one.cut()
  relay.clock.advance(36_000)
  await expect.poll(inbox).toEqual(['laptop offline', 'server offline'])
  const titles = [await phone.push(1), await phone.push(2)].map(({ notification }) => notification.title)
  expect(titles.sort()).toEqual(['laptop: Offline', 'server: Offline'])

  expect((await answer(user, question)).agent).toMatchObject({ runEnded: false, offline: true })
  const note = (await first.note()).body
  expect((await first.control('pause')).body).toMatchObject({ live: true, stall: null, control: { confirmed: false } })
  expect(await first.hear()).toMatchObject({ notes: [note.id], control: { action: 'pause' } })
  for (const one of runs) await one.hear()
  expect([await inbox(), (await first.read()).offlineAt]).toEqual([[], null])
  expect((await reread(user, question)).agent.state).toBe('waiting')
})

test('a relay that slept with its machine asks its runs again, and tells of nothing', async () => {
  const relay = await startRelay()
  const one = await (await setUp(relay)).startRun()
  const { reply } = await one.hold()
  relay.clock.setBack(-8 * 3600_000)
  expect(await one.read()).toMatchObject({ live: true, stall: null })
  relay.clock.advance(5000)
  await reply
  await one.hear()
  relay.clock.advance(40_000)
  await settled(relay)
  expect([await one.stalls(), (await one.read()).offlineAt]).toEqual([[], null])
})

test('a run that stays offline for days has ended, and is not said to have died', async () => {
  const relay = await startRelay()
  const { inbox, startRun } = await setUp(relay)
  const one = await startRun()
  relay.clock.advance(100_000)
  await expect.poll(async () => (await one.read()).offlineAt).toBeGreaterThan(relay.clock.now() - 5000)
  relay.clock.advance(36_000)
  await expect.poll(inbox).toEqual(['laptop offline'])
  relay.clock.advance(4 * 24 * 3600_000)
  await expect.poll(inbox).toEqual([])
  expect(await one.read()).toMatchObject({ state: 'ended', stall: null, offlineAt: null })
})

test('a client that dies at a prompt is told, which outlasts remote mode going off and on', async () => {
  const relay = await startRelay()
  const { user, inbox, startRun } = await setUp(relay)
  const one = await startRun('laptop', { ...stuck('terminal'), task: 'Private' })
  await one.end()
  relay.clock.advance(16_000)
  await expect.poll(inbox).toEqual(['laptop lost'])
  for (const remoteMode of [false, true]) await user.patch('/settings', { remoteMode })
  expect(await one.read()).toMatchObject({ stall: 'lost', task: null })
})

const steps = fc.constantFrom(
  ...['work', 'work', 'error', 'terminal', 'finish', 'ask', 'cut', 'cut', 'hear', 'hear', 'end', 'wait', 'wait'],
  ...['note', 'note', 'pass on', 'stop', 'stop', 'pause', 'off and on', 'lose shim'],
)

test('in any order of events, the relay shows what the machine last said, and only the machine ends a run', async () => {
  const relay = await startRelay()
  let users = 0
  const property = fc.asyncProperty(fc.array(steps, { minLength: 25, maxLength: 25 }), async (order) => {
    const { user, startRun } = await setUp(relay, `user${++users}`)
    const [one, other] = [await startRun(), await startRun('server', { state: 'idle' })]
    let reach = 'online'
    let said = { state: 'working' }
    let notes: string[] = []
    let questions: { id: string }[] = []
    let deaths = 0
    let stop: string | undefined

    /** The machine's part: it reports again if it was forgotten, and confirms a control. */
    async function hear() {
      const { control, forgotten, notes: listed } = await one.hear()
      await one.hear()
      reach = 'online'
      expect(listed, 'a note waits until it is received or passed on').toEqual(notes)
      if (forgotten) await one.report({ controls, ...said })
      if (control?.confirmed !== false) return
      await one.report({ confirms: control.id })
      stop = control.action === 'stop' ? control.id : undefined
      for (const question of stop ? questions.splice(0) : []) {
        expect((await reread(user, question)).state, 'a stop withdraws every question').toBe('withdrawn')
      }
    }
    async function say(next) {
      await hear()
      said = next
      await one.report({ ...next, lifts: next.state === 'working' ? stop : undefined })
      if (next.state === 'working') stop = undefined
    }
    async function request(action) {
      const { status } = await one.control(action)
      if (reach === 'ended') expect(status).toBe(409)
      else if (action === 'stop' && (await one.read()).since) expect(status, 'a control queues').toBe(200)
    }
    const actions = {
      hear,
      work: () => say({ state: 'working' }),
      error: () => say(stuck('error')),
      terminal: () => say(stuck('terminal')),
      finish: () => say({ state: 'idle' }),
      stop: () => request('stop'),
      pause: () => request('pause'),
      async ask() {
        await hear()
        questions = [...questions, await ask(user.agent, { run: one.run, message: `Ship ${++sequence}?` })]
      },
      async cut() {
        await one.cut()
        reach = 'offline'
      },
      async end() {
        await one.end()
        reach = 'ended'
        deaths++
      },
      async wait() {
        if (reach === 'online') await hear()
        await other.hear()
        relay.clock.advance(36_000)
        await settled(relay)
      },
      async note() {
        const { status, body } = await one.note()
        expect(status, 'only an ended run refuses a note').toBe(reach === 'ended' ? 409 : 201)
        if (status === 201) notes = [...notes, body.id]
      },
      async 'pass on'() {
        if (notes[0]) expect((await other.note({ passOn: notes.shift() })).status).toBe(201)
        expect((await one.pending()).notes.map(({ id }) => id)).toEqual(notes)
      },
      async 'off and on'() {
        for (const remoteMode of [false, true]) await user.patch('/settings', { remoteMode })
        await hear()
      },
      async 'lose shim'() {
        await hear()
        await one.report({ run: { ...one.run, missing: ['shim'] } })
        expect((await one.read()).controls, 'no control is offered that cannot work').toEqual([])
      },
    }

    for (const step of order) {
      await actions[step]()
      const run = await one.read()
      const kind = said.stall?.kind ?? null
      const isStoppedInError = kind === 'error' && run.control?.action === 'stop' && run.control.confirmed
      expect([run.live, run.offlineAt !== null]).toEqual([reach !== 'ended', reach === 'offline'])
      expect((await one.stalls()).filter((stall) => stall === 'lost').length).toBeLessThanOrEqual(deaths)
      if (reach !== 'offline') expect(run.waiting?.kind).not.toBe('offline')
      if (reach === 'ended') expect(run.stall === 'lost').toBe(said.state === 'working' || kind === 'terminal')
      else expect(run.stall).toBe(isStoppedInError ? null : kind)
      if (reach !== 'ended' && run.state !== 'paused') expect(run.state).toBe(isStoppedInError ? 'idle' : said.state)
      for (const question of questions) expect((await reread(user, question)).agent.runEnded).toBe(reach === 'ended')
    }
  })
  await fc.assert(property, { seed: 25, numRuns: 12, endOnFailure: true })
})
