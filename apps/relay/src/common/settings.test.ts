import { defaultSettings } from '@beckon/contract'
import { expect, test } from 'vitest'
import { createUser } from '../features/accounts/index.ts'
import { startRelay } from '../testing/relay.ts'
import { readSettings } from './settings.ts'

const seeded = { ...defaultSettings, remoteModeOffered: true, sendsWordsOffered: true }

test("changes keep the settings that they do not name, and reach the user's agents alone", async () => {
  const relay = await startRelay()
  const [ada, bo] = [await relay.addUser('ada'), await relay.addUser('bo')]
  await Promise.all([
    ada.patch('/settings', { checkInSeconds: 30 }),
    ada.patch('/settings', { replySuffix: '', quickReplies: ['Go on'] }),
  ])
  expect((await ada.get('/settings')).body).toEqual({
    ...seeded,
    checkInSeconds: 30,
    replySuffix: '',
    quickReplies: ['Go on'],
  })
  expect((await ada.agent.get('/agent')).body).toEqual({
    user: 'ada',
    tokenLabel: 'test',
    checkInSeconds: 30,
    checkInText: null,
    replySuffix: '',
    remoteMode: false,
    awaySeconds: 60,
  })
  expect((await bo.get('/settings')).body).toEqual(seeded)
  expect((await ada.patch('/settings', { checkInSeconds: null })).body.checkInSeconds).toBeNull()
  expect((await ada.patch('/settings', { soundVolume: 101 })).status).toBe(400)
})

test('remote mode is on for a new user, and a present one keeps it off and is offered it until they choose', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const fresh = await relay.db.write(async (tx) => {
    const user = { name: 'bo', passwordHash: null, admin: false }
    return readSettings(tx, await createUser(tx, user, { actor: 'ada', now: relay.clock.now() }))
  })
  expect(fresh).toMatchObject({ remoteMode: true, remoteModeOffered: true, sendsWords: true, awaySeconds: 60 })
  await relay.db.write(async ({ orm, tables }) => orm.delete(tables.settings))
  expect((await ada.get('/settings')).body).toMatchObject({
    remoteMode: false,
    remoteModeOffered: false,
    sendsWords: false,
  })
  await ada.agent.put('/agent/remote-mode', { on: false })
  expect((await ada.get('/settings')).body).toMatchObject({ remoteMode: false, remoteModeOffered: true })
  for (const awaySeconds of [-1, 3601, 0.5]) expect((await ada.patch('/settings', { awaySeconds })).status).toBe(400)
})

const night = (start) => ({ start, end: '07:00', timeZone: 'UTC' })

test.each([
  ['/settings', 'quickReplies', [['Go on'], ['Stop']]],
  ['/notifications/settings', 'quietHours', [night('22:00'), night('23:00')]],
])('of two saves to %s from one copy, the second is refused', async (path, key, values) => {
  const ada = await (await startRelay()).addUser('ada')
  const expected = { [key]: (await ada.get(path)).body[key] }
  const replies = await Promise.all(values.map((value) => ada.patch(path, { [key]: value, expected })))
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409])
  const saved = values[replies.findIndex(({ status }) => status === 200)]
  expect((await ada.get(path)).body[key]).toEqual(saved)
  expect((await ada.patch(path, { [key]: values[1], expected: { [key]: saved } })).status).toBe(200)
})
