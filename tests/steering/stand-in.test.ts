import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { startHookedAgent } from '../support/hooked-agent.ts'
import { startProxy } from '../support/mcp-proxy.ts'
import { launchRelay } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'

const relay = await launchRelay()
afterAll(() => relay.remove())

test('with no shim, a run says what it lacks, is offline through a cut, and is ended by a client that died in it', async () => {
  const user = await relay.addUser('ada')
  await user.patch('/settings', { remoteMode: true })
  const proxy = await startProxy(relay.port)
  const client = spawn('sleep', ['600'])
  const env = { CLAUDE_PID: String(client.pid) }
  const agent = await startHookedAgent({ url: proxy.url, token: user.agent.token, withShim: false, env })
  onTestFinished(async () => {
    client.kill()
    await agent.close().finally(proxy.close)
  })
  const phone = steer(user)
  await agent.hook('UserPromptSubmit', { prompt: 'Paint it' })
  await phone.shows({ state: 'working', missing: ['shim'], controls: [] })
  await expect.poll(() => proxy.held().length).toBe(1)

  proxy.meddle = () => '502'
  proxy.cut()
  await phone.shows({ live: true, offlineAt: expect.any(Number) })
  await agent.hook('Stop', { last_assistant_message: 'Painted' })
  client.kill('SIGKILL')
  proxy.meddle = () => undefined
  await phone.shows({ state: 'ended', stall: 'turn_ended' })
  expect(await phone.stalls()).toEqual([['turn_ended', 'Painted']])
})

test.runIf(process.platform === 'linux')(
  'a killed client is noticed although its parent never collects it',
  async () => {
    const user = await relay.addUser('bob')
    await user.patch('/settings', { remoteMode: true })
    const parent = spawn('sh', ['-c', 'sleep 600 & echo $!; exec sleep 600'], { detached: true })
    onTestFinished(() => void process.kill(-parent.pid, 'SIGKILL'))
    const pid = Number(String(await once(parent.stdout, 'data')))
    const env = { CLAUDE_PID: String(pid) }
    const agent = await startHookedAgent({ url: relay.url, token: user.agent.token, withShim: false, env })
    onTestFinished(agent.close)
    const phone = steer(user)
    await agent.hook('UserPromptSubmit', { prompt: 'Paint it' })
    await phone.shows({ state: 'working' })
    process.kill(pid, 'SIGKILL')
    await phone.shows({ state: 'ended', stall: 'lost' })
  },
)
