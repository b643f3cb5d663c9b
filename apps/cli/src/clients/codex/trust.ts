// Codex silently skips each hook that its user has not trusted, or that has changed since.
import type { Missing } from '@beckon/contract'
import type { Environment } from '../../connection/index.ts'
import { type Hook, listOf } from '../../hook/event.ts'
import { entryName } from '../client.ts'
import { type Fields, withThread } from './daemon.ts'

/** Some of our hooks run, but those that pause and stop may not. Only the daemon can tell. */
export async function checkTrust({ conversation: { environment, store }, event }: Hook): Promise<void> {
  await withThread(environment, event.session, async (call) => {
    const skipped = ourHooks(listOf((await call('hooks/list')).data)).skipped.map(({ eventName }) => eventName)
    // This very hook runs. If it is listed too, Codex was started with the flag that runs them all.
    const isMissing = skipped.length > 0 && !skipped.includes('userPromptSubmit')
    store.apply({ type: 'missing', what: 'trusted_hooks', isMissing })
  })
}

/** Picks them from the folders that `hooks/list` gives. */
export function ourHooks(folders: unknown[]): { all: Fields[]; skipped: Fields[] } {
  const hooks: Fields[] = folders.flatMap((folder) => listOf(Object(folder).hooks).map((one) => Object(one)))
  const all = hooks.filter(
    ({ server, command }) => server === entryName || /\bbeckon(\.js)?["']? hook codex$/.test(String(command)),
  )
  const runs = ({ enabled, trustStatus }: Fields): unknown =>
    enabled && (trustStatus === 'trusted' || trustStatus === 'managed')
  return { all, skipped: all.filter((hook) => !runs(hook)) }
}

/** For a call that no hook has reported. Several hooks come before any call, so Codex has skipped those that it has. */
export function missingWithoutHooks({ variables }: Environment, mcpClient: string | undefined): Missing[] | undefined {
  return mcpClient === 'codex-mcp-client' && variables.BECKON_HOOKS === '1' ? ['trusted_hooks'] : undefined
}
