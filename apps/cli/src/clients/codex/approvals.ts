// Codex takes only a plain allow or deny from a hook, so "Allow for this session" and "Deny and stop" are kept here.

import { quickly } from '@beckon/client'
import type { Answer, Permission } from '@beckon/contract'
import { verdictOf } from '@beckon/contract/permission'
import { shortHash } from '../../conversation/links.ts'
import { askOwner } from '../../hook/ask-owner.ts'
import { type Hook, textOf } from '../../hook/event.ts'
import { permissionOutput, permissionPrompt } from '../../hook/permission.ts'
import * as steering from '../../hook/steering.ts'

/** A grant covers one exact command. Its description counts only for network access, where it names the host. */
function ruleOf({ tool, input }: Permission): string | undefined {
  const { description, ...rest } = Object(input)
  if (tool !== 'Bash' || typeof rest.command !== 'string') return undefined
  return shortHash(JSON.stringify([rest, textOf(description)?.startsWith('network-access') ? description : null]))
}

/** An agent could forge a grant in our files, so each is checked against the answer that the relay holds. */
async function isGranted({ conversation: { store, client, runId } }: Hook, rule: string | undefined): Promise<boolean> {
  const id = store.read().grants.find((grant) => grant.rule === rule)?.questionId
  if (!id) return false
  const { permission, options, answer, run } = await client.call('GET /questions/:id', { params: { id } }, quickly)
  const verdict = answer?.kind === 'reply' && verdictOf(options[answer.choices[0] ?? 1])
  return verdict === 'allowForSession' && run?.id === runId && permission !== null && ruleOf(permission) === rule
}

export async function answerApproval(hook: Hook): Promise<void> {
  const { tool, input } = hook.event
  if (!tool) return
  const { store } = hook.conversation
  const rule = ruleOf({ tool, input })
  const grant = rule ? { updates: [], shown: 'This exact command' } : undefined
  const { prompt, decide } = permissionPrompt({ tool, input, grant }, { echoesPlan: false, stops: true })

  function settle(reply: Answer, questionId: string): object {
    const decision = decide(reply)
    if (decision.behavior === 'deny') {
      if (decision.interrupt) store.apply({ type: 'stopped' })
      return permissionOutput({ behavior: 'deny', message: decision.message })
    }
    if (rule && decision.updatedPermissions) store.apply({ type: 'granted', rule, questionId })
    return permissionOutput({ behavior: 'allow' })
  }

  const decided = await steering.prompted(hook, async (held) => {
    if (await isGranted(held, rule).catch(() => false)) return held.output(permissionOutput({ behavior: 'allow' }))
    await askOwner(held, prompt, settle)
  })
  if (!decided && steering.isStopped(hook))
    await hook.output(permissionOutput({ behavior: 'deny', message: steering.words.stopped }))
}
