import type { Step } from './recipient-store.ts'

type Link = Pick<Step, 'recipientId' | 'reason' | 'returned' | 'unable'>

export type Waiting<Of> = {
  /** The users and teams that it waits for. It is never empty. */
  addressees: string[]
  /** For each of them, the step that brought it. The owner may have it without one. */
  steps: Of[]
  /** Set if nobody whom it was sent to can answer, to the last of them. It then waits for its owner. */
  lost?: Of
}

/**
 * Whom a question waits for, by its trail. Routing, notifications and the app all go by this.
 *
 * A question starts with those who were asked, or else with its owner. An escalation adds to them. A hand-over
 * replaces them, and so does a return from someone who cannot answer.
 */
export function whoWaits<Of extends Link>(ownerId: string, trail: Of[]): Waiting<Of> {
  const start = trail.findLastIndex(({ reason, returned }) => reason === 'handed' || returned?.cause === 'gone')
  const standing = trail.slice(Math.max(start, 0))
  const steps = [...new Map(standing.filter((step) => !step.unable).map((step) => [step.recipientId, step])).values()]
  const ids = steps.map((step) => step.recipientId)
  const leftOwner = start >= 0 || trail[0]?.reason === 'asked'
  if (leftOwner && ids.length > 0) return { addressees: ids, steps }
  return { addressees: [...new Set([ownerId, ...ids])], steps, lost: leftOwner ? standing.at(-1) : undefined }
}

export function addresseesOf(ownerId: string, trail: Link[]): string[] {
  return whoWaits(ownerId, trail).addressees
}
