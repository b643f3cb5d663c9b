import { EventEmitter } from 'node:events'
import { setImmediate } from 'node:timers/promises'
import { createMemoryStore } from '@beckon/client'
import { expect, onTestFinished, test } from 'vitest'
import { activityOf, initialState } from '../conversation/state.ts'
import { createMachine } from '../testing/machine.ts'
import { keepAwake } from './index.ts'
import { isLinuxOnMains } from './inhibitor.ts'
import { awake } from './setting.ts'

/** A machine whose clock the test moves, and whose inhibitor only counts. */
function setUp() {
  const machine = createMachine()
  const power = { onMains: true, starts: 0, holders: new Set() }
  const timers = new Set()
  let now = 1
  const clock = {
    now: () => now,
    after(ms, callback) {
      const timer = { at: now + ms, callback }
      timers.add(timer)
      return () => timers.delete(timer)
    },
  }
  const inhibitor = {
    mayHold: async () => power.onMains,
    start() {
      const child = Object.assign(new EventEmitter(), { stdin: { destroy: () => power.holders.delete(child) } })
      power.starts++
      power.holders.add(child)
      return child
    },
  }
  function startAgent() {
    const [store, stopped] = [createMemoryStore(), new AbortController()]
    const { environment } = machine
    const done = keepAwake({ environment, clock, store, inhibitor, activityOf: (_, asked) => asked }, stopped.signal)
    const stop = () => Promise.all([stopped.abort(), done])
    onTestFinished(stop)
    const event = (type, id) => store.apply({ type, id, pid: 1 })
    return { stop, ask: (id) => event('waiting', id), checkIn: (id) => [event('waited', id), event('waiting', id)] }
  }
  /** Gives how many inhibitors run after each second. */
  async function pass(seconds) {
    const counts = []
    for (let second = 0; second < seconds; second++) {
      await setImmediate()
      now += 1000
      for (const timer of [...timers]) if (timer.at <= now && timers.delete(timer)) timer.callback()
      await setImmediate()
      counts.push(power.holders.size)
    }
    return counts
  }
  return { machine, power, startAgent, pass, after: async (seconds) => (await pass(seconds)).at(-1) }
}

test('it lets go once nothing has happened for the set time, and a check-in is nothing', async () => {
  const { machine, startAgent, after } = setUp()
  machine.write('.beckon/awake.minutes', '\uFEFF2\r\n')
  const agent = startAgent()
  expect(await after(5)).toBe(0)
  agent.ask('one')
  expect(await after(100)).toBe(1)
  agent.checkIn('one')
  expect(await after(30)).toBe(0)
  agent.ask('two')
  expect(await after(1)).toBe(1)
})

test('it follows the power, and `beckon awake off` ends it', async () => {
  const { machine, power, startAgent, after } = setUp()
  power.onMains = false
  startAgent().ask('one')
  for (const onMains of [false, true, false, true]) {
    power.onMains = onMains
    expect(await after(17)).toBe(Number(onMains))
  }
  await expect(awake(machine, '1.5h')).rejects.toThrow('whole minutes')
  await awake(machine, 'off')
  expect(await after(5)).toBe(0)
})

test('ten agents share one inhibitor, and hand it over with no gap', async () => {
  const { power, startAgent, pass } = setUp()
  const agents = Array.from({ length: 10 }, startAgent)
  for (const agent of agents) agent.ask('one')
  expect([await pass(2), power.starts]).toEqual([[1, 1], 1])
  await agents[0].stop()
  expect(await pass(4)).toEqual([2, 2, 1, 1])
})

test('a system that refuses is not asked again and again, and `beckon awake` names a missing program', async () => {
  const { machine, power, startAgent, pass } = setUp()
  startAgent().ask('one')
  await pass(1)
  for (const child of power.holders) child.emit('exit', 1)
  await pass(60)
  expect(power.starts).toBe(1)
  await expect(awake(machine, 'on')).rejects.toThrow('systemd-inhibit was not found')
})

const hooked = { ...initialState, controls: [], remoteMode: true }
const turnOver = { ...initialState.turn, over: true }

test.each([
  ['has had no turn', {}, false],
  ['works', { phase: 'working' }, true],
  ['has ended its turn', { turn: turnOver }, true],
  ['is stuck', { phase: 'stuck' }, true],
  ['has ended', { phase: 'ended', turn: turnOver }, false],
  ['works out of remote mode', { remoteMode: false, phase: 'working' }, false],
  ['has asked out of remote mode', { remoteMode: false, phase: 'working', introduced: true }, true],
  ['has ended its turn out of remote mode', { remoteMode: false, turn: turnOver, introduced: true }, false],
])('a conversation that %s: %j keeps the machine awake: %s', (_, state, keeps) => {
  expect(Boolean(activityOf({ ...hooked, ...state }))).toBe(keeps)
})

test.each([
  ['no supply', {}, true],
  ['a mouse', { hidpp: 'STATUS=Discharging SCOPE=Device' }, true],
  ['a battery and a mouse', { AC: 'ONLINE=0', BAT0: 'STATUS=Discharging', hidpp: 'ONLINE=1 SCOPE=Device' }, false],
  ['a battery above its limit', { AC: 'ONLINE=1', BAT0: 'STATUS=Discharging' }, true],
])('whether Linux is on mains, with %s', async (_, supplies, expected) => {
  const machine = createMachine()
  for (const [name, facts] of Object.entries(supplies)) {
    machine.write(`power/${name}/uevent`, facts.replace(/(\S+) ?/g, 'POWER_SUPPLY_$1\n'))
  }
  expect(await isLinuxOnMains(machine.path('power'))).toBe(expected)
})
