import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test, vi } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'
import { startInTerminal } from './terminal.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const bash = (command) => ({ tool: 'Bash', args: { command } })
const patiently = { timeout: 40_000 }

async function start(steps, afterSetup?) {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode: true })
  const options = { relay, user, steps, afterSetup, flags: ['--permission-mode', 'default'], setupFlags: ['--hooks'] }
  const client = await startInTerminal('claude-code', options)
  const phone = steer(user)
  return {
    ...client,
    user,
    phone,
    has: (file) => existsSync(join(client.cwd, file)),
    kinds: async () => (await phone.stalls()).map(([kind]) => kind),
    stateOf: async ({ id }) => (await user.get(`/questions/${id}`)).body.state,
    /** Process ids differ inside the client's namespace, so its tmux sends the signal. `-` names the whole group. */
    kill: (group = '') => client.tmux('run-shell', `kill -9 ${group}#{pane_pid}`),
    shimPid() {
      const folder = join(client.home, '.beckon/conversations')
      return JSON.parse(readFileSync(join(folder, readdirSync(folder)[0], 'state.json'), 'utf8')).keeper.pid
    },
  }
}

test('a client that is killed with its shim while it waits at the terminal is told', async () => {
  const claude = await start([bash('touch painted')])
  await claude.user.post(`/questions/${(await claude.nextQuestion()).id}/answer`, { kind: 'decline' })
  await claude.phone.shows({ stall: 'terminal' })
  claude.kill('-')
  await expect.poll(claude.kinds, patiently).toEqual(['terminal', 'lost'])
})

test('a client that is killed at a prompt is told, and its prompt leaves the inbox', async () => {
  const claude = await start([bash('touch painted')])
  const prompt = await claude.nextQuestion()
  claude.kill()
  await expect.poll(claude.kinds, patiently).toEqual(['lost'])
  expect(await claude.stateOf(prompt)).toBe('withdrawn')
})

test('a dead shim takes the controls away and does not end the run, and a client that is then killed does', async () => {
  const claude = await start([bash('touch painted')])
  const prompt = await claude.nextQuestion()
  await claude.phone.shows({ controls: ['pause', 'resume', 'stop'] })
  claude.tmux('run-shell', `kill -9 ${claude.shimPid()}`)
  await claude.phone.shows({ live: true, offlineAt: null, missing: ['shim'], controls: [] })
  claude.kill()
  await expect.poll(claude.kinds, patiently).toEqual(['lost'])
  expect(await claude.stateOf(prompt)).toBe('withdrawn')
})

test('a client that never had a shim is noticed when it is killed', async () => {
  const claude = await start([bash('touch painted')], (home) => {
    const file = join(home, '.claude.json')
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), mcpServers: {} }))
  })
  await claude.phone.shows({ missing: ['shim'], controls: [] })
  claude.kill()
  await claude.phone.shows({ state: 'ended', stall: 'lost' })
})

test('Stop withdraws a question that a note had interrupted, and no further tool runs', async () => {
  let isStopped = false
  const claude = await start([
    { ours: true, tool: 'interactive_feedback', args: { message: 'Which colour?' } },
    () => vi.waitUntil(() => isStopped, patiently).then(() => bash('touch painted')),
  ])
  const question = await claude.nextQuestion()
  await claude.phone.note('Wait a moment')
  await expect.poll(() => claude.turns.length, patiently).toBe(2)
  await claude.phone.control('stop')
  expect(await claude.stateOf(question)).toBe('withdrawn')
  isStopped = true
  await claude.phone.shows({ state: 'idle', control: { action: 'stop', confirmed: true } })
  expect([claude.has('painted'), await claude.kinds()]).toEqual([false, []])
})

test('a prompt that was answered in the app is not said to wait at the terminal', async () => {
  const claude = await start([bash('touch painted; sleep 8')])
  await claude.user.post(`/questions/${(await claude.nextQuestion()).id}/answer`, { choices: [0] })
  await claude.phone.shows({ state: 'idle' })
  expect(await claude.kinds()).toEqual(['turn_ended'])
})
