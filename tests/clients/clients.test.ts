import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { png } from '../support/images.ts'
import { launchRelay } from '../support/relay-process.ts'
import { clientNames, startClient } from './real-clients.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const newUser = () => relay.addUser(`user${++users}`)
const feedback = (args) => ({ ours: true, tool: 'interactive_feedback', args })
const answer = async (user, { id }, body) => expect((await user.post(`/questions/${id}/answer`, body)).status).toBe(200)

describe.each(clientNames)('%s, configured only by beckon setup', (name) => {
  test("asks with no approval, resumes after a check-in, and gives the model the answer's text and image", async () => {
    const user = await newUser()
    // Setup's budget is nearly a day. This setting of the user's lowers it.
    await user.patch('/settings', { checkInSeconds: 2 })
    const image = png({ width: 64, height: 48 })
    const steps = [
      feedback({ message: 'Which colour?', predefined_options: ['Red', 'Blue'] }),
      async (request) => {
        await user.patch('/settings', { checkInSeconds: null })
        return feedback({ resume: [...request.matchAll(/again with resume=\\+"([^"\\]+)/g)].at(-1)[1] })
      },
      { ours: true, tool: 'notify_user', args: { message: 'Painted it.' } },
    ]
    const client = await startClient(name, { relay, user, steps, setupFlags: ['--rules'] })

    const question = await client.nextQuestion()
    expect(question).toMatchObject({ message: 'Which colour?', run: { project: 'shop' } })
    const presence = async () => (await user.get(`/questions/${question.id}`)).body.agent
    // The resumed call waits for the budget that setup wrote.
    await expect.poll(async () => (await presence()).checkInAt - Date.now()).toBeGreaterThan(8 * 3600_000)
    const attachments = [(await user.post('/attachments', image)).body.id]
    await answer(user, question, { choices: [1], text: 'Like a clear sky, 蓝色', attachments })
    await client.finished

    const [first, afterCheckIn, afterAnswer, afterUpdate] = client.turns
    expect(first).toMatch(/"name":"[\w-]*interactive_feedback"/)
    expect(first).toContain('since I may be away from this screen')
    expect(afterCheckIn).toContain('This is not approval')
    expect(afterAnswer).toMatch(/They chose: \W*Blue/)
    expect(afterAnswer).toContain('Like a clear sky, 蓝色')
    // Copilot CLI leaves out a tool's images with a provider of the user's own, so its model has only the saved file.
    expect(afterAnswer).toContain(name === 'copilot' ? '/.beckon/answers/' : image.toString('base64'))
    expect(afterUpdate).toContain('SENT: your update')
    expect(client.turns).toHaveLength(4)
    expect((await user.get('/questions')).body.items).toMatchObject([{ answer: { receivedAt: expect.any(Number) } }])
  })

  test("finds Beckon in a project's own files", async () => {
    const user = await newUser()
    const steps = [feedback({ message: 'Ship it?' })]
    const client = await startClient(name, { relay, user, steps, setupFlags: ['--project'] })
    await answer(user, await client.nextQuestion(), { text: 'After lunch' })
    await client.finished
    expect(client.turns[1]).toContain('After lunch')
  })
})

const hooked = {
  'claude-code': {
    flags: ['--permission-mode', 'default'],
    run: (command) => ({ tool: 'Bash', args: { command, description: 'Make a file' } }),
  },
  codex: {
    // The flag stands in for the user's trust in /hooks, which `codex exec` cannot ask for.
    flags: ['--dangerously-bypass-hook-trust', '-c', 'approval_policy="on-request"'],
    run: (cmd) => ({
      tool: 'exec_command',
      args: { cmd, sandbox_permissions: 'require_escalated', justification: 'Make a file' },
    }),
  },
}

describe.each(Object.entries(hooked))('%s, with the hooks and remote mode on', (name, { flags, run }) => {
  test('is allowed one command and denied another, and is not sent back when it has finished', async () => {
    const user = await newUser()
    await user.patch('/settings', { remoteMode: true })
    const steps = [run('touch allowed.txt'), run('touch denied.txt'), { say: 'One of the two files is made.' }]
    const client = await startClient(name, { relay, user, steps, flags, setupFlags: ['--hooks'] })

    const first = await client.nextQuestion()
    expect(first).toMatchObject({ kind: 'permission', message: expect.stringContaining('touch allowed.txt') })
    await answer(user, first, { choices: [0] })
    const second = await client.nextQuestion()
    expect(second.message).toContain('touch denied.txt')
    await answer(user, second, { choices: [1], text: 'One file is plenty' })
    await client.finished

    expect(existsSync(join(client.cwd, 'allowed.txt'))).toBe(true)
    expect(existsSync(join(client.cwd, 'denied.txt'))).toBe(false)
    expect(client.turns[2]).toContain('One file is plenty')
    expect(client.turns).toHaveLength(steps.length)
  })
})

test("Claude Code's own multiple-choice question is answered through the relay", async () => {
  const user = await newUser()
  await user.patch('/settings', { remoteMode: true })
  const options = ['SQLite', 'PostgreSQL'].map((label) => ({ label, description: `Use ${label}` }))
  const questions = [{ question: 'Which database?', header: 'Database', multiSelect: false, options }]
  const steps = [{ tool: 'AskUserQuestion', args: { questions } }]
  // Print mode offers the tool only when something could answer prompts. The hook gets there first.
  const flags = ['--permission-mode', 'default', '--permission-prompt-tool', 'stdio']
  const client = await startClient('claude-code', { relay, user, steps, flags, setupFlags: ['--hooks'] })

  const question = await client.nextQuestion()
  expect(question).toMatchObject({ title: 'Database', message: 'Which database?', options })
  await answer(user, question, { choices: [1] })
  await client.finished
  expect(client.turns[1]).toMatch(/Which database\?\W+=\W+PostgreSQL/)
})
