import { expect, test } from 'vitest'
import { createDesk } from '../support/desk.ts'
import { freePort } from '../support/ports.ts'
import { relayProgram } from '../support/relay-process.ts'
import { installTailscale, machineName } from '../support/tailscale.ts'

const theirs = 'tailnet 443/ http://127.0.0.1:3000'
const failure = (text) => ({ status: 1, stderr: expect.stringContaining(text) })

async function deskWithUser(options?) {
  const desk = await createDesk(options)
  await desk.addUser('ada')
  return desk
}

/** Gives the exit status and the screen. */
async function goPublic(desk, reply, { isServed = false } = {}) {
  const terminal = desk.terminal(`node ${relayProgram} up --yes --public --port ${desk.port}`)
  await terminal.answer('Go ahead?', reply)
  if (isServed) await terminal.answer('Password for ada:', '')
  return [await terminal.done, terminal.screen()]
}

test('no address is stored or shown until Tailscale really serves it', async () => {
  const desk = await deskWithUser()
  const tailscale = installTailscale(desk, { https: false })
  expect(await desk.up('--phone')).toMatchObject(failure('HTTPS certificates are off'))
  tailscale.set({ https: true, funnel: false })
  expect(await goPublic(desk, 'y')).toEqual([1, expect.stringContaining('Allow Funnel')])
  tailscale.set({ magicDns: false })
  expect(await desk.up('--phone')).toMatchObject(failure('MagicDNS is off'))
  expect([(await desk.status()).publicUrl, tailscale.served()]).toEqual([null, [theirs]])

  tailscale.set({ magicDns: true })
  expect((await desk.up('--phone')).stdout).toMatch(/closed lid/)
  tailscale.set({ https: false })
  expect((await desk.status()).problems).toEqual([expect.stringContaining('no longer serves')])
})

test('a public address is asked about first, even with --yes, follows the relay, and ends with `down`', async () => {
  const desk = await deskWithUser()
  const tailscale = installTailscale(desk)
  expect(await desk.up('--phone', '--public')).toMatchObject(failure('needs a person'))
  expect(await goPublic(desk, 'n')).toEqual([1, expect.stringContaining(`public at https://${machineName}:8443`)])
  expect(tailscale.served()).toEqual([theirs])

  expect(await goPublic(desk, 'y', { isServed: true })).toEqual([0, expect.stringContaining('is public')])
  expect(tailscale.served()).toEqual([theirs, `public 8443/ ${desk.url}`])
  const port = await freePort()
  expect((await desk.relay(['up', '--yes', '--port', String(port)])).status).toBe(0)
  expect(tailscale.served()).toEqual([theirs, `public 8443/ http://127.0.0.1:${port}`])

  tailscale.set({ state: 'no daemon' })
  expect(await desk.relay(['down'])).toMatchObject(failure('`beckon-relay down` again'))
  tailscale.set({ state: 'Running' })
  expect((await desk.relay(['down'])).stdout).toContain('`beckon-relay up --phone --public` brings it back')
  expect((await desk.relay(['up', '--yes'])).stdout).toContain('Tailscale no longer serves')
  expect(tailscale.served()).toEqual([theirs])
})

test('what the user had Tailscale serve is neither made public nor stopped', async () => {
  const desk = await deskWithUser()
  const tailscale = installTailscale(desk)
  tailscale.serve(8443, '/', desk.url)
  tailscale.serve(8443, '/notes', 'http://127.0.0.1:3001')
  const before = tailscale.served()
  expect(await desk.up('--public')).toMatchObject(failure('would become public too'))
  expect((await desk.up('--phone')).status).toBe(0)
  expect((await desk.relay(['down'])).status).toBe(0)
  expect(tailscale.served()).toEqual(before)
})

test('without Tailscale, Telegram is offered, with what it cannot do', async () => {
  const desk = await deskWithUser({ standIns: { 'xdg-open': '' }, variables: { DISPLAY: ':9' } })
  const terminal = desk.terminal(`node ${relayProgram} up --phone --port ${desk.port}`)
  await terminal.answer('Go ahead?', 'y')
  await terminal.answer('Add Telegram now?', 'y')
  expect(await terminal.done).toBe(0)
  expect(terminal.screen()).toMatch(/needs no address.*Permissions.*still need one/s)
  await expect.poll(() => desk.calls('xdg-open')).toEqual([`${desk.url}/settings/notifications`])
})
