// The agent's words, its edits that were refused, and the time at which its usage limit resets.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { takesWords } from '../../conversation/steps.ts'
import { type Hook, listOf, parseField, textOf } from '../../hook/event.ts'
import { spoke, toolRefused } from '../../hook/steering.ts'
import { recordsWith } from '../../hook/transcript.ts'
import { configFolder } from './session.ts'

type Message = { at: number; pieces: Map<number, string>; last?: number }

/** A key may span pieces, so they cannot be masked yet. They stay in the shim's memory, and out of the state's file. */
const unfinished = new WeakMap<Hook['conversation'], Map<unknown, Message>>()
/** A message that is interrupted never gets its last piece. */
const mostUnfinished = 5

/** When the first tool of the main agent's present step began. `mark` tells its turn, since Esc gives a step no end. */
const openSteps = new WeakMap<Hook['conversation'], { at: number; mark: number }>()

export function stepBegan({ conversation, event }: Hook): void {
  const { mark } = conversation.store.read().turn
  if (!event.agent && openSteps.get(conversation)?.mark !== mark) openSteps.set(conversation, { at: Date.now(), mark })
}

export function stepEnded({ conversation, event }: Hook): void {
  if (!event.agent) openSteps.delete(conversation)
}

/** Claude Code may start a message's tools before it gives any of its words. */
function spokenAt(conversation: Hook['conversation']): number {
  const step = openSteps.get(conversation)
  return step?.mark === conversation.store.read().turn.mark ? step.at - 1 : Date.now()
}

/** Claude Code gives a message in numbered pieces, which may overtake each other and those of the message before. */
export function takePiece(hook: Hook): void {
  const { conversation, event } = hook
  const { message_id: id, index, final, delta } = event.fields
  if (event.agent || !takesWords(conversation.store.read(), Date.now())) return
  const messages = unfinished.get(conversation) ?? new Map<unknown, Message>()
  const message: Message = messages.get(id) ?? { at: spokenAt(conversation), pieces: new Map() }
  unfinished.set(conversation, messages.set(id, message))
  if (messages.size > mostUnfinished) messages.delete([...messages.keys()][0])
  message.pieces.set(Number(index), textOf(delta) ?? '')
  if (String(final) === 'true') message.last = Number(index)
  if (message.pieces.size - 1 !== message.last) return
  messages.delete(id)
  const text = [...message.pieces].sort(([first], [second]) => first - second).map(([, piece]) => piece)
  // Claude Code holds the words back until this call returns, so they are masked and stored after that.
  setImmediate(() => spoke(hook, [{ text: text.join(''), at: message.at }]).catch(() => {}))
}

/** A project's hooks get no pieces, so they read the transcript, unless the user's own hooks bring the words. */
export async function readWords(hook: Hook): Promise<void> {
  const { conversation, event, flags } = hook
  const state = conversation.store.read()
  if (flags.includes('--shim') || event.agent || !takesWords(state, Date.now())) return
  const settings = await readFile(join(configFolder(conversation.environment), 'settings.json'), 'utf8').catch(() => '')
  if (settings.includes('{delta}')) return
  const records = recordsWith(event.transcript, state.turn.mark, '"type":"text"')
  const said = records.flatMap(({ type, isSidechain, message, timestamp }) => {
    const blocks = type === 'assistant' && !isSidechain ? listOf(Object(message).content) : []
    const text = blocks.map((block) => textOf(Object(block).text) ?? '').join('')
    return text ? { text, at: Date.parse(String(timestamp)) } : []
  })
  await spoke(hook, said)
}

/** What these give when they succeed is Claude Code's own text, so it cannot pass for an error. */
const editingTools = ['Edit', 'MultiEdit', 'Write', 'NotebookEdit']

/** An edit whose text is not in the file fires no hook of its own. It shows only among the results of its step. */
export async function noticeRefusedEdits(hook: Hook): Promise<void> {
  const { remoteMode, tools } = hook.conversation.store.read()
  const calls = listOf(remoteMode && parseField(hook.event.fields.tool_calls)).map((call) => {
    const { tool_name: tool, tool_input: input, tool_use_id: toolUseId, tool_response: response } = Object(call)
    return {
      tool,
      input,
      toolUseId,
      error: /^<tool_use_error>(.+)<\/tool_use_error>/s.exec(textOf(response) ?? '')?.[1],
    }
  })
  // A step may take long. Its other tools tell what could be sent when it began.
  const others = calls.flatMap(({ toolUseId, error }) => (error ? [] : [tools.find(({ id }) => id === toolUseId)]))
  if (others.includes(undefined)) return
  const withOutput = others.every((tool) => tool?.withOutput)
  for (const { error, ...call } of calls) {
    if (error && editingTools.includes(call.tool))
      await toolRefused({ ...hook, event: { ...hook.event, ...call } }, withOutput ? error : '')
  }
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
