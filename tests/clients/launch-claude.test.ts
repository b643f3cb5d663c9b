import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { launchFrom } from '../support/launcher.ts'
import { cliProgram, launchRelay } from '../support/relay-process.ts'
import { startInTerminal } from './terminal.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const manual = { 'shop/.claude/settings.json': JSON.stringify({ permissions: { defaultMode: 'default' } }) }
const patiently = { timeout: 40_000 }

/** A terminal whose first window runs the launcher, with the real Claude Code on its PATH. */
async function start(steps, files = {}) {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode: true })
  const desk = await startInTerminal('claude-code', {
    ...{ relay, user, steps, setupFlags: ['--hooks'] },
    files,
    launch([claude], home) {
      for (const folder of ['bin', 'blog']) mkdirSync(join(home, folder))
      symlinkSync(claude, join(home, 'bin/claude'))
      for (const folder of ['shop', 'blog']) {
        const git = (...args) => execFileSync('git', args, { cwd: join(home, folder), env: { PATH: '/usr/bin:/bin' } })
        git('init', '-q')
        git('-c', 'user.name=Ada', '-c', 'user.email=ada@example.com', 'commit', '-q', '--allow-empty', '-m', 'First')
      }
      const serve = ['launcher', 'serve', '--allow', '.', '--allow', '../blog']
      return [
        'env',
        `PATH=${home}/bin:${process.cwd()}/tests/support/bin:/usr/bin:/bin`,
        process.execPath,
        cliProgram,
        ...serve,
      ]
    },
  })
  const open = (command) => desk.tmux('new-window', '-c', desk.cwd, `${desk.home}/bin/${command}`)
  const runIds = async () => (await user.get('/runs')).body.items.map(({ id }) => id)
  return { ...desk, user, open, runIds, app: launchFrom(user) }
}

test('a task is started, asks, is ended, is continued as the same run, and opens in a terminal', async () => {
  const write = (body) => ({
    tool: 'Write',
    args: { file_path: `${/\/tmp\/[^"\\ ]+\/shop/.exec(body)[0]}/shed`, content: 'blue' },
  })
  const claude = await start(
    [write, () => new Promise(() => {}), { say: 'It is blue.' }, { say: 'Still blue.' }],
    manual,
  )
  const { app, user, turns } = claude
  const task = `/exit -p "it's" $(touch hacked)\nPaint the shed`
  const launch = await app.start(task)
  expect(launch).toMatchObject({ state: 'started', error: null })
  const { runId } = launch

  const prompt = await claude.nextQuestion()
  expect(prompt).toMatchObject({ run: { id: runId }, permission: { tool: 'Write' } })
  expect(turns[0]).toContain(JSON.stringify(task).slice(1, -1))
  expect(turns[0]).not.toMatch(/# Background Session[^#]*(commit|push)/i)
  await user.post(`/questions/${prompt.id}/answer`, { choices: [0] })
  await expect.poll(() => turns.length, patiently).toBe(2)
  expect(['shed', 'hacked'].map((name) => existsSync(join(claude.cwd, name)))).toEqual([true, false])

  expect(await app.resume(runId, 'Too early')).toMatchObject({ state: 'failed', cause: 'still_open' })
  expect(await app.end(runId)).toBeNull()
  await app.shows(runId, { state: 'ended', stall: null })

  expect(await app.resume(runId, '-x Which colour?')).toMatchObject({ state: 'started', runId, error: null })
  await app.shows(runId, { state: 'idle', lastUpdate: 'It is blue.' })
  expect(turns[2]).toMatch(/Paint the shed.*-x Which colour\?/s)
  expect(await app.resume(runId, 'And now?')).toMatchObject({ state: 'started', runId, error: null })
  await app.shows(runId, { state: 'idle', lastUpdate: 'Still blue.' })
  expect(await claude.runIds()).toEqual([runId])

  claude.open((await app.ofRun(runId)).terminal)
  await claude.shows('Still blue.')
})

test("a terminal's conversation is continued only once it is closed, and never as a copy", async () => {
  const claude = await start([{ say: 'Hello there.' }, { say: 'Welcome back.' }])
  const { app, turns } = claude
  await app.online()
  claude.open('claude Greetings')
  await claude.shows('Hello there.')
  const [runId] = await claude.runIds()
  expect(await app.resume(runId, 'Go on')).toMatchObject({ state: 'failed', cause: 'still_open', prompt: 'Go on' })

  await claude.submit('/exit')
  await app.shows(runId, { state: 'ended' })
  expect(await app.resume(runId, 'Go on')).toMatchObject({ state: 'started', runId, error: null })
  await app.shows(runId, { lastUpdate: 'Welcome back.' })
  expect(turns[1]).toMatch(/Greetings.*Go on/s)
  expect(turns[1]).not.toMatch(/# Background Session[^#]*(commit|push)/i)
  expect(await claude.runIds()).toEqual([runId])
})

test('a task in a worktree is continued there, and a folder is never marked as trusted', async () => {
  const claude = await start([{ say: 'Ready.' }, { say: 'Again.' }])
  const { app, turns } = claude
  const { runId } = await app.start('Look around', { worktree: true })
  const inWorktree = { directory: expect.stringContaining('/shop/.worktrees/beckon-') }
  await app.shows(runId, { lastUpdate: 'Ready.', ...inWorktree })
  expect(turns[0]).not.toMatch(/# Background Session[^#]*(commit|push)/i)
  await app.end(runId)
  expect(await app.resume(runId, 'Once more')).toMatchObject({ state: 'started', runId, error: null })
  await app.shows(runId, { lastUpdate: 'Again.', ...inWorktree })

  const untrusted = await app.start('Look around', { folder: join(claude.home, 'blog'), worktree: true })
  expect(untrusted).toMatchObject({ state: 'failed', cause: 'untrusted_folder' })
  expect(untrusted.error).not.toContain('.worktrees')
  expect(readdirSync(join(claude.home, 'blog/.worktrees'))).toEqual(['.gitignore'])
  expect(await claude.runIds()).toEqual([runId])
})
