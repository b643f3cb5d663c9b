import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { withDaemon } from '../../apps/cli/src/clients/codex/daemon.ts'
import { launchRelay } from '../support/relay-process.ts'
import { startMachine } from './launching.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const start = async (steps) => startMachine('codex', { relay, user: await relay.addUser(`user${++users}`), steps })
const run = (cmd, more = {}) => ({ tool: 'exec_command', args: { cmd, ...more } })
const escalate = (cmd) => run(cmd, { sandbox_permissions: 'require_escalated', justification: 'May I?' })

test('nothing starts with untrusted hooks or in a folder that Codex does not know, and nothing is saved or left', async () => {
  const { app, home, turns, git, runIds } = await start([])
  const file = join(home, '.codex/config.toml')
  // With this setting, the daemon would save any repository in which a thread starts as trusted.
  const config = `sandbox_mode = "workspace-write"\n${readFileSync(file, 'utf8')}`
  writeFileSync(file, config)
  const inShop = { folder: join(home, 'shop'), worktree: true }
  expect(await app.start('Look', inShop)).toMatchObject({ state: 'failed', cause: 'untrusted_hooks', prompt: 'Look' })
  expect(git('branch', '--list', 'beckon-*') + git('status', '--short')).toBe('')
  const inBlog = { folder: join(home, 'blog') }
  expect(await app.start('Look', inBlog)).toMatchObject({ state: 'failed', cause: 'untrusted_folder' })
  expect([readFileSync(file, 'utf8'), turns, await runIds()]).toEqual([config, [], []])
})

test('in a worktree it outlives the launcher, is ended at a prompt, and is continued there', async () => {
  const codex = await start([escalate('touch never'), escalate('touch shed'), { say: 'Built.' }])
  const { app, user, cwd } = codex
  await codex.trustCodexHooks()
  const { runId, error } = await app.start('Build a shed', { folder: cwd, worktree: true })
  expect(error).toBeNull()
  const { run: place } = await codex.nextQuestion()
  expect(place).toMatchObject({ project: 'shop', branch: expect.stringMatching(/^beckon-/) })

  codex.restartLauncher()
  expect(await app.end(runId)).toBeNull()
  await app.shows(runId, { state: 'ended', stall: null, waiting: null })
  expect((await user.get('/questions?state=open')).body.items).toEqual([])

  expect(await app.resume(runId, 'Go on')).toMatchObject({ state: 'started', runId })
  await user.post(`/questions/${(await codex.nextQuestion()).id}/answer`, { choices: [0] })
  await app.shows(runId, { lastUpdate: 'Built.' })
  const made = ['never', 'shed'].map((name) => `.worktrees/${place.branch}/${name}`)
  expect([made.map(codex.has), codex.git('status', '--short')]).toEqual([[false, true], ''])
})

test("a terminal's session is continued only once it is closed, with the permissions of the settings", async () => {
  const codex = await start([{ say: 'Hello there.' }, { say: 'Welcome back.' }])
  const { app, turns } = codex
  await codex.trustCodexHooks()
  codex.open('codex --no-daemon --dangerously-bypass-approvals-and-sandbox Greetings')
  await codex.shows('Hello there.')
  const [runId] = await codex.runIds()
  expect(await app.resume(runId, 'Go on')).toMatchObject({ state: 'failed', cause: 'still_open', prompt: 'Go on' })

  await codex.submit('/quit')
  await app.shows(runId, { state: 'ended' })
  expect(await app.resume(runId, 'Go on')).toMatchObject({ state: 'started', runId })
  await app.shows(runId, { lastUpdate: 'Welcome back.' })
  const sandboxOf = (turn) =>
    turn
      .match(/`sandbox_mode` is `[\w-]+/g)
      .at(-1)
      .split('`')
      .at(-1)
  expect(turns.map(sandboxOf)).toEqual(['danger-full-access', 'workspace-write'])
})

test('an idle thread unloads once no question of its own is open, and is continued even if it was left archived', async () => {
  const questions = [{ title: 'Which database?', options: ['SQLite', 'PostgreSQL'] }]
  const codex = await start([
    { tool: 'request_user_input_async', args: { questions } },
    () => codex.nextQuestion().then(() => ({ say: 'I await your choice.' })),
    ...['Ready.', 'So be it.', 'Again.'].map((say) => ({ say })),
  ])
  const { app, user, cwd, home } = codex
  const file = join(home, '.codex/config.toml')
  writeFileSync(file, `thread_unload_delay_secs = 2\n${readFileSync(file, 'utf8')}`)
  await codex.trustCodexHooks()
  const asking = await app.start('Choose a database', { folder: cwd })
  await app.shows(asking.runId, { lastUpdate: 'I await your choice.' })
  const { runId } = await app.start('Look around', { folder: cwd })
  await app.shows(runId, { state: 'ended', waiting: { kind: 'turn_ended' } })

  const open = (await user.get('/questions?state=open')).body.items
  expect(open, 'the thread that has been idle for longer is kept').toHaveLength(1)
  await user.post(`/questions/${open[0].id}/answer`, { choices: [1] })
  await app.shows(asking.runId, { state: 'ended', lastUpdate: 'So be it.' })

  // As a power cut in the middle of End leaves it.
  const threadId = (await app.ofRun(runId)).terminal.split(' ').at(-1)
  await withDaemon({ home, variables: {} }, ({ call }) => call('thread/archive', { threadId }))
  expect(await app.resume(runId, 'Once more')).toMatchObject({ state: 'started', runId, error: null })
  await app.shows(runId, { lastUpdate: 'Again.' })
})
