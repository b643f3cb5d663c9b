import { createHash } from 'node:crypto'
import { fileURLToPath } from 'node:url'
import { CompactEncrypt } from 'jose'
import { afterAll, expect, test } from 'vitest'
import { answer } from '../../apps/relay/src/testing/questions.ts'
import { launchRelay } from '../support/relay-process.ts'
import { startClient } from './real-clients.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

async function startClaude(steps, flags, { remoteMode = true } = {}) {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode })
  return { user, ...(await startClient('claude-code', { relay, user, steps, flags, setupFlags: ['--hooks'] })) }
}

test("Claude Code's own questions are one form, with their previews", async () => {
  const options = ['SQLite', 'PostgreSQL'].map((label) => ({ label, description: label, preview: `use ${label};` }))
  const questions = ['Which in tests?', 'Which in production?', 'Which for the cache?'].map((question, index) => ({
    question,
    header: `Part ${index}`,
    multiSelect: false,
    options,
  }))
  // Print mode offers the tool only when something could answer prompts. The hook gets there first.
  const flags = ['--permission-mode', 'default', '--permission-prompt-tool', 'stdio']
  const { user, nextQuestion, finished, turns } = await startClaude(
    [{ tool: 'AskUserQuestion', args: { questions } }],
    flags,
  )

  const form = await nextQuestion()
  expect(form).toMatchObject({ kind: 'question', fromClient: true, fields: [{ options }, { options }, { options }] })
  await answer(user, form, { values: [{ choices: [0] }, { choices: [1], text: 'version 18' }, {}], text: 'No rush' })
  await finished
  expect(turns[1]).toMatch(
    /in tests\?\W+=\W+SQLite.*in production\?\W+=\W+PostgreSQL, version 18.*left this one open.*No rush/,
  )
})

test("another server's form is filled in once and dismissed once, and that server gets each outcome", async () => {
  const deployer = { command: process.execPath, args: [fileURLToPath(new URL('eliciting-server.js', import.meta.url))] }
  const tool = 'mcp__deployer__deploy'
  const flags = ['--allowedTools', tool, '--mcp-config', JSON.stringify({ mcpServers: { deployer } })]
  const { user, nextQuestion, finished, turns } = await startClaude(Array(2).fill({ tool, args: {} }), flags)

  const form = await nextQuestion()
  expect(form).toMatchObject({ title: 'deployer asks', message: 'Where to?' })
  await answer(user, form, { values: [{ choices: [1] }, { text: '3' }, { choices: [1] }] })
  await answer(user, await nextQuestion(), { kind: 'decline' })
  await finished
  expect(turns[1]).toContain('accept: region=us replicas=3 canary=false')
  expect(turns[2]).toContain('decline: ')
})

test('a command of the agent uses a secret, and no request to the model holds it', async () => {
  const value = 'correct-horse-4f9Qz7'
  const steps = [
    { ours: true, tool: 'interactive_feedback', args: { questions: [{ question: 'API key', secret: true }] } },
    (request) => ({ tool: 'Bash', args: { command: `sha256sum ${request.match(/is saved at ([^\s\\]+)/)[1]}` } }),
  ]
  const { user, nextQuestion, finished, turns } = await startClaude(steps, ['--allowedTools', 'Bash'], {
    remoteMode: false,
  })

  const question = await nextQuestion()
  const text = await new CompactEncrypt(Buffer.from(value))
    .setProtectedHeader({ alg: 'ECDH-ES', enc: 'A256GCM', field: `${question.id}/0` })
    .encrypt(question.fields[0].publicKey)
  await answer(user, question, { values: [{ text }] })
  expect(await finished).not.toContain(value)
  expect(turns[2]).toContain(createHash('sha256').update(value).digest('hex'))
  expect(turns.join()).not.toContain(value)
})
