// A stand-in does a missing shim's work: it holds the run's watch while the client lives, and then says that it has gone.

import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { pause, quickly, RequestError, systemClock } from '@beckon/client'
import { isRunning } from '@beckon/client/processes'
import { afterExit, type Handover } from '../after-exit.ts'
import { adapters } from '../clients/adapters.ts'
import { clientFor, findLogin, readEnvironment } from '../connection/index.ts'
import { hasConversation, hasShim, isReported, openConversation, runIdOf, type State } from '../conversation/index.ts'
import type { Identity } from '../conversation/links.ts'
import type { Adapter, Hook } from './event.ts'

/** How long a stand-in tries to reach the relay once its client has gone. Time asleep does not count. */
const tellingSeconds = 600
const retryMs = 3000

/** For a hook's own process. */
export async function startStandInIfNeeded(adapter: Adapter, hook: Hook, identity: Identity): Promise<void> {
  const { store, environment } = hook.conversation
  const state = store.read()
  if (!isReported(state) || state.phase === 'ended' || state.standIn || hasShim(state) || store.diskFault()) return
  const clientPid = Number(environment.variables[adapter.pidVariable ?? '']) || (await parentBeyondShell())
  const standIn = randomUUID()
  store.apply({ type: 'standInStarted', id: standIn })
  afterExit({ identity, clientPid, standIn })
}

/** A shell that the client started for this hook exits with it, and must not be taken for the client. */
async function parentBeyondShell(): Promise<number> {
  const { execFileSync } = await import('node:child_process')
  const parent = execFileSync('ps', ['-o', 'ppid=', '-o', 'args=', '-p', String(process.ppid)], { stdio: 'pipe' })
  return Number(/^\s*(\d+) \S*sh -\w*c /.exec(String(parent))?.[1] ?? process.ppid)
}

/** `beckon hook --stand-in HANDOVER` */
export async function serveStandIn(handover: Handover): Promise<void> {
  const environment = readEnvironment()
  const login = await findLogin(environment, handover.loginFile)
  // Unlike `connect`, this does not start a relay that has stopped.
  const connection = { ...login, client: clientFor(environment, login) }
  const end = (id: string): Promise<void> =>
    connection.client.call('POST /runs/:id/end', { params: { id }, query: { sequence: Date.now() } })
  const isWanted = (): boolean => existsSync(environment.home)
  if ('runId' in handover) return keepTrying(isWanted, () => end(handover.runId))
  if ('update' in handover) return keepTrying(isWanted, () => connection.client.call('POST /updates', handover.update))

  const { identity, clientPid, standIn } = handover
  // A machine that cannot store a conversation can still say that its client has gone.
  if (!hasConversation(environment, connection, identity)) {
    return isRunning(clientPid) ? undefined : end(runIdOf(connection, identity))
  }
  const conversation = openConversation(environment, connection, identity)
  const { store, link, runId } = conversation
  const isMine = (state: State): boolean => isWanted() && state.standIn === standIn && !hasShim(state)
  const goesOn = (state: State): boolean => isMine(state) && state.phase !== 'ended' && isRunning(clientPid)
  function closeIfMine(): void {
    const state = store.read()
    if (isMine(state) && state.phase !== 'ended') store.apply({ type: 'closed', onPurpose: false })
  }

  if (goesOn(store.read())) {
    if (adapters.get(identity.clientName)?.brakesInShim) store.apply({ type: 'missing', what: 'shim', isMissing: true })
    const stepDown = conversation.keep({ lasting: false })
    await store.until((state) => !goesOn(state), new AbortController().signal)
    closeIfMine()
    if (isWanted()) await stepDown()
  } else closeIfMine()

  await keepTrying(
    () => isMine(store.read()),
    async () => {
      // What happened in an outage goes first, such as the last turn's report.
      if (store.read().outageSince) await link.refresh()
      if (store.read().outageSince) throw new Error('The relay cannot be reached.')
      await link.flush(quickly)
      await end(runId)
    },
  )
}

async function keepTrying(isWanted: () => boolean, tell: () => Promise<unknown>): Promise<void> {
  const giveUpAt = systemClock.now() + tellingSeconds * 1000
  while (isWanted() && systemClock.now() < giveUpAt) {
    try {
      return void (await tell())
    } catch (error) {
      if (error instanceof RequestError && !error.transient) return
      await pause(systemClock, retryMs)
    }
  }
}
