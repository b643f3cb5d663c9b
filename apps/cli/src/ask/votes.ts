import type { Question } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { VoteRule } from '@beckon/contract/votes'
import { InvalidArgumentError } from 'commander'

export function parseApprovals(text: string): number {
  const count = /^\d+$/.test(text) ? Number(text) : 0
  if (count < 1 || count > limits.approvals)
    throw new InvalidArgumentError(`Give a whole number from 1 to ${limits.approvals}.`)
  return count
}

/** The stored question is the proof: while replicas are being upgraded, one may list the feature and another drop it. */
export function requireRule(asked: Question, { approvals, excludeOwner }: VoteRule): void {
  if ((approvals && asked.approvals !== approvals) || (excludeOwner && !asked.excludeOwner)) {
    throw new Error('This relay is too old for --approvals and --not-me, so no answer was taken. Upgrade it.')
  }
}
