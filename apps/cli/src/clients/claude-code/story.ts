// The agent's words, and the time at which its usage limit resets.
import { setTimeout as sleep } from 'node:timers/promises'
import { takesWords } from '../../conversation/steps.ts'
import { type Hook, textOf } from '../../hook/event.ts'
import { spoke } from '../../hook/steering.ts'
import { recordsWith } from '../../hook/transcript.ts'

type Message = { id: unknown; at: number; pieces: Map<number, string>; last?: number }

/** A key may span pieces, so they cannot be masked yet. They stay in the shim's memory, and out of the state's file. */
const latest = new WeakMap<Hook['conversation'], Message>()

/** Claude Code gives a message in numbered pieces, which may overtake each other. */
export function takePiece(hook: Hook): void {
  const { conversation, event } = hook
  const { message_id: id, index, final, delta } = event.fields
  if (event.agent || !takesWords(conversation.store.read(), Date.now())) return
  const known = latest.get(conversation)
  const message: Message = known && known.id === id ? known : { id, at: Date.now(), pieces: new Map() }
  latest.set(conversation, message)
  message.pieces.set(Number(index), textOf(delta) ?? '')
  if (String(final) === 'true') message.last = Number(index)
  if (message.pieces.size - 1 !== message.last) return
  latest.delete(conversation)
  const text = [...message.pieces].sort(([first], [second]) => first - second).map(([, piece]) => piece)
  // Claude Code holds the words back until this call returns, so they are masked and stored after that.
  setImmediate(() => spoke(hook, [{ text: text.join(''), at: message.at }]).catch(() => {}))
}

/** The event has the time only in words. The transcript gets it a moment later. */
export async function noticeReset({ conversation: { store }, event }: Hook): Promise<void> {
  if (event.fields.error !== 'rate_limit' || !/resets/.test(String(event.fields.last_assistant_message))) return
  const { mark } = store.read().turn
  for (let looks = 0; looks < 20; looks++) {
    const at = 1000 * Object(recordsWith(event.transcript, mark, '"quotaLimits"').at(-1)?.quotaLimits).resetsAt
    if (at > Date.now()) return void store.apply({ type: 'resetKnown', resetsAt: at })
    await sleep(50)
  }
}
