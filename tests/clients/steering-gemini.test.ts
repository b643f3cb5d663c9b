import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, expect, test } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'
import { startClient } from './real-clients.ts'
import { afterWords, failingCommand, wordsAndFailure } from './story.ts'
import { startInTerminal } from './terminal.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const shell = (command) => ({ tool: 'run_shell_command', args: { command } })
/** A step for which the model thinks until `meanwhile` is done. */
const after = (meanwhile, step) => () => meanwhile().then(() => step)
const patiently = { timeout: 80_000 }

async function start(how, script, mode = 'yolo') {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode: true, sendsWords: true, awaySeconds: 0 })
  const phone = steer(user)
  const flags = ['-m', 'gemini-2.5-flash', '--approval-mode', mode, how === startClient ? '-p' : '-i', 'Do the task.']
  const client = await how('gemini', { relay, user, steps: script(phone), flags, setupFlags: ['--hooks'] })
  return { ...client, user, phone, has: (file) => existsSync(join(client.cwd, file)) }
}

test("one run shows the task and steps, a note is in the main agent's next request, and the turn's end notifies", async () => {
  const { phone, turns, finished } = await start(startClient, (phone) => [
    after(() => phone.note('Use tabs, 请'), shell('API_TOKEN=hunter2 sleep 1')),
    { tool: 'invoke_agent', args: { agent_name: 'generalist', prompt: 'Look around' } },
    after(() => phone.note('For the main agent'), shell('sleep 1')),
    { tool: 'complete_task', args: { result: { response: 'Looked.' } } },
    afterWords(shell(failingCommand)),
    { ours: true, tool: 'notify_user', args: { message: 'Halfway' } },
    { say: 'Both commands ran.' },
  ])
  await finished
  expect(turns[1]).toContain('Use tabs, 请')
  expect(turns[3]).not.toContain('For the main agent')
  expect(turns[4]).toContain('For the main agent')
  expect(turns.at(-1).split('Use tabs, 请')).toHaveLength(2)
  expect(await phone.runs()).toMatchObject([{ client: 'gemini', task: 'Do the task.', state: 'ended' }])
  expect(await phone.notes()).toMatchObject(Array(2).fill({ receivedAt: expect.any(Number) }))
  expect((await phone.story()).slice(-4)).toEqual(['tool', ...wordsAndFailure, 'tool'])
  const steps = await phone.steps()
  expect([steps[0], steps.at(-1)]).toEqual(['run_shell_command: API_TOKEN=••• sleep 1', 'beckon notify_user'])
  expect(await phone.stalls()).toEqual([['turn_ended', 'Both commands ran.']])
})

test('Pause holds the next command, Resume goes on, and after Stop no other runs', async () => {
  const gemini = await start(startClient, (phone) => [
    after(() => phone.control('pause'), shell('touch held')),
    after(() => phone.control('stop'), shell('touch stopped')),
    shell('touch later'),
  ])
  await gemini.phone.shows({ state: 'paused' })
  // Time enough for the command, if it were not held.
  await new Promise((resolve) => setTimeout(resolve, 5000))
  expect([gemini.has('held'), gemini.turns.length]).toEqual([false, 1])
  await gemini.phone.request('resume')
  await gemini.finished
  expect(['held', 'stopped', 'later'].filter(gemini.has)).toEqual(['held'])
  expect(gemini.turns).toHaveLength(2)
  expect(await gemini.phone.stalls()).toEqual([])
})

test('without a terminal, an API error notifies as an exit in mid-turn', async () => {
  const { phone, finished } = await start(startClient, (phone) => [
    after(() => phone.shows({ state: 'working' }), { refuse: 'Out of order' }),
  ])
  await expect(finished).rejects.toThrow()
  await expect.poll(phone.stalls, patiently).toEqual([['lost', expect.any(String)]])
})

test('an idle run takes a new task from a person who is away, also after an API error', async () => {
  let mended = false
  const gemini = await start(startInTerminal, () => [
    // Linux dates a terminal's keys to 8 s.
    () => sleep(8500, { say: 'Nothing to do.' }),
    () =>
      mended ? afterWords(shell(`touch painted; ${failingCommand}`)) : { refuse: 'The scripted model is out of order' },
    { say: 'Painted.' },
    { say: 'Typed.' },
  ])
  const { phone, turns } = gemini
  await phone.shows({ state: 'idle', stall: 'turn_ended' })
  await gemini.shows('any key ends that')
  await phone.note('Paint it blue')
  await phone.shows({ state: 'stuck', stall: 'error', task: 'Do the task.' })
  mended = true
  await phone.note('Try again')
  await phone.shows({ state: 'idle', lastUpdate: 'Painted.' })
  expect(await phone.story()).toEqual(wordsAndFailure)
  expect(gemini.has('painted')).toBe(true)
  expect(turns[1]).toContain('Try again')
  expect(await phone.stalls()).toEqual([
    ['turn_ended', 'Nothing to do.'],
    ['error', expect.stringContaining('out of order')],
    ['turn_ended', 'Painted.'],
  ])

  gemini.press('Escape')
  await gemini.shows('Request cancelled')
  await phone.note('Kept for later')
  await gemini.submit('Typed here')
  await expect.poll(() => turns[4], patiently).toContain('Kept for later')
  expect(await phone.runs()).toMatchObject([{ title: 'Do the task.', task: 'Typed here' }])
})

test('its prompts show as waiting at the terminal, until they are refused there', async () => {
  const question = { question: 'Which colour?', header: 'Colour', type: 'text' }
  const steps = [shell('touch asked'), { tool: 'ask_user', args: { questions: [question] } }]
  const gemini = await start(startInTerminal, () => steps, 'default')
  await gemini.phone.shows({ state: 'stuck', stall: 'terminal' })
  await gemini.shows('Allow once')
  gemini.press('Escape')
  await gemini.phone.shows({ state: 'idle' })
  await gemini.submit('Ask me')
  await expect.poll(gemini.phone.stalls, patiently).toEqual([
    ['terminal', expect.stringContaining('touch asked')],
    ['terminal', expect.any(String)],
  ])
  expect(gemini.has('asked')).toBe(false)
})

test('after a Yes at its prompt, the run works again while the command still runs', async () => {
  const gemini = await start(startInTerminal, () => [shell('touch began; sleep 600')], 'default')
  await gemini.phone.shows({ state: 'stuck', stall: 'terminal' })
  await gemini.shows('Allow once')
  gemini.press('Enter')
  await gemini.phone.shows({ state: 'working', stall: null, waiting: null })
  await expect.poll(() => gemini.has('began'), patiently).toBe(true)
  expect(gemini.turns).toHaveLength(1)
})

test('a client that is killed in mid-turn notifies', async () => {
  const { phone } = await start(startInTerminal, (phone) => [
    after(() => phone.shows({ state: 'working' }), shell('sleep 2; kill -9 $PPID')),
  ])
  await expect.poll(phone.stalls, patiently).toEqual([['lost', expect.stringContaining('kill -9')]])
})
