import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { answerNext, nextQuestion } from '../support/cli.ts'
import { startHookedAgent } from '../support/hooked-agent.ts'
import { startProxy } from '../support/mcp-proxy.ts'
import { launchRelay } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const bash = { tool_name: 'Bash', tool_input: { command: 'make' } }
const denied = { continue: false, hookSpecificOutput: { permissionDecision: 'deny' } }

/** An agent whose ~/.beckon is a small disk, which `spoil` fills or makes read-only. This needs root. */
async function start(fault) {
  const point = mkdtempSync(join(tmpdir(), 'beckon-disk-'))
  const holder = spawn('unshare', [
    '--mount',
    'sh',
    '-c',
    'mount -t tmpfs -o size=64k tmpfs "$0" && echo && exec cat',
    point,
  ])
  await once(holder.stdout, 'data')
  const disk = `/proc/${holder.pid}/root${point}`
  const remount = (options) =>
    execFileSync('nsenter', ['--mount', '--target', String(holder.pid), 'mount', '-o', `remount,${options}`, point])

  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode: true })
  const proxy = await startProxy(relay.port)
  const agent = await startHookedAgent({ url: proxy.url, token: user.agent.token, withShim: true })
  symlinkSync(disk, join(agent.home, '.beckon'))
  onTestFinished(async () => {
    await agent.close().finally(proxy.close)
    holder.kill()
    await once(holder, 'exit')
    rmSync(point, { recursive: true })
  })
  return {
    user,
    agent,
    proxy,
    phone: steer(user),
    byBothRoutes: () => Promise.all([agent.hook, agent.call].map((send) => send('PreToolUse', bash))),
    async startTurn() {
      await agent.hook('UserPromptSubmit', { prompt: 'Paint it' })
      await agent.call('PostToolBatch')
      await expect.poll(() => proxy.held().length).toBe(1)
    },
    async spoil() {
      if (fault === 'read-only') return expect.poll(() => remount('ro')).toBeDefined()
      expect(() => writeFileSync(join(disk, 'filler'), Buffer.alloc(2 ** 20))).toThrow('ENOSPC')
    },
    mend: () => remount('rw,size=8m'),
  }
}

describe.each(['full', 'read-only'])('on a disk that is %s', (fault) => {
  test("a stop that was confirmed holds, also in an outage, until the person's next prompt", async () => {
    const { phone, proxy, agent, startTurn, spoil, byBothRoutes } = await start(fault)
    await startTurn()
    await phone.control('stop')
    await spoil()
    expect(await byBothRoutes()).toMatchObject([denied, denied])
    proxy.meddle = () => '502'
    expect(await byBothRoutes()).toMatchObject([denied, denied])
    proxy.meddle = () => undefined
    await agent.hook('UserPromptSubmit', { prompt: 'Go on' })
    await expect.poll(byBothRoutes, { timeout: 20_000 }).toEqual([undefined, undefined])
  })

  test('a pause that was confirmed holds, until the app lifts it', async () => {
    const { phone, agent, startTurn, spoil, byBothRoutes } = await start(fault)
    await startTurn()
    await phone.control('pause')
    await spoil()
    expect((await agent.hook('UserPromptSubmit', { prompt: 'Go on' })).systemMessage).toContain('paused')
    const held = byBothRoutes()
    await phone.control('resume')
    expect([await held, await byBothRoutes()].flat()).toEqual(Array(4).fill(undefined))
  })

  test.each(['before', 'after'])('a stop holds if the disk failed %s the conversation began', async (when) => {
    const { phone, startTurn, spoil, byBothRoutes } = await start(fault)
    for (const step of when === 'before' ? [spoil, startTurn] : [startTurn, spoil]) await step()
    await (fault === 'full' ? phone.control('stop') : phone.request('stop'))
    await expect.poll(byBothRoutes).toMatchObject([denied, denied])
    // Nothing on a read-only disk would tell of it in an outage.
    expect((await phone.run()).control).toEqual({ action: 'stop', confirmed: fault === 'full' })
  })

  test('the shim gives each answer, also if the disk fails or recovers while it waits', async () => {
    const { user, agent, startTurn, spoil, mend } = await start(fault)
    await startTurn()
    const meanwhiles = { Red: spoil, Green: () => {}, Blue: () => mend() && agent.hook('PostToolBatch') }
    for (const [text, meanwhile] of Object.entries(meanwhiles)) {
      const asked = agent.shim.ask({ message: `Is it ${text.length} letters long?` })
      await nextQuestion(user)
      await meanwhile()
      await answerNext(user, { text })
      expect((await asked).text).toContain(text)
    }
    expect(agent.shim.stderr()).toBe('')
  })
})

test('`beckon resume` lifts a pause on a full disk', async () => {
  const { phone, agent, startTurn, spoil, byBothRoutes } = await start('full')
  await startTurn()
  await phone.control('pause')
  await spoil()
  expect(await agent.commandInTerminal(['resume'])).toContain('Resumed 1 agent.')
  expect(await byBothRoutes()).toEqual([undefined, undefined])
  await phone.shows({ control: null })
})

test('`beckon resume` says so if it cannot lift a pause', async () => {
  const { phone, agent, startTurn, spoil } = await start('read-only')
  await startTurn()
  await phone.control('pause')
  await spoil()
  await expect(agent.commandInTerminal(['resume'])).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/could not be lifted.*Resume in the app/),
  })
})
