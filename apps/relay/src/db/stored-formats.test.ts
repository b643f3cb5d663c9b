import { createECDH } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { describe, expect, test } from 'vitest'
import { apiCaller, asCookie, asToken, signIn } from '../../../../tests/support/api.ts'
import { decryptPush, linkCredential } from '../../../../tests/support/push.ts'
import { createLog } from '../platform/log.ts'
import { acceptingOutbound } from '../testing/accounts.ts'
import { minutes } from '../testing/channels.ts'
import { createTestClock } from '../testing/clock.ts'
import { createTestStorage } from '../testing/database.ts'
import { answer, ask, reread } from '../testing/questions.ts'
import { startRelay } from '../testing/relay.ts'
import { tablesInOrder } from './backup/postgres.ts'
import { restore } from './backup/restore.ts'
import { readSqliteMigrations } from './migrate-sqlite.ts'

const root = 'tests/fixtures/stored-formats'
const formats = readdirSync(root).filter((name) => name.startsWith('format-'))

test(`today's format has a stored database, which ${root}/store.ts makes`, () => {
  expect(formats).toContain(`format-${readSqliteMigrations('drizzle').length}`)
})

describe.each(formats)('the stored database of %s', (format) => {
  const file = join(root, format, 'beckon.db')
  const stored = JSON.parse(readFileSync(join(root, format, 'contents.json'), 'utf8'))

  /** Today's relay on a copy, at the moment when it was stored. What it sends goes to `sent`. */
  async function open() {
    const config = { ...(await createTestStorage()), publicUrl: 'https://beckon.example' }
    await restore(file, { config, migrations: 'drizzle', log: createLog({ level: 'silent' }) })
    const sent = []
    const outbound = { ...acceptingOutbound, send: (request) => sent.push(request) && acceptingOutbound.send() }
    const relay = await startRelay({ config, outbound, clock: createTestClock(stored.storedAt) })
    const as = (name) => {
      const { cookie, token } = stored.credentials[name]
      return { ...asCookie(relay.url, cookie), agent: asToken(relay.url, token) }
    }
    return { relay, sent, as, ada: as('ada') }
  }

  test('has rows in every table', () => {
    const client = new Sqlite(readFileSync(file))
    const empty = tablesInOrder(client).filter(({ name }) => !client.prepare(`select 1 from ${name}`).get())
    client.close()
    expect(empty.map(({ name }) => name)).toEqual([])
  })

  test('was made by migrations that have not been edited since', () => {
    const client = new Sqlite(readFileSync(file))
    const applied = client.prepare('select hash from __drizzle_migrations').pluck().all()
    client.close()
    const hashes = readSqliteMigrations('drizzle').map(({ hash }) => hash)
    expect(applied).toEqual(hashes.slice(0, Number(format.replace('format-', ''))))
  })

  test('gives the same browsers the same accounts, teams, settings, channels, questions and images', async () => {
    const { as, ada } = await open()
    for (const [name, replies] of Object.entries(stored.replies)) {
      for (const [path, reply] of Object.entries(replies)) {
        const { body } = await as(name).get(path)
        // Opening the copy is a restore, which adds an entry of its own.
        if (path === '/audit') body.items = body.items.filter(({ action }) => action !== 'relay.restored')
        expect(body, `${name}: ${path}`).toMatchObject(reply)
      }
    }
    for (const [id, bytes] of Object.entries(stored.images)) {
      expect((await ada.get(`/attachments/${id}`)).body.toString('base64')).toBe(bytes)
    }
  })

  test('still honours its password, token, chosen answer link, invitation and approved login', async () => {
    const { relay, ada } = await open()
    await signIn(relay.url, 'ada', stored.credentials.ada.password)
    const question = { id: stored.questions.open }
    const link = apiCaller(relay.url, linkCredential(stored.answerLink))
    // The first two formats sent links that nobody had chosen.
    const chosen = stored.replies.ada['/channels'].items.some(({ options }) => options.answerLinks)
    expect((await link.get(`/questions/${question.id}`)).body.error?.code).toBe(chosen ? undefined : 'link_turned_off')
    await answer(chosen ? link : ada, question, { choices: [1] })
    expect((await reread(ada.agent, question)).answer).toMatchObject({ choices: [1], by: 'ada' })
    expect((await ada.agent.get(`/runs/${stored.runId}/pending`)).body.notes).toMatchObject([{ by: 'ada' }])

    const { invitation, device } = stored.codes
    expect((await relay.anyone.post('/invitations/preview', { code: invitation })).body.team).toBe('platform')
    expect((await relay.anyone.post('/device/token', { device_code: device })).status).toBe(200)
  })

  test('reaches its subscription under the same key, and escalates its open question on time', async () => {
    const { relay, sent, ada } = await open()
    await ask(ada.agent, { message: 'After the upgrade' })
    const receiver = createECDH('prime256v1')
    receiver.setPrivateKey(stored.subscriber.privateKey, 'base64url')
    const pushes = () => sent.filter(({ headers }) => new Headers(headers).get('content-encoding') === 'aes128gcm')
    const read = ({ body }) =>
      decryptPush(Buffer.from(body), receiver, Buffer.from(stored.subscriber.auth, 'base64url'))
    await expect.poll(() => pushes().map(read).join()).toContain('After the upgrade')
    expect(new Headers(pushes()[0].headers).get('authorization')).toContain(stored.replies.ada['/channels'].pushKey)

    relay.clock.advance(minutes(61))
    const recipients = async () => (await reread(ada, { id: stored.questions.open })).recipients
    await expect.poll(recipients).toMatchObject([{ name: '林', reason: 'escalated' }])
  })
})
