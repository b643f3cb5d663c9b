import { rmSync, symlinkSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { apiCaller, signIn } from '../support/api.ts'
import { createDesk } from '../support/desk.ts'
import { startService } from '../support/push.ts'
import { cliProgram, password, relayProgram } from '../support/relay-process.ts'

const data = '.local/share/beckon-relay'
const pairing = /\/pair#|█|type the code/
const needsPerson = { status: 1, stdout: '', stderr: expect.stringContaining('needs a person') }

/** A running desk with a public URL, whose admin, ada, has a webhook. */
async function startDesk() {
  const desk = await createDesk({ standIns: { 'xdg-open': '' }, variables: { DISPLAY: ':9' } })
  await desk.addUser('ada')
  expect((await desk.up('--public-url', 'https://beckon.example', '--outbound-allow', '127.0.0.1')).status).toBe(0)
  const [ada, webhook] = [await signIn(desk.url, 'ada', password), await startService()]
  onTestFinished(webhook.close)
  await ada.post('/channels', { kind: 'webhook', url: webhook.url })
  const told = () => expect.poll(() => webhook.requests.map(({ json }) => json.title), { timeout: 20_000 })
  return { desk, ada, told, run: (args) => desk.terminal(`node ${relayProgram} ${args}`) }
}

test('with no terminal, no command lets a browser sign in, however it names the data', async () => {
  const { desk, ada } = await startDesk()
  symlinkSync(desk.path(data), desk.path('link'))
  const backup = desk.path('backup.db')
  await desk.relay(['backup', backup])
  const commands = [
    ['user', 'add', 'eve', '--admin', '--password-stdin'],
    ['user', 'reset-password', 'ada'],
    ['user', 'reset-password', 'ada', '--password-stdin'],
    ['restore', backup],
  ]
  const elsewhere = { input: password, env: { ...desk.env, HOME: desk.path('elsewhere') } }

  const up = await desk.relay(['up', '--phone', '--yes'], { input: `${password}\n` })
  expect(up).toMatchObject({ status: 0, stdout: expect.stringContaining('"Add a phone"') })
  expect(up.stdout + up.stderr + desk.read('.beckon/relay.log')).not.toMatch(pairing)
  expect(desk.calls('xdg-open')).toEqual([])
  for (const args of commands) expect(await desk.relay(args, { input: password })).toMatchObject(needsPerson)
  expect((await desk.relay(['token', 'create', '--user', 'ada'])).stdout).toMatch(/^bk_/)
  expect((await ada.get('/users')).body.items).toMatchObject([{ name: 'ada' }])

  // As an earlier release left it.
  const mark = desk.read(`${data}/run-by-up`)
  rmSync(desk.path(`${data}/run-by-up`))
  expect(await desk.relay(commands[1])).toMatchObject(needsPerson)
  desk.write(`${data}/run-by-up`, mark)

  await desk.relay(['down'])
  const config = desk.path('.config/beckon-relay/config.jsonc')
  expect(await desk.relay([...commands[0], '--data-dir', desk.path('link')], elsewhere)).toMatchObject(needsPerson)
  expect(await desk.relay([...commands[1], '--config', config], elsewhere)).toMatchObject(needsPerson)
  // Another relay's commands stay unattended.
  for (const args of [commands[0], ['user', 'reset-password', 'eve']]) {
    expect((await desk.relay([...args, '--data-dir', desk.path('other')], { input: password })).status).toBe(0)
  }
})

test('at a terminal, pairing takes the right password, and Enter leads to the app', async () => {
  const { desk, ada, told, run } = await startDesk()

  const guessing = run('up --phone --yes')
  await guessing.answer('Password for ada', 'first guess')
  await guessing.answer('wrong.\r\nPassword', 'second guess')
  await guessing.answer('wrong.\r\nPassword for ada: \r\nThat password is wrong.\r\nPassword', 'third guess')
  expect(await guessing.done).toBe(1)
  const skipping = run('up --phone')
  await skipping.answer('Password for ada', '')
  expect(await skipping.done).toBe(0)
  expect(guessing.screen() + skipping.screen()).not.toMatch(pairing)
  await expect.poll(() => desk.calls('xdg-open')).toEqual([`${desk.url}/settings/account`])

  const knowing = run('up --phone')
  await knowing.answer('Password for ada', password)
  expect(await knowing.done).toBe(0)
  expect(knowing.screen()).not.toContain(password)
  await told().toEqual(['A sign-in link was made'])
  const actions = (await ada.get('/audit?about=session')).body.items.map(({ action }) => action)
  expect(actions).toEqual(['session.offered', ...Array(3).fill('session.refused'), 'session.created'])
})

test("at a terminal, a user is added with an admin's password, and a reset is told once the relay is back", async () => {
  const { desk, told, run } = await startDesk()
  desk.write('new.txt', 'the password of lin')

  const adding = run(`user add lin --password-stdin < "${desk.path('new.txt')}"`)
  await adding.answer('password for ada', password)
  expect(await adding.done).toBe(0)
  await told().toEqual(['A user was added to Beckon'])
  const byMember = run(`user add eve --password-stdin < "${desk.path('new.txt')}"`)
  await byMember.answer('password for ada', 'the password of lin')
  await byMember.answer('wrong.\r\nTo confirm', '')
  expect(await byMember.done).toBe(1)

  await desk.relay(['down'])
  const resetting = run('user reset-password ada')
  expect(await resetting.done).toBe(0)
  expect(resetting.screen()).toContain('/reset#')
  const noPassword = run('up --phone --yes')
  expect(await noPassword.done).toBe(0)
  expect(noPassword.screen()).toMatch(/ada has no password.*Add a phone.*reset-password ada/s)
  expect(noPassword.screen()).not.toMatch(pairing)
  await told().toEqual(['A user was added to Beckon', 'Your Beckon password was reset'])
})

test('the first set-up is unattended, and no set-up link works once there is any user', async () => {
  const desk = await createDesk()
  const [, code] = (await desk.up()).stdout.match(/\/setup#(\S+)/)
  const adding = ['ada', 'lin'].map((name) =>
    desk.relay(['user', 'add', name, '--password-stdin'], { input: password }),
  )
  expect((await Promise.all(adding)).map(({ status }) => status).sort()).toEqual([0, 1])

  expect((await apiCaller(desk.url).post('/setup', { code, username: 'eve', password })).status).toBe(400)
  await desk.relay(['down'])
  desk.write('.beckon/relay.log', '')
  expect((await desk.up()).status).toBe(0)
  expect(desk.read('.beckon/relay.log')).toContain('Beckon is listening')
  expect(desk.read('.beckon/relay.log')).not.toContain('/setup#')
})

test('`beckon login` at a terminal opens the page that approves it', async () => {
  const { desk } = await startDesk()
  desk.terminal(`node ${cliProgram} login ${desk.url}`)
  await expect.poll(() => desk.calls('xdg-open'), { timeout: 20_000 }).toEqual([expect.stringContaining('/device')])
})

test("single sign-on, other data and another user take an admin's password, and are told", async () => {
  const { desk, ada, told, run } = await startDesk()
  const code = (await ada.post('/invitations', {})).body.url.split('#')[1]
  await apiCaller(desk.url).post('/invitations/redeem', { code, username: 'lin', password })
  const signOn = ['--oidc-issuer', desk.url, '--oidc-client-id', 'beckon', '--oidc-sign-up', 'on']
  const files = () => ['.config/beckon-relay/config.jsonc', '.beckon/login.json'].map(desk.read)
  const before = files()
  const refused = { status: 1, stderr: needsPerson.stderr }

  for (const flags of [signOn, ['--data-dir', desk.path('new')], ['--user', 'lin']]) {
    expect(await desk.up(...flags)).toMatchObject(refused)
  }
  expect(files()).toEqual(before)
  expect((await desk.up('--user', 'ada')).status).toBe(0)

  const switching = run('up --yes --user lin')
  await switching.answer('password for ada', password)
  expect(await switching.done).toBe(0)
  await told().toEqual(["Beckon's relay was changed"])

  await desk.relay(['down'])
  expect(await desk.up('--data-dir', desk.path('new'))).toMatchObject(refused)
  expect(await desk.relay(['serve', ...signOn])).toMatchObject(refused)
})

test("another public URL, no quotas and a shorter retention take an admin's password, also with `serve`", async () => {
  const { desk, told, run } = await startDesk()
  const risky = ['--public-url', 'https://elsewhere.example', '--quotas', 'off', '--keep-history-days', '1']
  const refused = {
    status: 1,
    stderr: expect.stringContaining('Changing --public-url, --quotas, --keep-history-days needs a person'),
  }
  const before = desk.read('.config/beckon-relay/config.jsonc')
  expect(await desk.up(...risky)).toMatchObject(refused)
  desk.write('old.jsonc', '{ "network_security": { "blocked_ips": ["203.0.113.7"] } }')
  expect(await desk.relay(['import', 'old.jsonc', '--user', 'ada'])).toMatchObject(needsPerson)
  expect(desk.read('.config/beckon-relay/config.jsonc')).toBe(before)

  // Another HOME knows nothing of the stored settings, but the data is still the desk's.
  const elsewhere = { env: { ...desk.env, HOME: desk.path('elsewhere') } }
  expect(await desk.relay(['serve', ...risky])).toMatchObject(refused)
  expect(await desk.relay(['serve', '--data-dir', desk.path(data), ...risky], elsewhere)).toMatchObject(refused)

  const changing = run('up --yes --keep-history-days 365')
  await changing.answer('password for ada', password)
  expect(await changing.done).toBe(0)
  // The restart may cut a delivery short, which is then sent again.
  await told().toContain("Beckon's relay was changed")
})
