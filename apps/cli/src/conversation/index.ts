import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Client } from '@beckon/client'
import type { RunReport } from '@beckon/contract'
import { type Connection, describeRun, type Environment } from '../connection/index.ts'
import { type Conversation, joinConversation } from './conversation.ts'
import { type Identity, shortHash } from './links.ts'
import { conversationsFolder, openStore, type Store } from './store.ts'

export { askInTurn } from './asking.ts'
export type { Conversation } from './conversation.ts'
export { quickly } from './relay-link.ts'
export { isReported, isTaken, reasonToWake, type State } from './state.ts'
export { lineOf, mask, stepLine } from './step-line.ts'
export { conversationsFolder, isRunning, removeOld } from './store.ts'

/** The same for a conversation's hooks and its shim, so that the app lists one agent. */
export const runIdOf = ({ token }: Connection, { clientName, session }: Identity): string =>
  shortHash(`${shortHash(`${clientName} ${session}`)} ${token}`)

export const hasConversation = (environment: Environment, runId: string): boolean =>
  existsSync(join(conversationsFolder(environment), runId))

/** `icon` gives the agent's icon, once a shim has one. */
export function openConversation(
  environment: Environment,
  connection: Connection,
  identity: Identity,
  icon: () => string | undefined = () => undefined,
): Conversation {
  const runId = runIdOf(connection, identity)
  let store: Store
  try {
    store = openStore(join(conversationsFolder(environment), runId))
  } catch {
    // With a home that cannot be written, a prompt can still be answered.
    store = openStore()
  }
  const place = { id: runId, client: identity.clientName, directory: identity.directory }
  const describe = async () => ({ ...(await describeRun(place)), icon: icon() })
  return joinConversation({ environment, client: connection.client, runId, store, describe })
}

/** A run that no hook reports, and that is this process's alone. `run` gives what it says of itself by now. */
export function soloConversation(environment: Environment, client: Client, run: () => RunReport): Conversation {
  return joinConversation({ environment, client, runId: run().id, store: openStore(), describe: async () => run() })
}

/** Lifts every pause on this machine without the relay, and gives how many there were. */
export function liftPauses(environment: Environment): number {
  const folder = conversationsFolder(environment)
  const paused = (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => openStore(join(folder, name)))
    .filter((store) => store.read().paused)
  for (const store of paused) store.apply({ type: 'lifted' })
  return paused.length
}
