import type { Answer } from '@beckon/contract'
import { approves } from '@beckon/contract/content'
import { askOwner } from './ask-owner.ts'
import { describeToolUse } from './describe-tool-use.ts'
import type { Hook } from './event.ts'

export async function answerPermission(hook: Hook): Promise<void> {
  const { tool, input } = hook.event
  if (!tool) return
  const prompt = {
    ...describeToolUse(tool, input),
    options: [{ label: 'Allow' }, { label: 'Deny' }],
    placeholder: 'A reason, which the agent gets with Deny',
  }
  await askOwner(hook, [prompt], ([reply]) => ({
    hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: decisionFor(reply) },
  }))
}

function decisionFor(reply: Answer | undefined): object {
  if (reply && approves(reply)) return { behavior: 'allow' }
  return { behavior: 'deny', message: reply?.text.trim() || 'The user denied this through Beckon.' }
}
