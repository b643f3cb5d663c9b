import { existsSync, readdirSync, readFileSync } from 'node:fs'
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

const bash = (command) => ({ tool: 'Bash', args: { command } })
const fetchNotes = { ours: true, tool: 'interactive_feedback', args: { resume: 'notes' } }
/** A step for which the model thinks until `meanwhile` is done. */
const after = (meanwhile, step) => () => meanwhile().then(() => step)
const patiently = { timeout: 80_000 }

function stateFile({ home }) {
  const folder = join(home, '.beckon/conversations')
  return readFileSync(join(folder, readdirSync(folder)[0], 'state.json'), 'utf8')
}

async function start(how, script, { remoteMode = true, flags = ['--allowedTools=Bash,Agent'], scope = [] } = {}) {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode, sendsWords: true })
  const phone = steer(user)
  const client = await how('claude-code', {
    relay,
    user,
    steps: script(phone),
    flags,
    setupFlags: ['--hooks', ...scope],
  })
  return { ...client, user, phone, has: (file) => existsSync(join(client.cwd, file)) }
}

test('one run shows the task and steps, a note is in the next request once, and the end of the turn notifies', async () => {
  const { phone, turns, finished } = await start(startClient, (phone) => [
    after(() => phone.note('Use tabs, 请'), bash('API_TOKEN=hunter2 sleep 1')),
    bash('echo two'),
    afterWords(bash(failingCommand)),
    { ours: true, tool: 'notify_user', args: { message: 'Halfway' } },
    { say: 'Both commands ran.' },
  ])
  await finished
  expect(turns[1]).toContain('Use tabs, 请')
  expect(turns.at(-1).split('Use tabs, 请')).toHaveLength(2)
  expect(await phone.runs()).toMatchObject([{ client: 'claude-code', task: 'Do the task.', state: 'ended' }])
  expect(await phone.notes()).toMatchObject([{ receivedAt: expect.any(Number) }])
  expect(await phone.steps()).toEqual([
    'Bash: API_TOKEN=••• sleep 1',
    'Bash: echo two',
    expect.stringContaining('exit 3'),
    'beckon notify_user',
  ])
  expect(await phone.story()).toEqual(['tool', 'tool', ...wordsAndFailure, 'tool'])
  expect(await phone.stalls()).toEqual([['turn_ended', 'Both commands ran.']])
})

test('words of many lines come whole, and an edit that Claude Code refuses is a failed step', async () => {
  const words = Array.from({ length: 30 }, (_, line) => `Line ${line}`).join('\n')
  const edit = { tool: 'Edit', args: { file_path: 'wall', old_string: 'green', new_string: 'blue' }, first: words }
  const script = (phone) => [
    after(phone.run, bash('echo red > wall')),
    { tool: 'Read', args: { file_path: 'wall' } },
    edit,
  ]
  const { phone, finished } = await start(startClient, script, { flags: ['--allowedTools=Bash,Read,Edit'] })
  await finished
  expect(await phone.story()).toEqual([
    'tool',
    'tool',
    ['words', words],
    ['failed', expect.stringContaining('String to replace not found')],
  ])
})

test('Pause holds the next command, Resume goes on, and after Stop no other runs', async () => {
  const claude = await start(startClient, (phone) => [
    after(() => phone.control('pause'), bash('touch held')),
    after(() => phone.control('stop'), bash('touch stopped')),
    bash('touch later'),
  ])
  await claude.phone.shows({ state: 'paused' })
  // Time enough for the command, if it were not held.
  await new Promise((resolve) => setTimeout(resolve, 3000))
  expect([claude.has('held'), claude.turns.length]).toEqual([false, 1])
  await claude.phone.request('resume')
  await claude.finished
  expect(['held', 'stopped', 'later'].filter(claude.has)).toEqual(['held'])
  expect(claude.turns).toHaveLength(2)
  expect(await claude.phone.stalls()).toEqual([])
})

test("a project's hooks, which do not go through the shim, give a note, show words and stop the run too", async () => {
  const script = (phone) => [
    after(() => phone.note('Use tabs'), afterWords(bash('touch first'))),
    after(() => phone.control('stop'), bash('touch stopped')),
  ]
  const claude = await start(startClient, script, { scope: ['--project'] })
  await claude.finished
  expect(claude.turns[1]).toContain('Use tabs')
  expect(['first', 'stopped'].filter(claude.has)).toEqual(['first'])
  expect([claude.turns.length, await claude.phone.steps()]).toEqual([2, ['Bash: touch first']])
  expect(await claude.phone.story()).toEqual([wordsAndFailure[0], 'tool'])
})

test('an idle run takes a new task, also after an API error and after Stop', async () => {
  let mended = false
  const claude = await start(
    startInTerminal,
    (phone) => [
      { say: 'Nothing to do.' },
      fetchNotes,
      () => (mended ? fetchNotes : { refuse: 'The scripted model is out of order' }),
      after(() => phone.control('stop'), bash('touch stopped')),
      fetchNotes,
      afterWords(bash(`touch painted; ${failingCommand}`)),
    ],
    { flags: ['--allowedTools=Bash', '--permission-mode=default'] },
  )
  const { phone, turns } = claude
  await phone.shows({ state: 'idle', stall: 'turn_ended' })
  await phone.note('Paint it blue')
  await phone.shows({ state: 'stuck', stall: 'error', title: 'Do the task.' })
  expect(turns[1]).toContain('resume=\\"notes\\"')
  expect(turns[1]).not.toContain('Paint it blue')
  expect((await phone.stalls())[1]).toEqual(['error', expect.stringContaining('out of order')])

  mended = true
  await phone.note('Try again')
  await phone.shows({ state: 'idle', control: { action: 'stop' } })
  expect(turns[2]).toContain('Paint it blue')
  await phone.note('Now paint')
  await expect.poll(() => claude.has('painted'), patiently).toBe(true)
  expect(claude.has('stopped')).toBe(false)
  await phone.shows({ state: 'idle', stall: 'turn_ended' })
  expect((await phone.story()).slice(-2)).toEqual(wordsAndFailure)
  expect(turns[4]).not.toMatch(/no more tools/i)
  expect(claude.screen()).not.toMatch(/reported a problem|Stop hook error/i)
  expect(await phone.runs()).toHaveLength(1)
})

test('switching remote mode on picks up an open prompt and nothing that was typed, and /clear starts another run', async () => {
  const options = { remoteMode: false, flags: ['--permission-mode', 'default'] }
  const claude = await start(startInTerminal, () => [bash('touch asked')], options)
  await claude.shows('Do you want to proceed?')
  await expect.poll(() => stateFile(claude), patiently).toContain('touch asked')
  expect(await claude.phone.runs()).toEqual([])
  await claude.user.patch('/settings', { remoteMode: true })
  const question = await claude.nextQuestion()
  expect(JSON.stringify([question, await claude.phone.runs()])).not.toContain('Do the task')
  await claude.user.post(`/questions/${question.id}/answer`, { choices: [0] })
  await claude.phone.shows({ state: 'idle' })
  expect((await claude.phone.stalls()).map(([kind]) => kind)).toEqual(['turn_ended'])

  await claude.submit('/clear')
  const states = async () => (await claude.phone.runs()).map(({ state }) => state).sort()
  await expect.poll(states, patiently).toEqual(['ended', 'idle'])
})

test('a session that a program drives through stdin takes a new task too, and its usage limit says when it resets', async () => {
  const first = JSON.stringify({ type: 'user', message: { role: 'user', content: 'Do the task.' } })
  const streaming = '-p --allowedTools=Bash --input-format stream-json --output-format stream-json --verbose'
  // Only a subscription has limits that reset.
  const subscribed = 'env -u ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN=made-up-token'
  const resetsAt = inTwoHours()
  const launch = ([claude]) => ['/bin/sh', '-c', `(echo '${first}'; sleep 80) | ${subscribed} ${claude} ${streaming}`]
  const claude = await start(
    (name, scene) => startClient(name, { ...scene, launch }),
    () => [{ say: 'Nothing to do.' }, fetchNotes, bash('touch painted'), usageLimit(resetsAt)],
  )
  claude.finished.catch(() => {})
  await claude.phone.shows({ state: 'idle', stall: 'turn_ended' })
  await claude.phone.note('Paint it blue')
  await expect.poll(() => claude.has('painted'), patiently).toBe(true)
  expect(claude.turns[2]).toContain('Paint it blue')
  await claude.phone.shows({ stall: 'error', resetsAt })
  expect(await claude.phone.story()).toEqual(['tool', 'tool'])
})

test("a background subagent's prompt outlasts the main agent's turn, and the run is idle only after both", async () => {
  const main = [{ tool: 'Agent', args: { description: 'Paint', prompt: 'Paint it', run_in_background: true } }]
  const helper = [bash('touch painted')]
  const step = (request) => (request.includes('Do the task.') ? main : helper).shift()
  const flags = ['--bg', '--permission-mode', 'default']
  const claude = await start(startInTerminal, () => Array(20).fill(step), { flags })
  const question = await claude.nextQuestion()
  await expect.poll(() => stateFile(claude), patiently).toContain('"delegating"')
  expect(await claude.phone.stalls()).toEqual([])
  expect((await claude.user.post(`/questions/${question.id}/answer`, { choices: [0] })).status).toBe(200)
  await claude.phone.shows({ state: 'idle', task: 'Do the task.' })
  expect(claude.has('painted')).toBe(true)
  expect(await claude.phone.stalls()).toEqual([['turn_ended', 'Done.']])
})

test('a client that is killed in mid-turn notifies', async () => {
  const { phone, finished } = await start(startClient, (phone) => [
    after(() => phone.shows({ state: 'working' }), bash('sleep 1; kill -9 $PPID')),
  ])
  await expect(finished).rejects.toThrow()
  await expect.poll(phone.stalls, patiently).toEqual([['lost', expect.stringContaining('kill -9')]])
})
