import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { freePort } from '../support/ports.ts'

const patience = { timeout: 60_000, interval: 200 }

/** WebKitGTK on a virtual screen, driven by the few WebDriver commands that a smoke run needs. It ends with the test. */
export async function startWebKit() {
  const port = await freePort()
  const home = mkdtempSync(join(tmpdir(), 'beckon-webkit-'))
  const driver = spawn('xvfb-run', ['-a', 'dbus-run-session', 'WebKitWebDriver', `--port=${port}`], {
    env: { PATH: process.env.PATH, HOME: home, LANG: 'en_US.UTF-8', NO_AT_BRIDGE: '1' },
    stdio: 'ignore',
    // A process group of its own, so that the screen and the browser end with it.
    detached: true,
  })
  onTestFinished(async () => {
    process.kill(-driver.pid)
    await once(driver, 'exit')
    rmSync(home, { recursive: true, force: true, maxRetries: 5 })
  })

  async function send(path, body?) {
    const init = body && { method: 'POST', body: JSON.stringify(body) }
    const { value } = await (await fetch(`http://127.0.0.1:${port}${path}`, init)).json()
    if (value?.error) throw new Error(`${path}: ${value.error}: ${value.message}`)
    return value
  }
  await expect.poll(() => send('/status'), patience).toMatchObject({ ready: true })
  const { sessionId } = await send('/session', {
    capabilities: { alwaysMatch: { timeouts: { implicit: patience.timeout } } },
  })
  const command = (path, body?) => send(`/session/${sessionId}${path}`, body)
  const find = async (value) =>
    `/element/${Object.values(await command('/element', { using: 'css selector', value }))[0]}`
  const evaluate = (expression) => command('/execute/sync', { script: `return ${expression}`, args: [] })

  return {
    goto: (url) => command('/url', { url }),
    find,
    // An element can be found a frame before it is laid out, and WebDriver waits neither for that nor for `aria-disabled`.
    click: (selector) =>
      expect
        .poll(async () => command(`${await find(`${selector}:not([aria-disabled])`)}/click`, {}), patience)
        .toBeNull(),
    type: async (selector, text) => command(`${await find(selector)}/value`, { text }),
    poll: (expression) => expect.poll(() => evaluate(expression), patience),
  }
}
