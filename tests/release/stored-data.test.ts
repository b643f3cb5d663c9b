// Each file that these tests open was written by a release's own program.
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { signIn } from '../support/api.ts'
import { temporaryHome, variablesFor } from '../support/cli.ts'
import { png } from '../support/images.ts'
import { password, runProgram } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'
import { released, today } from './build.ts'
import { answer, reread, startBeckonOf, startUpgradable } from './scene.ts'
import { releases } from './surface/snapshot.ts'

describe.each(releases)('what %s stored', (commit) => {
  const old = released(commit)

  test("its backup is restored on a new machine, with a user's password, token, settings and history", async () => {
    const { relay, ada } = await startUpgradable(old)
    const chosen = { quickReplies: ['好'], replySuffix: 'Then rest.', language: 'zh-CN', soundVolume: 35 }
    const settings = (await ada.patch('/settings', chosen)).body
    const attachments = [(await ada.agent.post('/attachments', png())).body.id]
    const question = (await ada.agent.post('/questions', { message: 'Paint the shed?', attachments })).body
    await answer(ada, question, { text: 'In vermilion' })
    const file = join(relay.home, 'backup.db')
    expect(await relay.command(['backup', file])).toMatchObject({ status: 0 })

    await relay.kill()
    rmSync(relay.env.BECKON_DATA_DIR, { recursive: true })
    relay.program = today.relay
    expect(await relay.command(['restore', file])).toMatchObject({ status: 0 })
    await relay.start()
    const user = await signIn(relay.url, 'ada', password)
    expect((await user.get('/settings')).body).toMatchObject({ ...settings, ...chosen })
    expect((await reread(ada.agent, question)).answer).toMatchObject({ text: 'In vermilion', by: 'ada' })
    expect((await user.get('/history?search=vermilion')).body.items).toMatchObject([{ id: question.id }])
    expect((await user.get(`/attachments/${attachments[0]}`)).body).toEqual(png())
  })

  test('its file of settings means the same, with every value that it offers switched on', async () => {
    const { relay } = await startUpgradable(old)
    const show = (build) => runProgram(build.relay, ['config'], { env: { HOME: relay.home }, cwd: relay.home })
    const [, file] = /^File: (.+)$/m.exec((await show(old)).stdout)
    const switchedOn = readFileSync(file, 'utf8').replace(/\/\/ ("\w+": )/g, '$1')
    // An example of a secret is invalid on purpose.
    writeFileSync(file, switchedOn.replace(/the output of: [^"]+/g, 'made-up-secret-0123456789'))
    async function fromFile(build) {
      const { status, stdout, stderr } = await show(build)
      expect(status, stderr).toBe(0)
      const rows = stdout.split('\n').map((line) => line.split(/ {2,}/))
      return Object.fromEntries(rows.filter((row) => row[2]?.includes('config.jsonc')))
    }
    const before = await fromFile(old)
    expect(before).toMatchObject({ public_url: 'https://beckon.example', keep_history_days: '365' })
    expect(await fromFile(today)).toEqual(before)
  })

  test("its login serves today's beckon", async () => {
    const { relay, ada, upgrade } = await startUpgradable(old)
    const env = { HOME: temporaryHome() }
    const login = startBeckonOf(old, ['login', relay.url], { env })
    const code = () => /^ {4}(\w{4}-\w{4})$/m.exec(login.output.stdout)?.[1]
    await expect.poll(code).toBeDefined()
    await ada.post('/device/approve', { code: code() })
    expect(await login.done).toMatchObject({ status: 0 })

    await upgrade()
    const asking = startBeckonOf(today, ['ask', 'Still me?'], { env })
    const open = async () => (await ada.get('/questions?state=open')).body.items
    await expect.poll(open).toHaveLength(1)
    await answer(ada, (await open())[0], { choices: [0] })
    expect(await asking.done).toMatchObject({ status: 0 })
  })
})

describe('a conversation that the hooks of 1719ce4 began', () => {
  const old = released('1719ce4')
  const bash = { tool_name: 'Bash', tool_input: { command: 'make' } }

  async function begin() {
    const { relay, ada, upgrade } = await startUpgradable(old)
    await ada.patch('/settings', { remoteMode: true })
    const env = { ...variablesFor(relay, ada), CLAUDE_PID: String(process.pid) }
    async function hook(build, name, fields = {}) {
      const input = JSON.stringify({ hook_event_name: name, session_id: 'one', cwd: env.HOME, ...fields })
      const { status, stdout, stderr } = await startBeckonOf(build, ['hook', 'claude-code'], { env, input }).done
      expect({ status, stderr }).toEqual({ status: 0, stderr: '' })
      return stdout
    }
    await hook(old, 'UserPromptSubmit', { prompt: 'Paint it' })
    return { relay, upgrade, hook, phone: steer(ada) }
  }

  test('keeps its pause with no relay to tell of it, and is the same run when the app lifts it', async () => {
    const { relay, upgrade, hook, phone } = await begin()
    await phone.request('pause')
    expect(await hook(old, 'UserPromptSubmit', { prompt: 'Go on' })).toContain('paused')
    await relay.kill()
    expect(await hook(today, 'UserPromptSubmit', { prompt: 'Go on' })).toContain('paused')

    await upgrade()
    await phone.request('resume')
    expect(await hook(today, 'PreToolUse', bash)).toBe('')
    await phone.shows({ state: 'working', control: { action: 'resume', confirmed: true } })
    expect(await phone.runs()).toHaveLength(1)
  })

  test('sends what an outage held back, and does not give the agent a note twice', async () => {
    const { relay, upgrade, hook, phone } = await begin()
    await phone.note('Mind the cache')
    await hook(old, 'PreToolUse', bash)
    await relay.kill()
    expect(await hook(old, 'PostToolBatch')).toContain('Mind the cache')
    await hook(old, 'StopFailure', { error_details: 'Out of paint' })

    await upgrade()
    expect(await phone.notes()).toMatchObject([{ receivedAt: null }])
    expect(await phone.stalls()).toEqual([])
    expect(await hook(today, 'UserPromptSubmit', { prompt: 'Go on' })).toBe('')
    expect(await hook(today, 'PostToolBatch')).toBe('')
    await expect.poll(phone.notes).toMatchObject([{ receivedAt: expect.any(Number) }])
    await expect.poll(phone.stalls).toEqual([['error', 'Out of paint']])
  })
})
