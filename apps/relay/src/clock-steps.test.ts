import { quotas } from '@beckon/contract'
import { expect, onTestFinished, test } from 'vitest'
import { startService } from '../../../tests/support/push.ts'
import { createLifecycle } from './platform/lifecycle.ts'
import { createTestClock } from './testing/clock.ts'
import { startRelay } from './testing/relay.ts'

const hour = 3_600_000

test('a token is served after the clock is set back', async () => {
  const relay = await startRelay()
  const { agent } = await relay.addUser('ada')
  await agent.get('/agent')
  relay.clock.setBack(hour)
  expect((await agent.get('/agent')).status).toBe(200)
})

test('a login that is under way is not told to slow down', async () => {
  const { anyone, clock } = await startRelay()
  const { device_code } = (await anyone.post('/device/code', {})).body
  await anyone.post('/device/token', { device_code })
  clock.setBack(hour)
  expect((await anyone.post('/device/token', { device_code })).body.error.code).toBe('authorization_pending')
})

test('a limit on strangers or on test notifications lasts no longer than its window', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const service = await startService()
  onTestFinished(service.close)
  const { id } = (await ada.post('/channels', { kind: 'webhook', url: service.url })).body
  const limits = [
    [quotas.failedSignInsPerAddress, () => relay.anyone.post('/device/code', {})],
    [quotas.channelTestsPerMinute, () => ada.post(`/channels/${id}/test`)],
  ]
  for (const [count, send] of limits) {
    await Promise.all(Array.from({ length: count }, send))
    expect((await send()).status).toBe(429)
  }
  relay.clock.setBack(hour)
  relay.clock.advance(quotas.signInWindowSeconds * 1000)
  for (const [, send] of limits) expect((await send()).status).toBeLessThan(300)
})

test('a job keeps its pace when the clock is set back while it runs', async () => {
  const clock = createTestClock()
  const lifecycle = createLifecycle({ clock })
  onTestFinished(lifecycle.stop)
  let runs = 0
  lifecycle.every('set back', 1, async () => {
    runs++
    clock.setBack(hour)
  })
  await expect.poll(() => runs).toBeGreaterThan(1)
})
