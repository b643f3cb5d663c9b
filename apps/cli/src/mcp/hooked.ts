import type { ToolRequest } from '@beckon/tools'
import { afterExit } from '../after-exit.ts'
import { adapters } from '../clients/adapters.ts'
import type { Connection, Environment } from '../connection/index.ts'
import {
  type Conversation,
  canStoreConversations,
  connectFor,
  hasConversation,
  openConversation,
  runIdOf,
} from '../conversation/index.ts'
import { type Identity, linkFile, linksOfCall, linksOfClient, readLink } from '../conversation/links.ts'
import { parseField } from '../hook/event.ts'
import { denialOf, identityOf, serveEvent } from '../hook/serve.ts'

/** The shim's part in the conversations that its client's hooks report. It keeps each until that ends. */
export type Hooked = {
  /** Takes up the conversation that a hook has filed under the client's process, if there is one. */
  adopt(): Promise<void>
  /** The conversation that a call comes from, if hooks report it. */
  find(connection: Connection, request: ToolRequest): Conversation | undefined
  /** Serves an event that the client sent as a call. `output` is that call's result. */
  serve(request: ToolRequest, output: (decision: object) => Promise<void>): Promise<void>
  /** When a run began: with the shim, unless the shim had served another conversation before. */
  beganAt(conversation: Conversation | undefined): number
  /** `isSignalled` if the shim was told to exit by a signal, which its client may not have sent. */
  end(isSignalled: boolean): Promise<unknown>
}

type Kept = {
  conversation: Conversation
  session: string
  beganAt: number
  leave(isSignalled?: boolean): Promise<void>
}

/** A client fires its first hook at about the time that it starts its servers. */
const linkedSince = performance.timeOrigin - 60_000

export function followHooks(
  environment: Environment,
  loginFile: string | undefined,
  icon: () => string | undefined,
): Hooked {
  const kept = new Map<string, Kept>()
  const linkOfClient = (): Identity | undefined =>
    linksOfClient(environment.variables)
      .map((name) => readLink(linkFile(name), linkedSince))
      .find(Boolean)
  const clientPid = process.ppid
  let latest: Identity | undefined
  let first: string | undefined

  /** Claude Code names the conversation that it started us for. That goes stale, so it is the last resort. */
  function firstOf({ client }: ToolRequest): Identity | undefined {
    const session = environment.variables.CLAUDE_CODE_SESSION_ID
    return client === 'claude-code' && session
      ? { clientName: client, session, directory: environment.directory }
      : undefined
  }

  function take(connection: Connection, identity: Identity, isHooked = false): Conversation | undefined {
    const runId = runIdOf(connection, identity)
    const known = kept.get(runId)
    if (known) return known.conversation
    // Hooks with another login, or none, would never tell this run that its turn has ended.
    const mayBeOurs =
      hasConversation(environment, connection, identity) || (isHooked && !canStoreConversations(environment))
    if (!mayBeOurs) return undefined
    const conversation = openConversation(environment, connection, identity, icon)
    if (conversation.store.read().phase === 'ended') return undefined

    // It was kept under an earlier login.
    for (const other of kept.values()) if (other.session === identity.session) void other.leave()

    const left = new AbortController()
    const stepDown = conversation.keep({ lasting: true })
    const handOver = afterExit({ identity, clientPid, standIn: null, loginFile })
    async function leave(isSignalled = false): Promise<void> {
      if (!kept.delete(runId)) return
      left.abort()
      await stepDown()
      // A killed client fires no last hook, and a shim that is ended alone leaves its client at work.
      const { phase, outageSince } = conversation.store.read()
      handOver(outageSince !== null || (phase !== 'ended' && (isSignalled || process.ppid !== clientPid)))
    }
    first ??= identity.session
    const beganAt = first === identity.session ? performance.timeOrigin : Date.now()
    kept.set(runId, { conversation, session: identity.session, beganAt, leave })
    conversation.store
      .until(({ phase }) => phase === 'ended', left.signal)
      .then(() => leave())
      .catch(() => {})
    adapters
      .get(identity.clientName)
      ?.attend?.(conversation, identity.session, left.signal)
      .catch(() => {})
    return conversation
  }

  return {
    async adopt() {
      const identity = linkOfClient()
      if (!identity) return
      latest = identity
      take(await connectFor(environment, identity, loginFile), identity)
    },

    find(connection, request) {
      const linked = linksOfCall(request).map((name) => readLink(linkFile(name)))
      const identity = linked.find(Boolean) ?? linkOfClient() ?? latest ?? firstOf(request)
      return identity && take(connection, identity)
    },

    async serve({ arguments: { client, tool_input, ...fields }, signal }, output) {
      const clientName = String(client)
      const adapter = adapters.get(clientName)
      // The client puts each field into a string.
      const event = adapter?.read({ ...fields, tool_input: parseField(tool_input) })
      if (!adapter || !event) return
      const denial = await denialOf(adapter, environment, event)
      if (denial) return output(denial)
      const identity = identityOf(environment, clientName, event)
      latest = identity
      const conversation = take(await connectFor(environment, identity, loginFile), identity, true)
      if (!conversation) return
      // The keeper claims its place in the next moment, and then the event need not ask the relay.
      await conversation.store.until(({ keeper }) => keeper, signal)
      await serveEvent(adapter, { clientName, event, conversation, flags: ['--shim'], interrupted: signal, output })
    },

    beganAt: (conversation) =>
      [...kept.values()].find((one) => one.conversation === conversation)?.beganAt ?? performance.timeOrigin,

    end: (isSignalled) => Promise.all([...kept.values()].map(({ leave }) => leave(isSignalled))),
  }
}
