// Which answers a user can reserve for their passkey. The app asks by this rule, and the relay refuses by it.
import { orderedChoices } from './content.ts'
import type { Option } from './options.ts'
import { verdictOf } from './permission.ts'
import { isRestricted, type VoteRule } from './votes.ts'

type Asked = VoteRule & { id: string; kind: string; options: Option[] }

/**
 * What a passkey must confirm, if these choices allow a permission or cast a vote. An option of a permission that is
 * not known to deny counts as allowing, since only its asker knows what it does.
 */
export function approvalPurpose(question: Asked, choices: number[]): string | undefined {
  const approves = (choice: number): boolean =>
    question.kind === 'permission'
      ? choice === 0 || (choice > 1 && verdictOf(question.options[choice]) !== 'denyAndStop')
      : choice === 0 && isRestricted(question)
  return choices.some(approves) ? `answer ${question.id} ${orderedChoices(choices).join()}` : undefined
}
