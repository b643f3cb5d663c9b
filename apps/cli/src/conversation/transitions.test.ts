import { isDeepStrictEqual } from 'node:util'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { freeNotes, initialState, isReported, reasonToWake } from './state.ts'
import { after, mostReports } from './transitions.ts'

const heard = (news = {}) => ({
  type: 'heard',
  remoteMode: true,
  control: null,
  notes: [],
  closed: [],
  ...news,
})
const control = (action, id = action) => heard({ control: { id, action, confirmed: false } })
const hooked = { type: 'hooked', controls: ['pause', 'resume', 'stop'] }
const shim = { type: 'kept', keeper: { id: 'shim', pid: 3, lasting: true, until: 1 } }
const turn = { type: 'turnStarted', task: 'Paint it', mark: 0 }
const note = (id, news = {}) => [heard({ notes: [id], ...news }), { type: 'fetched', notes: [{ id, text: id }] }]
const next = (state, event) => after(state, { knownControl: state.control, ...event }, 0)
const play = (...events) => events.reduce(next, initialState)
const reports = ({ outbox }) => outbox.flatMap((message) => message.report ?? [])
const stalls = (state) => reports(state).flatMap(({ stall }) => (stall ? [[stall.kind, stall.message]] : []))

test('a prompt or report that waits when remote mode goes on is reported then, and nothing else from before', () => {
  const prompt = { type: 'prompted', prompt: { key: 'p', pid: 1, label: 'Bash: make' } }
  const waiting = [hooked, turn, prompt, { type: 'promptEnded', key: 'p', settled: false }]
  const announced = { type: 'stuck', kind: 'terminal', message: 'Claude needs your permission' }
  expect(stalls(play(...waiting, heard(), announced))).toEqual([['terminal', 'Bash: make']])
  const ended = [...waiting, { type: 'turnEnded', words: 'Done' }]
  expect(stalls(play(...ended, heard()))).toEqual([['turn_ended', 'Done']])
  expect(stalls(play(...ended, turn, heard()))).toEqual([])
  expect(JSON.stringify(play(...ended, heard()).outbox)).not.toMatch(/Paint it|make/)
})

test('a prompt that the person types is reported as typed, and a wake-up is not', () => {
  const typed = (event) => reports(play(hooked, heard(), event)).at(-1).typed
  expect([typed(turn), typed({ type: 'turnStarted', mark: 0 })]).toEqual([true, undefined])
})

test('a person who quits at the terminal has read the report, and a script that ends has not', () => {
  const typed = (closed) => reports(play(hooked, heard(), closed)).some((report) => report.typed)
  const closed = { type: 'closed', onPurpose: true }
  expect([typed({ ...closed, typed: true }), typed(closed)]).toEqual([true, false])
})

test('long last words keep their start and their end, with a mark between them that is outside any code', () => {
  const words = `Start\n\`\`\`\n${'line\n'.repeat(5000)}\`\`\`\nShall I push?`
  const [[, message]] = stalls(play(hooked, heard(), turn, { type: 'turnEnded', words }))
  expect(message).toMatch(/^Start\n```\n[^`]+\n```\s+\*\*\[…\]\*\*\s+```\n[^`]+```\nShall I push\?$/)
  expect(message.length).toBeLessThanOrEqual(10_000)
})

test('without a shim, a pause is confirmed only once a tool has met it', () => {
  const paused = [hooked, heard(), turn, control('pause')]
  const confirmed = (...events) => reports(play(...paused, ...events)).flatMap(({ confirms }) => confirms ?? [])
  expect([confirmed(), confirmed({ type: 'toolBraked' }), confirmed(shim)]).toEqual([[], ['pause'], ['pause']])
})

test('a stop outlasts a pause, a resume and a turn that the client starts by itself', () => {
  const stopped = [hooked, heard(), turn, control('stop'), control('pause')]
  expect(play(...stopped, control('resume'), { type: 'turnStarted', mark: 0 }).brake).toBe('stop')
  expect(play(...stopped, turn).brake).toBe('pause')
})

test('a stop that no longer holds is taken back, even if the run was never idle', () => {
  const stopped = [hooked, shim, heard(), turn, control('stop')]
  const lifted = (...events) => reports(play(...stopped, ...events)).flatMap(({ lifts }) => lifts ?? [])
  expect([lifted(), lifted(turn), lifted(control('pause'), turn)]).toEqual([[], ['stop'], []])
})

test('what a token can bring about lifts no pause, and the relay is told again that it holds', () => {
  const pause = { id: 'pause', action: 'pause', confirmed: true }
  const paused = [hooked, heard(), turn, heard({ control: pause })]
  for (const news of [{ remoteMode: false }, { control: null }, { control: { ...pause, lifted: true } }]) {
    const state = play(...paused, heard(news))
    expect([state.brake, reports(state).at(-1).paused]).toEqual(['pause', true])
  }
})

test('a stop takes effect even if a token has said that it is over, and a reply that was overtaken lifts nothing', () => {
  const stop = { id: 'stop', action: 'stop', confirmed: true, lifted: true }
  expect(play(hooked, heard(), turn, heard({ control: stop })).brake).toBe('stop')
  expect(play(hooked, control('pause'), { ...control('resume'), knownControl: null }).brake).toBe('pause')
})

test('a note from before a stop does not start the agent again, and a later one does, once', () => {
  const stop = control('stop').control
  const stopped = [hooked, turn, ...note('early'), heard({ control: stop, notes: ['early'] }), { type: 'turnEnded' }]
  expect(reasonToWake(play(...stopped))).toBeUndefined()
  const wanted = [...stopped, ...note('late', { control: stop })]
  expect(reasonToWake(play(...wanted))).toBe('note')
  const woken = play(...wanted, { type: 'woke' })
  expect([reasonToWake(woken), woken.brake, woken.task]).toEqual([undefined, null, ''])
})

test('a turn that a long pause ended is started again by the resume', () => {
  const ended = [hooked, heard(), turn, control('pause'), { type: 'turnEnded', byPause: true }]
  expect(reasonToWake(play(...ended))).toBeUndefined()
  expect(reasonToWake(play(...ended, control('resume')))).toBe('resumed')
})

test('in a long outage old reports are dropped, and a receipt is not', () => {
  const receipt = { type: 'delivered', id: 'q', kind: 'answer' }
  const state = play(receipt, hooked, heard(), ...Array(mostReports + 5).fill({ type: 'turnEnded', words: 'Done' }))
  expect([state.outbox[0].answerReceived, reports(state).length]).toEqual(['q', mostReports])
})

const accepted = (news) => heard({ sendsWords: true, ...news })
const tool = (id) => ({ type: 'toolStarted', line: `Bash: ${id}`, id, asks: false })
const failed = (id) => ({ type: 'toolFailed', id, output: `Output of ${id}` })
const spoke = (at) => ({ type: 'spoke', words: `Words at ${at}`, at })
/** The first event comes at the time 1, the next at 2, and so on. Gives what the relay would be sent. */
function story(...events) {
  const timed = (state, event, index) => after(state, { knownControl: null, ...event }, index + 1)
  const steps = reports([...events, { type: 'reported' }].reduce(timed, initialState)).flatMap(({ steps }) => steps)
  return steps.map(({ kind, text, output, leftOut }) => leftOut ?? (kind === 'failure' ? [text, output] : text))
}

test('words and a failure are sent once, and without consent only the failure, with no output', () => {
  const work = [turn, spoke(3.5), spoke(3.5), tool('a'), failed('a'), failed('a')]
  expect(story(hooked, accepted(), ...work)).toEqual([
    'Paint it',
    'Words at 3.5',
    'Bash: a',
    ['Bash: a', 'Output of a'],
  ])
  const plain = ['Paint it', 'Bash: a', ['Bash: a', undefined]]
  expect(story(hooked, heard(), ...work)).toEqual(plain)
  expect(story(hooked, accepted(), ...work, heard())).toEqual(plain)
})

test('words and output from before consent, or from while remote mode was or may have been off, are never sent', () => {
  const late = [spoke(2.5), failed('a')]
  expect(story(hooked, heard(), tool('a'), accepted(), ...late)).toEqual(['Bash: a', ['Bash: a', undefined]])
  expect(story(hooked, accepted({ remoteMode: false }), tool('a'), accepted(), ...late)).toEqual([])
  const outage = [hooked, accepted(), { type: 'unreachable' }, turn, tool('a')]
  expect(story(...outage, accepted({ forgotten: true }), ...late)).toEqual([])
  expect(story(...outage, accepted())).toEqual(['Paint it', 'Bash: a'])
})

test('the steps that a long outage drops are counted', () => {
  const work = Array.from({ length: 300 }, (_, id) => [tool(`${id}`), { type: 'reported' }]).flat()
  const sent = story(hooked, heard(), ...work)
  expect(sent.length).toBeLessThan(300)
  expect(sent.reduce((count, step) => count + (step.steps ?? 1), 0)).toBe(300)
})

const one = fc.constantFrom
const agent = one(undefined, 'helper')
const pid = one(1, 2)
const key = one('p', 'q')
const shape = (type, fields = {}) => fc.record({ type: fc.constant(type), ...fields })
const controls = one(
  null,
  ...['pause', 'resume', 'stop'].flatMap((action) => [1, 2].map((n) => control(action, action + n).control)),
)
const events = fc.oneof(
  ...['opened', 'delegated', 'unreachable', 'lifted', 'woke', 'stepsQueued', 'reported', 'flush'].map((type) =>
    shape(type),
  ),
  shape('turnStarted', { task: one(undefined, 'Paint it'), mark: one(0) }),
  { weight: 3, arbitrary: shape('toolStarted', { agent, asks: fc.boolean() }) },
  shape('stepEnded', { agent }),
  shape('turnEnded', { words: one(undefined, 'Done', `${'Long. '.repeat(2000)}Done`), byPause: fc.boolean() }),
  shape('stuck', { kind: one('error', 'terminal'), message: one('Why'), delayMs: one(undefined, 5000) }),
  shape('waiting', { id: one('x', 'y'), pid, ofPrompt: fc.boolean() }),
  shape('missing', { what: one('shim'), isMissing: fc.boolean() }),
  shape('kept', { keeper: one(shim.keeper), seen: one('shim') }),
  shape('prompted', { prompt: fc.record({ key, pid, agent, label: one('Bash') }) }),
  shape('promptEnded', { key, settled: fc.boolean() }),
  shape('closed', { onPurpose: fc.boolean() }),
  shape('died', { pid }),
  { weight: 2, arbitrary: shape('take', { pid }) },
  { weight: 2, arbitrary: shape('hand over', { pid }) },
  {
    weight: 4,
    arbitrary: fc
      .record({
        remoteMode: one(true, true, false),
        control: controls,
        notes: fc.subarray(['a', 'b']),
        forgotten: one(false, false, true),
      })
      .map(heard),
  },
)

/** What must hold after this kind of event, whatever came before it. */
function rulesAfter(event, before, state, hasAnswered) {
  const added = state.outbox.filter(({ sequence }) => sequence > before.sequence)
  const told = reports({ outbox: added })
  const withdraws = (questions) => questions.every(({ id }) => added.some(({ withdraw }) => withdraw === id))
  switch (event.type) {
    case 'unreachable':
      return {
        'an outage loses nothing': isDeepStrictEqual({ ...state, outageSince: 0 }, { ...before, outageSince: 0 }),
      }
    case 'died':
      return {
        'a prompt goes with its hook': withdraws(
          before.questions.filter((one) => one.pid === event.pid && one.ofPrompt),
        ),
      }
    case 'woke':
      return { 'a note lifts a stop': state.brake !== 'stop' }
    case 'turnEnded':
      return {
        'last words are told to their end, whatever note waits':
          !event.words || !isReported(state) || told.some(({ stall }) => stall?.message.endsWith('Done')),
      }
    case 'stuck':
      return { 'an answered prompt is not announced': !(hasAnswered && event.delayMs) || state.phase === before.phase }
    case 'closed':
      return {
        'a death is not passed off as the end of a turn':
          event.onPurpose || before.phase === 'idle' || told.every((one) => one.state !== 'idle'),
        'no note is kept for a later session': state.notes.length === 0,
      }
    case 'kept':
      return { 'a shim that is back is not missing': state.missing.length === 0 }
    case 'heard': {
      const stops = event.control?.action === 'stop' && event.control.id !== before.control
      const isNew = ({ id }) => !before.announced.includes(id)
      const isForgotten = event.forgotten && isReported(state) && state.phase !== 'ended' && state.stall
      return {
        'a stop withdraws what waits': !stops || withdraws(before.questions),
        'a note that the relay no longer lists is not given': freeNotes(state).every(({ id }) =>
          event.notes.includes(id),
        ),
        'a new note wakes an idle agent':
          stops ||
          state.paused ||
          state.phase !== 'idle' ||
          !freeNotes(state).some(isNew) ||
          reasonToWake(state) === 'note',
        'a relay that forgot a stall is told again':
          !isForgotten || reports(state).some(({ stall }) => stall?.id === state.stall.id),
      }
    }
    default:
      return {}
  }
}

test('in any order of events, the relay ends up right, a brake holds, a note goes once and nothing leaks', () => {
  const shown = { idle: 'idle', working: 'working', delegating: 'working', stuck: 'stuck' }
  const property = fc.property(fc.array(events, { maxLength: 120, size: 'max' }), (sequence) => {
    let state = play(hooked, shim)
    let told: string | undefined
    let hasAnswered = false
    const given: string[] = []
    const faults: string[] = []
    const check = (holds: unknown, rule: string) => holds || faults.push(rule)
    // Each event goes through the file, as between two processes.
    const apply = (event) => {
      state = JSON.parse(JSON.stringify(next(state, event)))
    }

    for (const event of sequence) {
      const before = state
      if (event.type === 'flush') for (const { sequence } of state.outbox) apply({ type: 'sent', sequence })
      else if (event.type === 'take')
        apply({ type: 'taken', ids: freeNotes(state).map(({ id }) => id), pid: event.pid })
      else if (event.type === 'hand over') {
        const ids = state.held.flatMap(({ id, pid }) => (pid === event.pid ? id : []))
        given.push(...ids)
        for (const id of ids) apply({ type: 'delivered', id, kind: 'note' })
      } else apply({ ...event, line: state.remoteMode ? 'public' : 'private' })
      if (event.type === 'heard') apply({ type: 'fetched', notes: event.notes.map((id) => ({ id, text: id })) })

      const isNewControl = event.type === 'heard' && event.control && event.control.id !== before.control
      const startsTurn = event.type === 'woke' || event.type === 'opened' || event.task
      told = reports(state).findLast((report) => report.state)?.state ?? told
      check(
        state.remoteMode || !reports(state).some((one) => one.state || one.task),
        'remote mode off keeps work private',
      )
      check(!JSON.stringify(state).includes('private'), 'no step from then is kept')
      check(!isReported(state) || state.phase === 'ended' || told === shown[state.phase], 'the last report is true')
      check(!before.paused || state.brake || isNewControl || event.type === 'lifted', 'a pause holds')
      check(before.brake !== 'stop' || state.brake === 'stop' || startsTurn, 'a stop holds')
      check(!(state.paused && reasonToWake(state)), 'a paused agent is not started')
      if (isNewControl) {
        check(reports(state).at(-1).confirms === event.control.id, 'a control is confirmed')
        check(event.control.action === 'resume' || state.brake, 'only once it holds')
      }
      hasAnswered ||= event.type === 'promptEnded' && event.settled
      for (const [rule, holds] of Object.entries(rulesAfter(event, before, state, hasAnswered))) check(holds, rule)
      check(reports(state).length <= mostReports, 'reports are bounded')
      check(
        state.outbox.every((message, index, all) => message.sequence > (all[index - 1]?.sequence ?? 0)),
        'in order',
      )
    }
    expect(faults).toEqual([])
    expect(given).toEqual([...new Set(given)])
  })
  fc.assert(property, { seed: 16, numRuns: 150 })
})
