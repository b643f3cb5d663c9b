// The app loads this, so it holds no schemas.
import type { Gate, QuestionState } from './questions.ts'

/** As a request, a stored row or a question has it. */
export type VoteRule = { approvals?: number | null; excludeOwner?: boolean | null }

/**
 * Whether the asker has said who may decide. Only those who were asked may then answer, and only when signed in, so
 * the question has no answer link, notification button, claim, hand-over or cover.
 */
export const isRestricted = ({ approvals, excludeOwner }: VoteRule): boolean => Boolean(approvals || excludeOwner)

type Standing = VoteRule & { state: QuestionState; answerChoices?: number[] | null }

/**
 * How a question that needs approvals stands, and null for any other. Only its last vote can close it with option 0.
 * Every other end leaves it not approved.
 */
export function gateOf({ approvals, state, answerChoices }: Standing): Gate | null {
  if (!approvals) return null
  if (state === 'open') return 'pending'
  return answerChoices?.length === 1 && answerChoices[0] === 0 ? 'approved' : 'not_approved'
}
