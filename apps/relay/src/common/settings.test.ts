import { defaultSettings } from '@beckon/contract'
import { expect, test } from 'vitest'
import { startRelay } from '../testing/relay.ts'

test("changes keep the settings that they do not name, and reach the user's agents alone", async () => {
  const relay = await startRelay()
  const [ada, bo] = [await relay.addUser('ada'), await relay.addUser('bo')]
  await Promise.all([
    ada.patch('/settings', { checkInSeconds: 30 }),
    ada.patch('/settings', { replySuffix: '', quickReplies: ['Go on'] }),
  ])
  expect((await ada.get('/settings')).body).toEqual({
    ...defaultSettings,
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
  expect((await bo.get('/settings')).body).toEqual(defaultSettings)
  expect((await ada.patch('/settings', { checkInSeconds: null })).body.checkInSeconds).toBeNull()
  expect((await ada.patch('/settings', { soundVolume: 101 })).status).toBe(400)
})
