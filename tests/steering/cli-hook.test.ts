import { once } from 'node:events'
import { appendFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { outcomeMarks } from '../../packages/tools/src/definitions.ts'
import { answerNext, nextQuestion, runCli, startCli, variablesFor } from '../support/cli.ts'
import { startProxy } from '../support/mcp-proxy.ts'
import { ofCodexExec } from '../support/played-clients.ts'
import { startProgramClock } from '../support/program-clock.ts'
import { launchRelay } from '../support/relay-process.ts'

const relay = await launchRelay()
const ada = await relay.addUser('ada')
let env: Record<string, string>
afterAll(() => relay.remove())
beforeEach(async () => {
  env = variablesFor(relay, ada)
  await ada.patch('/settings', { remoteMode: true })
})

const silence = { status: 0, stdout: '', stderr: '' }
const permission = { hook_event_name: 'PermissionRequest', tool_name: 'Bash', tool_input: { command: 'make deploy' } }
const hook = (event, client = 'claude-code') =>
  startCli(['hook', client], {
    env: { ...env, CLAUDE_CODE_SESSION_ID: event.session_id ?? 'one' },
    input: JSON.stringify({ session_id: 'one', cwd: env.HOME, ...event }),
  })
const stateOf = async ({ id }) => (await ada.get(`/questions/${id}`)).body.state

describe('a permission prompt', () => {
  test.each([
    ['claude-code', { behavior: 'allow', updatedInput: { plan: '# Plan', planFilePath: '/plan.md' } }],
    ['codex', { behavior: 'allow' }],
  ])('for a plan, allowed in %s, gives %j', async (client, decision) => {
    const tool_input = { plan: '# Plan', planFilePath: '/plan.md' }
    const { done } = hook({ ...permission, ...ofCodexExec(env), tool_name: 'ExitPlanMode', tool_input }, client)
    await answerNext(ada, { choices: [0] })
    expect(JSON.parse((await done).stdout).hookSpecificOutput.decision).toEqual(decision)
  })

  test("of a killed hook is not waiting at its conversation's next prompt", async () => {
    const proxy = await startProxy(relay.port)
    onTestFinished(proxy.close)
    env.BECKON_URL = proxy.url
    const killed = hook(permission)
    const { id } = await nextQuestion(ada)
    const open = async () => (await ada.get('/questions?state=open')).body.items
    const states = async () => (await open()).map(({ agent }) => agent.state)
    onTestFinished(async () => {
      for (const question of await open()) await ada.agent.post(`/questions/${question.id}/withdraw`)
    })
    await expect.poll(() => proxy.seen.join()).toContain('/watch?wait=50')
    killed.child.kill('SIGKILL')
    await killed.done
    await expect.poll(states).toEqual(['gone'])
    hook(permission)
    await expect.poll(states).toEqual(['waiting'])
    expect(await stateOf({ id })).toBe('withdrawn')
  })

  test('is released when remote mode goes off, and is not asked while it is off', async () => {
    const { done } = hook(permission)
    const question = await nextQuestion(ada)
    expect((await runCli(['remote', 'off'], { env })).stdout).toContain('Remote mode is off')
    expect(await done).toEqual(silence)
    expect(await stateOf(question)).toBe('withdrawn')

    expect(await hook(permission).done).toEqual(silence)
    expect(await hook({ hook_event_name: 'Stop' }).done).toEqual(silence)
    expect((await ada.get('/questions')).body.items[0].id).toBe(question.id)
    expect((await runCli(['remote', 'on'], { env })).stderr).toContain('beckon setup --hooks')
    expect((await ada.get('/settings')).body.remoteMode).toBe(true)
    expect((await runCli(['setup', 'opencode', '--hooks', '--yes'], { env })).status).toBe(0)
    expect((await runCli(['remote', 'on'], { env })).stderr).toBe('')
  })

  test.each(['Stop', 'UserPromptSubmit'])("is withdrawn by its own conversation's next %s", async (name) => {
    const { done } = hook(permission)
    const question = await nextQuestion(ada)
    await hook({ hook_event_name: name, session_id: 'another' }).done
    expect(await stateOf(question)).toBe('open')
    await hook({ hook_event_name: name }).done
    expect(await done).toEqual(silence)
    expect(await stateOf(question)).toBe('withdrawn')
  })

  test('is still waiting after another of its conversation is answered', async () => {
    const first = hook(permission)
    const { id } = await nextQuestion(ada)
    const second = hook(permission)
    const open = async () => (await ada.get('/questions?state=open')).body.items
    await expect.poll(open).toHaveLength(2)
    await ada.post(`/questions/${id}/answer`, { choices: [0] })
    await first.done
    await expect.poll(open).toMatchObject([{ agent: { state: 'waiting', checkInAt: null } }])
    await answerNext(ada, { choices: [1] })
    expect((await second.done).stdout).toContain('deny')
  })

  test('is withdrawn when the client ends the hook', async () => {
    const { child, done } = hook(permission)
    const question = await nextQuestion(ada)
    child.kill('SIGTERM')
    expect(await done).toEqual(silence)
    expect(await stateOf(question)).toBe('withdrawn')
  })

  test('outlives a broken connection to the relay', async () => {
    const sockets = []
    const proxy = createServer((socket) => {
      sockets.push(socket)
      pipeline(socket, connect(relay.port, '127.0.0.1'), socket, () => {})
    }).listen(0, '127.0.0.1')
    onTestFinished(() => void proxy.close())
    await once(proxy, 'listening')
    let sent = ''
    proxy.on('connection', (socket) => socket.on('data', (bytes) => (sent += bytes)))
    env.BECKON_URL = `http://127.0.0.1:${proxy.address().port}`

    const { done } = hook(permission)
    const question = await nextQuestion(ada)
    await expect.poll(() => sent).toContain(`"questions":["${question.id}"]`)
    for (const socket of sockets) socket.destroy()
    await answerNext(ada, { choices: [0] })
    expect((await done).stdout).toContain('"behavior":"allow"')
  })

  test('goes back to the terminal if the relay stays down', async () => {
    const clock = await startProgramClock()
    Object.assign(env, clock.env)
    const { done } = hook(permission)
    const question = await nextQuestion(ada)
    await relay.kill()
    expect(await clock.runUntil(done)).toEqual(silence)
    await relay.start()
    await ada.agent.post(`/questions/${question.id}/withdraw`)
  })
})

test('a bad event, a bad token and a relay that never replies each give silence', async () => {
  const mute = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1')
  onTestFinished(() => void mute.close())
  await once(mute, 'listening')
  const clock = await startProgramClock()
  const input = JSON.stringify({ session_id: 'one', ...permission })
  const runs = [
    { env, input: '{"hook_event' },
    { env: { ...env, BECKON_TOKEN: 'wrong' }, input },
    { env: { ...env, ...clock.env, BECKON_URL: `http://127.0.0.1:${mute.address().port}` }, input },
  ].map((options) => runCli(['hook', 'claude-code'], options))
  await once(mute, 'connection')
  expect(await clock.runUntil(Promise.all(runs))).toEqual([silence, silence, silence])
})

test("Claude Code's own questions are one form, and the answers go into the tool's input", async () => {
  const options = [{ label: 'Lint', description: 'Fast' }, { label: 'Test' }]
  const questions = [
    { question: 'Which checks?', header: 'Checks', options, multiSelect: true },
    { question: 'Which first?', header: 'Order', options, multiSelect: false },
  ]
  const { done } = hook({ ...permission, tool_name: 'AskUserQuestion', tool_input: { questions } })
  const form = await answerNext(ada, { values: [{ choices: [0, 1] }, { text: 'Whichever' }] })
  expect(form).toMatchObject({ kind: 'question', fields: [{ header: 'Checks', options }, { header: 'Order' }] })
  expect(JSON.parse((await done).stdout).hookSpecificOutput.decision).toEqual({
    behavior: 'allow',
    updatedInput: { questions, answers: { 'Which checks?': 'Lint, Test', 'Which first?': 'Whichever' } },
  })
})

test('an agent that ends its turn is let go, and its words are reported unless the person has just chosen Finish', async () => {
  const transcript_path = join(env.HOME, 'transcript.jsonl')
  const event = (hook_event_name, fields) =>
    hook({ hook_event_name, session_id: 'ending', transcript_path, ...fields }).done
  const latest = async () => (await ada.get('/runs')).body.items.find(({ task }) => task === 'End it').lastUpdate

  await event('UserPromptSubmit', { prompt: 'End it' })
  expect(await event('Stop', { last_assistant_message: 'Shall I push?' })).toEqual(silence)
  expect(await latest()).toBe('Shall I push?')
  await event('UserPromptSubmit', { prompt: 'End it' })
  appendFileSync(transcript_path, `${JSON.stringify({ text: outcomeMarks.finish })}\n`)
  expect(await event('Stop', { last_assistant_message: 'Bye' })).toEqual(silence)
  expect(await latest()).toBe('Shall I push?')
})
