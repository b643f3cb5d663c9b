import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'
import { startInTerminal } from './terminal.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const bash = (command) => ({ tool: 'Bash', args: { command, description: 'Make a file' } })
const exitPlanMode = { tool: 'ExitPlanMode', args: {} }
/** Claude Code names the plan's file to the model, and reads the plan from there. */
const writePlan = (content) => (request) => ({
  tool: 'Write',
  args: { file_path: request.match(/\/[\w/.-]+\/plans\/[\w-]+\.md/)[0], content },
})

async function start(mode, steps) {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode: true })
  const flags = ['--permission-mode', mode]
  const client = await startInTerminal('claude-code', { relay, user, steps, flags, setupFlags: ['--hooks'] })
  async function choose(label, text = '') {
    const question = await client.nextQuestion()
    const choices = [question.options.findIndex((option) => option.label === label)]
    expect((await user.post(`/questions/${question.id}/answer`, { choices, text })).status).toBe(200)
    return question
  }
  return { ...client, user, choose, has: (file) => existsSync(join(client.cwd, file)) }
}

test('a session rule silences the second prompt and writes no settings, and Deny and stop ends the turn', async () => {
  const steps = [bash('npm init -y'), bash('npm init -y --scope shop'), bash('touch denied'), bash('touch after')]
  const claude = await start('default', steps)
  const settings = () => readFileSync(join(claude.home, '.claude/settings.json'), 'utf8')
  const before = settings()

  const first = await claude.choose('Allow for this session')
  expect(first.permission).toMatchObject({ tool: 'Bash', input: { command: 'npm init -y' } })
  expect(first.options[2].description).toBe('Bash(npm init *)')
  expect((await claude.choose('Deny and stop', 'Enough')).permission.input.command).toBe('touch denied')
  await claude.shows('Interrupted')

  expect(claude.turns).toHaveLength(3)
  expect(['denied', 'after', '.claude/settings.local.json'].filter(claude.has)).toEqual([])
  expect(settings()).toBe(before)
})

test.each([
  ['Approve', ['Write']],
  ['Approve and accept edits', []],
])('a plan is sent back and then gets "%s", after which it asks for %j', async (label, asked) => {
  const steps = [
    writePlan('# Plan\n\nPaint it red.'),
    exitPlanMode,
    writePlan('# Plan\n\nPaint it blue.'),
    exitPlanMode,
    () => ({ tool: 'Write', args: { file_path: join(claude.cwd, 'paint.txt'), content: 'blue' } }),
  ]
  const claude = await start('plan', steps)
  expect((await claude.choose('Request changes', 'Blue, please')).message).toMatch(/^# Plan\n\nPaint it red\./)
  expect((await claude.choose(label)).message).toContain('Paint it blue.')
  for (const tool of asked) expect((await claude.choose('Allow')).permission.tool).toBe(tool)

  await expect.poll(() => claude.has('paint.txt'), { timeout: 60_000 }).toBe(true)
  expect(claude.turns[2]).toContain('Blue, please')
  expect(claude.turns[4]).toContain('approved your plan')
})
