import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'
import { startClient } from './real-clients.ts'
import { usageLimit } from './scripted-model.ts'
import { afterWords, failingCommand, inTwoHours, wordsAndFailure } from './story.ts'
import { startInTerminal } from './terminal.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const bash = (command) => ({ tool: 'bash', args: { command, description: 'Run it' } })
/** A step for which the model thinks until `meanwhile` is done. */
const after = (meanwhile, step) => () => meanwhile().then(() => step)
const patiently = { timeout: 80_000 }

async function start(how, script, { remoteMode = true, permission = {}, flags = [] } = {}) {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode, sendsWords: true })
  const phone = steer(user)
  function afterSetup(home) {
    const file = join(home, '.config/opencode/opencode.json')
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), permission }))
  }
  const scene = { relay, user, steps: script(phone), setupFlags: ['--hooks'], afterSetup }
  const client = await how('opencode', {
    ...scene,
    flags: [how === startClient ? 'run' : '--prompt', 'Do the task.', ...flags],
  })
  async function answer(reply) {
    const question = await client.nextQuestion()
    expect((await user.post(`/questions/${question.id}/answer`, reply)).status).toBe(200)
    return question
  }
  const open = async () => (await user.get('/questions?state=open')).body.items
  return { ...client, user, phone, answer, open, has: (file) => existsSync(join(client.cwd, file)) }
}

test("one run shows the task and steps, a note is in the main agent's next request, and the turn's end notifies", async () => {
  const { phone, turns, finished } = await start(startClient, (phone) => [
    after(() => phone.note('Use tabs, 请'), bash('API_TOKEN=hunter2 sleep 1')),
    { tool: 'task', args: { subagent_type: 'general', description: 'Look', prompt: 'Look around' } },
    after(() => phone.note('For the main agent'), bash('sleep 1')),
    { say: 'Looked.' },
    afterWords(bash(failingCommand)),
    { tool: 'read', args: { filePath: 'absent' } },
    { ours: true, tool: 'notify_user', args: { message: 'Halfway' } },
    { say: 'Both commands ran.' },
  ])
  await finished
  expect(turns[1]).toContain('Use tabs, 请')
  expect(turns[3]).not.toContain('For the main agent')
  expect(turns[4]).toContain('For the main agent')
  expect(turns.at(-1).split('Use tabs, 请')).toHaveLength(2)
  expect(await phone.runs()).toMatchObject([
    { client: 'opencode', task: expect.stringContaining('Do the task.'), state: 'ended' },
  ])
  expect(await phone.notes()).toMatchObject(Array(2).fill({ receivedAt: expect.any(Number) }))
  const steps = ['bash: API_TOKEN=••• sleep 1', 'task: Look', 'bash: sleep 1']
  expect(await phone.steps()).toEqual([
    ...steps,
    expect.stringContaining('exit 3'),
    'read: absent',
    'beckon notify_user',
  ])
  const notFound = ['failed', expect.stringContaining('not found')]
  expect(await phone.story()).toEqual(['tool', 'tool', 'tool', ...wordsAndFailure, notFound, 'tool'])
  expect(await phone.stalls()).toEqual([['turn_ended', 'Both commands ran.']])
})

test('Pause holds the next command, Resume goes on, and Stop ends the one that runs and every later one', async () => {
  const opencode = await start(startInTerminal, (phone) => [
    after(() => phone.control('pause'), bash('touch held; sleep 30; touch stopped')),
    bash('touch woken'),
  ])
  const { phone, has } = opencode
  await opencode.shows('beckon resume')
  // Time enough for the command, if it were not held.
  await new Promise((resolve) => setTimeout(resolve, 2000))
  expect([has('held'), (await phone.run()).state]).toEqual([false, 'paused'])
  await phone.request('resume')
  await expect.poll(() => has('held'), patiently).toBe(true)
  await phone.control('stop')
  await opencode.shows(/interrupted|aborted/i)
  expect([opencode.turns.length, await phone.stalls()]).toEqual([1, []])

  await phone.note('Something else')
  await phone.shows({ stall: 'turn_ended', task: expect.stringContaining('Do the task.') })
  expect(['stopped', 'woken'].filter(has)).toEqual(['woken'])
})

test('after Stop the next command does not run', async () => {
  const { phone, has, finished, turns } = await start(startClient, (phone) => [
    after(() => phone.control('stop'), bash('touch stopped')),
  ])
  await finished.catch(() => {})
  expect([has('stopped'), turns.length, await phone.stalls()]).toEqual([false, 1, []])
})

test('an idle run takes a new task in the same mode, also after an API error, and a usage limit says when it resets', async () => {
  let mended = false
  const resetsAt = inTwoHours()
  const script = () => [
    { say: 'Nothing to do.' },
    () => (mended ? { say: 'Planned.' } : { refuse: 'The scripted model is out of order' }),
    () => usageLimit(resetsAt),
  ]
  const { phone, turns } = await start(startInTerminal, script, { flags: ['--agent', 'plan'] })
  await phone.shows({ state: 'idle', stall: 'turn_ended' })
  await phone.note('Paint it blue')
  await phone.shows({ state: 'stuck', stall: 'error', task: 'Do the task.' })
  mended = true
  await phone.note('Try again')
  await phone.shows({ state: 'idle', lastUpdate: 'Planned.' })
  expect(JSON.stringify(JSON.parse(turns[1]).messages.at(-1))).toMatch(/Try again.*plan mode/is)
  expect(await phone.stalls()).toEqual([
    ['turn_ended', 'Nothing to do.'],
    ['error', expect.stringContaining('out of order')],
    ['turn_ended', 'Planned.'],
  ])
  await phone.note('Go on')
  await phone.shows({ stall: 'error', resetsAt: expect.closeTo(resetsAt, -4) })
})

test('permissions are allowed, allowed for the session, denied, and denied with a stop', async () => {
  const write = { tool: 'write', args: { filePath: 'written', content: 'blue\n' } }
  const script = () => [
    bash('touch once'),
    bash('touch first'),
    bash('touch second'),
    write,
    bash('mkdir never'),
    bash('touch later'),
  ]
  const opencode = await start(startInTerminal, script, { permission: { bash: 'ask', edit: 'ask' } })
  const { answer, phone, turns } = opencode
  const first = await answer({ choices: [0] })
  expect(first).toMatchObject({ kind: 'permission', permission: { tool: 'bash', input: { command: 'touch once' } } })
  expect((await answer({ choices: [2] })).options[2].description).toContain('bash(touch *)')
  const edit = await answer({ choices: [1], text: 'Not blue' })
  expect(edit.message).toMatch(/```diff[^`]*\+blue/)
  await answer({ choices: [3] })
  await phone.shows({ state: 'idle' })
  expect(turns[4]).toContain('Not blue')
  expect(['once', 'first', 'second', 'written', 'never', 'later'].filter(opencode.has)).toEqual([
    'once',
    'first',
    'second',
  ])
  expect(await phone.stalls()).toEqual([])
  await expect.poll(opencode.screen, patiently).not.toMatch(/esc interrupt|Allow once/)
})

test('its questions come as one form, and one that is answered at the terminal is withdrawn', async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: `Like ${label}` }))
  const colour = { question: 'Which colour?', header: 'Colour', options }
  const trim = { question: 'Which trims?', header: 'Trim', options, multiple: true }
  const asking = (...questions) => ({ tool: 'question', args: { questions } })
  const opencode = await start(startInTerminal, () => [
    asking(colour, trim),
    asking(colour),
    asking(colour),
    asking(colour),
  ])
  const form = await opencode.answer({ values: [{ choices: [1] }, { choices: [0, 1], text: 'and gold' }] })
  expect(form.fields).toMatchObject([{ label: 'Which colour?' }, { multiple: true }])
  await opencode.answer({ text: 'Green' })
  await opencode.nextQuestion()
  const said = opencode.turns[2].replaceAll('\\', '')
  for (const words of ['"Which colour?"="Blue"', '"Which trims?"="Red, Blue, and gold"', '"Which colour?"="Green"']) {
    expect(said).toContain(words)
  }
  opencode.press('Enter')
  await expect.poll(() => opencode.turns.length, patiently).toBe(4)
  await expect.poll(async () => (await opencode.user.get('/questions?state=withdrawn')).body.items).toHaveLength(1)
  await opencode.nextQuestion()
  await opencode.phone.control('stop')
  await opencode.phone.shows({ state: 'idle' })
  await expect.poll(opencode.screen, patiently).not.toMatch(/Type your own answer/)
  expect([await opencode.open(), await opencode.phone.stalls()]).toEqual([[], []])
})

test('switching remote mode on picks up an open prompt, a Yes at the terminal clears it, and Esc makes no stall', async () => {
  const options = { remoteMode: false, permission: { bash: 'ask' } }
  const opencode = await start(startInTerminal, () => [bash('touch asked; sleep 30')], options)
  const { phone } = opencode
  await opencode.shows('Allow once')
  await expect.poll(() => stateOf(opencode.home), patiently).toContain('"label"')
  expect(await phone.runs()).toEqual([])
  await opencode.user.patch('/settings', { remoteMode: true })
  expect((await opencode.nextQuestion()).permission.input.command).toContain('touch asked')
  opencode.press('Enter')
  await phone.shows({ state: 'working' })
  expect(await opencode.open()).toEqual([])
  await expect.poll(() => opencode.has('asked'), patiently).toBe(true)
  opencode.press('Escape')
  await opencode.shows('again to interrupt')
  opencode.press('Escape')
  await phone.shows({ state: 'idle' })
  expect(await phone.stalls()).toEqual([])
})

test('a rate limit notifies once while opencode keeps trying', async () => {
  let refusals = 0
  const { phone, finished } = await start(startClient, () => [
    () => (++refusals > 4 ? { say: 'Through.' } : { refuse: 'Slow down', status: 429 }),
  ])
  await Promise.all([phone.run(), finished])
  expect(await phone.stalls()).toEqual([
    ['error', expect.stringContaining('keeps trying')],
    ['turn_ended', 'Through.'],
  ])
})

test('a client that is killed in mid-turn notifies', async () => {
  const { phone } = await start(startInTerminal, (phone) => [
    after(() => phone.shows({ state: 'working' }), bash('sleep 1; kill -9 $PPID')),
  ])
  await expect.poll(phone.stalls, patiently).toEqual([['lost', expect.stringContaining('kill -9')]])
})

test.each([
  ['a signal', 'lost', ({ tmux }) => tmux('run-shell', 'kill -HUP #{pane_pid}')],
  ['its user', null, ({ submit }) => submit('/exit')],
])('a reply that %s cuts short is no final report, and leaves the stall %s', async (_, stall, end) => {
  const opencode = await start(startInTerminal, () => [{ say: 'The tests pass, except', unfinished: true }])
  await opencode.shows('The tests pass, except')
  await opencode.phone.shows({ state: 'working' })
  // The terminal's replies to a program that starts count as keys.
  opencode.tmux('run-shell', `touch -a -d '1 minute ago' #{pane_tty}`)
  await end(opencode)
  await opencode.phone.shows({ state: 'ended', stall })
  expect((await opencode.phone.stalls()).map(([kind]) => kind)).not.toContain('turn_ended')
})

test.each([
  ['a signal', 'lost', ({ tmux }) => tmux('run-shell', 'kill -TERM #{pane_pid}')],
  ['Ctrl+C', null, ({ press }) => press('C-c')],
])('an `opencode run` that %s ends leaves the stall %s', async (_, stall, end) => {
  const runInTerminal = (name, options) => startInTerminal(name, { ...options, flags: ['run', 'Do the task.'] })
  const opencode = await start(runInTerminal, () => [{ say: 'The tests pass, except', unfinished: true }])
  await expect.poll(() => opencode.turns, patiently).toHaveLength(1)
  await opencode.phone.shows({ state: 'working' })
  end(opencode)
  await opencode.phone.shows({ state: 'ended', stall })
})

function stateOf(home) {
  const folder = join(home, '.beckon/conversations')
  return readFileSync(join(folder, readdirSync(folder)[0], 'state.json'), 'utf8')
}
