import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createClient, systemClock } from '@beckon/client'
import { expect, onTestFinished, test, vi } from 'vitest'
import { writeLogin } from '../../apps/cli/src/connection/index.ts'
import { launcherPaths, machineId, writeRecord } from '../../apps/cli/src/launcher/files.ts'
import { launch } from '../../apps/cli/src/launcher/launching.ts'
import { startRelay } from '../../apps/relay/src/testing/relay.ts'
import { startCli, variablesFor } from '../support/cli.ts'
import { launchFrom } from '../support/launcher.ts'
import { playClaude } from '../support/played-claude.ts'

const tenMinutes = 600_000
const patiently = { timeout: 30_000 }

/** A machine on which `~/shop` may be allowed, and whose Claude Code has Beckon's hooks. */
async function scene() {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  await ada.patch('/settings', { remoteMode: true })
  const login = variablesFor(relay, ada)
  const path = (name) => join(login.HOME, name)
  const env = { ...login, PATH: `${path('bin')}:${process.cwd()}/tests/support/bin:/usr/bin:/bin` }
  for (const folder of ['shop/src', 'shop-keys', '.claude']) mkdirSync(path(folder), { recursive: true })
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'beckon hook claude-code' }] }] }
  writeFileSync(path('.claude/settings.json'), JSON.stringify({ hooks }))
  const recordOf = ({ id }) => path(`.beckon/launcher/launches/${id}.json`)
  const entryOf = (one) => (existsSync(recordOf(one)) ? JSON.parse(readFileSync(recordOf(one), 'utf8')) : {})
  return {
    ...{ relay, ada, env, path, entryOf },
    claude: playClaude(path('bin')),
    app: launchFrom(ada),
    serve: () => startCli(['launcher', 'serve', '--allow', 'shop'], { env }),
    finished: (one) => expect.poll(() => entryOf(one).isFinished, patiently).toBe(true),
  }
}

/** The same, with the test in the launcher's place. `between` sees each reply before the worker does. */
async function workerScene(between = async (_url) => {}) {
  const made = await scene()
  const { relay, ada, env, path, app } = made
  const environment = { home: env.HOME, directory: env.HOME, platform: 'linux', variables: env }
  const { token } = ada.agent
  const clock = { ...systemClock, after: (ms, callback) => systemClock.after(ms > 100 ? ms : 0, callback) }
  const transport = async (url, request) => fetch(url, request).finally(() => between(url))
  const connection = { url: relay.url, token, client: createClient({ url: relay.url, token, clock, transport }) }
  const described = { name: 'desk', folders: [path('shop')], clients: ['claude-code'] }
  const watch = () => ada.agent.post(`/machines/${machineId(environment, token)}/watch`, described)
  await watch()
  const work = (request) => launch({ environment, connection, folders: () => described.folders }, request.id, request)
  async function start(more = {}, prompt = 'Paint the shed') {
    const asked = await app.request(prompt, more)
    const request = (await watch()).body.requests.find(({ id }) => id === asked.id)
    await work(request)
    return { ...(await app.read(asked)), again: () => work(request) }
  }
  return { ...made, start }
}

test('the machine refuses what its own list does not allow, after following links', async () => {
  const { path, claude, start } = await workerScene()
  symlinkSync(path('shop-keys'), path('shop/link'))
  for (const folder of ['/', 'shop', path('shop-keys'), `${path('shop')}/..`, path('shop/link'), path('shop/gone')]) {
    expect(await start({ folder }), folder).toMatchObject({ state: 'failed', cause: 'folder_not_allowed' })
  }
  for (const client of ['/bin/sh', 'cursor', 'claude-code --yolo']) {
    expect(await start({ client }), client).toMatchObject({ cause: 'no_client', prompt: 'Paint the shed' })
  }
  expect(await start({ worktree: true })).toMatchObject({ cause: 'no_repository' })
  mkdirSync(path('.git'))
  writeFileSync(path('.git/HEAD'), 'ref: refs/heads/main\n')
  expect(await start({ worktree: true }), 'the repository is wider').toMatchObject({ cause: 'folder_not_allowed' })
  expect(claude.calls('--bg')).toEqual([])
})

test('the task is only ever text, and a request that comes again starts nothing', async () => {
  const { path, claude, start } = await workerScene()
  const text = `--dangerously-skip-permissions "it's" $(touch a)\n\`touch b\``
  const started = await start({ folder: path('shop/src') }, text)
  expect(started.state).toBe('started')
  await started.again()
  await start({}, ' !rm -r .')
  const args = ['--bg', '--settings', '{"worktree":{"bgIsolation":"none"}}']
  expect(claude.calls('--bg')).toEqual([
    { args, prompt: `Task:\n${text}`, cwd: path('shop/src') },
    { args, prompt: 'Task:\n !rm -r .', cwd: path('shop') },
  ])
  expect(claude.calls('stop')).toEqual([])
})

test('without hooks nothing starts, and an agent whose hooks stay silent is ended', async () => {
  const { path, claude, start } = await workerScene()
  claude.silence()
  expect(await start()).toMatchObject({ cause: 'no_hooks', error: expect.stringContaining('was ended') })
  expect(claude.calls('stop')).toHaveLength(1)

  mkdirSync(path('shop/.claude'))
  writeFileSync(path('shop/.claude/settings.json'), '{"disableAllHooks": true}')
  expect(await start()).toMatchObject({ cause: 'no_hooks', error: expect.stringContaining('disableAllHooks') })
  rmSync(path('.claude/settings.json'))
  expect(await start()).toMatchObject({ cause: 'no_hooks', error: expect.stringContaining('--hooks') })
  expect(claude.calls('--bg')).toHaveLength(1)
})

test.each([1, 2])("a machine that sleeps with the relay's consent in hand starts nothing: take %i", async (nth) => {
  let takes = 0
  onTestFinished(() => void vi.useRealTimers())
  const { claude, start } = await workerScene(async (url) => {
    if (url.endsWith('/take') && ++takes === nth) vi.setSystemTime(Date.now() + tenMinutes)
  })
  expect((await start()).state).not.toBe('started')
  expect([takes, claude.calls('--bg')]).toEqual([nth, []])
})

test('a launcher that slept with the request in hand starts nothing, and a client that was too slow is ended', async () => {
  const { relay, claude, app, serve, finished } = await scene()
  const { child } = serve()
  const release = claude.hold('--bg')
  const slow = await app.request('Too slow')
  await claude.wasCalled('--bg')
  child.kill('SIGSTOP')
  const slept = await app.request('Too late')
  relay.clock.advance(tenMinutes)
  expect(await app.settled(slept)).toMatchObject({ cause: 'expired', prompt: 'Too late' })
  child.kill('SIGCONT')
  release()
  await finished(slow)
  expect(await app.read(slow)).toMatchObject({ cause: 'expired' })
  expect(await app.start('In time')).toMatchObject({ state: 'started' })
  expect(claude.calls('--bg').map(({ prompt }) => prompt)).toEqual(['Too slow', 'In time'])
  expect(claude.calls('stop')).toHaveLength(1)
})

test.each(['the launcher', 'the launcher and its worker'])(
  'a launch starts once and can be ended, after a restart of the relay and the death of %s before it said so',
  async (killed) => {
    const { relay, claude, app, serve, entryOf } = await scene()
    const first = serve()
    const release = claude.hold('--bg')
    const asked = await app.request('Paint the shed')
    await claude.wasCalled('--bg')
    first.child.kill('SIGKILL')
    if (killed.endsWith('worker')) process.kill(entryOf(asked).pid, 'SIGKILL')
    await relay.restart()
    const second = serve()
    await expect.poll(() => second.output.stderr, patiently).toContain('the launcher serves')
    release()

    const { state, runId } = await app.settled(asked)
    expect([state, claude.calls('--bg').length, claude.calls('stop').length]).toEqual(['started', 1, 0])
    expect(await app.end(runId)).toBeNull()
    await app.shows(runId, { state: 'ended', stall: null })
    expect(claude.calls('stop')).toHaveLength(1)
  },
)

test('once its token is revoked, the launcher ends the agents that nobody can see any more', async () => {
  const { ada, claude, app, serve } = await scene()
  serve()
  expect(await app.start('Paint the shed')).toMatchObject({ state: 'started' })
  await ada.agent.delete('/tokens/current')
  await claude.wasCalled('stop')
})

test('an agent that cannot be ended after its token is revoked is named in the log', async () => {
  const { ada, claude, app, serve } = await scene()
  const { output } = serve()
  await app.start('Paint the shed')
  claude.fail('stop')
  await ada.agent.delete('/tokens/current')
  await expect.poll(() => output.stderr).toMatch(/agent in \S+shop goes on.*supervisor does not answer/)
})

test('an agent that cannot be ended with the last folder is named, and stays in the app', async () => {
  const { env, path, claude, app } = await scene()
  writeRecord(launcherPaths({ home: env.HOME }).settings, { folders: [path('shop')], variables: { PATH: env.PATH } })
  startCli(['launcher', 'serve'], { env })
  const { runId } = await app.start('Paint the shed')
  claude.fail('stop')
  const { status, stdout } = await startCli(['launcher', 'remove', 'shop'], { env }).done
  expect(status).toBe(1)
  expect(stdout).toMatch(/agent in ~\/shop goes on.*supervisor does not answer/)
  await app.shows(runId, { live: true, state: 'working', controls: ['pause', 'resume', 'stop'] })
})

test('a new login ends the agents of the earlier one, which the app could no longer end, and the machine is listed once', async () => {
  const { relay, ada, env, path, claude, app } = await scene()
  const logIn = ({ token }) => writeLogin(path('.beckon/login.json'), { url: relay.url, token })
  await logIn(ada.agent)
  startCli(['launcher', 'serve', '--allow', 'shop'], { env: { HOME: env.HOME, PATH: env.PATH } })
  const { runId, machineId: earlier } = await app.start('Paint the shed')
  const { output } = startCli(['login', relay.url], { env: { HOME: env.HOME } })
  await expect.poll(() => output.stderr, patiently).toContain('A new login ends them')

  await logIn(await relay.addToken(ada))
  // It ends the held request, as any request does.
  await app.request('Elsewhere', { folder: '/' })
  await claude.wasCalled('stop')
  await expect.poll(() => existsSync(path(`.beckon/launcher/agents/${runId}`)), patiently).toBe(false)
  await expect.poll(async () => (await app.machines()).map(({ id }) => id === earlier), patiently).toEqual([false])
  expect(await app.start('Paint it again')).toMatchObject({ state: 'started' })
  expect(claude.calls('stop')).toHaveLength(1)
})

test('with no folder, or one that is none, it does not run', async () => {
  const { env, app } = await scene()
  for (const flags of [[], ['--allow', 'nowhere'], ['--allow', ''], ['--alow', 'shop']]) {
    expect((await startCli(['launcher', 'serve', ...flags], { env }).done).status, String(flags)).toBe(2)
  }
  expect(await app.machines()).toEqual([])
})
