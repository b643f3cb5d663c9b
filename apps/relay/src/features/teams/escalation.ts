import { isRestricted } from '@beckon/contract/votes'
import { activeUsersIn, lockTeams } from '../../common/visibility-store.ts'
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
  replaceClaim,
  votersOf,
} from '../questions/index.ts'
import {
  absentUserIds,
  deleteEscalations,
  dueQuestions,
  findCover,
  markEscalated,
  setTimers,
} from './escalation-store.ts'
import { readFacts } from './facts.ts'
import { outlookOf } from './outlook.ts'
import { scheduleReview } from './parting-store.ts'
import { findTeam } from './store.ts'

export type Escalations = {
  /** A new question waits for this user or team. If it goes on at once, `question` is updated. */
  opened(tx: Tx, question: QuestionHead, recipientId: string): Promise<void>
  /** Takes every step that is due for a question, and sets its timers. Gives whether it took any. */
  review(tx: Tx, id: string): Promise<boolean>
  /** Reviews the questions whose time has come, or that `scheduleReview` has marked. */
  reviewDue(): Promise<void>
  /** Marks what waits for absent users, since a database from another release may hold questions parked on them. */
  markParked(): Promise<void>
}

export function createEscalations({ db, clock }: Platform, questions: Questions): Escalations {
  /** Withdraws a question that nobody may answer, or asks its owner if it needs their vote. Gives whether it did. */
  async function keepDecidable(tx: Tx, question: QuestionHead): Promise<boolean> {
    const { id, ownerId, approvals, excludeOwner } = question
    const voters = await votersOf(tx, question)
    if (voters.length === 0) {
      await questions.withdrawMatching(tx, { ownerId, id })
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
      const { next, timers } = outlookOf(await readFacts(tx, question), now)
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

    async markParked() {
      const userIds = await db.read(absentUserIds)
      if (userIds.length > 0) await db.write((tx) => scheduleReview(tx, userIds, clock.now()))
    },
  }
}
