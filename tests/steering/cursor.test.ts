// Cursor needs an account, so its part is played from its documentation, with the hooks that setup writes.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { nextQuestion, runCli, startProgram, variablesFor } from '../support/cli.ts'
import { startShim } from '../support/mcp.ts'
import { cliProgram, launchRelay, runProgram } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const silence = { status: 0, stdout: '', stderr: '' }
const patiently = { timeout: 20_000 }

async function start({ remoteMode = true } = {}) {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode })
  const env = { ...variablesFor(relay, user), VSCODE_PID: String(process.pid) }
  expect((await runCli(['setup', 'cursor', '--hooks'], { env })).status).toBe(0)
  const { hooks } = JSON.parse(readFileSync(join(env.HOME, '.cursor/hooks.json'), 'utf8'))
  function hook(hook_event_name, fields = {}) {
    const common = { conversation_id: 'one', cursor_version: '3.18.0', workspace_roots: [env.HOME] }
    const input = JSON.stringify({ hook_event_name, ...common, ...fields })
    return startProgram('/bin/sh', ['-c', `exec ${hooks[hook_event_name][0].command}`], { env, input })
  }
  const beforeCall = (args, more = {}) =>
    hook('beforeMCPExecution', {
      ...{ mcp_server_name: 'beckon', tool_name: 'interactive_feedback', tool_input: JSON.stringify(args) },
      ...more,
    })
  expect(await hook('beforeSubmitPrompt', { prompt: 'Paint it' }).done).toEqual(silence)
  return { user, env, hook, beforeCall, phone: steer(user) }
}

/** A question whose first call has checked in, and whose second is held by the hook. */
async function startHeld(options?) {
  const cursor = await start(options)
  const { user, env, beforeCall } = cursor
  const shim = await startShim({ env: { ...env, BECKON_WAIT_SECONDS: '1' }, name: 'cursor-vscode' })
  onTestFinished(shim.close)
  const first = { message: 'Which colour?' }
  expect(await beforeCall(first).done).toEqual(silence)
  const resume = (await shim.ask(first)).handle
  const { id } = await nextQuestion(user)
  const question = async () => (await user.get(`/questions/${id}`)).body
  const held = beforeCall({ resume })
  const hoursToWait = async () => ((await question()).agent.checkInAt - Date.now()) / 3600_000
  await expect.poll(hoursToWait, patiently).toBeGreaterThan(8)
  const answer = (text) => user.post(`/questions/${id}/answer`, { text })
  return { ...cursor, shim, resume, held, question, answer }
}

test.each([true, false])(
  'a resumed call is held until the answer, and then gets it (remote mode: %s)',
  async (remoteMode) => {
    const { shim, resume, held, question, answer, phone } = await startHeld({ remoteMode })
    expect([held.child.exitCode, (await question()).agent.state]).toEqual([null, 'waiting'])
    await answer('Blue')
    expect(await held.done).toEqual(silence)
    expect((await question()).answer.receivedAt).toBeNull()
    expect((await shim.ask({ resume })).text).toContain('Blue')
    expect(await phone.runs()).toMatchObject([{ client: 'cursor', live: true }])
  },
)

test('a note ends the hold, and comes with the call', async () => {
  const { shim, resume, held, phone } = await startHeld()
  await phone.note('Use tabs')
  expect(await held.done).toEqual(silence)
  expect((await shim.ask({ resume })).text).toContain('Use tabs')
})

test.each(['SIGTERM', 'SIGKILL'])('if the hook is cut off by %s, check-ins go on', async (signal) => {
  const { shim, resume, held, answer, beforeCall } = await startHeld()
  held.child.kill(signal)
  expect((await held.done).stdout).toBe('')
  const { text, handle } = await shim.ask({ resume })
  expect(text).toContain('This is not approval')
  await answer('Blue')
  expect(await beforeCall({ resume: handle }).done).toEqual(silence)
  expect((await shim.ask({ resume: handle })).text).toContain('Blue')
})

test('the hold ends with a turn that is stopped in the editor, and holds no other call', async () => {
  const { hook, beforeCall, held, resume, phone } = await startHeld()
  const others = [
    beforeCall({ resume }, { mcp_server_name: 'another' }),
    beforeCall({ resume, message: 'Which size?' }),
    beforeCall({ resume: 'notes' }),
    beforeCall({ resume: 'unknown.abcd' }),
    beforeCall(null, { tool_input: '{' }),
  ]
  for (const { done } of others) expect(await done).toEqual(silence)
  await hook('stop', { status: 'aborted', loop_count: 0 }).done
  expect(await held.done).toEqual(silence)
  expect(await phone.stalls()).toEqual([])
})

test('the end of each turn is reported in one run, which offers no controls, and a waiting note is its follow-up', async () => {
  const { hook, phone } = await start()
  await phone.shows({ client: 'cursor', task: 'Paint it', state: 'working', controls: [] })
  await phone.note('Use tabs')
  await hook('afterAgentResponse', { text: 'It is blue.' }).done
  const { stdout } = await hook('stop', { status: 'completed', loop_count: 0 }).done
  expect(JSON.parse(stdout).followup_message).toContain('Use tabs')
  await hook('afterAgentResponse', { text: 'It has tabs.' }).done
  expect(await hook('stop', { status: 'completed', loop_count: 1 }).done).toEqual(silence)
  await phone.shows({ state: 'ended', lastUpdate: 'It has tabs.' })

  await hook('beforeSubmitPrompt', { prompt: 'Again' }).done
  await phone.shows({ task: 'Again', state: 'working' })
  await hook('stop', { status: 'error', loop_count: 0 }).done
  expect(await phone.stalls()).toEqual([
    ['turn_ended', 'It is blue.'],
    ['turn_ended', 'It has tabs.'],
    ['error', 'Cursor ended the turn with an error.'],
  ])
  expect(await phone.runs()).toHaveLength(1)
})

test('a person who is away gives the next task with a note', async () => {
  const { hook, phone, env } = await start()
  mkdirSync(join(env.HOME, 'bin'))
  writeFileSync(join(env.HOME, 'bin/xprintidle'), '#!/bin/sh\necho 600000\n', { mode: 0o755 })
  Object.assign(env, { DISPLAY: ':0', PATH: join(env.HOME, 'bin') })
  const { done } = hook('stop', { status: 'completed', loop_count: 0 })
  await phone.shows({ state: 'idle' })
  await phone.note('Now the door')
  expect(JSON.parse((await done).stdout).followup_message).toContain('Now the door')
  await phone.shows({ state: 'working' })
})

test("a project's hooks act only where the user's own do not", async () => {
  const { env, phone } = await start()
  const folder = join(env.HOME, 'shop')
  mkdirSync(folder)
  const setUp = async (...flags) =>
    expect((await runProgram(cliProgram, ['setup', 'cursor', '--hooks', ...flags], { env, cwd: folder })).status).toBe(
      0,
    )
  await setUp('--project')
  const [{ command }] = JSON.parse(readFileSync(join(folder, '.cursor/hooks.json'), 'utf8')).hooks.beforeSubmitPrompt
  function prompt(prompt) {
    const input = JSON.stringify({ hook_event_name: 'beforeSubmitPrompt', conversation_id: 'one', prompt })
    return startProgram('/bin/sh', ['-c', `exec ${command}`], { env, input }).done
  }
  await prompt('Paint it')
  await setUp('--remove')
  await prompt('Now the door')
  await phone.shows({ title: 'Paint it', task: 'Now the door' })
  expect(await phone.story()).toEqual([['prompt', 'Now the door']])
})
