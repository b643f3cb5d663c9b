import { inBatches, type Row, type Tx } from '../../db/index.ts'
import type { Platform } from '../../platform/platform.ts'
import {
  addresseesOf,
  findQuestionById,
  findRecipients,
  noClaim,
  type Questions,
  replaceClaim,
} from '../questions/index.ts'
import { lockTeams } from '../teams/index.ts'
import { recipientsFor } from '../visibility/index.ts'
import {
  type Cover,
  deleteEscalations,
  deleteRecipient,
  dueEscalations,
  type EscalationKey,
  findCover,
  insertEscalation,
  markFired,
} from './escalation-store.ts'

type QuestionRow = Row<'questions'>

export type Escalations = {
  /** A question has begun to wait for this user or team. If they are away it goes on, and `question` is updated. */
  arrived(tx: Tx, question: QuestionRow, recipientId: string): Promise<void>
  fireDue(): Promise<void>
}

/** When a question that has waited for a user since `since` goes on to their cover, if ever. */
export function dueTime({ away, afterMs }: Cover, since: number): number | null {
  if (away) return since
  return afterMs === null ? null : since + afterMs
}

export function createEscalations({ db, clock }: Platform, questions: Questions): Escalations {
  /** The user's cover, if the question still waits for the user, and not yet for the cover, and may go there. */
  async function nextRecipient(tx: Tx, question: QuestionRow, userId: string): Promise<string | undefined> {
    const cover = await findCover(tx, userId)
    const addressees = addresseesOf(question.ownerId, await findRecipients(tx, [question.id]))
    // This also ends the round between two people who cover for each other.
    if (!cover || !addressees.includes(userId) || addressees.includes(cover.coverId)) return undefined
    // A cover who is a stranger to the question's owner must not see the question.
    return (await recipientsFor(tx, question.ownerId)).find(({ id }) => id === cover.coverId)?.id
  }

  async function fire(tx: Tx, key: EscalationKey): Promise<QuestionRow | undefined> {
    const now = clock.now()
    await lockTeams(tx)
    const question = await replaceClaim(tx, { id: key.questionId, now }, noClaim)
    if (!question) {
      const held = await findQuestionById(tx, key.questionId)
      if (held?.state !== 'open' || held.expiresAt <= now) await deleteEscalations(tx, key)
      return undefined
    }
    const fired = await markFired(tx, key, now)
    if (!fired) return undefined
    if (fired.toOwner) {
      await deleteEscalations(tx, key)
      return questions.route(tx, question.id, { recipientId: question.ownerId, reason: 'escalated' })
    }
    const recipientId = await nextRecipient(tx, question, key.userId)
    if (!recipientId) {
      await deleteEscalations(tx, key)
      return undefined
    }
    // A cover who had the question before it was handed on has a row already, which no longer makes it theirs.
    await deleteRecipient(tx, question.id, recipientId)
    return questions.route(tx, question.id, { recipientId, reason: 'escalated' })
  }

  return {
    async arrived(tx, question, userId) {
      const cover = question.kind === 'question' && (await findCover(tx, userId))
      const dueAt = cover ? dueTime(cover, clock.now()) : null
      if (!cover || dueAt === null) return
      const key = { questionId: question.id, userId }
      await insertEscalation(tx, { ...key, dueAt })
      if (cover.away) Object.assign(question, await fire(tx, key))
    },

    async fireDue() {
      // Nearly every tick finds nothing, and should not cost a write.
      if ((await db.read((tx) => dueEscalations(tx, clock.now(), 1))).length === 0) return
      await inBatches(db, async (tx, limit) => {
        const due = await dueEscalations(tx, clock.now(), limit)
        for (const key of due) await fire(tx, key)
        return due.length
      })
    },
  }
}
