import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { refuseRenames } from '../../../../tests/support/renames.ts'
import { liftPauses } from './index.ts'
import { openStore } from './store.ts'

function setUp() {
  const home = fs.mkdtempSync(join(tmpdir(), 'store-'))
  onTestFinished(() => {
    vi.restoreAllMocks()
    fs.rmSync(home, { recursive: true })
  })
  const folder = (run) => join(home, '.beckon/conversations', run)
  const open = (run = 'run') => openStore(folder(run), { folder: join(home, '.beckon/brakes'), session: 'one' })
  function hear(action, id = action) {
    const control = action && { id, action, confirmed: false }
    open().apply({
      type: 'heard',
      remoteMode: true,
      control,
      knownControl: open().read().control,
      notes: [],
      closed: [],
    })
  }
  open().apply({ type: 'hooked', controls: ['pause', 'resume', 'stop'] })
  return { home, open, hear, file: join(folder('run'), 'state.json') }
}

test.each(['pause', 'stop'])('a %s outlasts a state file that is cut short, and another token', (action) => {
  const { open, hear, file } = setUp()
  hear(action)
  fs.truncateSync(file, 20)
  expect([open().read().brake, open('of another token').read().brake]).toEqual([action, action])
})

test('a pause that was lifted under one token is lifted under each', () => {
  const { open, hear } = setUp()
  hear('pause')
  open('of another token').read()
  hear('resume')
  expect(open('of another token').read().brake).toBeNull()
})

test.each([
  ['after it has read the state', true],
  ['just before it replaces the file', false],
])('a process that is frozen %s does not undo a later stop', (_when, isEarly) => {
  const { open, hear, file } = setUp()
  hear('stop', 'first')
  const frozen = open()
  let hasThawed = false
  function freeze() {
    if (hasThawed) return
    hasThawed = true
    fs.utimesSync(`${file}.lock`, 0, 0)
    hear('stop', 'later')
  }
  const rename = fs.renameSync
  vi.spyOn(fs, 'renameSync').mockImplementation((...paths) => {
    freeze()
    rename(...paths)
  })
  frozen.apply({
    type: 'turnStarted',
    mark: 0,
    get task() {
      if (isEarly) freeze()
      return 'Paint it'
    },
  })
  expect([hasThawed, open().read()]).toMatchObject([true, { brake: 'stop', control: 'later' }])
})

test('a change is stored although Windows refuses its first renames', () => {
  const { open } = setUp()
  const refusals = ['EPERM', 'EACCES', 'EBUSY']
  refuseRenames(() => refusals.shift())
  open().apply({ type: 'turnStarted', mark: 0, task: 'Paint it' })
  expect([refusals, open().read().phase]).toEqual([[], 'working'])
})

test('a pause that an earlier release stored holds, until it is lifted', () => {
  const { home, open, file } = setUp()
  const stored = { remoteMode: true, older: false, controls: ['pause'], control: 'p', brake: 'pause', paused: true }
  fs.writeFileSync(file, JSON.stringify({ ...stored, task: 'Paint it' }))
  fs.writeFileSync(join(file, '../lock'), '')
  expect(open().read()).toMatchObject({ brake: 'pause', task: 'Paint it' })
  expect([liftPauses({ home }), liftPauses({ home })]).toEqual([1, 0])
  expect(open().read()).toMatchObject({ brake: null, outbox: [{ report: { lifts: 'p' } }] })
})

test('a lifted pause counts once, although its conversation notices in the middle of the count', () => {
  const { home, open, hear } = setUp()
  hear('pause')
  const own = open()
  const { parse } = JSON
  vi.spyOn(JSON, 'parse').mockImplementationOnce((text) => {
    own.read()
    return parse(text)
  })
  expect([liftPauses({ home }), open().read().brake]).toEqual([1, null])
})

test('what an earlier release had yet to tell the relay is still sent, once', () => {
  const { open, file } = setUp()
  const errands = [
    { sequence: 1, received: ['note'] },
    { sequence: 2, withdraw: 'question' },
  ]
  fs.writeFileSync(file, JSON.stringify({ errands, sequence: 2, delivered: ['note'] }))
  expect(open().read()).toMatchObject({ outbox: errands, delivered: ['note'] })
  open().apply({ type: 'sent', sequence: 1 })
  expect(open().read().outbox).toEqual([errands[1]])
})
