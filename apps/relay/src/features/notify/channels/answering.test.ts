import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import pg from 'pg'
import { expect, test } from 'vitest'
import { apiCaller, asCookie, signIn } from '../../../../../../tests/support/api.ts'
import { linkCredential } from '../../../../../../tests/support/push.ts'
import { unseal } from '../../../db/backup/file.ts'
import { restore } from '../../../db/backup/restore.ts'
import { createLog } from '../../../platform/log.ts'
import { acceptingOutbound } from '../../../testing/accounts.ts'
import { addBark, addNtfy, barkKey } from '../../../testing/channels.ts'
import { createTestClock } from '../../../testing/clock.ts'
import { createTestStorage } from '../../../testing/database.ts'
import { answer, ask } from '../../../testing/questions.ts'
import { startRelay } from '../../../testing/relay.ts'

const encryption = { mode: 'gcm', key: '1234567890123456' }
const stateOf = ({ options, answeringOff }) => answeringOff ?? options.answerLinks
const statesOf = async (user) => (await user.get('/channels')).body.items.map(stateOf)

test('by default, what Bark and ntfy are sent opens the question and grants nothing', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const [bark, ntfy] = [await addBark(ada), await addNtfy(ada)]
  const page = `${relay.url}/q/${(await ask(ada.agent)).id}`
  const sent = [(await bark.request()).json, (await ntfy.request()).json]
  expect(sent).toMatchObject([{ url: page }, { click: page }])
  expect(JSON.stringify(sent)).not.toMatch(/eyJ|actions|Answering/)
  expect(await statesOf(ada)).toEqual([false, false])
})

test("answering follows Bark's encryption, unless the user or a sign-out has turned it off", async () => {
  const ada = await (await startRelay()).addUser('ada')
  const bark = await addBark(ada, { encryption })
  const address = { kind: 'bark', url: `${bark.url}/${barkKey}` }
  const correct = async (extra) =>
    stateOf((await ada.put(`/channels/${bark.id}/address`, { ...address, ...extra })).body)
  expect(await statesOf(ada)).toEqual([true])
  expect([await correct({}), await correct({}), await correct({ encryption })]).toEqual([
    'unencrypted',
    'unencrypted',
    true,
  ])

  await ada.delete('/sessions')
  await ada.patch(`/channels/${bark.id}`, { label: 'Phone' })
  await ada.post('/channels', { ...address, encryption })
  expect([await correct({}), await correct({ encryption })]).toEqual(['signed_out', 'signed_out'])

  await ada.patch(`/channels/${bark.id}`, { answerLinks: false })
  expect([await correct({}), await correct({ encryption })]).toEqual([false, false])
})

test("a team's encrypted channel does not answer", async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  await relay.addTeam('core', [ada])
  await addBark(ada, { encryption, team: 'core' })
  expect((await ada.get('/channels?team=core')).body.items.map(stateOf)).toEqual([false])
})

test.each([
  ['signing out all other browsers', ({ bob }) => bob.delete('/sessions')],
  [
    'signing out one other browser',
    async ({ relay, bob }) => {
      await signIn(relay.url, 'bob', bob.password)
      await bob.delete(`/sessions/${(await bob.get('/sessions')).body.items.find(({ current }) => !current).id}`)
    },
  ],
  [
    'a change of password',
    ({ bob }) => bob.put('/me/password', { currentPassword: bob.password, password: bob.password }),
  ],
  [
    "an admin's reset",
    async ({ relay, ada, bob }) => {
      const code = (await ada.post(`/users/${bob.id}/reset`)).body.url.split('#')[1]
      await relay.anyone.post('/resets/redeem', { code, password: bob.password })
    },
  ],
])('%s turns answering off, and turning it on again revives no link', async (_what, signOut) => {
  const relay = await startRelay()
  const [ada, bob] = [await relay.addUser('ada', { admin: true }), await relay.addUser('bob')]
  const [bark, ntfy] = [await addBark(bob, { answerLinks: true }), await addNtfy(bob, { answerLinks: true })]
  await addNtfy(bob)
  await addBark(ada, { answerLinks: true })
  async function asked(body?) {
    const question = await ask(bob.agent, body)
    const find = ({ requests }) => requests.find(({ json }) => (json?.url ?? json?.click)?.includes(question.id))?.json
    await expect.poll(() => find(bark) && find(ntfy)).toBeDefined()
    return { question, toBark: find(bark), toNtfy: find(ntfy) }
  }
  const holderOf = ({ toBark }) => apiCaller(relay.url, linkCredential(toBark.url))
  const before = await asked()
  const refusal = async () =>
    (await holderOf(before).post(`/questions/${before.question.id}/answer`, { choices: [0] })).body.error?.code

  await signOut({ relay, ada, bob })
  const browser = await signIn(relay.url, 'bob', bob.password)
  expect([await statesOf(browser), await statesOf(ada)]).toEqual([['signed_out', 'signed_out', false], [true]])
  expect(await refusal()).toBe('link_turned_off')
  const { toBark, toNtfy } = await asked({ message: 'A long question. '.repeat(300) })
  expect(JSON.stringify([toBark, toNtfy])).not.toContain('eyJ')
  for (const text of [toBark.body, toNtfy.message]) expect(text).toMatch(/…\n\nAnswering here is off.*in Beckon\.$/)

  await browser.patch(`/channels/${bark.id}`, { answerLinks: true })
  relay.clock.advance(1)
  expect(await statesOf(browser)).toEqual([true, 'signed_out', false])
  const after = await asked()
  expect(after.toBark.body).not.toContain('Answering')
  await answer(holderOf(after), after.question)
  expect(await refusal()).toBe('link_turned_off')
})

test('signing oneself out, or a browser that is already gone, turns nothing off', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  await addNtfy(ada, { answerLinks: true })
  const other = await signIn(relay.url, 'ada', ada.password)
  const { id } = (await other.get('/sessions')).body.items.find(({ current }) => current)
  await other.delete('/sessions/current')
  expect((await ada.delete(`/sessions/${id}`)).status).toBe(404)
  expect(await statesOf(ada)).toEqual([true])
})

const bark = { kind: 'bark', url: 'https://bark.example/key' }
const ntfy = { kind: 'ntfy', url: 'https://ntfy.example/topic' }
const telegram = { kind: 'telegram', token: '1:made-up', chatId: 42 }
const signedOutAt = 2000
const storedChannels = [
  { config: bark, becomes: 'upgrade' },
  { config: ntfy, becomes: 'upgrade' },
  { config: { ...ntfy, label: '"encryption":{ "answerLinks":true' }, becomes: 'upgrade' },
  { config: { ...ntfy, answerLinks: true }, becomes: true },
  { config: { ...ntfy, answerLinks: false }, becomes: false },
  { config: { ...bark, encryption }, becomes: true },
  { config: { ...bark, encryption, answerLinks: false }, becomes: false },
  { config: telegram, becomes: true },
  { config: { kind: 'webhook', url: 'https://chat.example/', format: 'telegram', chatId: '1' }, becomes: undefined },
  { config: telegram, addedAt: signedOutAt - 1, becomes: 'signed_out' },
  { config: { ...bark, encryption }, addedAt: signedOutAt - 1, becomes: 'signed_out' },
]

async function onPostgres({ databaseUrl }, statements) {
  if (!databaseUrl) return
  const client = new pg.Client(databaseUrl)
  await client.connect()
  await client.query(statements).finally(() => client.end())
}

/** Leaves a database as the last release that had links on by default would have restored it. */
async function restoreAsEarlierRelease(file, { config, log }) {
  const migrations = join(config.dataDir, 'drizzle')
  cpSync('drizzle', migrations, { recursive: true })
  for (const dialect of ['sqlite', 'postgres']) {
    const path = join(migrations, dialect, 'meta/_journal.json')
    const journal = JSON.parse(readFileSync(path, 'utf8'))
    writeFileSync(path, JSON.stringify({ ...journal, entries: journal.entries.slice(0, 2) }))
  }
  // Today's restore empties two tables that that release did not have.
  const emptied = 'create table search_queue (); create table search_entries ()'
  await onPostgres(config, `drop schema public cascade; create schema public; ${emptied}`)
  await restore(file, { config, migrations, log })
  await onPostgres(config, 'drop table search_queue, search_entries')
}

test.each(['an upgrade', 'a restore'])('%s turns off the links of stored channels that nobody chose', async (how) => {
  const fixture = 'tests/fixtures/stored-formats/format-2'
  const stored = JSON.parse(readFileSync(`${fixture}/contents.json`, 'utf8'))
  const config = await createTestStorage()
  const file = join(config.dataDir, 'old.db')
  cpSync(`${fixture}/beckon.db`, file)
  unseal(file)
  const old = new Sqlite(file)
  const adaId = old.prepare("select id from names where name = 'ada'").pluck().get()
  old.prepare('update users set links_revoked_at = ?').run(signedOutAt)
  const insert = old.prepare(`insert into channels (id, owner_id, address, label, state, dropped, created_at, config)
    values (:id, :adaId, :id, 'Stored', 'working', 0, :addedAt, :config)`)
  for (const [index, { config, addedAt = signedOutAt + 1 }] of storedChannels.entries()) {
    insert.run({ id: `${index}`, adaId, addedAt, config: JSON.stringify(config) })
  }
  old.close()

  const options = { config, migrations: 'drizzle', log: createLog({ level: 'silent' }) }
  await (how === 'an upgrade' ? restoreAsEarlierRelease : restore)(file, options)
  const relay = await startRelay({ config, outbound: acceptingOutbound, clock: createTestClock(stored.storedAt) })
  const { items } = (await asCookie(relay.url, stored.credentials.ada.cookie).get('/channels')).body
  expect(storedChannels.map((_, index) => stateOf(items.find(({ id }) => id === `${index}`)))).toEqual(
    storedChannels.map(({ becomes }) => becomes),
  )
})
