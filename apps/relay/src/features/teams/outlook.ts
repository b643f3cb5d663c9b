import type { StayReason } from '@beckon/contract'
import { isRestricted } from '@beckon/contract/votes'
import { type QuestionHead, type Routing, type Step, whoWaits } from '../questions/index.ts'
import type { Cover } from './escalation-store.ts'

/** All that decides where an open question goes next. */
export type Facts = {
  question: QuestionHead
  trail: Step[]
  /** The users and teams that may see it: its owner's teams, and their members who are not disabled. */
  reach: Set<string>
  /** The covers of those whom it waits for. */
  covers: Cover[]
  /** The users from whom it has escalated since it was last handed over. */
  escalatedFrom: string[]
}

export type Outlook = {
  /** The step to take now. Another may follow from it. */
  next?: Routing & { fromId?: string }
  /** When to look again, and for whose sake. */
  timers: { userId: string; dueAt: number }[]
  /** The users who are away and whose cover does not get it. */
  stays: { userId: string; reason: StayReason }[]
}

/** What becomes of a question. The relay acts on it, and tells an absent user from it what stays with them. */
export function outlookOf(facts: Facts, now: number): Outlook {
  const { ownerId, createdAt, claimedById, claimedUntil } = facts.question
  const { addressees, steps, lost } = whoWaits(ownerId, facts.trail)
  const outlook: Outlook = { timers: [], stays: [] }
  const toOwner = (from: string, cause: 'gone' | 'away'): Routing => {
    return { recipientId: ownerId, reason: 'escalated', returned: { from, cause } }
  }
  if (lost) return { ...outlook, next: toOwner(lost.name, 'gone') }

  // The owner is a member of every team that it can wait for.
  const ownerHasIt = addressees.includes(ownerId) || steps.some(({ kind }) => kind === 'team')
  let lastResort: Routing | undefined

  for (const cover of facts.covers) {
    const { userId, coverId, away, afterMs } = cover
    // This also ends the round between two people who cover for each other.
    if (!addressees.includes(userId) || addressees.includes(coverId)) continue
    const step = steps.find(({ recipientId }) => recipientId === userId)

    const obstacle = obstacleTo(cover, facts)
    if (obstacle) {
      if (away) outlook.stays.push({ userId, reason: obstacle })
      if (away && step && !ownerHasIt && obstacle !== 'vote') lastResort = toOwner(step.name, 'away')
      continue
    }

    const since = step?.createdAt ?? createdAt
    const timed = afterMs === null || facts.escalatedFrom.includes(userId) ? null : since + afterMs
    const wantedAt = away ? now : timed
    if (wantedAt === null) continue
    const heldUntil = away && claimedById === userId ? 0 : (claimedUntil ?? 0)
    const dueAt = Math.max(wantedAt, heldUntil)
    if (dueAt <= now) outlook.next ??= { recipientId: coverId, reason: 'escalated', fromId: userId }
    else outlook.timers.push({ userId, dueAt })
    if (away && dueAt > now) outlook.stays.push({ userId, reason: 'claimed' })
  }
  return { ...outlook, next: outlook.next ?? lastResort }
}

function obstacleTo({ coverId, coverDisabled }: Cover, { question, reach }: Facts): StayReason | undefined {
  if (question.kind !== 'question') return 'permission'
  if (isRestricted(question)) return 'vote'
  if (coverDisabled) return 'cover_disabled'
  return reach.has(coverId) ? undefined : 'cover_stranger'
}
