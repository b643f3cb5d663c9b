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
    hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: decisionFor(hook, reply) },
  }))
}

function decisionFor({ clientName, event }: Hook, reply: Answer | undefined): object {
  // Claude Code ignores the approval of a plan unless its input comes back. Codex refuses that field.
  const echoes = clientName === 'claude-code' && event.tool === 'ExitPlanMode'
  if (reply && approves(reply)) return { behavior: 'allow', updatedInput: echoes ? (event.input ?? {}) : undefined }
  return { behavior: 'deny', message: reply?.text.trim() || 'The user denied this through Beckon.' }
}
