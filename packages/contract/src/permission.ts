// What the options of a permission mean, and which answers need a passkey. Hooks, the relay and the app all go by this.
import { approves, orderedChoices, type Written } from './content.ts'
import type { Option } from './fields.ts'
import type { Permission } from './questions.ts'
import { approvingOption, isRestricted, type Offered } from './votes.ts'

/** The labels that hooks give their options. The app translates these, and shows any other as it is. */
export const verdictLabels = {
  allow: 'Allow',
  deny: 'Deny',
  allowForSession: 'Allow for this session',
  denyAndStop: 'Deny and stop',
  approve: 'Approve',
  requestChanges: 'Request changes',
  approveAndAcceptEdits: 'Approve and accept edits',
  allowInAutoMode: 'Allow and switch to auto mode',
  approveInAutoMode: 'Approve and use auto mode',
} as const

export type Verdict = keyof typeof verdictLabels

export function verdictOf(option: Option | undefined): Verdict | undefined {
  // `keys` forgets the keys' type.
  return (Object.keys(verdictLabels) as Verdict[]).find((verdict) => verdictLabels[verdict] === option?.label)
}

const widerVerdicts: (Verdict | undefined)[] = [
  'allowForSession',
  'approveAndAcceptEdits',
  'allowInAutoMode',
  'approveInAutoMode',
]

/** Whether the answer lets the tool run. Option 0 always does, option 1 never, and words alone never. */
export function allows({ options }: { options: Option[] }, answer: Written): boolean {
  const [choice = 1, ...others] = answer.choices
  const verdict = choice > 1 && others.length === 0 ? verdictOf(options[choice]) : undefined
  return approves(answer) || widerVerdicts.includes(verdict)
}

/** The tools are Claude Code's, and our name for the plan with which Codex ends a turn. */
export function planOf({ tool, input }: Permission): string | undefined {
  const { plan } = Object(input)
  return ['ExitPlanMode', 'proposed_plan'].includes(tool) && typeof plan === 'string' && plan.trim() ? plan : undefined
}

type Asked = Omit<Offered, 'options'> & { id: string; kind: string; options: Option[] }

/**
 * What a passkey must confirm, if these choices allow a permission or cast a vote. An option of a permission that is
 * not known to deny counts as allowing, since only its asker knows what it does.
 */
export function approvalPurpose(question: Asked, choices: number[]): string | undefined {
  const isApproval = (choice: number): boolean =>
    question.kind === 'permission'
      ? choice === 0 || (choice > 1 && verdictOf(question.options[choice]) !== 'denyAndStop')
      : isRestricted(question) && choice === (approvingOption(question) ?? 0)
  return choices.some(isApproval) ? `answer ${question.id} ${orderedChoices(choices).join()}` : undefined
}
