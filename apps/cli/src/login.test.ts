import { RequestError } from '@beckon/client'
import { expect, test } from 'vitest'
import { showLink, waitForToken } from './login.ts'
import { createMachine } from './testing/machine.ts'

/** A relay that refuses with each code in turn and then gives a token, on a clock that jumps over every pause. */
function poll(codes) {
  const times = []
  let now = 0
  const clock = {
    now: () => now,
    after(ms, callback) {
      now += ms
      queueMicrotask(callback)
    },
  }
  async function call() {
    const code = codes[times.push(now / 1000) - 1]
    if (code) throw new RequestError(code, code, { transient: code === 'unreachable' })
    return { access_token: 'token' }
  }
  const client = { url: 'https://beckon.example', clock, call }
  return { times, token: waitForToken(client, { device_code: 'code', interval: 2, expires_in: 60 }) }
}

test('polling slows down when told to, and carries on through an outage', async () => {
  const { times, token } = poll(['authorization_pending', 'slow_down', 'unreachable'])
  expect(await token).toBe('token')
  expect(times).toEqual([2, 4, 11, 18])
})

test.each([
  [['expired_token'], 'The code expired'],
  [Array(99).fill('unreachable'), 'The code expired'],
  [['access_denied'], 'denied in the app'],
])('it ends with the cause (%#)', async (codes, cause) => {
  await expect(poll(codes).token).rejects.toThrow(cause)
})

test.each([
  ['https://beckon.example', true],
  ['http://192.168.1.5:7337', true],
  ['http://127.0.0.1:7337', false],
  ['http://localhost:7337', false],
  ['http://[::1]:7337', false],
])('a link to %s has a QR code only if a phone could reach it', (relay, scannable) => {
  const machine = createMachine()
  showLink(machine.terminal, `${relay}/device#ABCD-EFGH`)
  expect(machine.output).toContain(`${relay}/device#ABCD-EFGH`)
  expect(machine.output.includes('▀')).toBe(scannable)
})
