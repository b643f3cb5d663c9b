import { asToken, signIn } from '../support/api.ts'
import { launchRelay, password } from '../support/relay-process.ts'
import type { Build } from './build.ts'

/**
 * A build's relay with one user, `ada`, who is made by that build's own commands: `relay.addUser` would migrate the
 * database to today's format. Call `relay.remove()` when done.
 */
export async function startRelayOf(build: Build, env = {}) {
  const relay = await launchRelay({ program: build.relay, env: { BECKON_QUOTAS: 'off', ...env } })
  try {
    await relay.command(['user', 'add', 'ada', '--admin', '--password-stdin'], password)
    const user = await signIn(relay.url, 'ada', password)
    const { token } = (await user.post('/tokens', { label: 'laptop' })).body
    return { relay, ada: { ...user, agent: asToken(relay.url, token) } }
  } catch (error) {
    await relay.remove()
    throw error
  }
}
