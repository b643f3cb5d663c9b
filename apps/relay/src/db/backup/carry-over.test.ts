import { closeSync, openSync, readdirSync, writeFileSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { asToken } from '../../../../../tests/support/api.ts'
import { softPasskey } from '../../../../../tests/support/passkeys.ts'
import { createLog } from '../../platform/log.ts'
import { codeOf, outcome, signInAgain } from '../../testing/accounts.ts'
import { addBark, addNtfy, minutes, setNotifications } from '../../testing/channels.ts'
import { createTestStorage } from '../../testing/database.ts'
import { answer, ask, newRun, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { startTeamRelay } from '../../testing/teams.ts'
import { openDatabase } from '../open.ts'
import { backUp } from './back-up.ts'
import { restore } from './restore.ts'

const on = (config) => ({ config, migrations: 'drizzle', log: createLog({ level: 'silent' }) })

async function scene(config = {}) {
  const people = await startTeamRelay({ config })
  const { relay } = people
  const { dataDir } = await createTestStorage()
  let backups = 0
  return {
    ...people,
    root: await relay.addUser('root', { admin: true }),
    async backup() {
      const file = join(dataDir, `${backups++}.db`)
      await backUp(file, on(relay.config))
      return file
    },
    restoreFrom: (file, before = () => {}) =>
      relay.restart(() => {
        before()
        return restore(file, on(relay.config))
      }),
    signIn: async ({ name, password }) => outcome(await relay.anyone.post('/sessions', { username: name, password })),
  }
}

const works = async (token) => (await token.get('/agent')).status === 200

async function newToken(relay, user, label) {
  return asToken(relay.url, (await user.post('/tokens', { label })).body.token)
}

test('votes on open questions are dropped, even by a late retry, and those of closed ones stay', async () => {
  const { ada, bob, cyd, backup, restoreFrom } = await scene()
  const gate = { to: 'platform', approvals: 2 }
  const [open, closed, answeredSince] = [await ask(ada.agent, gate), await ask(ada.agent, gate), await ask(ada.agent)]
  const vote = () => bob.post(`/questions/${open.id}/answer`, { choices: [0] }, { headers: { 'idempotency-key': 'k' } })
  await vote()
  for (const user of [bob, cyd]) await answer(user, closed)
  const file = await backup()
  await bob.delete(`/questions/${open.id}/vote`)
  await answer(ada, answeredSince)

  expect(await restoreFrom(file)).toMatchObject({ replaced: 'read', droppedVotes: 1, reopenedQuestions: 1 })
  await vote()
  expect(await answer(cyd, open)).toMatchObject({ state: 'open', votes: [{ by: 'cyd' }] })
  expect((await answer(bob, open)).state).toBe('answered')
  expect((await reread(ada, closed)).votes).toHaveLength(2)
})

test('a restore is audited, and every user is told of it once', async () => {
  const { relay, root, ada, bob, backup, restoreFrom } = await scene()
  const phones = [await addBark(ada), await addBark(bob)]
  await restoreFrom(await backup())

  const told = () => phones.flatMap(({ requests }) => requests.map(({ json }) => json.title))
  await expect.poll(told).toEqual(Array(2).fill('Beckon was restored from a backup'))
  await relay.restart()
  expect((await root.get('/audit')).body.items.filter(({ action }) => action === 'relay.restored')).toHaveLength(1)
})

test('revoked tokens, signed-out browsers and spent links stay so, and the rest still work', async () => {
  const { relay, root, ada, backup, restoreFrom } = await scene()
  const [laptop, phone] = [await newToken(relay, ada, 'laptop'), await signInAgain(relay, ada)]
  const invite = async () => codeOf((await root.post('/invitations', {})).body.url)
  const [used, unused] = [await invite(), await invite()]
  const pairing = codeOf((await ada.post('/pairings')).body.url)
  const file = await backup()
  await laptop.delete('/tokens/current')
  await phone.delete('/sessions/current')
  await relay.anyone.post('/invitations/redeem', { code: used, username: 'zoe', password: ada.password })
  await relay.anyone.post('/pairings/redeem', { code: pairing })

  expect((await restoreFrom(file)).carried).toEqual({
    'Revoked tokens': ['ada: laptop'],
    'Signed-out browsers': ['ada: unnamed'],
    'Used or revoked one-time links': ['invitation', 'pairing'],
  })
  expect([await works(laptop), await works(ada.agent)]).toEqual([false, true])
  expect([(await phone.get('/me')).status, (await ada.get('/me')).status]).toEqual([401, 200])
  const preview = async (path, code) => (await relay.anyone.post(`${path}/preview`, { code })).status
  expect([await preview('/invitations', used), await preview('/invitations', unused)]).toEqual([400, 200])
  expect(await preview('/pairings', pairing)).toBe(400)
})

test('disabled and deleted users stay out, and passwords and admin rights are as they were last', async () => {
  const { relay, root, ada, bob, eve, backup, restoreFrom, signIn } = await scene()
  await root.patch(`/users/${ada.id}`, { admin: true })
  const evesQuestion = await answer(eve, await ask(eve.agent))
  const file = await backup()
  await root.patch(`/users/${ada.id}`, { admin: false })
  await root.patch(`/users/${bob.id}`, { disabled: true })
  await root.delete(`/users/${eve.id}`)
  const password = 'another good password'
  expect((await ada.put('/me/password', { currentPassword: ada.password, password })).status).toBeLessThan(300)

  expect(await restoreFrom(file)).toMatchObject({ lostAdmins: false })
  expect([await signIn(ada), await signIn({ ...ada, password })]).toEqual(['401 invalid_credentials', '201'])
  expect((await ada.get('/me')).body.admin).toBe(false)
  expect([await signIn(bob), await signIn(eve)]).toEqual(['403 account_disabled', '401 invalid_credentials'])
  expect([await works(bob.agent), await works(eve.agent)]).toEqual([false, false])
  const questions = await relay.db.read(({ orm, tables }) => orm.select().from(tables.questions))
  expect(questions).toMatchObject([{ id: evesQuestion.id }])
})

test('a restore that leaves no admin says so', async () => {
  const { relay, root, backup, restoreFrom } = await scene()
  const file = await backup()
  await (await relay.addUser('heir', { admin: true })).delete(`/users/${root.id}`)
  expect((await restoreFrom(file)).lostAdmins).toBe(true)
})

test('a removed passkey stays removed, and the one that took its place signs in', async () => {
  const { relay, ada, backup, restoreFrom, signIn } = await scene()
  const [lost, next] = [softPasskey(), softPasskey()]
  const { id } = (await lost.add(ada)).body
  const file = await backup()
  await next.add(ada)
  await next.confirmed(ada, 'PATCH', '/me/requirements', { passkeyToSignIn: true })
  expect((await next.confirmed(ada, 'DELETE', `/me/passkeys/${id}`)).status).toBe(204)

  await restoreFrom(file)
  expect((await lost.signIn(relay.anyone)).status).not.toBe(201)
  expect((await next.signIn(relay.anyone)).status).toBe(201)
  expect(await signIn(ada)).toBe('403 passkey_only')
})

test('a removed member sees nothing of the team, and what waited for them goes back to its owner', async () => {
  const { relay, ada, bob, cyd, eve, team, backup, restoreFrom } = await scene()
  const other = await relay.addTeam('other', [ada, eve])
  const [toTeam, toBob] = [await ask(ada.agent, { to: 'platform' }), await ask(ada.agent, { to: 'bob' })]
  const toOther = await ask(ada.agent, { to: 'other' })
  const file = await backup()
  await ada.delete(`/teams/${team.id}/members/${bob.id}`)
  await ada.delete(`/teams/${other.id}`)

  expect((await restoreFrom(file)).carried).toMatchObject({ 'Deleted teams': ['other'] })
  for (const { id } of [toTeam, toBob]) expect((await bob.get(`/questions/${id}`)).status).toBe(404)
  expect((await eve.get(`/questions/${toOther.id}`)).status).toBe(404)
  expect((await reread(cyd, toTeam)).forMe).toBe(true)
  for (const question of [toBob, toOther]) expect((await reread(ada, question)).forMe).toBe(true)
})

test('a removed channel stays removed, a moved one keeps its new address, and answering stays off', async () => {
  const { ada, backup, restoreFrom } = await scene()
  const [removed, moved] = [await addBark(ada), await addNtfy(ada, { answerLinks: true })]
  const file = await backup()
  await ada.delete(`/channels/${removed.id}`)
  await ada.put(`/channels/${moved.id}/address`, { kind: 'ntfy', url: `${moved.url}/private` })
  await ada.patch(`/channels/${moved.id}`, { answerLinks: false })
  await setNotifications(ada, { hideContent: true })

  await restoreFrom(file)
  expect((await ada.get('/channels')).body.items).toMatchObject([{ id: moved.id, options: { answerLinks: false } }])
  expect((await ada.get('/notifications/settings')).body.hideContent).toBe(true)
  await ada.post(`/channels/${moved.id}/test`)
  expect(moved.requests.at(-1).json.topic).toBe('private')
})

test('pauses and stops hold, also for a run that began after the backup, and a lifted one stays lifted', async () => {
  const { ada, bob, backup, restoreFrom } = await scene()
  async function start(user) {
    await user.patch('/settings', { remoteMode: true })
    const run = newRun()
    const progress = { run, sequence: 1, state: 'working', controls: ['pause', 'resume', 'stop'] }
    await user.agent.post(`/runs/${run.id}/progress`, progress)
    const watching = { watcher: { id: 'shim', sequence: 1 }, run }
    return {
      control: (action) => user.post(`/runs/${run.id}/control`, { action }),
      heard: async () => (await user.agent.post(`/runs/${run.id}/watch`, watching)).body.control?.action,
    }
  }
  const [paused, resumed] = [await start(ada), await start(ada)]
  await resumed.control('pause')
  await bob.patch('/settings', { remoteMode: false })
  const file = await backup()
  const stopped = await start(bob)
  await Promise.all([paused.control('pause'), resumed.control('resume'), stopped.control('stop')])

  expect((await restoreFrom(file)).carried['Paused or stopped agents']).toHaveLength(2)
  expect([await paused.heard(), await resumed.heard(), await stopped.heard()]).toEqual(['pause', 'resume', 'stop'])

  const withResume = await backup()
  const elsewhere = await startRelay()
  await elsewhere.restart(() => restore(withResume, on(elsewhere.config)))
  const runs = await elsewhere.db.read(({ orm, tables }) => orm.select().from(tables.runs))
  expect(runs.flatMap(({ control }) => control?.action ?? []).sort()).toEqual(['pause', 'stop'])
})

test('a second restore, of a later backup, keeps what was made before it and not what was revoked after', async () => {
  const { relay, ada, backup, restoreFrom, signIn } = await scene()
  const [early, lastRevoked] = [await newToken(relay, ada, 'early'), await newToken(relay, ada, 'last')]
  const monday = await backup()
  relay.clock.advance(minutes(5))
  const [kept, revoked] = [await newToken(relay, ada, 'kept'), await newToken(relay, ada, 'revoked')]
  const thursday = await backup()
  await revoked.delete('/tokens/current')

  await restoreFrom(monday)
  await lastRevoked.delete('/tokens/current')
  const password = 'another good password'
  await ada.put('/me/password', { currentPassword: ada.password, password })
  await restoreFrom(thursday)
  expect(await Promise.all([early, kept, revoked, lastRevoked].map(works))).toEqual([true, true, false, false])
  expect(await signIn({ ...ada, password })).toBe('201')
})

test.each([
  ['nothing', async () => {}],
  ['a new token', (relay, ada) => newToken(relay, ada, 'new')],
])('a later backup brings what an earlier one lacked, when the audit log has %s between them', async (_, audited) => {
  const { relay, ada, backup, restoreFrom } = await scene()
  relay.clock.advance(minutes(5))
  const removed = await addBark(ada)
  const monday = await backup()
  relay.clock.advance(minutes(5))
  const added = await addNtfy(ada)
  await ada.patch('/escalation', { cover: 'bob', afterMinutes: 10 })
  await audited(relay, ada)
  const thursday = await backup()

  await restoreFrom(monday)
  relay.clock.advance(minutes(5))
  await ada.delete(`/channels/${removed.id}`)
  await restoreFrom(thursday)
  expect((await ada.get('/channels')).body.items).toMatchObject([{ id: added.id }])
  expect((await ada.get('/escalation')).body.cover).toBe('bob')
})

test('a backup that is restored twice undoes nothing that was taken back in between', async () => {
  const { ada, backup, restoreFrom } = await scene()
  await ada.patch('/escalation', { cover: 'bob', afterMinutes: 10 })
  const file = await backup()
  await restoreFrom(file)
  await ada.patch('/escalation', { cover: null })
  expect((await restoreFrom(file)).carried).toEqual({ 'Ended covers': ['bob for ada'] })
})

test("an older copy of the database, or another relay's, revokes nothing that it never knew", async () => {
  const { relay, ada, backup } = await scene()
  await newToken(relay, ada, 'first')
  const old = await backup()
  relay.clock.advance(minutes(5))
  await newToken(relay, ada, 'second')
  await ada.put('/me/password', { currentPassword: ada.password, password: 'another good password' })
  const file = await backup()

  const stale = await createTestStorage()
  expect((await restore(old, on(stale))).replaced).not.toBe('read')
  expect(await restore(file, on(stale))).toEqual(expect.objectContaining({ replaced: 'read', carried: {} }))
  const fresh = await startRelay()
  await fresh.addUser('ada')
  const restored = await fresh.restart(() => restore(file, on(fresh.config)))
  expect(restored).toEqual(expect.objectContaining({ replaced: 'unrelated', carried: {} }))
})

test('a damaged database gives what can be read of it, and the rest is named', async () => {
  const { relay, ada, bob, backup, restoreFrom } = await scene({ databaseUrl: null })
  const file = await backup()
  await ada.agent.delete('/tokens/current')
  await bob.delete('/sessions/current')
  const live = join(relay.config.dataDir, 'beckon.db')
  function damageSessions() {
    const client = new Sqlite(live)
    const pages = client.prepare("select rootpage from sqlite_schema where tbl_name = 'sessions'").pluck().all()
    const size = client.pragma('page_size', { simple: true })
    client.close()
    const fd = openSync(live, 'r+')
    for (const page of pages) writeSync(fd, Buffer.alloc(size, 0xff), 0, size, (page - 1) * size)
    closeSync(fd)
  }

  expect(await restoreFrom(file, damageSessions)).toMatchObject({ replaced: 'read', unread: ['Signed-out browsers'] })
  expect(await works(ada.agent)).toBe(false)
  for (const content of ['', 'no longer a database']) {
    expect((await restoreFrom(file, () => writeFileSync(live, content))).replaced).toBe('unreadable')
  }
})

const formats = 'tests/fixtures/stored-formats'

test.each(readdirSync(formats).filter((name) => name.startsWith('format-')))(
  "revocations in today's database are carried into a backup of %s",
  async (format) => {
    const file = join(formats, format, 'beckon.db')
    const target = await createTestStorage()
    await restore(file, on(target))
    const db = await openDatabase(on(target))
    await db.write(async ({ orm, tables }) => {
      await orm.update(tables.channels).set({ answering: 'signed_out' })
      await orm.update(tables.users).set({ passwordHash: 'changed' })
      for (const table of [tables.tokens, tables.memberships]) await orm.delete(table)
    })
    await db.close()

    expect((await restore(file, on(target))).unread).toEqual([])
    const restored = await openDatabase(on(target))
    const [channels, users, tokens, memberships] = await restored.read(async ({ orm, tables }) => [
      await orm.select().from(tables.channels),
      await orm.select().from(tables.users),
      await orm.select().from(tables.tokens),
      await orm.select().from(tables.memberships),
    ])
    await restored.close()
    expect([tokens, memberships]).toEqual([[], []])
    expect(channels.filter(({ answering }) => answering === 'on')).toEqual([])
    expect(new Set(users.map(({ passwordHash }) => passwordHash))).toEqual(new Set(['changed']))
  },
)
