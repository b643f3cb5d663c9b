// Codex silently skips each hook that its user has not trusted, or that has changed since.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import type { Missing } from '@beckon/contract'
import { version } from '@beckon/contract/version'
import type { Environment } from '../../connection/index.ts'
import type { Conversation } from '../../conversation/index.ts'
import { listOf } from '../../hook/event.ts'
import { entryName } from '../client.ts'
import { type Fields, withThread } from './daemon.ts'
import { codexCommand, isKeeper } from './turns.ts'

/** Some of our hooks run, but those that pause and stop may not. Says whether the daemon could tell. */
export function checkTrust(conversation: Conversation, threadId: string): Promise<boolean> {
  return withThread(conversation.environment, threadId, async (call) => record(conversation, await call('hooks/list')))
}

/** Runs in the shim, since with no daemon the check would delay a prompt. It is made at each turn until all are trusted. */
export async function followTrust(conversation: Conversation, threadId: string, signal: AbortSignal): Promise<void> {
  const { store, environment } = conversation
  do {
    const { directories } = await store.until(
      (state) => isKeeper(state) && state.remoteMode && !state.turn.over,
      signal,
    )
    if (!(await checkTrust(conversation, threadId))) {
      const listed = await listWithoutDaemon(environment, directories?.first ?? environment.directory, signal)
      if (listed) record(conversation, listed)
    }
    await store.until(({ turn }) => turn.over, signal)
  } while (store.read().missing.includes('trusted_hooks'))
}

function record({ store }: Conversation, { data }: Fields): void {
  const { all, skipped } = ourHooks(listOf(data))
  // One of them has run. If all are listed, Codex was started with the flag that runs them regardless.
  store.apply({ type: 'missing', what: 'trusted_hooks', isMissing: skipped.length > 0 && skipped.length < all.length })
}

/** Starts a separate Codex server, which reads the same settings. Gives undefined if it cannot be asked. */
async function listWithoutDaemon(
  environment: Environment,
  directory: string,
  signal: AbortSignal,
): Promise<Fields | undefined> {
  const [program, ...first] = codexCommand(environment)
  const server = spawn(program, [...first, 'app-server'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    signal,
    timeout: 10_000,
  })
  for (const emitter of [server, server.stdin]) emitter.on('error', () => {})
  const send = (message: object): unknown => server.stdin.write(`${JSON.stringify(message)}\n`)
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'beckon', version } } })
  send({ id: 2, method: 'hooks/list', params: { cwds: [directory] } })
  try {
    for await (const line of createInterface(server.stdout)) {
      const { id, result } = JSON.parse(line)
      if (id === 2) return result
    }
  } finally {
    server.stdin.end()
  }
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
