// When a person quits Codex, its daemon tells no client, and runs no hook until it unloads the thread, which may be
// after the report's notification. All that shows is that the terminal's process has ended.
import { existsSync } from 'node:fs'
import { pause } from '@beckon/client'
import { isRunning } from '@beckon/client/processes'
import type { Conversation, State } from '../../conversation/index.ts'
import { agentFile } from '../../launcher/files.ts'
import { type CodexTerminal, isFreshKey, lastKeyAt, listCodexTerminals } from '../../presence.ts'
import { withThread } from './daemon.ts'
import { isKeeper } from './turns.ts'

const lookAgainMs = 500
/** How long before a turn's start its prompt may seem to have been typed. */
const promptMs = 30_000

/** Runs in the shim, and clears a report once each terminal that may show it has been quit by a key that followed it. */
export async function noticeQuit(conversation: Conversation, threadId: string, signal: AbortSignal): Promise<void> {
  const { store, client } = conversation
  let terminals: CodexTerminal[] = []
  let task: State['task'] | undefined
  const isWanted = (state: State): unknown =>
    isKeeper(state) && (state.task !== task || (terminals.length > 0 && state.phase === 'idle' && state.stall))
  for (; ; await pause(client.clock, lookAgainMs, signal)) {
    const state = await store.until(isWanted, signal)
    if (state.task !== task) {
      task = state.task
      terminals = await narrowed(conversation, threadId, terminals)
      continue
    }
    const ended = terminals.filter(({ pid }) => !isRunning(pid))
    // A terminal may close with its program, and then the last look at it has to do.
    for (const one of terminals) one.typedAt = (await lastKeyAt(one.device)) ?? one.typedAt
    const isByHand = ended.every(({ typedAt }) => isFreshKey('codex', typedAt, store.read().sequence))
    terminals = isByHand ? terminals.filter((one) => !ended.includes(one)) : []
    if (isByHand && terminals.length === 0) store.apply({ type: 'seen' })
  }
}

/** The daemon does not say which terminal shows a thread. It is one that had a key just before each typed prompt. */
async function narrowed(
  { environment, runId }: Conversation,
  threadId: string,
  earlier: CodexTerminal[],
): Promise<CodexTerminal[]> {
  let originator: unknown
  await withThread(environment, threadId, async (call) => {
    originator = Object((await call('thread/read')).thread).originator
  })
  if (originator !== 'codex-tui' || existsSync(agentFile(environment, runId))) return []
  const all = await listCodexTerminals(environment)
  const known = all.filter(({ pid }) => earlier.some((one) => one.pid === pid))
  const possible = known.length > 0 ? known : all
  const typedIn = possible.filter(({ typedAt }) => typedAt > Date.now() - promptMs)
  return typedIn.length > 0 ? typedIn : possible
}
