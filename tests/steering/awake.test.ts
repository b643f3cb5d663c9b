import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { answerNext, nextQuestion, runCli, startCli, temporaryHome, variablesFor } from '../support/cli.ts'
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
  // Until the shim has taken up the conversation, a stand-in might hold the machine and then hand it over.
  await working.hook('SessionStart', { source: 'startup' })
  await working.call('PostToolBatch')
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

test('`beckon ask` keeps the machine awake until it has its answer', async () => {
  const relay = await launchRelay()
  onTestFinished(() => relay.remove())
  const [ada, { env, holders }] = [await relay.addUser('ada'), createMac()]
  const { done } = startCli(['ask', '--text', 'Which colour?'], { env: { ...variablesFor(relay, ada), ...env } })
  await nextQuestion(ada)
  await expect.poll(holders).toHaveLength(1)
  await answerNext(ada, { text: 'Blue' })
  expect(await done).toMatchObject({ status: 0, stdout: 'Blue\n' })
  await expect.poll(holders).toEqual([])
})

test('`beckon awake` stores its setting and tries the inhibitor, but never one in the present folder', async () => {
  const [HOME, { env }] = [temporaryHome(), createMac()]
  expect((await runCli(['awake', '45'], { env: { HOME, ...env } })).status).toBe(0)
  expect((await runCli(['awake'], { env: { HOME, ...env } })).stdout).toContain('45 minutes')

  writeFileSync(join(HOME, 'caffeinate'), '#!/bin/sh\n', { mode: 0o755 })
  const withoutPath = await runCli(['awake'], { env: { HOME, NODE_OPTIONS: env.NODE_OPTIONS } })
  expect(withoutPath).toMatchObject({ status: 1, stderr: expect.stringContaining('caffeinate was not found') })
})
