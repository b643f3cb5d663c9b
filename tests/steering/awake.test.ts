import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { temporaryHome } from '../support/cli.ts'
import { startHookedAgent } from '../support/hooked-agent.ts'
import { startShim } from '../support/mcp.ts'
import { launchRelay } from '../support/relay-process.ts'

/** As on a Mac, where neither this machine's battery nor its keyboard has a say. */
function createMac() {
  const [bin, held] = [temporaryHome(), temporaryHome()]
  const standIn = (name, script) => writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  standIn('pmset', `echo "Now drawing from 'AC Power'"`)
  standIn('caffeinate', `[ "$1" = -i ] || exit 1; shift; : > "${held}/$$"; "$@"; /bin/rm "${held}/$$"`)
  writeFileSync(join(bin, 'mac.cjs'), `Object.defineProperty(process, 'platform', { value: 'darwin' })`)
  return { env: { PATH: bin, NODE_OPTIONS: `--require "${bin}/mac.cjs"` }, holders: () => readdirSync(held) }
}

test('an agent at work keeps the machine awake, one that waits takes over, and a killed one holds nothing', async () => {
  const relay = await launchRelay()
  onTestFinished(() => relay.remove())
  const [ada, { env, holders }] = [await relay.addUser('ada'), createMac()]
  await ada.agent.put('/agent/remote-mode', { on: true })
  const login = { url: relay.url, token: ada.agent.token }
  const working = await startHookedAgent({ ...login, withShim: true, env })
  onTestFinished(() => working.close())
  await working.hook('UserPromptSubmit', { prompt: 'Paint it' })
  await expect.poll(holders).toHaveLength(1)
  const [first] = holders()

  // With the same login, this shim would join that conversation, since both have one parent.
  const lin = await relay.addUser('lin')
  const waiting = await startShim({ ...login, token: lin.agent.token, env: { ...env, HOME: working.home } })
  onTestFinished(() => waiting.close())
  waiting.ask({ message: 'Which colour?' }).catch(() => {})
  await expect.poll(async () => (await lin.get('/questions?state=open')).body.items).toHaveLength(1)
  expect(holders()).toEqual([first])
  await working.hook('SessionEnd', { reason: 'prompt_input_exit' })
  await expect.poll(() => holders().map((pid) => pid === first)).toEqual([false])

  await waiting.kill('SIGKILL')
  await expect.poll(holders).toEqual([])
})
