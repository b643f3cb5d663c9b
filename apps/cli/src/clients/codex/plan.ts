// Codex ends its turn with a plan, and then waits at a menu for which it has no hook. So its Stop hook asks first.
import { randomUUID } from 'node:crypto'
import { limits } from '@beckon/contract/limits'
import { maskedFirstLine } from '@beckon/mask/tool-line'
import { askOwner } from '../../hook/ask-owner.ts'
import type { Hook } from '../../hook/event.ts'
import { permissionPrompt } from '../../hook/permission.ts'
import * as steering from '../../hook/steering.ts'
import { transcriptSince } from '../../hook/transcript.ts'
import { asInput, withThread } from './daemon.ts'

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

/** Only the app server can leave Plan mode. Without one, the plan waits at the terminal. */
export async function answerPlan(hook: Hook, plan: string): Promise<void> {
  const { conversation, event } = hook
  const use = { environment: conversation.environment, threadId: event.session }
  const request = { tool: 'proposed_plan', input: { plan } }
  const { prompt, decide } = permissionPrompt(request, { echoesPlan: false, stops: false })

  async function implement(): Promise<void> {
    const settings = { model: event.fields.model, reasoning_effort: null, developer_instructions: null }
    const queued = await withThread(use, async (thread) => {
      await thread.call('thread/settings/update', { collaborationMode: { mode: 'default', settings } })
      await thread.call('thread/queue/add', { ...asInput('Implement the plan.'), clientUserMessageId: randomUUID() })
    })
    if (!queued) throw new Error('Codex did not take the approval.')
  }

  async function answer(held: Hook): Promise<void> {
    if (!(await withThread(use, async () => {}))) return
    async function output(decision: object): Promise<void> {
      const { behavior, message } = Object(decision)
      if (behavior === 'deny')
        return held.output({
          decision: 'block',
          reason: `The user asks for changes to the plan, through Beckon:\n\n${message}`,
        })
      await implement()
      await held.output({})
    }
    await askOwner({ ...held, output }, prompt, decide)
  }
  await steering.prompted(hook, answer, `Implement this plan?\n\n${await maskedFirstLine(plan, limits.step)}`)
}
