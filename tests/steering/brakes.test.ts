import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { startHookedAgent } from '../support/hooked-agent.ts'
import { launchRelay } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const bash = (command = 'make') => ({ tool_name: 'Bash', tool_input: { command } })
const denied = { hookSpecificOutput: { permissionDecision: 'deny' } }

/** An agent at work, on a machine with a stored login. */
async function start() {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode: true })
  const agent = await startHookedAgent({ withShim: true, env: { BECKON_URL: undefined, BECKON_TOKEN: undefined } })
  onTestFinished(agent.close)
  mkdirSync(join(agent.home, '.beckon'), { recursive: true })
  const logIn = (token) =>
    writeFileSync(join(agent.home, '.beckon/login.json'), JSON.stringify({ url: relay.url, token }))
  logIn(user.agent.token)
  await agent.hook('UserPromptSubmit', { prompt: 'Paint it' })
  await agent.call('PreToolUse', bash())
  const byBothRoutes = (fields = bash()) =>
    Promise.all([agent.hook, agent.call].map((send) => send('PreToolUse', fields)))
  return { user, agent, logIn, byBothRoutes, phone: steer(user) }
}

test('a pause outlasts `beckon remote off` and a `beckon resume` with no terminal, and the app lifts it', async () => {
  const { agent, phone, byBothRoutes } = await start()
  await phone.control('pause')
  expect((await agent.command(['remote', 'off'])).status).toBe(0)
  expect(await agent.command(['resume'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('needs a terminal'),
  })
  await phone.shows({ state: 'paused', task: null })
  expect((await agent.hook('UserPromptSubmit', { prompt: 'Go on' })).systemMessage).toContain('paused')

  const held = byBothRoutes()
  await phone.control('resume')
  expect(await held).toEqual([undefined, undefined])
})

test("a stop outlasts a logout until the person's next prompt, and a command that would release an agent stays denied", async () => {
  const { agent, phone, byBothRoutes } = await start()
  await phone.control('stop')
  expect((await agent.command(['logout'])).stdout).toContain('The token is revoked')
  expect(await byBothRoutes()).toMatchObject([denied, denied])
  await agent.hook('UserPromptSubmit', { prompt: 'Go on' })
  expect(await byBothRoutes()).toEqual([undefined, undefined])
  for (const output of await byBothRoutes(bash('cd .. && beckon resume'))) {
    expect([output, output.continue]).toMatchObject([denied, undefined])
  }
})

test('a pause outlasts a logout, until `beckon resume` at a terminal', async () => {
  const { agent, phone, byBothRoutes } = await start()
  await phone.control('pause')
  await agent.command(['logout'])
  expect((await agent.hook('UserPromptSubmit', { prompt: 'Go on' })).systemMessage).toContain('paused')
  const held = byBothRoutes()
  expect(await agent.commandInTerminal(['resume'])).toContain('Resumed 1 agent.')
  expect(await held).toEqual([undefined, undefined])
})

test('a pause outlasts a token that is revoked and replaced, and the app shows it under the new one', async () => {
  const { user, phone, logIn, byBothRoutes } = await start()
  await phone.control('pause')
  await user.agent.delete('/tokens/current')
  logIn((await user.post('/tokens', {})).body.token)

  const held = byBothRoutes()
  const again = steer(user)
  await again.shows({ state: 'paused' })
  await again.control('stop')
  expect(await held).toMatchObject([denied, denied])
})
