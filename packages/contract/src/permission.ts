// What the options of a permission mean. The hook, the relay and the app all go by this.
import { approves, type Written } from './content.ts'
import type { Option } from './options.ts'
import type { Permission } from './questions.ts'

/** The labels that hooks give their options. The app translates these, and shows any other as it is. */
export const verdictLabels = {
  allow: 'Allow',
  deny: 'Deny',
  allowForSession: 'Allow for this session',
  denyAndStop: 'Deny and stop',
  approve: 'Approve',
  requestChanges: 'Request changes',
  approveAndAcceptEdits: 'Approve and accept edits',
} as const

export type Verdict = keyof typeof verdictLabels

export function verdictOf(option: Option | undefined): Verdict | undefined {
  // `keys` forgets the keys' type.
  return (Object.keys(verdictLabels) as Verdict[]).find((verdict) => verdictLabels[verdict] === option?.label)
}

/** Whether the answer lets the tool run. Option 0 always does, option 1 never, and words alone never. */
export function allows({ options }: { options: Option[] }, answer: Written): boolean {
  const [choice = 1, ...others] = answer.choices
  const verdict = choice > 1 && others.length === 0 ? verdictOf(options[choice]) : undefined
  return approves(answer) || verdict === 'allowForSession' || verdict === 'approveAndAcceptEdits'
}

/** The tools are Claude Code's, and our name for the plan with which Codex ends a turn. */
export function planOf({ tool, input }: Permission): string | undefined {
  const { plan } = Object(input)
  return ['ExitPlanMode', 'proposed_plan'].includes(tool) && typeof plan === 'string' && plan.trim() ? plan : undefined
}
