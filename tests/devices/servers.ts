import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { freePort } from '../support/ports.ts'

/** Runs a program that serves HTTP on loopback until the test ends, with a temporary HOME. */
export async function startServer(program, { args, env: extra = () => ({}), readyPath }) {
  const home = mkdtempSync(join(tmpdir(), 'beckon-push-'))
  const port = await freePort()
  const url = `http://127.0.0.1:${port}`
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, ...extra({ home, url }) }
  const child = spawn(program, args(port), { env, stdio: 'ignore' })
  const exited = once(child, 'exit')
  onTestFinished(async () => {
    child.kill()
    await exited
    rmSync(home, { recursive: true, force: true, maxRetries: 5 })
  })
  await vi.waitFor(() => fetch(url + readyPath), { timeout: 60_000 })
  return { url, env }
}
