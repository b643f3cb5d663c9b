import { join } from 'node:path'
import { readDiff } from '@beckon/contract/patch'
import { afterAll, expect, test } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'
import { commitAll, shellIn } from '../support/repository.ts'
import { steer } from '../support/steering.ts'
import { startClient } from './real-clients.ts'
import { startInTerminal } from './terminal.ts'

const relay = await launchRelay()
afterAll(() => relay.remove())

const bash = (command) => ({ tool: 'Bash', args: { command } })
const afterSetup = (home) => shellIn(join(home, 'shop'))(`echo red > wall; ${commitAll}; echo mine > notes`)

async function follow(name) {
  const user = await relay.addUser(name)
  await user.patch('/settings', { remoteMode: true })
  const phone = steer(user)
  async function changed(since) {
    const { diff, ...problem } = (await user.get(`/runs/${(await phone.run()).id}/changes?since=${since}`)).body
    expect(problem).toEqual({})
    return readDiff(diff.patch).map(({ path, lines }) => `${path}: ${lines.at(-1).text}`)
  }
  return { user, phone, changed }
}

test('Claude Code commits, is told more, and enters a worktree: its changes cost no request to the model', async () => {
  const { user, phone, changed } = await follow('ada')
  const claude = await startInTerminal('claude-code', {
    relay,
    user,
    afterSetup,
    setupFlags: ['--hooks'],
    flags: ['--allowedTools', 'EnterWorktree,Bash', '--permission-mode', 'acceptEdits'],
    steps: [
      bash('echo blue > wall && git -c user.name=A -c user.email=a@example.com commit -qam Paint'),
      { say: 'It is blue.' },
      { tool: 'EnterWorktree', args: { name: 'door' } },
      bash('echo green > door'),
      { say: 'It is green.' },
    ],
  })
  await phone.shows({ state: 'idle', lastUpdate: 'It is blue.' })
  expect((await user.get('/reports')).body.items).toMatchObject([{ changes: { files: 1, added: 1, removed: 1 } }])
  expect(await changed('run')).toEqual(['wall: blue'])
  expect(claude.turns).toHaveLength(2)

  await phone.note('Now the door.')
  await phone.shows({ state: 'idle', lastUpdate: 'It is green.' })
  expect(await changed('turn')).toEqual(['door: green'])
  expect(await changed('run')).toEqual(['door: green', `${claude.cwd}/wall: blue`])
  expect(claude.turns).toHaveLength(5)
})

test.each([
  [
    'codex',
    { tool: 'exec_command', args: { cmd: 'echo blue > wall' } },
    ['--dangerously-bypass-hook-trust', '-s', 'workspace-write'],
  ],
  [
    'gemini',
    { tool: 'run_shell_command', args: { command: 'echo blue > wall' } },
    ['-m', 'gemini-2.5-flash', '--approval-mode', 'yolo', '-p', 'Do the task.'],
  ],
  ['opencode', { tool: 'bash', args: { command: 'echo blue > wall', description: 'Paint' } }, []],
])("%s's changes are read while it waits, and its report counts them", async (name, edit, flags) => {
  const { user, changed } = await follow(name)
  const steps = [edit, { ours: true, tool: 'interactive_feedback', args: { message: 'Like it?' } }, { say: 'Painted.' }]
  const client = await startClient(name, { relay, user, steps, flags, afterSetup, setupFlags: ['--hooks'] })
  const { id } = await client.nextQuestion()
  expect(await changed('run')).toEqual(['wall: blue'])
  await user.post(`/questions/${id}/answer`, { text: 'Yes' })
  await client.finished
  expect((await user.get('/reports')).body.items).toMatchObject([{ changes: { files: 1, added: 1, removed: 1 } }])
})
