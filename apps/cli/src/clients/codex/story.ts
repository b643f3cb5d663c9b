// Reads from Codex's transcript what its hooks leave out: the agent's words, failed tools, and when a limit resets.
import type { Conversation, State } from '../../conversation/index.ts'
import { type Hook, listOf, textOf } from '../../hook/event.ts'
import { spoke, toolFailed } from '../../hook/steering.ts'
import { recentPart, recordsIn, recordsWith } from '../../hook/transcript.ts'

/** Takes what is new. A long command may fail steps later, and a patch that does not apply fires no hook at all. */
export async function followTranscript(hook: Hook): Promise<void> {
  const { conversation, event } = hook
  const { remoteMode, sendsWords, tools, turn } = conversation.store.read()
  if (!remoteMode) return
  // A subagent has a transcript of its own.
  const recent = recentPart(event.transcript, event.agent ? 0 : turn.mark)
  const payloadsWith = (text: string): Record<string, unknown>[] =>
    recordsIn(recent, text).map(({ payload, timestamp }) => ({ ...Object(payload), timestamp }))
  const isRecent = (id: unknown): id is string => tools.some((tool) => tool.id === id && !tool.failed)
  for (const { item } of payloadsWith('"status":"failed"')) {
    const { id, status, aggregated_output, stderr, error } = Object(item)
    const output = [aggregated_output, stderr, error?.message].map(textOf).find(Boolean) ?? ''
    if (status === 'failed' && isRecent(id)) await toolFailed(hook, output, id)
  }
  for (const { call_id: id, output } of payloadsWith('"output":"apply_patch verification failed')) {
    if (isRecent(id)) await toolFailed(hook, String(output), id)
  }
  if (!sendsWords || event.agent) return
  const said = payloadsWith('"item":{"type":"AgentMessage"').map(({ item, timestamp }) => ({
    text: listOf(Object(item).content)
      .map((part) => textOf(Object(part).text) ?? '')
      .join(''),
    at: Date.parse(String(timestamp)),
  }))
  await spoke(hook, said)
}

/** When the last of the windows that are used up resets. */
function resetTime({ turn }: State): number | undefined {
  const latest = recordsWith(turn.transcript, turn.mark, '"type":"token_count"').at(-1)
  const { primary, secondary } = Object(Object(latest?.payload).rate_limits)
  const times = [primary, secondary].flatMap((window) => (window?.used_percent >= 100 ? 1000 * window.resets_at : []))
  const at = Math.max(...times)
  return at > Date.now() ? at : undefined
}

/** Runs in the shim, since Codex records its limits only after the hook of the failed request has ended. */
export async function noticeResets({ store }: Conversation, _session: string, signal: AbortSignal): Promise<void> {
  const isAtLimit = ({ stall }: State): boolean =>
    stall?.kind === 'error' && !stall.resetsAt && /usage limit/i.test(stall.message)
  for (;;) {
    const resetsAt = resetTime(await store.until((state) => isAtLimit(state) && resetTime(state), signal))
    if (resetsAt) store.apply({ type: 'resetKnown', resetsAt })
  }
}
