import { readdirSync, readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { asToken } from '../support/api.ts'
import { expectAccessible, openPage } from '../support/browser.ts'
import { createDesk } from '../support/desk.ts'
import { freePort } from '../support/ports.ts'
import { startService } from '../support/push.ts'
import { cliProgram, launchRelay, password, relayProgram, runProgram } from '../support/relay-process.ts'
import { installTailscale, machineName } from '../support/tailscale.ts'

const step = (page, title) => page.locator('.first-steps > li', { has: page.getByText(title, { exact: true }) })

test('`up --phone` takes a free port of Tailscale that follows the relay, and signs a phone in, which the app leads to a test', async () => {
  const desk = await createDesk()
  await desk.addUser('ada')
  const without = await desk.up('--phone', '--outbound-allow', '127.0.0.1')
  expect(without).toMatchObject({ status: 1, stderr: expect.stringMatching(/not found.*Cloudflare/) })
  expect(without.stdout).toContain('To add Telegram')
  const tailscale = installTailscale(desk, { state: 'NeedsLogin' })
  expect((await desk.up('--phone')).stderr).toMatch(/^beckon-relay: Tailscale is logged out\. .*\n$/)

  tailscale.set({ state: 'Running' })
  expect((await desk.up('--phone')).status).toBe(0)
  const terminal = desk.terminal(`node ${relayProgram} up --phone`)
  await terminal.answer('Password for ada', password)
  expect(await terminal.done).toBe(0)
  const stdout = terminal.screen()
  expect(stdout).toMatch(/Nothing needs to change.*█/s)
  const changes = () => desk.calls('tailscale').filter((call) => !call.endsWith('--json'))
  expect(changes()).toEqual([`serve --bg --https=8443 ${desk.url}`])
  const publicUrl = `https://${machineName}:8443`
  expect(await (await fetch(`${desk.url}/api/v1/relay`)).json()).toMatchObject({ publicUrl })
  tailscale.set({ state: 'Stopped' })
  expect(await desk.status()).toMatchObject({ running: true, problems: [expect.stringContaining('not connected')] })

  const path = stdout
    .split(publicUrl)
    .find((rest) => rest.startsWith('/pair#'))
    .split('\r')[0]
  const page = await openPage(desk, { path, size: 'phone', permissions: ['notifications'], serviceWorkers: 'allow' })
  await page.getByRole('button', { name: 'Sign in as ada' }).click()
  for (const title of ['Connect an agent', 'Add a phone']) await step(page, title).getByText('Done').waitFor()
  await expectAccessible(page)

  const pushService = await startService({ status: 201 })
  onTestFinished(pushService.close)
  await page.evaluate(subscribeTo, pushService.url)
  await page.getByRole('button', { name: 'Turn on' }).click()
  await page.getByRole('button', { name: 'Send a test' }).click()
  await pushService.request()
  await page.getByText('First steps').waitFor({ state: 'detached' })

  tailscale.set({ state: 'Running' })
  const port = await freePort()
  expect((await desk.relay(['up', '--yes', '--port', String(port)])).status).toBe(0)
  expect(changes().slice(1)).toEqual([`serve --bg --https=8443 http://127.0.0.1:${port}`])
  expect((await desk.status()).publicUrl).toBe(publicUrl)
})

/** Runs in the page. Chromium's own push service is out of reach. */
async function subscribeTo(url) {
  const { publicKey } = await crypto.subtle.generateKey({ name: 'ECDH', namedCurve: 'P-256' }, true, ['deriveBits'])
  const encode = (bytes) => new Uint8Array(bytes).toBase64({ alphabet: 'base64url', omitPadding: true })
  const keys = { p256dh: encode(await crypto.subtle.exportKey('raw', publicKey)), auth: encode(new ArrayBuffer(16)) }
  PushManager.prototype.subscribe = async () => ({ endpoint: `${url}/push`, toJSON: () => ({ keys }) })
}

test('the first steps appear once a relay is back that was down when their code was wanted', async () => {
  const relay = await launchRelay()
  onTestFinished(() => relay.remove())
  const page = await openPage(relay, { user: await relay.addUser('ada'), path: '/history' })
  const code = /assets\/first-steps.*\.js$/
  await page.route(code, (route) => relay.kill().then(() => route.abort()), { times: 1 })
  const failed = page.waitForEvent('requestfailed', (request) => code.test(request.url()))
  await page.getByRole('link', { name: 'Inbox' }).click()
  await failed
  await relay.start()
  await step(page, 'Connect an agent').getByText('Done').waitFor()
})

test('a second login offers to revoke the first, and `beckon update` catches up a machine that is behind', async () => {
  const relay = await launchRelay()
  onTestFinished(() => relay.remove())
  const [ada, desk] = await Promise.all([relay.addUser('ada'), createDesk()])
  desk.write('.beckon/login.json', JSON.stringify({ url: relay.url, token: ada.agent.token }))
  const login = desk.terminal(`node ${cliProgram} login ${relay.url} --hooks`)
  await login.shows('Waiting for your approval')
  await ada.post('/device/approve', { code: login.screen().match(/[A-Z]{4}-[A-Z]{4}/)[0] })
  await login.shows('Revoke the token that it replaces')
  login.type('y\n')
  await login.shows('Make that setting?')
  login.type('y\n')
  expect(await login.done).toBe(0)
  expect(desk.read('.claude/settings.json')).toContain('PermissionRequest')
  const { token } = JSON.parse(desk.read('.beckon/login.json'))
  expect((await ada.agent.get('/agent')).status).toBe(401)
  expect((await asToken(relay.url, token).get('/agent')).status).toBe(200)

  const page = await openPage(relay, { user: ada, path: '/settings/agents' })
  await page.getByText(/This relay is version \d/).waitFor()
  const headers = { authorization: `Bearer ${token}`, 'user-agent': 'beckon/0.0.9' }
  await fetch(`${relay.url}/api/v1/agent`, { headers })
  await page.getByText('Behind', { exact: true }).waitFor()

  expect((await runProgram(cliProgram, ['update'], { env: desk.env, cwd: desk.home })).status).toBe(0)
  await page.getByText('Behind', { exact: true }).waitFor({ state: 'detached' })
  expect(desk.read('.beckon/agent/beckon.js')).toBe(readFileSync(cliProgram, 'utf8'))
  for (const file of ['.claude.json', '.claude/settings.json']) expect(desk.read(file)).toContain('.beckon/agent/')
  expect(readdirSync(desk.path('.beckon')).filter((entry) => entry.startsWith('agent-'))).toEqual([])
})
