// Codex ends its turn with a plan, and its terminal then shows a menu for which there is neither a hook nor a request.
import type { Answer } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { maskedFirstLine } from '@beckon/mask/tool-line'
import { askOwner } from '../../hook/ask-owner.ts'
import { type Hook, listOf, textOf } from '../../hook/event.ts'
import { permissionPrompt } from '../../hook/permission.ts'
import * as steering from '../../hook/steering.ts'
import { transcriptSince } from '../../hook/transcript.ts'
import { asInput, type Daemon } from './daemon.ts'
import { isFollowed } from './hold.ts'
import { openings } from './turns.ts'

/** The plan in the agent's last message, if there is one. The Stop event leaves it out. */
export async function proposedPlan({ conversation, event }: Hook): Promise<string | undefined> {
  // Outside Plan mode the tags are only text, and stay in the message.
  if (String(event.fields.last_assistant_message).includes('<proposed_plan>')) return undefined
  const lines = String(await transcriptSince(event.transcript, conversation.store.read().turn.mark)).split('\n')
  const last = lines.findLast((line) => line.includes('"type":"response_item"') && line.includes('"role":"assistant"'))
  if (!last?.includes('<proposed_plan>')) return undefined
  const said = JSON.parse(last).payload.content.map(({ text }: { text?: string }) => text ?? '')
  return /^\s*<proposed_plan>\s*\n(.+)^\s*<\/proposed_plan>/ms.exec(said.join(''))?.[1]?.trim()
}

const labelOf = async (plan: string): Promise<string> =>
  `Implement this plan?\n\n${await maskedFirstLine(plan, limits.step)}`

/** The plan stands for the turn's report. Only the daemon can leave Plan mode, so without it the menu has to be answered. */
export async function endWithPlan(hook: Hook, plan: string): Promise<void> {
  if (await isFollowed(hook)) return steering.halted(hook)
  await hook.conversation.catchUp({ sure: true })
  await steering.reportAndCount(hook, { type: 'stuck', kind: 'terminal', message: await labelOf(plan) })
}

/** The plan with which an idle thread's last turn ended, if it did. The words around a plan are an item of their own. */
export async function latestPlan(daemon: Daemon, threadId: string): Promise<string | undefined> {
  const { data } = await daemon.call('thread/items/list', { threadId, sortDirection: 'desc', limit: 2 })
  const items = listOf(data).map((entry) => Object(entry).item)
  const last = items.find(({ type }) => type !== 'agentMessage')
  return last?.type === 'plan' ? textOf(last.text)?.trim() : undefined
}

/** The hook's output is the turn to start. */
export async function answerPlan(hook: Hook, plan: string): Promise<void> {
  const request = { tool: 'proposed_plan', input: { plan } }
  const { prompt, decide } = permissionPrompt(request, { echoesPlan: false, stops: false })
  const settings = { model: hook.event.fields.model, reasoning_effort: null, developer_instructions: null }

  function turnFor(reply: Answer): object {
    const decision = decide(reply)
    if (decision.behavior === 'deny') return asInput(`${openings.planRefused}\n\n${decision.message}`)
    return { ...asInput(openings.planApproved), collaborationMode: { mode: 'default', settings } }
  }
  await steering.prompted(hook, (held) => askOwner(held, prompt, turnFor), await labelOf(plan))
}
