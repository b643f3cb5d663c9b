import { expect, onTestFinished } from 'vitest'
import { startProgram } from '../support/cli.ts'
import { startShim } from '../support/mcp.ts'
import { type Build, today } from './build.ts'
import { startRelayOf } from './programs.ts'

/** Runs a build's `beckon`. The output fills as it comes, and `done` gives it with the status. */
export const startBeckonOf = (build: Build, args: string[], options) =>
  startProgram(process.execPath, [build.cli, ...args], options)

/** A build's shim under a real MCP client, until the test ends. `wait` is its budget in seconds. */
export async function startShimOf(build: Build, { agent }, { url, wait = 600, ...options }) {
  const env = { BECKON_WAIT_SECONDS: String(wait) }
  const shim = await startShim({ program: build.cli, url, token: agent.token, env, ...options })
  onTestFinished(shim.close)
  return shim
}

/** A build's relay until the test ends. `upgrade()` puts today's in its place, on the same port and data directory. */
export async function startUpgradable(build: Build) {
  const { relay, ada } = await startRelayOf(build)
  onTestFinished(relay.remove)
  async function upgrade() {
    await relay.kill()
    relay.program = today.relay
    await relay.start()
  }
  return { relay, ada, upgrade }
}

export const reread = async (user, { id }) => (await user.get(`/questions/${id}`)).body

export async function answer(user, { id }, body) {
  expect((await user.post(`/questions/${id}/answer`, body)).status).toBe(200)
}

export const expectReceived = (user, question) =>
  expect.poll(async () => (await reread(user, question)).answer.receivedAt).not.toBeNull()
