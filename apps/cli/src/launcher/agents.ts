// The agents that this launcher has started: how their clients are reached, and how they are ended.
import { existsSync, readdirSync, rmSync } from 'node:fs'
import { quickly, type RequestOptions } from '@beckon/client'
import type { MachineRequest, Outcome } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { maskedLine } from '@beckon/mask'
import { type ClientLauncher, type Installed, LaunchError } from '../clients/launch.ts'
import { launchers } from '../clients/launchers.ts'
import { findCommand } from '../clients/program.ts'
import type { Connection, Environment } from '../connection/index.ts'
import { isOpen, openConversation, runIdOf } from '../conversation/index.ts'
import { type Identity, readLink, writeLink } from '../conversation/links.ts'
import { shortPath } from '../terminal.ts'
import { agentFile, launcherPaths, realFolder } from './files.ts'

/** What a worker has. `folders` gives those that are allowed at that moment. */
export type Work = { environment: Environment; connection: Connection; folders(): string[] }

/** After this the worker fails, and the launcher starts another once the relay is back. */
export const throughOutage = { retrySeconds: 30 }

export async function openClient(
  environment: Environment,
  { clientName, directory }: Omit<Identity, 'session'>,
): Promise<{ launcher: ClientLauncher; installed: Installed }> {
  const known = launchers.get(clientName)
  if (!known) {
    const names = [...launchers.keys()].join(', ')
    throw new LaunchError('no_client', `The launcher cannot start "${clientName}". It starts ${names}.`)
  }
  const command = findCommand(environment, known.program)
  if (!command) {
    const fix = 'Install it, and run `beckon launcher allow` again in a terminal that finds it.'
    throw new LaunchError('no_client', `\`${known.program}\` was not found on that machine. ${fix}`)
  }
  // An agent whose folder has been deleted must still be ended.
  const installed = { command, environment: { ...environment, directory: realFolder(directory) ?? environment.home } }
  return { launcher: await known.load(), installed }
}

export async function failureOf(error: unknown): Promise<NonNullable<Outcome['failure']>> {
  // A client's own words may hold a key.
  const words = await maskedLine(error instanceof Error ? error.message : String(error), limits.comment)
  return { cause: error instanceof LaunchError ? error.code : 'client_failed', error: words || 'The client failed.' }
}

export const rememberAgent = (environment: Environment, runId: string, identity: Identity): void =>
  writeLink(agentFile(environment, runId), identity)

export async function endSession(environment: Environment, identity: Identity): Promise<void> {
  const { launcher, installed } = await openClient(environment, identity)
  await launcher.end(installed, identity.session)
}

export async function endAgent(work: Work, { id, runId }: Extract<MachineRequest, { kind: 'end' }>): Promise<void> {
  const { environment, connection } = work
  const { client } = connection
  const report = (body: Outcome) => client.call('POST /launches/:id/outcome', { params: { id }, body }, throughOutage)
  // A machine that slept with the request in hand must not end an agent that the person has gone back to.
  const taking = { params: { id }, body: { taker: 'end' } }
  if ((await client.call('POST /launches/:id/take', taking, throughOutage)).seconds === 0) return
  const identity = readLink(agentFile(environment, runId))
  try {
    if (!identity) throw new LaunchError('unknown_conversation', "That machine's launcher did not start this agent.")
    await endSession(environment, identity)
  } catch (error) {
    return void (await report({ failure: await failureOf(error) }))
  }
  await reportEnded(work, identity, throughOutage)
  await report({})
}

/** The client tells its hooks only that it was ended, which in mid-turn would be reported as a death. */
async function reportEnded(
  { environment, connection }: Omit<Work, 'folders'>,
  identity: Identity,
  options: RequestOptions,
): Promise<void> {
  const { store, link, runId } = openConversation(environment, connection, identity)
  store.apply({ type: 'closed', onPurpose: true })
  await link.flush(options)
  await connection.client.call(
    'POST /runs/:id/end',
    { params: { id: runId }, query: { sequence: Date.now() } },
    options,
  )
}

/**
 * Ends the agents that the app can no longer end, and gives a sentence on each. Those of the `connection`'s own login go
 * only if the launcher does.
 */
export async function* endAgents(
  environment: Environment,
  connection: Connection | undefined,
  { launcherGoes = false } = {},
): AsyncGenerator<{ text: string; goesOn: boolean }> {
  for (const runId of runningAgents(environment)) {
    const file = agentFile(environment, runId)
    const identity = readLink(file)
    if (!identity) continue
    const isOfLogin = connection && runIdOf(connection, identity) === runId
    if (isOfLogin && !launcherGoes) continue
    const failure = await endSession(environment, identity).then(() => undefined, failureOf)
    // If the relay cannot be told, the run's hooks or its stand-in tell it later.
    if (isOfLogin && !failure) await reportEnded({ environment, connection }, identity, quickly).catch(() => {})
    // A session that a terminal has taken over, or opens again later, is no longer the launcher's to end.
    if (!failure || failure.cause === 'still_open') rmSync(file, { force: true })
    const fate = failure
      ? `goes on, and the app can no longer end it. ${failure.error}`
      : 'was ended. Its files and its conversation stay.'
    yield { text: `The agent in ${shortPath(environment, identity.directory)} ${fate}`, goesOn: Boolean(failure) }
  }
}

/** Those that have not ended, by their runs' ids. */
export function runningAgents(environment: Environment): string[] {
  const folder = launcherPaths(environment).agents
  return (existsSync(folder) ? readdirSync(folder) : []).filter((runId) => isOpen(environment, runId))
}
