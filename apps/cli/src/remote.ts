import { describeCause } from '@beckon/client'
import { knownClients } from './clients/index.ts'
import { connect } from './connection/index.ts'
import { liftPauses } from './conversation/index.ts'
import { exitCodes, UsageError } from './exit-codes.ts'
import type { Context } from './terminal.ts'

export async function resume({ environment, terminal }: Context): Promise<number> {
  if (!terminal.stdinIsKeyboard) {
    throw new Error('Only a person lifts a pause, so this needs a terminal. Run it in one, or tap Resume in the app.')
  }
  let lifted: number
  try {
    lifted = liftPauses(environment)
  } catch (error) {
    throw new Error(`A pause could not be lifted: ${describeCause(error)}. Mend that, or tap Resume in the app.`)
  }
  terminal.print(
    lifted === 0 ? 'No agent on this machine is paused.' : `Resumed ${lifted} ${lifted === 1 ? 'agent' : 'agents'}.`,
  )
  return exitCodes.ok
}

export async function remote({ environment, terminal }: Context, given: string | undefined): Promise<number> {
  const state = given?.toLowerCase() ?? 'status'
  if (!['on', 'off', 'status'].includes(state)) {
    throw new UsageError(`Remote mode is "on" or "off", not "${given}". Run \`beckon remote\` alone to see which.`)
  }
  const { client } = await connect(environment)
  const { remoteMode, user } =
    state === 'status'
      ? await client.call('GET /agent', {})
      : await client.call('PUT /agent/remote-mode', { body: { on: state === 'on' } })
  terminal.print(
    remoteMode
      ? `Remote mode is on: clients with Beckon's hooks send their permission prompts to ${user}.`
      : 'Remote mode is off: permission prompts stay in the terminal.',
  )
  const hasHooks = knownClients(environment).some(
    ({ hooks }) => hooks?.isInstalled('user') || hooks?.isInstalled('project'),
  )
  if (remoteMode && !hasHooks) {
    terminal.remark('No client on this machine has the hooks. Run `beckon setup --hooks` where your agents work.')
  }
  return exitCodes.ok
}
