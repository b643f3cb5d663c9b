import { execSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'
import { startClient } from './real-clients.ts'

const relay = await launchRelay()
const user = await relay.addUser('ada')
afterAll(() => relay.remove())

function commitAndEdit(home) {
  const cwd = join(home, 'shop')
  const script = 'git init -qb main; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm Start'
  execSync(script, { cwd, env: { PATH: process.env.PATH, HOME: home } })
  writeFileSync(join(cwd, 'src/a'), 'in-main\n')
}

const review = (message, file) => ({
  ours: true,
  tool: 'interactive_feedback',
  args: { message, diff: 'working', files: [file] },
})

test.each([
  ['with hooks', ['--hooks'], 'cd src && echo in-worktree > a', 'a'],
  ['without hooks', [], 'echo in-worktree > src/a', 'src/a'],
])('%s, a review follows Claude Code into a worktree and out again', async (_, setupFlags, command, file) => {
  const client = await startClient('claude-code', {
    relay,
    user,
    setupFlags,
    files: { 'shop/src/a': 'start\n', 'shop/.gitignore': '.claude\n' },
    afterSetup: commitAndEdit,
    flags: ['--allowedTools', 'EnterWorktree,ExitWorktree,Bash', '--permission-mode', 'acceptEdits'],
    steps: [
      { tool: 'EnterWorktree', args: { name: 'fix' } },
      { tool: 'Bash', args: { command } },
      review('Inside?', file),
      { tool: 'ExitWorktree', args: { action: 'keep' } },
      review('Outside?', 'src/a'),
    ],
  })
  for (const [branch, line] of [
    ['worktree-fix', 'in-worktree'],
    ['main', 'in-main'],
  ]) {
    const { id, run, attachments } = await client.nextQuestion()
    const texts = await Promise.all(
      attachments.map(async (one) => String((await user.get(`/attachments/${one.id}`)).body)),
    )
    expect(run).toMatchObject({ project: 'shop', branch })
    expect(texts).toEqual([expect.stringContaining(`-start\n+${line}\n`), `${line}\n`])
    await user.post(`/questions/${id}/answer`, { kind: 'finish' })
  }
  await client.finished
})
