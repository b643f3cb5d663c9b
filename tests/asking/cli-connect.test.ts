import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test, vi } from 'vitest'
import { asToken } from '../support/api.ts'
import { runCli, startProgram, temporaryHome, variablesFor } from '../support/cli.ts'
import { freePort } from '../support/ports.ts'
import { launchRelay } from '../support/relay-process.ts'

const relay = await launchRelay()
const ada = await relay.addUser('ada')
afterAll(() => relay.remove())

const shownCode = ({ output }) => vi.waitUntil(() => /^ {4}(\S+)$/m.exec(output.stdout)?.[1], { timeout: 60_000 })
const loginFile = ({ HOME }) => join(HOME, '.beckon/login.json')
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'))

test("the app's one line logs in and sets up a client that outlasts the npx cache, and logout revokes", async () => {
  const env = { HOME: temporaryHome() }
  mkdirSync(join(env.HOME, '.cursor'))
  const { version } = (await ada.get('/relay')).body
  const line = ['-y', '--allow-remote=all', `${relay.url}/beckon.tgz#${version}`, 'login', relay.url, '--setup']
  // With the relay as its registry, npm could fetch no dependency even if the package had one.
  const npm = { PATH: process.env.PATH, npm_config_registry: relay.url, npm_config_update_notifier: 'false' }
  const login = startProgram('npx', line, { env: { ...env, ...npm } })
  await ada.post('/device/approve', { code: await shownCode(login) })
  expect(await login.done).toMatchObject({ status: 0, stdout: expect.stringMatching(/Logged in .* as ada/) })
  expect(statSync(loginFile(env)).mode & 0o777).toBe(0o600)
  const agent = asToken(relay.url, readJson(loginFile(env)).token)
  expect(login.output.stdout).not.toContain(agent.token)

  rmSync(join(env.HOME, '.npm'), { recursive: true })
  const { command, args } = readJson(join(env.HOME, '.cursor/mcp.json')).mcpServers.beckon
  const doctor = await startProgram(command, [args[0], 'doctor'], { env }).done
  expect(doctor.stdout).toContain('Cursor: the entry in ~/.cursor/mcp.json starts and lists both tools')
  expect(doctor.stdout).toMatch(/warn +Channels: none.*\n +Fix: /)
  expect(doctor.status).toBe(0)

  expect((await runCli(['logout'], { env })).status).toBe(0)
  expect(existsSync(loginFile(env))).toBe(false)
  expect((await agent.get('/agent')).status).toBe(401)
})

test('logout keeps a token that it could not revoke, unless forced', async () => {
  const env = { HOME: temporaryHome() }
  mkdirSync(join(env.HOME, '.beckon'))
  writeFileSync(loginFile(env), JSON.stringify({ url: `http://127.0.0.1:${await freePort()}`, token: 'x' }))
  expect(await runCli(['logout'], { env })).toMatchObject({ status: 1, stderr: expect.stringContaining('--force') })
  expect((await runCli(['logout', '--force'], { env })).stdout).toContain('NOT revoked')
  expect(existsSync(loginFile(env))).toBe(false)
})

test("doctor names a fix for each fault, and does not run a project's own command", async () => {
  const env = { ...variablesFor(relay, ada), BECKON_TOKEN: 'revoked' }
  const write = (name, config) => writeFileSync(join(env.HOME, name), JSON.stringify(config))
  await runCli(['setup', 'gemini'], { env })
  const gemini = readJson(join(env.HOME, '.gemini/settings.json'))
  gemini.mcpServers.beckon.timeout = 30_000
  write('.gemini/settings.json', gemini)
  write('.claude.json', { mcpServers: { beckon: { command: process.execPath, args: ['/gone/beckon.js', 'mcp'] } } })
  write('.mcp.json', { mcpServers: { beckon: { command: '/bin/sh', args: ['-c', '> ran'] } } })
  mkdirSync(join(env.HOME, '.codex'))
  writeFileSync(join(env.HOME, '.codex/config.toml'), 'a = 1\nb =\n')

  const { status, stdout } = await runCli(['doctor'], { env })
  expect(stdout).toMatch(/fail +Token: .*\n +Fix: Run `beckon login /)
  expect(stdout).toMatch(/fail +Claude Code: .*Cannot find module.*\n +Fix: Run `beckon setup claude-code`/)
  expect(stdout).toMatch(/fail +Codex: .* at line 2/)
  expect(stdout).toMatch(/fail +Gemini CLI: a call waits 86100 s, but is cut off at 30 s/)
  expect(stdout).toContain('so it was not started')
  expect(existsSync(join(env.HOME, 'ran'))).toBe(false)
  expect(status).toBe(1)
})

test('doctor notices a hook whose program has gone, and its fix mends it', async () => {
  const env = variablesFor(relay, ada)
  await runCli(['setup', 'codex', '--hooks'], { env })
  const file = join(env.HOME, '.codex/hooks.json')
  writeFileSync(file, readFileSync(file, 'utf8').replace('/cli/beckon.js', '/gone/beckon.js'))
  expect((await runCli(['doctor'], { env })).stdout).toMatch(
    /warn +Codex: the hooks .*\n +Fix: Run `beckon setup codex`/,
  )
  await runCli(['setup', 'codex'], { env })
  expect((await runCli(['doctor'], { env })).stdout).toMatch(/ok +Codex: the hooks .* run the same program/)
})

test("doctor gives the relay's reason for a channel that fails", async () => {
  const bob = await relay.addUser('bob')
  const url = `http://127.0.0.1:${await freePort()}/hook`
  const channel = (await bob.post('/channels', { kind: 'webhook', url })).body
  await bob.post(`/channels/${channel.id}/test`)
  const health = async () => (await bob.agent.get('/agent/channels')).body.items[0]
  await expect.poll(health).toMatchObject({ state: 'failing' })
  const { status, stdout } = await runCli(['doctor'], { env: variablesFor(relay, bob) })
  expect(stdout).toContain(`(webhook) is failing.\n      Fix: ${(await health()).problem}`)
  expect(status).toBe(1)
})

test('doctor reports a relay that is down', async () => {
  const env = { ...variablesFor(relay, ada), BECKON_URL: `http://127.0.0.1:${await freePort()}` }
  const stdout = expect.stringMatching(/fail +Relay: .*\n +Fix: .*ECONNREFUSED/)
  expect(await runCli(['doctor'], { env })).toMatchObject({ status: 1, stdout })
})
