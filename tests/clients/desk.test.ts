// The desk and the phone at once, with each real client in a terminal.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, describe, expect, test } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'
import { workAndLeave } from './measure.ts'
import { startInTerminal } from './terminal.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const patiently = { timeout: 40_000 }
const newUser = () => relay.addUser(`user${++users}`)
const made = ({ cwd }, file) => expect.poll(() => existsSync(join(cwd, file)), patiently).toBe(true)
const becomes = (user, { id }, expected) =>
  expect.poll(async () => (await user.get(`/questions/${id}`)).body, patiently).toMatchObject(expected)
const received = { answer: { receivedAt: expect.any(Number) } }

async function choose(user, question, label) {
  const choices = [question.options.findIndex((option) => option.label === label)]
  expect((await user.post(`/questions/${question.id}/answer`, { choices })).status).toBe(200)
}

const mergeInto = (file, more) => (home) => {
  const path = join(home, file)
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), ...more }))
}

const bash = (command, tool = 'Bash') => ({ tool, args: { command, description: 'Paint' } })
const manual = ['--permission-mode', 'default']

describe('ten prompts at the desk cost nothing more, and leaving makes one notification', () => {
  test.each([
    ['claude-code', { flags: manual, steps: [bash('touch painted')] }],
    [
      'opencode',
      {
        flags: ['--prompt', 'Do the task.'],
        steps: [bash('touch painted', 'bash')],
        afterSetup: mergeInto('.config/opencode/opencode.json', { permission: { bash: 'ask' } }),
      },
    ],
  ])('in %s, whose prompt the phone answers', async (name, scene) => {
    const user = await newUser()
    const client = await workAndLeave(name, { relay, user, ...scene })
    expect(client.notifications()).toEqual([expect.stringContaining('touch painted')])
    await client.shows(/Do you want to proceed|Permission required/)
    const question = await client.nextQuestion()
    await choose(user, question, 'Allow')
    await made(client, 'painted')
    await becomes(user, question, received)
  })

  test('in gemini, whose report the phone answers, and whose terminal a key takes back', async () => {
    const flags = ['-m', 'gemini-2.5-flash', '--approval-mode', 'yolo', '-i', 'Do the task.']
    // Its hook waits only for a person who has left, and Linux dates a terminal's keys to 8 s.
    const steps = [() => sleep(14_500, { say: 'Which colour?' }), bash('touch painted', 'run_shell_command')]
    const gemini = await workAndLeave('gemini', { relay, user: await newUser(), flags, steps })
    expect(gemini.notifications()).toEqual([expect.stringContaining('Which colour?')])
    await gemini.phone.note('Blue')
    await made(gemini, 'painted')
    await gemini.phone.shows({ state: 'idle', lastUpdate: 'Done.' })
    await gemini.shows('any key ends that')
    await gemini.submit('Back at the desk')
    await gemini.phone.shows({ task: 'Back at the desk' })
  })
})

test('Gemini CLI takes a note at the end of a turn only while its hook waits, and says so', async () => {
  const user = await newUser()
  await user.patch('/settings', { remoteMode: true, awaySeconds: 3600 })
  const phone = steer(user)
  const flags = ['-m', 'gemini-2.5-flash', '-i', 'Do the task.']
  async function noteFromPhone() {
    // Linux dates a terminal's keys to 8 s.
    await sleep(8500)
    await user.post(`/runs/${(await phone.run()).id}/notes`, { text: 'Blue' }, { headers: { 'user-agent': 'iPhone' } })
    return { say: 'Which colour?' }
  }
  const steps = [noteFromPhone, { say: 'Painted.' }]
  const gemini = await startInTerminal('gemini', { relay, user, flags, steps, setupFlags: ['--hooks'] })
  await phone.shows({ state: 'working', missing: ['wake'] })
  await phone.shows({ state: 'idle', lastUpdate: 'Painted.', missing: [] })
  gemini.press('x')
  await phone.shows({ state: 'idle', missing: ['wake'], controls: ['pause', 'resume', 'stop'] })
})

test.each([
  ['gemini', ['-m', 'gemini-2.5-flash', '-i', 'Do the task.'], '/quit'],
  ['opencode', ['--prompt', 'Do the task.'], '/exit'],
])('the last report of %s leaves the inbox when the person quits', async (name, flags, command) => {
  const user = await newUser()
  await user.patch('/settings', { remoteMode: true, awaySeconds: 3600 })
  const phone = steer(user)
  const steps = [{ say: 'All done.' }]
  const client = await startInTerminal(name, { relay, user, flags, steps, setupFlags: ['--hooks'] })
  await phone.shows({ waiting: { kind: 'turn_ended' } })
  // Linux dates a terminal's keys to 8 s.
  await sleep(8000)
  await client.submit(command)
  await phone.shows({ live: false, waiting: null })
})

describe('Claude Code', () => {
  async function start(steps, { settings = {}, ...scene } = {}) {
    const user = await newUser()
    await user.patch('/settings', { remoteMode: true, ...settings })
    const options = { relay, user, steps, flags: manual, setupFlags: ['--hooks'], ...scene }
    const client = await startInTerminal('claude-code', options)
    // It ignores keys for a moment after a dialog opens, and shows no sign of that.
    const answerDialog = (key) => sleep(1000).then(() => client.press(key))
    return { ...client, user, phone: steer(user), answerDialog }
  }
  const untilFile = (file) => `python3 -c "import os, time\nwhile not os.path.exists('${file}'): time.sleep(0.1)"`

  test.each(['/exit', '/clear'])('its last report leaves the inbox when the person types %s', async (command) => {
    const { phone, submit } = await start([{ say: 'All done.' }])
    await phone.shows({ waiting: { kind: 'turn_ended' } })
    await submit(command)
    await phone.shows({ live: false, waiting: null })
  })

  test('while an allowed command still runs, a Yes has cleared the inbox and an Allow is confirmed', async () => {
    const claude = await start([bash(untilFile('one')), bash(untilFile('two')), bash('touch denied'), bash('touch no')])
    const { user, phone } = claude
    const first = await claude.nextQuestion()
    await claude.answerDialog('Enter')
    await becomes(user, first, { state: 'withdrawn' })
    writeFileSync(join(claude.cwd, 'one'), '')

    const second = await claude.nextQuestion()
    await choose(user, second, 'Allow')
    await becomes(user, second, received)
    expect(claude.turns).toHaveLength(2)
    writeFileSync(join(claude.cwd, 'two'), '')

    const third = await claude.nextQuestion()
    await choose(user, third, 'Deny')
    await becomes(user, third, received)

    const fourth = await claude.nextQuestion()
    await claude.answerDialog('Escape')
    await becomes(user, fourth, { state: 'withdrawn' })
    await phone.shows({ state: 'idle' })
    expect(await phone.stalls()).toEqual([])
  })

  test('two prompts that wait together are each answered from the phone', async () => {
    const read = (file_path) => ({ tool: 'Read', args: { file_path } })
    const claude = await start([{ together: [read('/etc/hostname'), read('/etc/hosts')] }])
    for (let left = 2; left > 0; left--) {
      const question = await claude.nextQuestion()
      await choose(claude.user, question, 'Allow')
      await becomes(claude.user, question, received)
    }
    await claude.phone.shows({ state: 'idle' })
    expect(await claude.phone.stalls()).toEqual([['turn_ended', 'Done.']])
  })

  test('its own question shows in both places, and auto mode is offered as its dialog does', async () => {
    const options = ['Red', 'Blue'].map((label) => ({ label, description: label }))
    const questions = [{ question: 'Which colour?', header: 'Colour', multiSelect: false, options }]
    const claude = await start([{ tool: 'AskUserQuestion', args: { questions } }, bash('touch painted')])
    await claude.shows('enter to select')
    const question = await claude.nextQuestion()
    await choose(claude.user, question, 'Blue')
    await becomes(claude.user, question, received)
    await claude.shows('switch to auto mode')
    expect(claude.turns[1]).toMatch(/colour\?\W+=\W+Blue/)
    await choose(claude.user, await claude.nextQuestion(), 'Allow and switch to auto mode')
    await claude.shows('auto mode on')
  })

  test('auto mode is not offered where the settings forbid it, and a killed client leaves no prompt', async () => {
    const afterSetup = mergeInto('.claude/settings.json', { disableAutoMode: 'disable' })
    const kill = `(while [ ! -e ../kill ]; do sleep 0.1; done; kill -9 $CLAUDE_PID) >/dev/null 2>&1 &`
    const flags = [
      ...manual,
      '--settings',
      JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: 'command', command: kill }] }] } }),
    ]
    const claude = await start([bash('touch painted')], { afterSetup, flags })
    const question = await claude.nextQuestion()
    expect(JSON.stringify(question.options) + claude.screen()).not.toContain('auto mode')
    writeFileSync(join(claude.home, 'kill'), '')
    await becomes(claude.user, question, { state: 'withdrawn' })
  })

  test("a background subagent's dialog is held back only from a person who is away, until their first key", async () => {
    const main = [{ tool: 'Agent', args: { description: 'Paint', prompt: 'Paint it', run_in_background: true } }]
    const helper = [
      () => {
        claude.press('BSpace')
        return bash('touch one')
      },
      () => sleep(13_000, bash('touch two')),
      () => bash('touch three'),
    ]
    const step = (request) => (request.includes('Do the task.') ? main.shift() : helper.shift()?.())
    const claude = await start(Array(20).fill(step), { settings: { awaySeconds: 5 } })
    await claude.shows('Do you want to proceed')
    await claude.phone.shows({ state: 'stuck', stall: 'terminal' })
    expect((await claude.user.get('/questions')).body.items).toEqual([])
    await claude.answerDialog('Enter')
    await claude.phone.shows({ state: 'working' })

    const second = await claude.nextQuestion()
    expect(second.permission).toMatchObject({ subagent: 'general-purpose', input: { command: 'touch two' } })
    await choose(claude.user, second, 'Allow')
    await made(claude, 'two')
    const third = await claude.nextQuestion()
    claude.press('x')
    await becomes(claude.user, third, { state: 'withdrawn' })
    await claude.shows(/touch three.*Do you want to proceed/s)
  })

  test('a note wakes a session that `claude --bg` started', async () => {
    const fetchNotes = { ours: true, tool: 'interactive_feedback', args: { resume: 'notes' } }
    const claude = await start([{ say: 'Nothing to do.' }, fetchNotes, bash('touch painted')], {
      flags: ['--bg', ...manual],
    })
    await claude.phone.shows({ state: 'idle', stall: 'turn_ended' })
    await claude.phone.note('Paint it blue')
    await choose(claude.user, await claude.nextQuestion(), 'Allow')
    await made(claude, 'painted')
    expect(claude.turns[2]).toContain('Paint it blue')
  })
})
