import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, expect, test } from 'vitest'
import { cliProgram, launchRelay } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'
import { workAndLeave } from './measure.ts'
import { startClient } from './real-clients.ts'
import { afterWords, failingCommand, wordsAndFailure } from './story.ts'
import { startInTerminal } from './terminal.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const bash = (command) => ({ tool: 'bash', args: { command, description: 'Paint' } })
/** A step for which the model thinks until `meanwhile` is done. */
const after = (meanwhile, step) => () => meanwhile().then(() => step)
const patiently = { timeout: 40_000 }

const withProjectHooks = (client) => (command) => {
  const setup = `${process.execPath} ${cliProgram} setup ${client} --project --hooks --yes`
  return ['/bin/sh', '-c', `${setup} >/dev/null && exec "$@"`, 'sh', ...command]
}

async function start(how, script, { allows = ['--allow-all'], ...scene } = {}) {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode: true, sendsWords: true })
  const phone = steer(user)
  const flags = [...allows, how === startClient ? '-p' : '-i', 'Do the task.']
  const client = await how('copilot', { relay, user, steps: script(phone), flags, setupFlags: ['--hooks'], ...scene })
  return { ...client, user, phone, has: (file) => existsSync(join(client.cwd, file)) }
}

test("one run shows the task and steps, a note is in the main agent's next request, and the turn's end notifies", async () => {
  const helper = { agent_type: 'general-purpose', name: 'helper', description: 'Look', prompt: 'Look around' }
  const { phone, turns, finished } = await start(startClient, (phone) => [
    after(() => phone.note('Use tabs, 请'), bash('API_TOKEN=hunter2 sleep 1')),
    { tool: 'task', args: helper },
    after(() => phone.note('For the main agent'), bash('sleep 1')),
    { say: 'Looked.' },
    { ours: true, tool: 'notify_user', args: { message: 'Halfway' } },
    { say: 'Both commands ran.' },
  ])
  await finished
  expect(turns[1]).toContain('Use tabs, 请')
  expect(turns[3]).not.toContain('For the main agent')
  expect(turns[4]).toContain('For the main agent')
  expect(turns.at(-1).split('Use tabs, 请')).toHaveLength(2)
  expect(await phone.runs()).toMatchObject([{ client: 'copilot', task: 'Do the task.', state: 'ended' }])
  expect(await phone.notes()).toMatchObject(Array(2).fill({ receivedAt: expect.any(Number) }))
  const steps = await phone.steps()
  expect([steps[0], steps.at(-1)]).toEqual(['bash: API_TOKEN=••• sleep 1', 'beckon notify_user'])
  expect(await phone.stalls()).toEqual([['turn_ended', 'Both commands ran.']])
})

test('Pause holds the next command and says so, Resume goes on, and Stop ends the turn', async () => {
  const copilot = await start(startInTerminal, (phone) => [
    after(() => phone.control('pause'), bash('touch held')),
    after(() => phone.control('stop'), bash('touch stopped')),
    bash('touch later'),
  ])
  await copilot.shows('The user paused this agent')
  expect([copilot.has('held'), copilot.turns.length]).toEqual([false, 1])
  await copilot.phone.request('resume')
  await copilot.shows('The user stopped this agent')
  await copilot.phone.shows({ state: 'idle' })
  expect(await copilot.phone.stalls()).toEqual([])
  await copilot.submit('Go on')
  await copilot.phone.shows({ task: 'Go on', lastUpdate: 'Done.' })
  expect(copilot.turns[2]).toContain('Go on')
  expect(['held', 'stopped', 'later'].filter(copilot.has)).toEqual(['held', 'later'])
})

test('after Stop, a read is denied, and a new file ends the turn', async () => {
  let cwd = ''
  const copilot = await start(
    startClient,
    (phone) => [
      async () => {
        await phone.control('stop')
        return { tool: 'view', args: { path: join(cwd, 'paint.txt') } }
      },
      () => ({ tool: 'create', args: { path: join(cwd, 'stopped'), file_text: 'x' } }),
    ],
    { files: { 'shop/paint.txt': 'Ultramarine' } },
  )
  cwd = copilot.cwd
  await copilot.finished.catch(() => {})
  expect([copilot.has('stopped'), copilot.turns.length]).toEqual([false, 2])
  expect(copilot.turns[1]).toContain('The user stopped this agent')
  expect(copilot.turns[1]).not.toContain('Ultramarine')
})

test('its words between steps are shown, and so is the end of a command that failed', async () => {
  const { phone, finished } = await start(startClient, (phone) => [
    after(phone.run, afterWords(bash(failingCommand))),
    bash('echo fine'),
  ])
  await finished
  expect((await phone.story()).filter(([kind]) => kind === 'words' || kind === 'failed')).toEqual(wordsAndFailure)
})

test('without a terminal, an API error notifies', async () => {
  const { phone, finished } = await start(startClient, (phone) => [
    after(() => phone.shows({ state: 'working' }), { refuse: 'Out of order' }),
  ])
  await expect(finished).rejects.toThrow()
  await expect.poll(phone.stalls, patiently).toEqual([['error', expect.stringContaining('Out of order')]])
})

test('a note that would keep a turn going for the ninth time in a row is not lost', async () => {
  const { phone, turns, finished } = await start(startClient, (phone) =>
    Array.from({ length: 9 }, (_, index) =>
      after(() => phone.note(`Note ${index}`).then(() => sleep(300)), { say: 'Done.' }),
    ),
  )
  await finished
  const received = (await phone.notes()).filter(({ receivedAt }) => receivedAt).map(({ text }) => text)
  expect(received).toHaveLength(8)
  expect(received.filter((text) => !turns.at(-1).includes(text))).toEqual([])
})

test('its dialogs show, and are told of until they are answered, and so are an API error and a kill', async () => {
  const question = { message: 'Which colour?', requestedSchema: { properties: { colour: { type: 'string' } } } }
  const steps = [
    bash('echo needs no dialog'),
    bash('touch asked; while [ ! -e go ]; do sleep 0.1; done'),
    { tool: 'ask_user', args: question },
    bash('touch refused'),
    { refuse: 'Out of order' },
  ]
  const copilot = await start(startInTerminal, () => steps, { allows: [] })
  const { phone } = copilot
  await phone.shows({ state: 'stuck', stall: 'terminal' })
  await copilot.shows('Do you want to run this command?')
  copilot.press('Enter')
  await phone.shows({ state: 'working' })
  writeFileSync(join(copilot.cwd, 'go'), '')
  await copilot.shows('Copilot needs information')
  await expect.poll(phone.stalls, patiently).toHaveLength(2)
  copilot.press('Escape')
  await expect.poll(phone.stalls, patiently).toHaveLength(3)
  await copilot.shows('Do you want to run this command?')
  copilot.press('Escape')
  await phone.shows({ state: 'idle' })

  await copilot.submit('Try again')
  await phone.shows({ state: 'stuck', stall: 'error' })
  steps[4] = () => {
    copilot.tmux('run-shell', 'kill -9 #{pane_pid}')
    return new Promise(() => {})
  }
  await copilot.submit('Once more')
  await expect.poll(phone.stalls, patiently).toEqual([
    ['terminal', expect.stringContaining('touch asked')],
    ['terminal', 'Which colour?'],
    ['terminal', expect.stringContaining('touch refused')],
    ['error', expect.stringContaining('Out of order')],
    ['lost', expect.any(String)],
  ])
  expect([copilot.has('asked'), copilot.has('refused')]).toEqual([true, false])
})

test('ten prompts at the desk cost nothing more, the phone answers the report, and a key takes the terminal back', async () => {
  const user = await relay.addUser(`user${++users}`)
  // Its hook waits only for a person who has left, and Linux dates a terminal's keys to 8 s.
  const steps = [() => sleep(14_500, { say: 'Which colour?' }), { say: 'Which shade?' }, bash('touch painted')]
  const copilot = await workAndLeave('copilot', { relay, user, flags: ['--allow-all', '-i', 'Do the task.'], steps })
  expect(copilot.notifications()).toEqual([expect.stringContaining('Which colour?')])
  await copilot.shows('Any key ends that')
  await copilot.phone.note('Blue')
  // This turn has no tool to show that it began.
  await copilot.phone.shows({ state: 'idle', lastUpdate: 'Which shade?', missing: [] })
  await copilot.phone.note('Navy')
  await copilot.phone.shows({ state: 'idle', lastUpdate: 'Done.' })
  expect(existsSync(join(copilot.cwd, 'painted'))).toBe(true)
  await copilot.submit('Back at the desk')
  await copilot.phone.shows({ task: 'Back at the desk' })
})

test('tools still run when the program that the hooks name has gone', async () => {
  function afterSetup(home) {
    const file = join(home, '.copilot/hooks/beckon.json')
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(cliProgram, '/gone/beckon.js'))
  }
  const copilot = await start(startClient, () => [bash('touch ran')], { afterSetup })
  await copilot.finished
  expect(copilot.has('ran')).toBe(true)
})

test("it keeps the user's own settings in a project that has Claude Code's hooks, and is not taken for Claude Code", async () => {
  const mine = { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch mine' }] }] } }
  const files = { 'shop/.claude/settings.local.json': JSON.stringify(mine) }
  const launch = withProjectHooks('claude-code')
  const copilot = await start(startClient, () => [bash('touch ran')], { files, launch })
  expect(await copilot.finished).not.toContain('Invalid')
  expect(['mine', 'ran'].filter(copilot.has)).toEqual(['mine', 'ran'])
  expect(await copilot.phone.runs()).toMatchObject([{ client: 'copilot' }])
})

test("with both the user's hooks and the project's, nothing is listed twice", async () => {
  const { phone, finished } = await start(startClient, (phone) => [after(phone.run, bash('echo once'))], {
    launch: withProjectHooks('copilot'),
  })
  await finished
  expect(await phone.story()).toEqual(['tool'])
})
