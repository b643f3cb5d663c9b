// The app loads this, so it holds no schemas.
import type { AnswerKind, Gate, QuestionState } from './questions.ts'
import { onlyYes } from './yes-or-no.ts'

/** As a request, a stored row or a question has it. */
export type VoteRule = { approvals?: number | null; excludeOwner?: boolean | null }

/**
 * Whether the asker has said who may decide. Only those who were asked may then answer, and only when signed in, so
 * the question has no answer link, notification button, claim, hand-over or cover.
 */
export const isRestricted = ({ approvals, excludeOwner }: VoteRule): boolean => Boolean(approvals || excludeOwner)

export type Offered = VoteRule & {
  options: { label: string }[] | null
  multiple?: boolean | null
  fields?: unknown[] | null
}

/**
 * The option that approves a gate, and undefined for any other question. A gate needs `approvals`, or is a yes or no
 * that its owner may not answer.
 */
export function approvingOption({ approvals, excludeOwner, options, multiple, fields }: Offered): number | undefined {
  if (approvals) return 0
  return excludeOwner && options && !multiple && !fields?.length
    ? onlyYes(options.map(({ label }) => label))
    : undefined
}

type Standing = Offered & { state: QuestionState; answerKind?: AnswerKind | null; answerChoices?: number[] | null }

/**
 * How a gate stands, and null for any other question. Only its last vote can close it with the approving option.
 * Every other end leaves it not approved.
 */
export function gateOf(question: Standing): Gate | null {
  const { state, answerKind, answerChoices } = question
  const approving = approvingOption(question)
  if (approving === undefined) return null
  if (state === 'open') return 'pending'
  return answerKind === 'reply' && answerChoices?.join() === `${approving}` ? 'approved' : 'not_approved'
}
