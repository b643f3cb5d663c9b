import { execFileSync } from 'node:child_process'
import { appendFileSync, existsSync, readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { stringify } from 'smol-toml'
import { afterAll, expect, inject, test } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'
import { workAndLeave } from './measure.ts'
import { startClient } from './real-clients.ts'
import { usageLimit } from './scripted-model.ts'
import { afterWords, failingCommand, inTwoHours, wordsAndFailure } from './story.ts'
import { startInTerminal } from './terminal.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const run = (cmd) => ({ tool: 'exec_command', args: { cmd } })
const escalate = (cmd, justification) => ({
  tool: 'exec_command',
  args: { cmd, sandbox_permissions: 'require_escalated', justification },
})
const plan = (text) => ({ say: `Here it is.\n<proposed_plan>\n# Plan\n\n${text}\n</proposed_plan>` })
const options = ['SQLite', 'PostgreSQL'].map((label) => ({ label, description: `Use ${label}` }))
const whichDatabase = {
  tool: 'request_user_input',
  args: { questions: [{ id: 'db', header: 'Database', question: 'Which database?', options }] },
}
/** A step for which the model thinks until `meanwhile` is done. */
const after = (meanwhile, step) => () => meanwhile().then(() => step)
const patiently = { timeout: 80_000 }

const ways = {
  // The flag stands in for the user's trust in /hooks, which `codex exec` cannot ask for.
  exec: (scene) =>
    startClient('codex', { ...scene, flags: ['--dangerously-bypass-hook-trust', '-s', 'workspace-write'] }),
  'exec that asks': (scene) =>
    startClient('codex', {
      ...scene,
      flags: ['--dangerously-bypass-hook-trust', '-c', 'approval_policy="on-request"'],
    }),
  terminal: (scene) => trustHooks(startInTerminal('codex', scene)),
  'terminal with no daemon': (scene) => trustHooks(startInTerminal('codex', { ...scene, flags: ['--no-daemon'] })),
}

async function trustHooks(starting) {
  const codex = await starting
  await codex.shows('Trust all and continue')
  // Codex can drop a key that comes just as the dialog opens.
  const moveDown = () => {
    const screen = codex.screen()
    if (screen.includes('› 1. Review hooks')) codex.press('Down')
    return screen
  }
  await expect.poll(moveDown, { interval: 2000, timeout: 80_000 }).toMatch(/› 2\. Trust all/)
  codex.press('Enter')
  return codex
}

async function start(way, script, { remoteMode = true, afterSetup = undefined } = {}) {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode, sendsWords: true })
  const phone = steer(user)
  const codex = await ways[way]({ relay, user, steps: script(phone), afterSetup, setupFlags: ['--hooks'] })
  async function choose(label, text = '') {
    const question = await codex.nextQuestion()
    const choices = [question.options.findIndex((option) => option.label === label)]
    expect((await user.post(`/questions/${question.id}/answer`, { choices, text })).status).toBe(200)
    return question
  }
  const turn = (index) => expect.poll(() => codex.turns[index], patiently)
  const question = async ({ id }) => (await user.get(`/questions/${id}`)).body
  const becomes = (asked, expected) => expect.poll(() => question(asked), patiently).toMatchObject(expected)
  return { ...codex, user, phone, choose, turn, becomes, has: (file) => existsSync(join(codex.cwd, file)) }
}

const tmux = ({ home }, ...words) =>
  execFileSync(inject('tmux'), ['-S', join(home, 'tmux.sock'), ...words], { encoding: 'utf8' }).trim()

/** Makes the terminal's last key an hour old. */
function leaveDesk(codex) {
  const longAgo = new Date(Date.now() - 3_600_000)
  utimesSync(tmux(codex, 'display', '-p', '#{pane_tty}'), longAgo, longAgo)
}

const codexProgram = () => `${process.execPath} ${join(inject('clientModules'), '@openai/codex/bin/codex.js')}`

/** Codex then skips the hook that pauses and stops, until it is trusted again. */
function changeHook({ home }) {
  const file = join(home, '.codex/hooks.json')
  const config = JSON.parse(readFileSync(file, 'utf8'))
  config.hooks.PreToolUse[0].hooks[0].timeout -= 1
  writeFileSync(file, JSON.stringify(config))
}

const withDeployer = (approval, more = {}) => {
  const server = { command: process.execPath, args: [join(import.meta.dirname, 'eliciting-server.js')] }
  const settings = { required: true, default_tools_approval_mode: approval, omit_tools_from: ['code_mode', 'deferred'] }
  const entry = stringify({ mcp_servers: { deployer: { ...server, ...settings } }, ...more })
  return (home) => appendFileSync(join(home, '.codex/config.toml'), `\n${entry}`)
}
const deploy = { tool: 'deploy', namespace: 'mcp__deployer', args: {} }
const dialog = 'Would you like to'
const received = { answer: { receivedAt: expect.any(Number) } }

/** Codex changes its mode only between turns. */
async function enterPlanMode(codex) {
  await codex.shows(/Ready[\s\S]*Worked for/)
  await codex.submit('/plan')
  await codex.shows('Plan mode')
  await codex.submit('Plan the work')
}

test('one run shows the task and steps, a note is in the next request once, and the end of the turn notifies', async () => {
  const { phone, turns, finished } = await start('exec', (phone) => [
    after(() => phone.note('Use tabs, 请'), run('API_TOKEN=hunter2 sleep 1')),
    run('echo two'),
    afterWords(run(failingCommand)),
    {
      tool: 'apply_patch',
      script: '*** Begin Patch\n*** Update File: absent\n@@\n-a\n+b\n*** Add File: new\n+c\n*** End Patch',
    },
    { ours: true, tool: 'notify_user', args: { message: 'Halfway' } },
    { say: 'Both commands ran.' },
  ])
  expect(await finished).not.toMatch(/hook: \w+ Failed/)
  expect(turns[1]).toContain('Use tabs, 请')
  expect(turns.at(-1).split('Use tabs, 请')).toHaveLength(2)
  await phone.shows({ state: 'ended' })
  expect(await phone.runs()).toMatchObject([{ client: 'codex', task: 'Do the task.' }])
  expect(await phone.notes()).toMatchObject([{ receivedAt: expect.any(Number) }])
  expect(await phone.steps()).toEqual([
    'Bash: API_TOKEN=••• sleep 1',
    'Bash: echo two',
    expect.stringContaining('exit 3'),
    'apply_patch: absent',
    'apply_patch: new',
    'beckon notify_user',
  ])
  const refused = ['failed', expect.stringContaining('verification failed')]
  expect(await phone.story()).toEqual(['tool', 'tool', ...wordsAndFailure, refused, refused, 'tool'])
  expect(await phone.stalls()).toEqual([['turn_ended', 'Both commands ran.']])
})

const pauseThenStop = (phone) => [
  after(() => phone.control('pause'), run('touch held')),
  after(() => phone.control('stop'), run('touch stopped')),
  run('touch later'),
]

async function resume(codex) {
  await codex.phone.shows({ state: 'paused' })
  // Time enough for the command, if it were not held.
  await new Promise((resolve) => setTimeout(resolve, 3000))
  expect([codex.has('held'), codex.turns.length]).toEqual([false, 1])
  await codex.shows?.('beckon resume')
  await codex.phone.request('resume')
}

test('with no daemon, Pause holds the next command, Resume goes on, and after Stop every tool is denied', async () => {
  const codex = await start('exec', pauseThenStop)
  await resume(codex)
  await codex.finished
  expect(['held', 'stopped', 'later'].filter(codex.has)).toEqual(['held'])
  expect(codex.turns[2]).toContain('The user stopped this')
  expect(await codex.phone.stalls()).toEqual([])
})

test('in a terminal, Pause holds, Stop ends the turn, and a note then starts the next', async () => {
  const codex = await start('terminal', pauseThenStop)
  await resume(codex)
  await codex.shows(/interrupted/i)
  await codex.phone.shows({ state: 'idle' })
  expect([['held', 'stopped', 'later'].filter(codex.has), codex.turns.length]).toEqual([['held'], 2])

  await codex.phone.note('Make the last file')
  await expect.poll(() => codex.has('later'), patiently).toBe(true)
  expect(codex.turns[2].split('Make the last file')).toHaveLength(2)
  await codex.phone.shows({ state: 'idle', stall: 'turn_ended' })
  expect(await codex.phone.runs()).toHaveLength(1)
})

test.each(['terminal', 'terminal with no daemon'])(
  'in a %s, an API error notifies, and a note gets it going',
  async (way) => {
    const resetsAt = inTwoHours()
    const codex = await start(way, () => [
      (request) => (request.includes('Try again now') ? { say: 'Back at work.' } : usageLimit(resetsAt)),
      { say: 'Back at work.' },
    ])
    await codex.phone.shows({ state: 'stuck', stall: 'error', resetsAt })
    await codex.shows('usage limit')
    await codex.phone.note('Try again now')
    await codex.phone.shows({ state: 'idle', stall: 'turn_ended', resetsAt: null })
    expect(await codex.phone.notes()).toMatchObject([{ receivedAt: expect.any(Number) }])
    expect(await codex.phone.stalls()).toEqual([
      ['error', expect.stringContaining('usage limit')],
      ['turn_ended', 'Back at work.'],
    ])
  },
)

test.each([
  ['terminal with no daemon', { live: false, waiting: null }],
  // The daemon keeps the thread for a while.
  ['terminal', { waiting: null }],
])('in a %s, its last report leaves the inbox when the person quits', async (way, expected) => {
  const { phone, submit } = await start(way, () => [{ say: 'All done.' }])
  await phone.shows({ waiting: { kind: 'turn_ended' } })
  // Linux dates a terminal's keys to 8 s.
  await sleep(8000)
  await submit('/quit')
  await phone.shows(expected)
})

test('the last report of `codex exec` stays in the inbox', async () => {
  const { phone, finished } = await start('exec', () => [{ say: 'All done.' }])
  // The test's end may kill it before it has exited.
  finished.catch(() => {})
  await phone.shows({ live: false, waiting: { kind: 'turn_ended' } })
})

test('ten prompts at the desk cost nothing, and a prompt that is left notifies once and is answered from the phone', async () => {
  const user = await relay.addUser(`user${++users}`)
  const steps = [escalate('touch left', 'Make it')]
  const codex = await workAndLeave('codex', { relay, user, steps, start: (_, scene) => ways.terminal(scene) })
  expect(codex.screen()).toContain(dialog)
  await user.post(`/questions/${(await codex.nextQuestion()).id}/answer`, { choices: [0] })
  await codex.shows('Done.')
  expect(codex.screen()).not.toContain(dialog)
  expect([existsSync(join(codex.cwd, 'left')), codex.turns.length]).toEqual([true, 12])
  expect(codex.notifications()[0]).toContain('touch left')
})

test('a Yes at the terminal clears the inbox at once, and the app can deny, allow for the session, and stop', async () => {
  const codex = await start('terminal', () => [
    escalate('until [ -e go ]; do sleep 0.1; done', 'Wait'),
    escalate('touch refused', 'Make it'),
    escalate("echo 'x' >> count", 'Count'),
    escalate("echo 'x' >> count", 'Count again'),
    escalate('touch denied', 'Make it'),
  ])
  const atDesk = await codex.nextQuestion()
  await codex.shows(dialog)
  codex.press('y')
  await codex.becomes(atDesk, { state: 'withdrawn' })
  writeFileSync(join(codex.cwd, 'go'), '')

  await codex.becomes(await codex.choose('Deny', 'Not that one'), received)
  await codex.turn(2).toContain('Not that one')
  const granted = await codex.choose('Allow for this session', 'Mind the disk')
  expect(granted.permission).toMatchObject({
    tool: 'Bash',
    input: { command: "echo 'x' >> count", description: 'Count' },
  })
  const last = await codex.choose('Deny and stop', 'Enough')
  expect(last.permission.input.command).toBe('touch denied')
  await codex.shows(/interrupted/i)
  await codex.phone.shows({ state: 'idle' })
  for (const question of [granted, last]) await codex.becomes(question, received)
  expect(readFileSync(join(codex.cwd, 'count'), 'utf8')).toBe('x\nx\n')
  expect([['refused', 'denied', '../.codex/rules'].filter(codex.has), codex.turns.length]).toEqual([[], 5])
  expect([codex.screen().includes(dialog), await codex.phone.stalls()]).toEqual([false, []])
  await codex.phone.note('Go on')
  await codex.turn(5).toMatch(/Mind the disk.*Enough.*Go on/)
})

test("an edit that showed before remote mode was on comes with its diff; so do permissions and a server's tool", async () => {
  const edit = (from, to) => ({
    tool: 'apply_patch',
    script: `*** Begin Patch\n*** Update File: ../notes\n@@\n-${from}\n+${to}\n*** End Patch`,
  })
  const permissions = {
    tool: 'request_permissions',
    args: { reason: 'Fetch', permissions: { network: { enabled: true } } },
  }
  function afterSetup(home) {
    withDeployer('prompt', { features: { request_permissions_tool: true } })(home)
    const config = join(home, '.codex/config.toml')
    writeFileSync(config, `sandbox_mode = "read-only"\n${readFileSync(config, 'utf8')}`)
    writeFileSync(join(home, 'notes'), 'one\n')
  }
  const steps = [edit('one', 'two'), edit('two', 'three'), permissions, deploy]
  const codex = await start('terminal', () => steps, { remoteMode: false, afterSetup })
  await codex.shows(dialog)
  await codex.user.patch('/settings', { remoteMode: true })
  expect((await codex.choose('Allow for this session')).permission).toMatchObject({
    tool: 'apply_patch',
    input: { command: `*** Update File: ${join(codex.home, 'notes')}\n@@ -1 +1 @@\n-one\n+two` },
  })
  expect((await codex.choose('Allow')).permission.input).toEqual({ network: { enabled: true }, description: 'Fetch' })
  await codex.turn(3).toMatch(/permissions\W+network\W+enabled\W+true.*scope\W+turn/)
  expect((await codex.choose('Allow')).permission.tool).toBe('mcp__deployer__deploy')
  expect(await codex.nextQuestion()).toMatchObject({ title: 'deployer asks' })
  expect([readFileSync(join(codex.home, 'notes'), 'utf8'), await codex.phone.stalls()]).toEqual(['three\n', []])
})

test('with no daemon, its dialog shows and is told of, and is held only while the person is away; killed there, it is lost', async () => {
  const codex = await start('terminal with no daemon', () => [
    escalate('touch here', 'Make it'),
    after(async () => leaveDesk(codex), escalate('touch away', 'Make it')),
    escalate('touch back', 'Make it'),
  ])
  await codex.shows(dialog)
  await codex.phone.shows({ state: 'stuck', stall: 'terminal' })
  // Codex can drop a key that comes just as the dialog opens.
  const allow = () => {
    if (!codex.has('here') && codex.screen().includes(dialog)) codex.press('y')
    return codex.has('here')
  }
  await expect.poll(allow, { ...patiently, interval: 2000 }).toBe(true)
  expect((await codex.choose('Allow')).permission.input.command).toBe('touch away')
  const held = await codex.nextQuestion()
  await codex.shows('press a key to answer here')
  expect(codex.screen()).not.toContain(dialog)
  codex.press('Left')
  await codex.shows(dialog)
  await codex.becomes(held, { state: 'withdrawn' })
  expect(['here', 'away', 'back'].filter(codex.has)).toEqual(['here', 'away'])

  await codex.phone.shows({ state: 'stuck', stall: 'terminal' })
  tmux(codex, 'run-shell', 'kill -9 -#{pane_pid}')
  await codex.phone.shows({ live: false, stall: 'lost' })
})

test('after its daemon restarts, a prompt still comes, and a hook that has changed meanwhile takes the controls away', async () => {
  const codex = await start('terminal', () => [{ say: 'Ready' }, escalate('touch again', 'Make it')])
  await codex.phone.shows({ state: 'idle', stall: 'turn_ended', controls: ['pause', 'resume', 'stop'] })
  changeHook(codex)
  tmux(codex, 'new-window', '-d', `${codexProgram()} app-server daemon restart`)
  await codex.shows('Reconnecting')
  await expect.poll(codex.screen, patiently).not.toContain('Reconnecting')

  await codex.submit('Go on')
  await codex.becomes(await codex.choose('Allow'), received)
  await expect.poll(() => codex.has('again'), patiently).toBe(true)
  await codex.phone.shows({ live: true, controls: [], missing: ['trusted_hooks'] })
})

test('with no daemon, a hook that has changed takes the controls away, and so does a dead shim', async () => {
  const ask = { ours: true, tool: 'interactive_feedback', args: { message: 'Which?' } }
  const codex = await start('terminal with no daemon', () => [{ say: 'Ready' }, ask])
  await codex.phone.shows({ state: 'idle', stall: 'turn_ended', controls: ['pause', 'resume', 'stop'] })
  const folder = join(codex.home, '.beckon/conversations', (await codex.phone.run()).id)
  tmux(codex, 'run-shell', `kill -9 ${JSON.parse(readFileSync(join(folder, 'state.json'), 'utf8')).keeper.pid}`)
  await expect.poll(codex.phone.run, patiently).toMatchObject({ offlineAt: null, controls: [], missing: ['shim'] })

  changeHook(codex)
  tmux(codex, 'new-window', '-d', '-c', codex.cwd, `${codexProgram()} exec --skip-git-repo-check Second`)
  const { run } = await codex.nextQuestion()
  await expect
    .poll(async () => (await codex.user.get(`/runs/${run.id}`)).body, patiently)
    .toMatchObject({ task: 'Second', controls: [], missing: ['trusted_hooks'] })
})

test('with no hook trusted, a run that calls a tool says so', async () => {
  const user = await relay.addUser(`user${++users}`)
  const steps = [{ ours: true, tool: 'interactive_feedback', args: { message: 'Which?' } }]
  const codex = await startClient('codex', { relay, user, steps, setupFlags: ['--hooks'] })
  const { id } = await codex.nextQuestion()
  await steer(user).shows({ controls: [], missing: ['trusted_hooks'] })
  await user.post(`/questions/${id}/answer`, { text: 'That one' })
  await codex.finished
})

test('its question, open before remote mode was on, is answered; its plan is sent back, then approved', async () => {
  // The note may cut a request short, and its step is then lost.
  const painting = Array(2).fill(run('touch painted'))
  const steps = [{ say: 'Ready' }, whichDatabase, plan('Paint it red.'), plan('Paint it blue.'), ...painting]
  const codex = await start('terminal', () => steps, { remoteMode: false })
  await enterPlanMode(codex)
  await codex.shows('Which database?')
  await codex.user.patch('/settings', { remoteMode: true })
  expect(await codex.choose('PostgreSQL')).toMatchObject({ message: 'Which database?' })
  await codex.turn(2).toMatch(/answers\W+db\W+answers\W+PostgreSQL/)

  await codex.shows('Implement this plan?')
  expect((await codex.choose('Request changes', 'Blue, please')).message).toBe('# Plan\n\nPaint it red.')
  expect((await codex.choose('Approve', 'Two coats')).message).toContain('Paint it blue.')
  await expect.poll(() => codex.has('painted'), patiently).toBe(true)
  expect(codex.turns[3]).toContain('Blue, please')
  expect(codex.turns[4].match(/Collaboration Mode: Default|# Plan Mode/g).at(-1)).toContain('Default')
  await codex.phone.shows({ state: 'idle', lastUpdate: 'Done.' })
  expect(codex.turns.at(-1)).toContain('Two coats')
})

test('with no daemon, its question is answered while the person is away, and its plan waits at the terminal', async () => {
  const steps = [{ say: 'Ready' }, after(async () => leaveDesk(codex), whichDatabase), plan('Paint it red.')]
  const codex = await start('terminal with no daemon', () => steps)
  await enterPlanMode(codex)
  await codex.choose('PostgreSQL')
  await codex.turn(2).toMatch(/Which database\?\W+n?PostgreSQL/)
  await codex.phone.shows({ state: 'stuck', stall: 'terminal' })
  expect((await codex.phone.stalls()).at(-1)).toEqual(['terminal', 'Implement this plan?\n\n# Plan …'])
})

test('a question that it asks while working on is answered by a later message', async () => {
  const questions = [{ title: 'Which database?', options: ['SQLite', 'PostgreSQL'] }]
  const asking = { tool: 'request_user_input_async', args: { questions } }
  const codex = await start('terminal', () => [
    asking,
    after(() => codex.nextQuestion(), { say: 'I await your choice.' }),
  ])
  await codex.shows('I await your choice.')
  await codex.phone.shows({ stall: 'turn_ended' })
  await codex.choose('PostgreSQL')
  await codex.turn(2).toMatch(/answered your questions.*Which database\?\W+n?PostgreSQL/)
})

test("another server's form is filled in, and a Stop ends the turn under the next", async () => {
  const codex = await start('terminal', () => [deploy, deploy], { afterSetup: withDeployer('approve') })
  const form = await codex.nextQuestion()
  expect(form).toMatchObject({ title: 'deployer asks', message: 'Where to?', kind: 'question', fromClient: true })
  const given = { region: { choices: [1] }, replicas: { text: '3' } }
  const values = form.fields.map(({ kind }) =>
    kind === 'choice' ? given.region : kind === 'number' ? given.replicas : {},
  )
  await codex.user.post(`/questions/${form.id}/answer`, { values })
  await codex.turn(1).toMatch(/accept: .*region=us/)

  const second = await codex.nextQuestion()
  await codex.phone.control('stop')
  await codex.shows(/interrupted/i)
  await codex.phone.shows({ state: 'idle' })
  expect([(await codex.user.get(`/questions/${second.id}`)).body.state, codex.turns.length]).toEqual(['withdrawn', 2])
})

test('a dismissed permission waits at the terminal, and Esc there leaves the run idle', async () => {
  const codex = await start('terminal', () => [escalate('touch asked', 'Make it')])
  await codex.user.post(`/questions/${(await codex.nextQuestion()).id}/answer`, { kind: 'decline' })
  await codex.shows('Would you like to run')
  await codex.phone.shows({ state: 'stuck', stall: 'terminal' })
  codex.press('Escape')
  await codex.phone.shows({ state: 'idle' })
  expect(await codex.phone.stalls()).toEqual([['terminal', 'Bash: touch asked']])
})

test('commands inside a script, as the default model runs them, bring a note and are stopped', async () => {
  const script = (...commands) => ({
    tool: 'exec',
    script: commands.map((cmd) => `await tools.exec_command(${JSON.stringify({ cmd })})`).join('\n'),
  })
  const codex = await start('terminal', (phone) => [
    after(() => phone.note('Use tabs'), script('touch first')),
    script('touch second; until [ -e go ]; do sleep 0.1; done', 'touch third'),
  ])
  await expect.poll(() => codex.has('second'), patiently).toBe(true)
  await codex.phone.control('stop')
  writeFileSync(join(codex.cwd, 'go'), '')
  await codex.shows(/interrupted/i)
  expect(codex.turns[1]).toContain('Use tabs')
  expect([['first', 'third'].filter(codex.has), codex.turns.length]).toEqual([['first'], 2])
})

test("a subagent's prompt outlives the main agent's turn, and a later note goes to the main agent", async () => {
  const spawn = {
    tool: 'spawn_agent',
    namespace: 'collaboration',
    args: { task_name: 'help', message: 'Help out', fork_turns: 'none' },
  }
  const helping = [escalate('touch first', 'Help'), escalate('touch helped', 'Help'), { say: 'I helped.' }]
  const leading = [spawn, after(() => codex.nextQuestion(), { say: 'It is at work.' })]
  const isHelper = (request) => request.includes('parent_thread_id')
  const step = async (request) => {
    const next = (isHelper(request) ? helping : leading).shift()
    return typeof next === 'function' ? next() : next
  }
  const codex = await start('terminal', () => Array(9).fill(step))
  await codex.shows(/It is at work[\s\S]*Worked for|Worked for[\s\S]*It is at work/)
  expect(await codex.phone.run()).toMatchObject({ state: 'asking' })
  expect(await codex.phone.stalls()).toEqual([])
  await codex.choose('Deny', 'Ask again')
  await codex.choose('Allow')
  await codex.phone.shows({ state: 'idle', stall: 'turn_ended' })
  expect(codex.has('helped')).toBe(true)
  expect(await codex.phone.stalls()).toEqual([['turn_ended', 'It is at work.\n\nI helped.']])
  await codex.phone.note('For the lead')
  await expect
    .poll(() => codex.turns.filter((turn) => /help: Ask again.*For the lead/.test(turn)).map(isHelper), patiently)
    .toContain(false)
  expect(await codex.phone.runs()).toHaveLength(1)
})

test('a client that is killed in mid-turn notifies', async () => {
  // Outside the sandbox, the command's parent is Codex.
  const codex = await start('exec that asks', () => [escalate('sleep 1; kill -9 $PPID', 'End it')])
  await codex.phone.shows({ state: 'asking' })
  await codex.choose('Allow')
  await expect(codex.finished).rejects.toThrow()
  await expect.poll(codex.phone.stalls, patiently).toEqual([['lost', expect.stringContaining('kill -9')]])
})
