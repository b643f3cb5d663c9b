import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { runIdOf } from '../../apps/cli/src/conversation/index.ts'
import { openStore } from '../../apps/cli/src/conversation/store.ts'
import { apiCaller } from '../support/api.ts'
import { answerNext, nextQuestion } from '../support/cli.ts'
import { startHookedAgent } from '../support/hooked-agent.ts'
import { startProxy } from '../support/mcp-proxy.ts'
import { startProgramClock } from '../support/program-clock.ts'
import { linkCredential, startService } from '../support/push.ts'
import { launchRelay } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const bash = { tool_name: 'Bash', tool_input: { command: 'make' } }
const denied = { continue: false, hookSpecificOutput: { permissionDecision: 'deny' } }

async function start({ withShim, remoteMode = true, env = {} }) {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode })
  const proxy = await startProxy(relay.port)
  const agent = await startHookedAgent({ url: proxy.url, token: user.agent.token, withShim, env })
  onTestFinished(() => agent.close().finally(proxy.close))
  await agent.hook('UserPromptSubmit', { prompt: 'Paint it' })
  if (withShim) await expect.poll(() => proxy.held().length).toBe(1)
  return { user, proxy, agent, phone: steer(user) }
}

test('the first prompt names the task, also if the shim has just become the keeper and has heard nothing yet', async () => {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode: true })
  const agent = await startHookedAgent({ url: relay.url, token: user.agent.token, withShim: false })
  onTestFinished(agent.close)
  const runId = runIdOf(user.agent, { clientName: 'claude-code', session: 'one', directory: agent.home })
  const store = openStore(join(agent.home, '.beckon/conversations', runId))
  const keeper = { id: 'shim', pid: process.pid, lasting: true, until: Date.now() + 600_000 }
  store.apply({ type: 'kept', keeper, seen: undefined })
  await agent.hook('UserPromptSubmit', { prompt: 'Paint it' })
  expect(store.read().outbox.at(-1)).toMatchObject({ report: { task: 'Paint it' } })
})

test('a call and a prompt wait in one run on one request, and Stop ends both', async () => {
  // The hook and the shim then have only their parent in common.
  const { agent, phone, proxy, user } = await start({ withShim: true, env: { CLAUDE_PID: undefined } })
  const asked = agent.shim.ask({ message: 'Which colour?' })
  // One at a time, since a watch that overtakes the one before it leaves that one held until its time is up.
  await nextQuestion(user)
  await expect.poll(proxy.held).toHaveLength(1)
  const prompt = agent.hook('PermissionRequest', bash)
  const open = async () => (await user.get('/questions?state=open')).body.items
  await expect.poll(open).toMatchObject([{ run: { task: 'Paint it' } }, { run: { task: 'Paint it' } }])
  await expect.poll(proxy.held).toEqual([expect.stringContaining('/watch')])
  expect(await phone.runs()).toMatchObject([{ state: 'asking' }])

  await phone.control('stop')
  expect((await prompt).hookSpecificOutput.decision).toMatchObject({ behavior: 'deny', interrupt: true })
  expect((await asked).text).toContain('WITHDRAWN')
  await phone.shows({ state: 'idle' })
})

test("Stop does not leave the client's own question, or a server's form, waiting at the terminal", async () => {
  const { agent, phone, user } = await start({ withShim: true })
  const input = { questions: [{ question: 'Which colour?', options: [{ label: 'Red' }, { label: 'Blue' }] }] }
  const question = agent.hook('PermissionRequest', { tool_name: 'AskUserQuestion', tool_input: input })
  const form = agent.hook('Elicitation', { message: 'Go on?', requested_schema: { type: 'object', properties: {} } })
  await expect.poll(async () => (await user.get('/questions?state=open')).body.items).toHaveLength(2)
  await phone.control('stop')
  expect(await Promise.all([question, form])).toMatchObject([
    { hookSpecificOutput: { decision: { interrupt: true } } },
    { hookSpecificOutput: { action: 'decline' } },
  ])
  await phone.shows({ state: 'idle' })
})

test("an answer link's note waits for the agent's next call, and no hook brings it", async () => {
  const { agent, phone, user } = await start({ withShim: true })
  const bark = await startService()
  onTestFinished(bark.close)
  expect(
    (await user.post('/channels', { kind: 'bark', url: `${bark.url}/ExampleDeviceKey123456`, answerLinks: true }))
      .status,
  ).toBe(201)
  const asked = agent.shim.ask({ message: 'Which colour?' })
  const url = await vi.waitUntil(() => bark.requests[0]?.json?.url, { timeout: 20_000 })
  await answerNext(user, { text: 'Red' })
  await asked
  const link = apiCaller(relay.url, linkCredential(url))
  expect((await link.post(`/runs/${(await phone.run()).id}/notes`, { text: 'By link' })).status).toBe(201)
  await phone.note('Signed in')

  const { hookSpecificOutput } = await vi.waitUntil(() => agent.call('PostToolBatch'), { timeout: 20_000 })
  expect(hookSpecificOutput.additionalContext).not.toContain('By link')
  expect(hookSpecificOutput.additionalContext).toContain('Signed in')
  expect((await agent.shim.notify({ message: 'Hi' })).text).toContain('By link')
})

test("a turn's end leaves a background subagent's prompt open, and its calls get no note", async () => {
  const { agent, phone, user } = await start({ withShim: true })
  const prompt = agent.hook('PermissionRequest', { ...bash, agent_id: 'helper' })
  await nextQuestion(user)
  expect(await agent.hook('Stop', { background_tasks: [{ type: 'subagent', status: 'running' }] })).toBeUndefined()
  await answerNext(user, { choices: [0] })
  expect((await prompt).hookSpecificOutput.decision.behavior).toBe('allow')
  await phone.shows({ state: 'working' })
  expect(await phone.stalls()).toEqual([])

  await phone.note('Use tabs')
  await phone.control('pause')
  await phone.control('resume')
  await agent.call('PreToolUse', { tool_name: 'mcp__beckon__notify_user', tool_use_id: 'use', agent_id: 'helper' })
  const call = { name: 'notify_user', arguments: { message: 'Hi' }, _meta: { 'claudecode/toolUseId': 'use' } }
  expect(JSON.stringify(await agent.shim.client.callTool(call))).not.toContain('Use tabs')
  expect((await agent.shim.notify({ message: 'Hi' })).text).toContain('Use tabs')
  expect(await agent.call('PostToolBatch')).toBeUndefined()
})

test('with remote mode off a tool makes no request, and its step is never sent', async () => {
  const { agent, phone, proxy, user } = await start({ withShim: true, remoteMode: false })
  const before = proxy.seen.length
  for (const route of [agent.call, agent.hook]) expect(await route('PreToolUse', bash)).toBeUndefined()
  expect([proxy.seen.length, await phone.runs()]).toEqual([before, []])
  await user.patch('/settings', { remoteMode: true })
  await phone.shows({ state: 'working', activity: null })
})

test('an outage does not lift a pause: the terminal names the command that does', async () => {
  const clock = await startProgramClock()
  const { agent, phone, proxy } = await start({ withShim: false, env: clock.env })
  await phone.request('pause')
  await agent.hook('PostToolBatch')
  proxy.meddle = () => '502'
  const output = await clock.runUntil(agent.hook('PreToolUse', bash))
  expect(output).toMatchObject({ ...denied, stopReason: expect.stringMatching(/cannot be reached.*beckon resume/) })

  expect(await agent.commandInTerminal(['resume'])).toContain('Resumed 1 agent')
  expect(await agent.hook('PreToolUse', bash)).toBeUndefined()
  proxy.meddle = () => undefined
  expect(await agent.hook('PreToolUse', bash)).toBeUndefined()
  await phone.shows({ state: 'working', control: null })
})

/** Plays the file in which Claude Code says whether a dialog shows. */
function showStatus({ home }, status) {
  mkdirSync(join(home, '.claude/sessions'), { recursive: true })
  const session = { kind: 'interactive', status, statusUpdatedAt: Date.now() }
  writeFileSync(join(home, `.claude/sessions/${process.pid}.json`), JSON.stringify(session))
}

test('a denial that the terminal overtook is never received, and does not reach the model later', async () => {
  const { agent, user } = await start({ withShim: true })
  showStatus(agent, 'waiting')
  const prompt = agent.hook('PermissionRequest', bash)
  const { id } = await answerNext(user, { choices: [1], text: 'Too late' })
  expect((await prompt).hookSpecificOutput.decision.behavior).toBe('deny')
  showStatus(agent, 'busy')
  await agent.call('PostToolBatch')
  await expect
    .poll(async () => (await user.get(`/questions/${id}`)).body, { timeout: 20_000 })
    .toMatchObject({ agent: { state: 'gone' }, answer: { receivedAt: null } })
  expect((await agent.shim.notify({ message: 'Hi' })).text).not.toContain('Too late')
})

test('a prompt whose dialog shows outlasts a long outage, and its answer arrives', async () => {
  const clock = await startProgramClock()
  const { agent, user, proxy } = await start({ withShim: false, env: clock.env })
  showStatus(agent, 'waiting')
  const prompt = agent.hook('PermissionRequest', bash)
  const { id } = await nextQuestion(user)
  // A hook that cannot check remote mode after asking withdraws its question.
  await expect.poll(() => proxy.seen.join()).toMatch(/POST \/api\/v1\/questions,.*GET \/api\/v1\/agent(,|$)/)
  await expect.poll(() => proxy.held().length).toBe(1)
  let failures = 0
  const outage = new Promise((resolve) => {
    proxy.meddle = () => {
      if (++failures === 30) resolve(undefined)
      return '502'
    }
  })
  await user.post(`/questions/${id}/answer`, { choices: [0] })
  await clock.runUntil(outage)
  proxy.meddle = () => undefined
  expect((await clock.runUntil(prompt)).hookSpecificOutput.decision).toEqual({ behavior: 'allow' })
})

test.each([true, false])(
  'with remote mode %s, only a reply that no report will follow says to ask again',
  async (remoteMode) => {
    const { agent, user } = await start({ withShim: true, remoteMode })
    const asked = agent.shim.ask({ message: 'Which colour?' })
    await answerNext(user, { text: 'Red' })
    expect((await asked).text.includes('instead of ending your turn')).toBe(!remoteMode)
  },
)

test('dismissed questions come back to the model as one line, once', async () => {
  const { agent, user } = await start({ withShim: true, env: { BECKON_WAIT_SECONDS: '1' } })
  await Promise.all(['Red?', 'Blue?', 'Green?'].map((message) => agent.shim.ask({ message })))
  const open = async () => (await user.get('/questions?state=open')).body.items
  await expect.poll(open).toMatchObject(Array(3).fill({ agent: { state: 'between_calls' } }))
  for (const { id } of await open()) await user.post(`/questions/${id}/answer`, { kind: 'decline' })
  const extras = async () => (await agent.shim.notify({ message: 'Hi' })).text.match(/SEPARATELY.*/g)
  expect([await extras(), await extras()]).toEqual([[expect.stringContaining('3 earlier questions')], null])
})

test("a note that waits at the end of a turn goes to the agent, and the turn's report still comes", async () => {
  const { agent, phone } = await start({ withShim: false })
  await phone.note('Use tabs')
  expect(JSON.stringify(await agent.hook('Stop', { last_assistant_message: 'Shall I push?' }))).toContain('Use tabs')
  expect([await phone.stalls(), await phone.run()]).toMatchObject([
    [['turn_ended', 'Shall I push?']],
    { state: 'working' },
  ])
})

test('events of no known name or shape give silence by either route', async () => {
  const { agent } = await start({ withShim: true })
  for (const [name, fields] of [
    ['NextYear', {}],
    ['PreToolUse', { tool_name: 'Bash', tool_input: [null] }],
    ['PermissionRequest', { tool_name: 7 }],
    ['Stop', { session_id: null }],
  ]) {
    expect(await Promise.all([agent.hook(name, fields), agent.call(name, fields)])).toEqual([undefined, undefined])
  }
})
