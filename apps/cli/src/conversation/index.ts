import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { RunReport } from '@beckon/contract'
import {
  beckonDirectory,
  type Connection,
  clientFor,
  connect,
  describeRun,
  type Environment,
  projectFolder,
} from '../connection/index.ts'
import { listBrakeFiles } from './brake-files.ts'
import { type Conversation, joinConversation } from './conversation.ts'
import { type Identity, shortHash } from './links.ts'
import { conversationsFolder, openStore } from './store.ts'

export type { Conversation } from './conversation.ts'
export { hasShim } from './keeper.ts'
export { isReported, reasonToWake, type State, shortened, type Unconfirmed } from './state.ts'
export { conversationsFolder, removeOld } from './store.ts'

const sessionOf = ({ clientName, session }: Identity): string => shortHash(`${clientName} ${session}`)

/** The same for a conversation's hooks and its shim, so that the app lists one agent. */
export const runIdOf = ({ token }: Connection, identity: Identity): string =>
  shortHash(`${sessionOf(identity)} ${token}`)

const brakesFolder = (environment: Environment): string => join(beckonDirectory(environment), 'brakes')

const isBraked = (environment: Environment, identity: Identity): boolean =>
  Boolean(listBrakeFiles(brakesFolder(environment), sessionOf(identity))?.length)

/** Whether hooks have opened the conversation under this login, or it has a brake from any login. */
export const hasConversation = (environment: Environment, connection: Connection, identity: Identity): boolean =>
  existsSync(join(conversationsFolder(environment), runIdOf(connection, identity))) || isBraked(environment, identity)

/** Whether its hooks have reported, and have not yet said that it is closed. */
export function isOpen(environment: Environment, runId: string): boolean {
  const folder = join(conversationsFolder(environment), runId)
  return existsSync(folder) && openStore(folder).read().phase !== 'ended'
}

/** If this machine cannot, then a conversation with no folder may have hooks all the same. */
export function canStoreConversations(environment: Environment): boolean {
  try {
    mkdirSync(conversationsFolder(environment), { recursive: true, mode: 0o700 })
    rmdirSync(mkdtempSync(join(conversationsFolder(environment), 'trial-')))
    return true
  } catch {
    return false
  }
}

/** As `connect`, but a conversation with a brake goes on without a login, as it does in an outage. */
export function connectFor(environment: Environment, identity: Identity, loginFile?: string): Promise<Connection> {
  return connect(environment, loginFile).catch((error) => {
    if (!isBraked(environment, identity)) throw error
    const login = { url: 'http://relay.invalid', token: '' }
    return { ...login, source: '', client: clientFor(environment, login, () => Promise.reject(error)) }
  })
}

/** `icon` gives the agent's icon, once a shim has one. */
export function openConversation(
  environment: Environment,
  connection: Connection,
  identity: Identity,
  icon: () => string | undefined = () => undefined,
): Conversation {
  const runId = runIdOf(connection, identity)
  const brakes = { folder: brakesFolder(environment), session: sessionOf(identity) }
  const store = openStore(join(conversationsFolder(environment), runId), brakes)
  async function describe(): Promise<RunReport> {
    const { first, present } = store.read().directories ?? { first: identity.directory, present: identity.directory }
    const directory = await projectFolder(first, present)
    return { ...(await describeRun({ id: runId, client: identity.clientName, directory })), icon: icon() }
  }
  return joinConversation({ environment, client: connection.client, runId, store, describe })
}

/** Lifts every pause on this machine without the relay, and gives how many there were. Throws if one stays. */
export function liftPauses(environment: Environment): number {
  const files = listBrakeFiles(brakesFolder(environment))?.filter(({ brake }) => brake === 'pause') ?? []
  for (const { name } of files) rmSync(join(brakesFolder(environment), name), { force: true })

  // A pause may also stand in a conversation's state alone.
  const folder = conversationsFolder(environment)
  const unfiled = (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => openStore(join(folder, name)))
    .filter((store) => {
      // One reading, since the conversation's own processes are just noticing that their file has gone.
      const { paused, filed } = store.read()
      return paused && !filed.includes('pause')
    })
  for (const store of unfiled) {
    store.apply({ type: 'lifted' })
    const fault = store.diskFault()
    if (fault) throw new Error(`${folder} is ${fault}`)
  }
  return new Set(files.map(({ session }) => session)).size + unfiled.length
}
