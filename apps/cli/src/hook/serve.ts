// What a hook's own process and the shim both do with an event.
import type { Environment } from '../connection/index.ts'
import { conversationsFolder, removeOld } from '../conversation/index.ts'
import { type Identity, linkFile, linksFolder, writeLink } from '../conversation/links.ts'
import type { Adapter, Hook, HookEvent } from './event.ts'

export function identityOf(environment: Environment, clientName: string, event: HookEvent): Identity {
  return { clientName, session: event.session, directory: event.directory ?? environment.directory }
}

export async function serveEvent(adapter: Adapter, hook: Hook): Promise<void> {
  const { store } = hook.conversation
  if (store.read().controls === null) store.apply({ type: 'hooked', controls: ['pause', 'resume', 'stop'] })
  await adapter.serve(hook)
}

export function tellShim(adapter: Adapter, hook: Hook, identity: Identity): void {
  const { environment, store } = hook.conversation
  try {
    for (const name of adapter.links(hook)) writeLink(linkFile(name), identity)
    if (store.read().controls === null) [conversationsFolder(environment), linksFolder()].forEach(removeOld)
  } catch {
    // The shim then shows as a run of its own.
  }
}
