import { copyFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { apiCaller, asCookie, asToken } from '../../../../../tests/support/api.ts'
import { startProvider } from '../../../../../tests/support/oidc.ts'
import { softPasskey } from '../../../../../tests/support/passkeys.ts'
import { backUp } from '../../db/backup/back-up.ts'
import { unseal } from '../../db/backup/file.ts'
import { restore } from '../../db/backup/restore.ts'
import { createLog } from '../../platform/log.ts'
import { acceptingOutbound, codeOf, outcome, signedInBy } from '../../testing/accounts.ts'
import { addBark, expectDeliveries, minutes } from '../../testing/channels.ts'
import { createTestStorage } from '../../testing/database.ts'
import { answer, ask, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { day, lifetimes } from './lifetimes.ts'

const statusOf = async (caller, path = '/me') => (await caller.get(path)).status

/** Bob has a password, a token and a Bark channel, and has linked his account to the provider's `u-1`. */
async function scene(providerOptions = {}) {
  const provider = await startProvider(providerOptions)
  const relay = await startRelay({ config: provider.settings })
  provider.serve(relay.url)
  const ada = await relay.addUser('ada', { admin: true })
  const bob = await relay.addUser('bob')

  async function visit(started = relay.anyone.post('/oidc/start')) {
    const { body, headers } = await started
    const query = await provider.signIn(body.url, 'u-1')
    return (await asCookie(relay.url, headers.getSetCookie()[0].split(';')[0]).post('/oidc/finish', { query })).body
  }
  await visit(bob.post('/me/oidc', { password: bob.password }))
  const bark = await addBark(bob, { answerLinks: true })
  const rows = () => relay.db.read(({ orm, tables }) => orm.select().from(tables.signOns))
  return {
    provider,
    relay,
    ada,
    bob,
    bark,
    visit,
    rows,
    signOn: async () => signedInBy(relay, await relay.anyone.post('/oidc/redeem', { code: (await visit()).code })),
    /** Moves the clock, and waits until the check that fell due has been recorded. */
    async pass(ms) {
      const [before] = await rows()
      relay.clock.advance(ms)
      await expect.poll(async () => (await rows())[0].updatedAt).toBeGreaterThan(before.updatedAt)
    },
    /** Moves the clock, and waits until a check has failed with that line in the log. */
    async fail(ms, line) {
      const from = relay.logs.length
      relay.clock.advance(ms)
      await expect.poll(() => relay.logs.slice(from).some(({ msg }) => line.test(msg))).toBe(true)
    },
    told: (title) => expect.poll(() => bark.requests.filter(({ json }) => json.title === title)).toHaveLength(1),
  }
}

test("the provider's refusal stops browsers, tokens, links and notifications, until the user signs on again", async () => {
  const { provider, relay, ada, bob, bark, signOn, pass, told } = await scene()
  await relay.addTeam('ops', [ada, bob])
  await ask(bob.agent, { lifeSeconds: 7 * 86_400 })
  const link = apiCaller(relay.url, { authorization: `Link ${(await bark.request()).json.url.split('#link=')[1]}` })
  const question = (await bob.get('/questions')).body.items[0]
  const browser = await signOn()
  const statuses = () =>
    Promise.all([
      statusOf(browser),
      statusOf(bob),
      statusOf(bob.agent, '/agent'),
      statusOf(link, `/questions/${question.id}`),
    ])
  await pass(day)
  expect(await statuses()).toEqual([200, 200, 200, 200])

  provider.removed.add('u-1')
  await pass(minutes(60))
  expect(await statuses()).toEqual([401, 401, 401, 401])
  expect((await bob.agent.get('/agent')).body.error.message).toContain('sign on again')
  const byPassword = await relay.anyone.post('/sessions', { username: 'bob', password: bob.password })
  expect(outcome(byPassword)).toBe('403 sign_on_required')
  await told('Sign on to Beckon again')
  await expectDeliveries(ada, await ask(ada.agent, { to: 'bob' })).toMatchObject([{ reason: 'no_access' }])

  provider.removed.clear()
  await signOn()
  expect(await statuses()).toEqual([200, 200, 200, 200])
  const actions = (await ada.get('/audit')).body.items.flatMap(({ action }) => action.match(/^oidc.*/) ?? [])
  expect(actions).toEqual(['oidc.renewed', 'oidc.refused', 'oidc.linked'])
})

test("the provider's refusal drops the user's vote, and ends a gate that needs it", async () => {
  const { provider, relay, ada, bob, pass } = await scene()
  await relay.addTeam('ops', [ada, bob])
  const gate = await ask(ada.agent, { to: 'ops', approvals: 2, lifeSeconds: 7 * 86_400 })
  await answer(bob, gate)
  provider.removed.add('u-1')
  await pass(day)
  relay.clock.advance(1000)
  await expect.poll(() => reread(ada.agent, gate)).toMatchObject({ withdrawalCause: 'too_few_voters', votes: [] })
  const again = { message: 'Go?', options: [{ label: 'Yes' }], to: 'ops', approvals: 2 }
  expect(outcome(await ada.agent.post('/questions', again))).toBe('400 too_few_voters')
})

test('a refused user who requires a passkey signs on, and then in with it', async () => {
  const { provider, relay, bob, visit, pass } = await scene()
  const key = softPasskey()
  await key.add(bob)
  await key.confirmed(bob, 'PATCH', '/me/requirements', { passkeyToSignIn: true })
  provider.removed.add('u-1')
  await pass(day)
  expect(outcome(await key.signIn(relay.anyone))).toBe('403 sign_on_required')
  provider.removed.clear()
  await visit()
  expect(outcome(await key.signIn(relay.anyone))).toBe('201')
})

test("an admin's reset ends a refusal with the link, and the refresh token of an unlinked account is forgotten", async () => {
  const { provider, relay, ada, bob, rows, pass } = await scene()
  const [{ refreshToken }] = await rows()
  expect(JSON.stringify((await bob.get('/me/export')).body)).not.toContain(refreshToken)
  provider.removed.add('u-1')
  await pass(day)
  await ada.post(`/users/${bob.id}/reset`)
  expect(await statusOf(bob.agent, '/agent')).toBe(200)
  relay.clock.advance(minutes(61))
  await expect.poll(rows).toEqual([])
})

test('a token with a short life is renewed in time, again and again, and once by all replicas together', async () => {
  const { provider, relay, bob, rows, pass } = await scene({ statedLife: 120 })
  const { clock, config } = relay
  await startRelay({ clock, config })
  for (let round = 1; round <= 5; round++) {
    const [{ checkAt, expiresAt }] = await rows()
    expect(expiresAt - checkAt).toBe(60_000)
    await pass(60_000)
    expect(provider.refreshes).toBe(round)
  }
  expect(await statusOf(bob)).toBe(200)
})

test('a provider that is down or at fault locks nobody out, and its refusal counts once it is back', async () => {
  const { provider, bob, signOn, pass, fail } = await scene()
  const browser = await signOn()
  provider.down = true
  await fail(3 * day, /background job failed/)
  provider.down = false
  for (const [status, error] of [
    [503, 'temporarily_unavailable'],
    [429, 'slow_down'],
    [401, 'invalid_client'],
  ]) {
    provider.onToken = (context) => Object.assign(context, { status, body: { error } })
    await fail(day, /did not answer a check/)
  }
  expect([await statusOf(browser), await statusOf(bob.agent, '/agent')]).toEqual([200, 200])

  provider.onToken = undefined
  provider.removed.add('u-1')
  await pass(minutes(2))
  expect(await statusOf(browser)).toBe(401)
})

test('a token that is lost to a provider that hangs gives its user a day to sign on, and holds up no stop', async () => {
  const { provider, relay, bob, pass, told } = await scene()
  let replaced = false
  provider.onToken = async (_, next) => {
    await next()
    replaced = true
    await new Promise(() => {})
  }
  relay.clock.advance(day)
  await expect.poll(() => replaced).toBe(true)
  expect(await statusOf(bob)).toBe(200)
  await relay.restart()

  provider.onToken = undefined
  await pass(minutes(2))
  await told('Sign on to Beckon again within a day')
  expect((await bob.get('/me/oidc')).body.checked).toBe(false)
  expect(await statusOf(bob.agent, '/agent')).toBe(200)
  await pass(day)
  expect(await statusOf(bob.agent, '/agent')).toBe(401)
})

test('so does one that ran out during an outage, and signing on ends that day', async () => {
  const { provider, bob, signOn, pass, fail, told } = await scene({ statedLife: 1800 })
  provider.down = true
  await fail(minutes(40), /background job failed/)
  provider.down = false
  provider.onToken = (context) => Object.assign(context, { status: 400, body: { error: 'invalid_grant' } })
  await pass(minutes(1))
  await told('Sign on to Beckon again within a day')
  provider.onToken = undefined
  await signOn()
  await pass(2 * day)
  expect(await statusOf(bob.agent, '/agent')).toBe(200)
})

test('with no refresh token, a sign-on and a browser that it paired last 12 hours, and all else is left alone', async () => {
  const { relay, bob, signOn } = await scene({ refreshTokens: false })
  const browser = await signOn()
  expect((await browser.get('/me/oidc')).body).toMatchObject({ linked: true, checked: false })
  relay.clock.advance(lifetimes.uncheckedSignOn - minutes(1))
  const code = codeOf((await browser.post('/pairings')).body.url)
  const paired = signedInBy(relay, await relay.anyone.post('/pairings/redeem', { code }))
  expect(await statusOf(paired)).toBe(200)

  relay.clock.advance(minutes(1))
  expect([await statusOf(browser), await statusOf(paired)]).toEqual([401, 401])
  expect([await statusOf(bob), await statusOf(bob.agent, '/agent'), await statusOf(await signOn())]).toEqual([
    200, 200, 200,
  ])
})

test('a refresh token never goes to another provider than its own', async () => {
  const { relay, bob, rows } = await scene()
  const next = await startProvider()
  next.serve(relay.url)
  const before = await rows()
  Object.assign(relay.config, next.settings)
  await relay.restart(() => relay.clock.advance(day))
  await relay.anyone.post('/oidc/start')
  await relay.restart()
  expect([next.refreshes, await rows(), await statusOf(bob)]).toEqual([0, before, 200])
})

test('a restore keeps the newest refresh token, and a refusal', async () => {
  const { provider, relay, bob, pass } = await scene()
  const storage = { config: relay.config, migrations: 'drizzle', log: createLog({ level: 'silent' }) }
  const file = join(relay.config.dataDir, 'backup.db')
  await backUp(file, storage)
  await pass(day)
  await relay.restart(() => restore(file, storage))
  await pass(day)
  expect(await statusOf(bob)).toBe(200)

  provider.removed.add('u-1')
  await pass(day)
  provider.down = true
  await relay.restart(() => restore(file, storage))
  expect(await statusOf(bob)).toBe(401)
})

test('an account that an earlier release linked keeps its tokens, and its browsers last 12 hours from the upgrade', async () => {
  const stored = 'tests/fixtures/stored-formats/format-2'
  const { credentials } = JSON.parse(readFileSync(join(stored, 'contents.json'), 'utf8'))
  const config = { ...(await createTestStorage()), ...(await startProvider()).settings }
  const file = join(config.dataDir, 'linked.db')
  copyFileSync(join(stored, 'beckon.db'), file)
  unseal(file)
  new Sqlite(file)
    .exec(`update users set identity = 'ada' where id = (select id from names where key = 'ada');
      update sessions set last_used_at = ${Date.now()}`)
    .close()
  await restore(file, { config, migrations: 'drizzle', log: createLog({ level: 'silent' }) })
  const relay = await startRelay({ config, outbound: acceptingOutbound })
  const browsers = () =>
    Promise.all(['ada', '林'].map((name) => statusOf(asCookie(relay.url, credentials[name].cookie))))

  expect(await browsers()).toEqual([200, 200])
  relay.clock.advance(lifetimes.uncheckedSignOn + minutes(1))
  expect(await browsers()).toEqual([401, 200])
  expect(await statusOf(asToken(relay.url, credentials.ada.token), '/agent')).toBe(200)
})
