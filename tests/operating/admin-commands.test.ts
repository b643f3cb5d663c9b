import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { apiCaller, asToken, signIn } from '../support/api.ts'
import { startService } from '../support/push.ts'
import { launchRelay, password } from '../support/relay-process.ts'

let relay: Awaited<ReturnType<typeof launchRelay>>
beforeAll(async () => {
  relay = await launchRelay()
  await relay.addUser('Ada')
})
afterAll(() => relay?.remove())

test('token create prints the token alone, and needs no admin', async () => {
  await relay.command(['team', 'add', 'ops', '--member', 'ada'])

  const { stdout, stderr } = await relay.command(['token', 'create', '--user', 'ADA', '--label', 'ci', '--team', 'ops'])

  expect([stdout, stderr]).toEqual([expect.stringMatching(/^bk_[\w-]+\n$/), ''])
  const { body } = await asToken(relay.url, stdout.trim()).post('/questions', { message: 'Ship it?' })
  expect(body).toMatchObject({ owner: 'Ada', recipients: [{ name: 'ops' }] })
})

test('user add works while the relay runs, and drops only the line end and BOM of a piped password', async () => {
  const added = await relay.command(['user', 'add', 'root', '--admin', '--password-stdin'], '\uFEFF with spaces \r\n')

  expect(added).toEqual({
    status: 0,
    stdout: 'Added root as an admin.\n',
    stderr: expect.stringContaining('with a space'),
  })
  const root = await signIn(relay.url, 'root', ' with spaces ')
  expect((await root.get('/me')).body.admin).toBe(true)
  expect((await relay.command(['user', 'list'])).stdout).toMatch(/^Ada +member +active .*\nroot +admin +active +20/m)
})

test('reset-password prints a link or sets a piped password, the user is told, and answering goes off', async () => {
  const ntfy = await startService()
  onTestFinished(ntfy.close)
  const before = await signIn(relay.url, 'ada', password)
  await before.post('/channels', { kind: 'ntfy', url: `${ntfy.url}/topic`, answerLinks: true })
  const link = (await relay.command(['user', 'reset-password', 'ada'])).stdout.trim()
  const preview = () => apiCaller(relay.url).post('/resets/preview', { code: link.split('#')[1] })
  expect(link).toMatch(`${relay.url}/reset#`)
  expect((await preview()).body).toEqual({ name: 'Ada' })

  await relay.command(['user', 'reset-password', 'ada', '--password-stdin'], 'another password\n')

  const ada = await signIn(relay.url, 'ada', 'another password')
  expect((await ada.get('/me')).body.resets).toMatchObject([{ by: null }])
  expect((await preview()).status).toBe(400)
  expect((await ada.get('/channels')).body.items).toMatchObject([{ answeringOff: 'signed_out' }])
  const told = () => ntfy.requests.find(({ json }) => json?.title.includes('was reset'))?.json.message
  await expect.poll(told).toContain('Answering here is off')
})

test('team add makes a team that its first member owns, or adds to one, and a wrong member stores nothing', async () => {
  const add = (team, ...names) => relay.command(['team', 'add', team, ...names.flatMap((name) => ['--member', name])])
  const lin = await relay.addUser('lin')

  expect(await add('platform', 'LIN', 'ada')).toEqual({ status: 0, stdout: 'platform: Ada, lin (owner)\n', stderr: '' })
  expect((await lin.get('/me')).body.teams).toMatchObject([{ name: 'platform', owner: true }])
  await add('ops', 'ada')
  await add('Ops', 'lin', 'ada')
  expect(await add('web', 'ada', 'nobody')).toMatchObject({ status: 1, stderr: expect.stringContaining('"nobody"') })
  expect((await relay.command(['team', 'list'])).stdout).toBe('ops: Ada (owner), lin\nplatform: Ada, lin (owner)\n')
})

test.each([
  ['team add ada --member ada', '', 'already called "ada"'],
  ['user add ADA --password-stdin', password, 'already called "ADA"'],
  ['user add eve', password, '--password-stdin'],
  ['user add eve --password-stdin', '', 'at least 8 characters'],
  ['user add eve --password-stdin', 'the first line\nand a second', 'one line'],
  ['token create --user nobody', '', 'no user called "nobody"'],
  ['token create --user ada --expires-in-days soon', '', 'whole number'],
])('%s with the input %j fails with one line that names the cause', async (command, input, cause) => {
  const { status, stdout, stderr } = await relay.command(command.split(' '), input)
  expect([status, stdout, stderr.trimEnd().split('\n')]).toEqual([1, '', [expect.stringContaining(cause)]])
})

test('a repeated flag adds to a list, and is refused if it takes one value', async () => {
  const [list, single] = await Promise.all([
    relay.command(['config', '--blocked-ips', '203.0.113.7', '--blocked-ips', '203.0.113.8']),
    relay.command(['token', 'create', '--user', 'ada', '--team', 'ops', '--team', 'web']),
  ])
  expect(list.stdout).toMatch(/blocked_ips +203\.0\.113\.7,203\.0\.113\.8 /)
  expect(single).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('--team takes one value') })
})
