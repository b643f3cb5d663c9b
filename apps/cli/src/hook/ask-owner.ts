import { randomUUID } from 'node:crypto'
import { quickly } from '@beckon/client'
import type { Answer, NewQuestion } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { askAndWait } from '../ask-and-wait.ts'
import { longestWaitSeconds } from '../clients/client.ts'
import type { Hook } from './event.ts'

export type Prompt = Pick<
  NewQuestion,
  'title' | 'message' | 'options' | 'fields' | 'placeholder' | 'permission' | 'fromClient'
> & { multiple?: boolean }

/** Outlasts a restart of the relay. In a longer outage, a hook that holds back the client's dialog lets go. */
const outageSeconds = 8

/**
 * Asks the token's user, and gives the client what `decide` makes of the reply.
 * Anything but a reply ends it with no decision, unless `declined` gives one for a dismissal.
 */
export async function askOwner(
  hook: Hook,
  prompt: Prompt,
  decide: (reply: Answer) => object,
  declined?: object,
): Promise<void> {
  const { conversation, interrupted } = hook
  const { client } = conversation
  const subagent = hook.event.agentName?.slice(0, limits.title).toWellFormed()
  const content = {
    ...prompt,
    permission: prompt.permission && { ...prompt.permission, subagent: hook.event.agent && subagent },
    kind: prompt.fromClient ? ('question' as const) : ('permission' as const),
    run: await conversation.describe(),
  }
  const callId = randomUUID()
  let undecided: string | undefined
  await conversation.presence.send()
  await askAndWait(content, {
    link: conversation.link,
    callId,
    ofPrompt: true,
    seconds: longestWaitSeconds,
    interrupted,
    requests: {
      ask: { timeoutSeconds: 8 },
      wait: { retrySeconds: hook.isBesideDialog ? Infinity : outageSeconds, timeoutSeconds: outageSeconds },
      flush: { timeoutSeconds: 1 },
    },
    watch() {
      conversation.introduce()
      return conversation.keep({ lasting: false })
    },
    async onAsked({ id }) {
      undecided = id
      // Remote mode may have gone off just before the question was stored, and then nothing else would release us.
      const patiently = { ...quickly, signal: interrupted, retrySeconds: outageSeconds }
      if (!(await client.call('GET /agent', {}, patiently)).remoteMode) throw new Error('Remote mode is off.')
    },
    async deliver({ id, answer }) {
      const decision = answer?.kind === 'reply' ? decide(answer) : answer?.kind === 'decline' && declined
      if (!decision) return false
      await hook.output(decision)
      undecided = undefined
      hook.awaitConfirmation?.({ questionId: id, callId }, decision)
      return !hook.awaitConfirmation
    },
  }).finally(() => {
    // An answer may have come too late, and the app must not show it as on its way.
    if (undecided) conversation.link.queue({ callEnded: { id: undecided, callId, reason: 'cancelled' } })
  })
}
