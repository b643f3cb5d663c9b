// Sends a question on to a cover, or back to its owner, when those whom it waits for do not answer.
import type { StayReason } from '@beckon/contract'
import { isRestricted } from '@beckon/contract/votes'
import { activeUsersIn, lockTeams, recipientsFor } from '../../common/visibility.ts'
import { inBatches, type Tx } from '../../db/index.ts'
import { cutPage } from '../../platform/page.ts'
import type { Platform } from '../../platform/platform.ts'
import {
  addresseesOf,
  findHeads,
  findRecipients,
  noClaim,
  type QuestionHead,
  type Questions,
  type Routing,
  replaceClaim,
  type Step,
  votersOf,
  whoWaits,
} from '../questions/index.ts'
import {
  absentUserIds,
  type Cover,
  deleteEscalations,
  dueQuestions,
  findCover,
  findCovers,
  findEscalations,
  markEscalated,
  scheduleReview,
  setTimers,
} from './escalation-store.ts'
import { findTeam } from './store.ts'

/** All that decides where an open question goes next. */
type EscalationFacts = {
  question: QuestionHead
  trail: Step[]
  /** The users and teams that may see it: its owner's teams, and their members who are not disabled. */
  reach: Set<string>
  /** The covers of those whom it waits for. */
  covers: Cover[]
  /** The users from whom it has escalated since it was last handed over. */
  escalatedFrom: string[]
}

type EscalationPlan = {
  /** The step to take now. Another may follow from it. */
  next?: Routing & { fromId?: string }
  /** When to review it again, and whose cover is then due. */
  timers: { userId: string; dueAt: number }[]
  /** The users who are away and whose cover does not get it. */
  stays: { userId: string; reason: StayReason }[]
}

/**
 * Decides where a question goes next. The relay acts on the result, and the app shows an absent user the same result.
 */
export function planEscalation(facts: EscalationFacts, now: number): EscalationPlan {
  const { ownerId, createdAt, claimedById, claimedUntil } = facts.question
  const { addressees, steps, lost } = whoWaits(ownerId, facts.trail)
  const plan: EscalationPlan = { timers: [], stays: [] }
  const toOwner = (from: string, cause: 'gone' | 'away'): Routing => {
    return { recipientId: ownerId, reason: 'escalated', returned: { from, cause } }
  }
  if (lost) return { ...plan, next: toOwner(lost.name, 'gone') }

  // The owner is a member of every team that it can wait for.
  const ownerHasIt = addressees.includes(ownerId) || steps.some(({ kind }) => kind === 'team')
  let backToOwner: Routing | undefined

  for (const cover of facts.covers) {
    const { userId, coverId, away, afterMs } = cover
    // Skipping a cover who already has the question also stops two people who cover for each other from passing it back
    // and forth.
    if (!addressees.includes(userId) || addressees.includes(coverId)) continue
    const step = steps.find(({ recipientId }) => recipientId === userId)

    const obstacle = obstacleTo(cover, facts)
    if (obstacle) {
      if (away) plan.stays.push({ userId, reason: obstacle })
      if (away && step && !ownerHasIt && obstacle !== 'vote') backToOwner = toOwner(step.name, 'away')
      continue
    }

    const since = step?.createdAt ?? createdAt
    const timed = afterMs === null || facts.escalatedFrom.includes(userId) ? null : since + afterMs
    const wantedAt = away ? now : timed
    if (wantedAt === null) continue
    const heldUntil = away && claimedById === userId ? 0 : (claimedUntil ?? 0)
    const dueAt = Math.max(wantedAt, heldUntil)
    if (dueAt <= now) plan.next ??= { recipientId: coverId, reason: 'escalated', fromId: userId }
    else plan.timers.push({ userId, dueAt })
    if (away && dueAt > now) plan.stays.push({ userId, reason: 'claimed' })
  }
  return { ...plan, next: plan.next ?? backToOwner }
}

function obstacleTo({ coverId, coverDisabled }: Cover, { question, reach }: EscalationFacts): StayReason | undefined {
  if (question.kind !== 'question') return 'permission'
  if (isRestricted(question)) return 'vote'
  if (coverDisabled) return 'cover_disabled'
  return reach.has(coverId) ? undefined : 'cover_stranger'
}

export async function readFacts(tx: Tx, question: QuestionHead): Promise<EscalationFacts> {
  const trail = await findRecipients(tx, [question.id])
  const covers = await findCovers(tx, addresseesOf(question.ownerId, trail))
  if (covers.length === 0) return { question, trail, covers, reach: new Set(), escalatedFrom: [] }
  const reach = new Set((await recipientsFor(tx, question.ownerId)).map(({ id }) => id))
  const fired = (await findEscalations(tx, question.id)).filter((row) => row.fired || row.dueAt === null)
  return { question, trail, covers, reach, escalatedFrom: fired.map(({ userId }) => userId) }
}

export type Escalations = {
  /** A new question waits for this user or team. If it goes on at once, `question` is updated. */
  opened(tx: Tx, question: QuestionHead, recipientId: string): Promise<void>
  /** Takes every step that is due for a question, and sets its timers. Gives whether it took any. */
  review(tx: Tx, id: string): Promise<boolean>
  /** Reviews the questions whose time has come, or that `scheduleReview` has marked. */
  reviewDue(): Promise<void>
  /**
   * Marks the questions of absent users for review, since a database from an earlier release may hold some that never
   * moved on.
   */
  reviewAbsent(): Promise<void>
}

export function createEscalations({ db, clock }: Platform, questions: Questions): Escalations {
  /** Withdraws a question that too few may decide, or asks its owner if it needs their vote. Gives whether it did. */
  async function keepDecidable(tx: Tx, question: QuestionHead): Promise<boolean> {
    const { id, ownerId, approvals, excludeOwner } = question
    const voters = await votersOf(tx, question)
    if (voters.length < (approvals ?? 1)) {
      await questions.withdrawMatching(tx, { ownerId, id }, 'too_few_voters')
      return true
    }
    if (excludeOwner || !voters.includes(ownerId)) return false
    const asked = await activeUsersIn(tx, addresseesOf(ownerId, await findRecipients(tx, [id])))
    if (asked.includes(ownerId) || asked.length >= (approvals ?? 1)) return false
    return Boolean(await questions.route(tx, id, { recipientId: ownerId, reason: 'escalated' }))
  }

  async function review(tx: Tx, id: string): Promise<boolean> {
    await lockTeams(tx)
    for (let moved = false; ; moved = true) {
      const now = clock.now()
      const [question] = await findHeads(tx, [id])
      if (question?.state !== 'open' || question.expiresAt <= now) {
        await deleteEscalations(tx, id)
        return moved
      }
      if (isRestricted(question) && (await keepDecidable(tx, question))) continue
      const { next, timers } = planEscalation(await readFacts(tx, question), now)
      if (!next) {
        await setTimers(tx, id, timers)
        return moved
      }
      const { fromId, ...routing } = next
      if (fromId) await markEscalated(tx, id, fromId)
      if (fromId === question.claimedById) await replaceClaim(tx, { id, holderId: fromId, now }, noClaim)
      await questions.route(tx, id, routing)
    }
  }

  return {
    review,

    async opened(tx, question, recipientId) {
      if (question.kind !== 'question') return
      // A teammate may be disabled at this very moment, which only the review's lock rules out.
      const mayMove =
        recipientId === question.ownerId ? await findCover(tx, recipientId) : !(await findTeam(tx, recipientId))
      if (mayMove && (await review(tx, question.id))) question.routed = true
    },

    async reviewDue() {
      // Nearly every tick finds nothing, and should not cost a write.
      if ((await db.read((tx) => dueQuestions(tx, clock.now(), 1))).length === 0) return
      await inBatches(db, async (tx, limit) => {
        await lockTeams(tx)
        const { entries, next } = cutPage(await dueQuestions(tx, clock.now(), limit + 1), limit)
        for (const { id, toOwner } of entries) {
          const [returning] = toOwner ? await findHeads(tx, [id]) : []
          if (returning) await questions.route(tx, id, { recipientId: returning.ownerId, reason: 'escalated' })
          await review(tx, id)
        }
        return next ? limit : 0
      })
    },

    async reviewAbsent() {
      const userIds = await db.read(absentUserIds)
      if (userIds.length > 0) await db.write((tx) => scheduleReview(tx, userIds, clock.now()))
    },
  }
}
