import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { createServer as createHttpServer } from 'node:http'
import { createServer } from 'node:net'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { openPage } from '../support/browser.ts'
import { createDesk, systemctl } from '../support/desk.ts'
import { startShim } from '../support/mcp.ts'
import { freePort } from '../support/ports.ts'
import { startProgramClock } from '../support/program-clock.ts'
import { password, relayProgram } from '../support/relay-process.ts'

/** The shim as `up` wrote it into Claude Code's config, with only the variables that a strict client passes on. */
async function restartClient(desk) {
  const { args } = JSON.parse(desk.read('.claude.json')).mcpServers.beckon
  const shim = await startShim({ program: args[0], env: { HOME: desk.home, PATH: desk.bin } })
  onTestFinished(() => shim.close())
  return shim
}

async function answer(page, text) {
  await page.getByRole('textbox').fill(text)
  await page.getByRole('button', { name: 'Send', exact: true }).click()
}

const beckon = (desk, ...args) => spawnSync('beckon', args, { env: desk.env, cwd: desk.home, encoding: 'utf8' })
const starts = (desk) => desk.read('.beckon/relay.log').match(/Beckon is listening/g).length

test('four actions lead to an answer, and after the relay is killed the next question still arrives', async () => {
  const desk = await createDesk({ standIns: { systemctl, 'xdg-open': '' }, variables: { DISPLAY: ':9' } })
  const terminal = desk.terminal(`npm start -- --port ${desk.port}`)
  await expect.poll(() => desk.calls('xdg-open'), { timeout: 60_000 }).toHaveLength(1)
  const page = await openPage(desk, { path: desk.calls('xdg-open')[0], size: 'desktop' })
  await page.getByLabel('Name').fill('ada')
  await page.getByLabel('Password', { exact: true }).fill(password)
  await page.keyboard.press('Enter')

  await page.getByText('say yes in the terminal').waitFor()
  await page.getByText('For Docker, or an agent on another machine').click()
  await page.getByText('--setup --hooks').waitFor()
  await terminal.shows('Go ahead?')
  expect(terminal.screen()).toMatch(/systemd user unit.*Log this machine in as ada.*~\/\.claude\.json.*same OS user/s)
  expect(terminal.screen()).toMatch(/on for new users, hooks send your relay.*Go ahead/s)
  expect(existsSync(desk.path('.beckon'))).toBe(false)
  terminal.type('y\n')
  expect(await terminal.done).toBe(0)
  expect(terminal.screen()).toContain('Restart your client')
  expect(desk.read('.claude/settings.json')).toContain('PermissionRequest')
  expect(desk.read('.claude/CLAUDE.md')).toContain('interactive_feedback')
  expect(desk.calls('systemctl')).toContain('--user start beckon-relay.service')
  for (const file of ['.claude.json', '.claude/settings.json', '.beckon/relay.json', '.local/bin/beckon']) {
    expect(desk.read(file)).not.toContain(process.cwd())
  }

  await page.locator('summary', { hasText: 'Connect an agent' }).getByText('Done').waitFor()
  const first = (await restartClient(desk)).ask({ message: 'Which colour?' })
  await page.getByText('Which colour?').first().click()
  await answer(page, 'Sky blue')
  expect((await first).text).toContain('Sky blue')

  const before = desk.snapshot()
  const { pid } = await desk.status()
  expect((await desk.relay(['up'])).stdout).toContain('Nothing needs to change.')
  expect(desk.snapshot()).toEqual(before)

  // As after a reboot with no service manager: no app is open, and three agents ask at once.
  await page.goto('about:blank')
  desk.standIn('systemctl', 'exit 1')
  const shims = await Promise.all([1, 2, 3].map(() => restartClient(desk)))
  const opened = desk.calls('xdg-open').length
  rmSync(desk.path('.beckon/browser.opened'), { force: true })
  process.kill(pid, 'SIGKILL')
  const asked = shims.map((shim) => shim.ask({ message: 'Still there?' }))
  for (const call of asked) call.catch(() => {})
  await expect.poll(() => desk.calls('xdg-open')[opened], { timeout: 60_000 }).toContain(`${desk.url}/q/`)
  await page.goto(desk.calls('xdg-open')[opened])
  await answer(page, 'Still here')
  expect((await Promise.race(asked)).text).toContain('Still here')
  expect(starts(desk)).toBe(2)
  expect(desk.read('.beckon/relay.log')).not.toContain('beckon-relay:')

  expect((await desk.relay(['down'])).status).toBe(0)
  expect(await desk.status()).toMatchObject({ running: false, pid: null, url: desk.url })
  expect(existsSync(desk.path('.config/systemd/user/beckon-relay.service'))).toBe(false)
  expect(beckon(desk, 'remote').stderr).toContain('`beckon-relay up` starts it')
})

test('after a no, `npm start` goes on serving and has touched no client', async () => {
  const desk = await createDesk({ standIns: { systemctl } })
  await desk.addUser('ada')
  const terminal = desk.terminal(`node scripts/start.js --port ${desk.port}`)
  await terminal.shows('Go ahead?')
  terminal.type('\nn\n')
  await terminal.shows('until you press Ctrl+C')
  expect((await fetch(`${desk.url}/healthz`)).status).toBe(200)
  terminal.type('\x03')
  expect(await terminal.done).toBe(0)
  expect(Object.keys(desk.snapshot()).filter((file) => !file.includes('beckon-relay/'))).toEqual([])
})

test('each bad start gets one line, and running `up` again completes it', async () => {
  const desk = await createDesk()
  const failure = (text) => ({ status: 1, stderr: expect.stringMatching(new RegExp(`^beckon-relay: .*${text}.*\n$`)) })
  const stranger = createServer((socket) => socket.destroy()).listen(desk.port, '127.0.0.1')
  await once(stranger, 'listening')
  expect(await desk.up()).toMatchObject(failure('already in use'))
  await once(stranger.close(), 'close')
  expect(await desk.relay(['up', '--port', String(desk.port)])).toMatchObject(failure('add --yes'))
  expect(desk.snapshot()).toEqual({})

  desk.write('.local/bin', 'a file, where a folder must be')
  expect(await desk.up()).toMatchObject(failure('Cannot write .*/.local/bin/beckon'))
  rmSync(desk.path('.local/bin'))

  const terminal = desk.terminal(`node ${relayProgram} up --yes --port ${desk.port}`)
  await terminal.shows('/setup#')
  terminal.type('\x03')
  expect(await terminal.done).toBe(130)
  expect(terminal.screen()).toContain('Interrupted. Run `beckon-relay up` again')

  await desk.addUser('ada')
  const adding = desk.terminal(`node ${relayProgram} user add lin`)
  for (const prompt of ['Choose a password', 'Type it again', 'password for ada']) await adding.answer(prompt, password)
  expect(await adding.done).toBe(0)
  expect(await desk.up()).toMatchObject(failure('--user NAME'))
  desk.write('.beckon/login.json', '{"url": "https://work.example", "token": "bk_other"}')
  expect(await desk.up('--user', 'lin')).toMatchObject({ status: 0, stdout: expect.stringContaining('ask lin') })
  expect(desk.read('.beckon/login.earlier.json')).toContain('bk_other')

  const moved = join(desk.bin, '../elsewhere')
  desk.write('../elsewhere/keep', '')
  symlinkSync(process.execPath, join(moved, 'node'))
  rmSync(join(desk.bin, 'node'))
  desk.env.PATH += `:${moved}`
  expect((await desk.status()).problems).toEqual([expect.stringContaining('Node is no longer at')])
  expect(beckon(desk, 'doctor').stdout).toContain('which is gone')
  // The kept copy mends itself, with no clone.
  expect(spawnSync('beckon-relay', ['up', '--yes'], { env: desk.env, cwd: desk.home }).status).toBe(0)
  expect(await desk.status()).toMatchObject({ running: true, url: desk.url, problems: [] })
  expect(desk.read('.claude.json')).toContain(join(moved, 'node'))
})

test('`up` does not migrate the data under an older relay that holds the port', async () => {
  const desk = await createDesk()
  const other = createHttpServer((_request, response) => response.end('{"status": "ok"}')).listen(
    desk.port,
    '127.0.0.1',
  )
  onTestFinished(() => void other.close())
  await once(other, 'listening')
  const released = readFileSync('tests/fixtures/stored-formats/format-1/beckon.db')
  desk.write('data/beckon.db', released)
  expect((await desk.up('--data-dir', desk.path('data'))).stderr).toContain('a relay that `up` did not start')
  expect(readFileSync(desk.path('data/beckon.db')).equals(released)).toBe(true)
})

test('after the port is edited by hand, waking the relay gives up at once, and so never locks `up` out', async () => {
  const desk = await createDesk()
  await desk.addUser('ada')
  await desk.up()
  const [file, port] = ['.config/beckon-relay/config.jsonc', await freePort()]
  desk.write(file, desk.read(file).replace(String(desk.port), String(port)))
  process.kill((await desk.status()).pid, 'SIGKILL')
  const woken = await desk.relay(['wake'])
  expect(woken.stderr).toContain(`settings now name http://127.0.0.1:${port}. Run \`beckon-relay up\` again`)
  expect((await desk.relay(['up', '--yes'])).status).toBe(0)
  expect(await desk.status()).toMatchObject({ running: true, url: `http://127.0.0.1:${port}`, problems: [] })
})

test('`status` names a copy that is gone, and `down` the file of settings that brings the relay back', async () => {
  const desk = await createDesk()
  desk.write('mine.jsonc', `{ "port": ${desk.port}, "data_dir": ${JSON.stringify(desk.path('mine'))} }`)
  const config = ['--config', desk.path('mine.jsonc')]
  await desk.relay(['user', 'add', 'ada', '--admin', '--password-stdin', ...config], { input: password })
  expect((await desk.relay(['up', '--yes', ...config, '--public-url', 'https://beckon.example'])).status).toBe(0)
  rmSync(desk.path('.beckon/agent'), { recursive: true })
  expect((await desk.status()).problems).toEqual([expect.stringContaining('`beckon` is no longer at')])
  expect((await desk.relay(['down'])).stdout).toContain(`\`beckon-relay up --config "${config[1]}"\` brings it back`)
  expect((await desk.relay(['up', '--yes', ...config, '--quotas', 'off'])).stderr).toContain('needs a person')
  expect(await desk.relay(['up', '--yes', ...config])).toMatchObject({ status: 0 })
})

test('a change that needs a person is refused before the database is upgraded under an older relay', async () => {
  const desk = await createDesk()
  await desk.addUser('ada')
  await desk.up()
  desk.write('.beckon/relay/web/index.html', 'As an earlier release had it')
  // Without its last entry, the database is one that a command would back up and upgrade.
  new Sqlite(desk.path('.local/share/beckon-relay/beckon.db'))
    .exec('delete from __drizzle_migrations where created_at = (select max(created_at) from __drizzle_migrations)')
    .close()
  expect((await desk.up('--quotas', 'off')).stderr).toContain('Changing --quotas needs a person')
  expect(existsSync(desk.path('.local/share/beckon-relay/backups/before-migration-2.db'))).toBe(false)
})

test('an upgrade that is given up at a prompt leaves the database as the older relay needs it', async () => {
  const desk = await createDesk()
  await desk.addUser('ada')
  await desk.up()
  await desk.relay(['down'])
  desk.write('.beckon/relay/web/index.html', 'As an earlier release had it')
  const data = '.local/share/beckon-relay/beckon.db'
  for (const ending of ['-wal', '-shm']) rmSync(desk.path(data + ending), { force: true })
  desk.write(data, readFileSync('tests/fixtures/stored-formats/format-2/beckon.db'))
  const { credentials } = JSON.parse(readFileSync('tests/fixtures/stored-formats/format-2/contents.json', 'utf8'))
  desk.write('.beckon/login.json', JSON.stringify({ url: desk.url, token: credentials.ada.token }))
  const db = new Sqlite(desk.path(data))
  onTestFinished(() => void db.close())
  // Nothing is to be sent to the addresses that were stored with it.
  db.exec('delete from channels; delete from telegram_pairings; delete from telegram_bots')
  const column = (query) => db.prepare(query).pluck().all()
  const expectUnchanged = () => expect(column('select hash from __drizzle_migrations')).toHaveLength(2)
  const run = (flags) => desk.terminal(`node ${relayProgram} up ${flags}`)

  const declining = run('')
  await declining.answer('Go ahead?', 'n')
  expect(await declining.done).toBe(1)
  expectUnchanged()
  expect((await desk.up('--user', '林')).stderr).toContain('Changing --user needs a person')
  expectUnchanged()
  const leaving = run('--yes --quotas off')
  await leaving.answer('password for ada', 'a guess')
  await leaving.shows('wrong.\r\nTo change')
  leaving.type('\x03')
  expect(await leaving.done).toBe(130)
  expectUnchanged()

  const knowing = run('--yes --quotas off')
  await knowing.answer('password for ada', credentials.ada.password)
  expect(await knowing.done, knowing.screen()).toBe(0)
  expect(column("select detail from audit_entries where action = 'relay.changed'")).toEqual(['--quotas'])
})

test('a change that needs a person says so after a restore of format 1, which has no passkeys', async () => {
  const desk = await createDesk()
  await desk.addUser('ada')
  await desk.up()
  await desk.relay(['down'])
  desk.write('old.db', readFileSync('tests/fixtures/stored-formats/format-1/beckon.db'))
  expect(await desk.terminal(`node ${relayProgram} restore "${desk.path('old.db')}"`).done).toBe(0)
  expect((await desk.relay(['serve', '--quotas', 'off'])).stderr).toContain('Changing --quotas needs a person')
})

test("a newer release's relay is not replaced by one that cannot open its database", async () => {
  const desk = await createDesk()
  await desk.addUser('ada')
  const page = '.beckon/relay/web/index.html'
  desk.write(page, 'As a later release has it')
  new Sqlite(desk.path('.local/share/beckon-relay/beckon.db'))
    .exec("insert into __drizzle_migrations (hash, created_at) values ('later', 9999999999999)")
    .close()
  expect((await desk.up()).stderr).toContain('from a newer release')
  expect(desk.read(page)).toBe('As a later release has it')
})

test('a first question to any other relay that refuses connections does not wait out the outage, and names the command', async () => {
  const clock = await startProgramClock()
  const url = `http://127.0.0.1:${await freePort()}`
  const shim = await startShim({ url, token: 'bk_any', env: { ...clock.env, BECKON_WAIT_SECONDS: '600' } })
  onTestFinished(() => shim.close())
  // Once a call has been served, all of the shim is loaded, and only its timers are left to wait for.
  await clock.runUntil(shim.notify({ message: 'Anyone?' }))
  let result: unknown
  void shim.ask({ message: 'Anyone?' }).then((given) => (result = given))
  // The wait for a relay that has answered before is 120 s.
  await expect.poll(() => clock.advance(200).then(() => result), { timeout: 60_000, interval: 150 }).toBeDefined()
  expect(result).toMatchObject({ isError: true, text: expect.stringContaining('`beckon-relay up` starts it') })
})
