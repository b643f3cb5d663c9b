import { copyFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { startServer } from '../support/deployment.ts'
import { openQuestion, startShim } from '../support/mcp.ts'
import { launchRelay, password, relayProgram, runProgram } from '../support/relay-process.ts'

let relay: Awaited<ReturnType<typeof launchRelay>>
beforeAll(async () => {
  relay = await launchRelay()
})
afterAll(() => relay.remove())

function freshHome() {
  const home = mkdtempSync(join(tmpdir(), 'beckon-serve-'))
  onTestFinished(() => rmSync(home, { recursive: true, force: true }))
  const command = (args, { env = {}, input = '' } = {}) =>
    runProgram(relayProgram, args, { env: { HOME: home, ...env }, cwd: home, input })
  return { home, command }
}

test('the first start prints a set-up link, with no QR code on loopback, and writes a commented file', () => {
  expect(relay.output).toContain(`${relay.url}/setup#`)
  expect(relay.output).not.toContain('█')
  const [, file] = /Settings +(.+)/.exec(relay.output)
  expect(file.startsWith(relay.home)).toBe(true)
  expect(readFileSync(file, 'utf8')).toContain('// "port": 7337')
})

test('on SIGTERM it releases polls and streams and exits, and a waiting agent carries on after the restart', async () => {
  const ada = await relay.addUser('ada', { admin: true })
  const agent = await startShim({ url: relay.url, token: ada.agent.token })
  onTestFinished(agent.close)
  const result = agent.ask({ message: 'Still there?' })
  const { id } = await openQuestion(ada, 'Still there?')
  const poll = ada.agent.get(`/questions/${id}?wait=60`)
  const stream = await ada.events()
  await ada.patch('/settings', { vibrate: false })
  await expect.poll(() => stream.events).toContainEqual({ type: 'settings' })

  expect(await relay.kill('SIGTERM')).toBe(0)
  expect((await poll).body.state).toBe('open')
  await expect.poll(() => stream.ended).toBe(true)
  expect(existsSync(join(relay.env.BECKON_DATA_DIR, 'beckon.db-wal')), 'the database was closed').toBe(false)
  expect(relay.output).not.toContain('"route"')

  relay.output = ''
  await relay.start()
  expect(relay.output).not.toContain('/setup')
  await ada.post(`/questions/${id}/answer`, { text: 'Yes, go on' })
  expect((await result).text).toContain('Yes, go on')
})

test.each([
  ['a port in use', () => ['serve', '--port', `${relay.port}`], /Port \d+ on 127.0.0.1 is already in use.*--port/],
  [
    'a directory that cannot be made',
    () => ['serve', '--port', '0', '--data-dir', '/dev/null/data'],
    /Cannot write to.*--data-dir/,
  ],
  ['a directory under /proc', () => ['serve', '--port', '0', '--data-dir', '/proc/beckon/data'], /Cannot write to/],
  [
    'a missing file of settings',
    () => ['token', 'create', '--user', 'ada', '--config', 'absent'],
    /Cannot read .*absent/,
  ],
])('%s gives one line and a non-zero exit', async (_, args, message) => {
  const { status, stdout, stderr } = await freshHome().command(args())
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' })
  expect(stderr).toMatch(/^beckon-relay: [^\n]+\n$/)
  expect(stderr).toMatch(message)
})

test('admin commands and the relay can start together on a fresh directory', async () => {
  const { home, command } = freshHome()
  const adding = ['ada', 'lin'].map((name) => command(['user', 'add', name, '--password-stdin'], { input: password }))
  const args = [relayProgram, 'serve', '--port', '0', '--log-format', 'text']
  const server = await startServer(process.execPath, args, { env: { HOME: home }, cwd: home })
  onTestFinished(server.stop)
  expect(await Promise.all(adding)).toMatchObject([{ status: 0 }, { status: 0 }])
  expect((await fetch(`${server.url}/healthz`)).status).toBe(200)
  await server.stop()
  await expect.poll(() => server.output).toMatch(/^\[\d\d:\d\d:\d\d\] INFO: stopped$/m)
})

test('an admin command that finds no database says where it looked, and leaves none there', async () => {
  const { home, command } = freshHome()
  const { status, stderr } = await command(['user', 'list'])
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining(`There is no database in ${home}`) })
  expect(readdirSync(home)).toEqual([])
})

test('`config` shows each value with its source, and hides secrets', async () => {
  const { home, command } = freshHome()
  writeFileSync(join(home, 'config.jsonc'), '{\n"database_url": "postgres://ada:hunter2@db/beckon"\n}')
  const { stdout } = await command(['config', '--port', '1'], { env: { BECKON_QUOTAS: 'off' } })
  for (const row of [/^port +1 +--port$/m, /^quotas +off +BECKON_QUOTAS$/m, /^database_url +\(hidden\) .*jsonc:2$/m]) {
    expect(stdout).toMatch(row)
  }
  expect(stdout).not.toContain('hunter2')
})

test("`import` works on the old tool's config.jsonc in the working directory, and leaves that file alone", async () => {
  const { home, command } = freshHome()
  const fixture = 'tests/fixtures/intervention-agent.jsonc'
  const added = await command(['user', 'add', 'ada', '--password-stdin'], { input: password })
  expect(added.stderr).toContain(`Made a new database in ${home}`)
  copyFileSync(fixture, join(home, 'config.jsonc'))
  const { stdout, stderr } = await command(['import', 'config.jsonc', '--user', 'ada'], { env: { BECKON_HOST: '::1' } })
  expect(stdout, stderr).toMatch(/^network_security\.blocked_ips +carried over/m)
  expect(stdout).toMatch(/^feedback\.auto_resubmit_timeout +not needed/m)
  expect(stdout).toMatch(/Warning: BECKON_HOST is set/)
  expect(readFileSync(join(home, 'config.jsonc'), 'utf8')).toBe(readFileSync(fixture, 'utf8'))

  rmSync(join(home, 'config.jsonc'))
  expect((await command(['config'])).stdout).toMatch(/^blocked_ips +10\.0\.0\.9 /m)
})
