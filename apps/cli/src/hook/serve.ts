// What a hook's own process and the shim both do with an event.
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Environment } from '../connection/index.ts'
import { conversationsFolder, removeOld } from '../conversation/index.ts'
import { type Identity, linkFile, linksFolder, sessionFile, writeLink } from '../conversation/links.ts'
import type { Adapter, Hook, HookEvent } from './event.ts'
import { forbidden } from './guard/index.ts'
import { withChanges } from './steering.ts'

export function identityOf(environment: Environment, clientName: string, event: HookEvent): Identity {
  return { clientName, session: event.session, directory: event.directory ?? environment.directory }
}

/** The output that denies a tool which no agent may run. It needs no login, relay or state, so it comes before them. */
export async function denialOf(
  adapter: Adapter,
  environment: Environment,
  event: HookEvent,
): Promise<object | undefined> {
  if (event.name !== adapter.beforeTool?.event) return undefined
  // A command that cannot be read must still meet the brake.
  const reason = await forbidden(environment, event).catch(() => undefined)
  return reason ? adapter.beforeTool.denial(reason) : undefined
}

export async function serveEvent(adapter: Adapter, hook: Hook): Promise<void> {
  const { store } = hook.conversation
  if (store.read().controls === null) {
    store.apply({ type: 'hooked', controls: adapter.beforeTool ? ['pause', 'resume', 'stop'] : [] })
  }
  const { directory, agent, toolUseId } = hook.event
  const hasMoved = directory && directory !== store.read().directories?.present
  if (hasMoved && !agent) {
    const { before, state } = store.apply({ type: 'moved', directory })
    await withChanges(({ moved }) => moved(hook.conversation, before.directories, state.directories))
  } else if (hasMoved && toolUseId) store.apply({ type: 'moved', directory, tool: toolUseId })
  recordSession(hook)
  await adapter.serve(hook)
}

const sessionsKeptMs = 90 * 24 * 3600 * 1000

function recordSession({ clientName, event, conversation: { environment, runId, store } }: Hook): void {
  const file = sessionFile(environment, runId)
  if (existsSync(file)) return
  try {
    const directory = store.read().directories?.first ?? environment.directory
    writeLink(file, { clientName, session: event.session, directory })
    removeOld(dirname(file), sessionsKeptMs)
  } catch {
    // The launcher then says that it cannot continue this run.
  }
}

export function tellShim(adapter: Adapter, hook: Hook, identity: Identity): void {
  const { environment, store } = hook.conversation
  try {
    for (const name of adapter.links(hook)) writeLink(linkFile(name), identity)
    if (store.read().controls !== null) return
    for (const folder of [conversationsFolder(environment), linksFolder()]) removeOld(folder)
  } catch {
    // The shim then shows as a run of its own.
  }
}
