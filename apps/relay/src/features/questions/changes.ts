import { audienceOf } from '../../common/visibility.ts'
import type { Row, Tx } from '../../db/index.ts'
import { announce, topics } from '../../platform/announce.ts'
import type { Platform } from '../../platform/platform.ts'
import { closeRecipients, findRecipients, insertRecipient, retireRecipient, whoWaits } from './recipients.ts'
import { markRouted, type QuestionHead, type QuestionKey, type QuestionRow } from './store.ts'

/** How other features follow a question. Callbacks run inside the write that made the change. */
export type QuestionObserver = {
  /** Called for each user or team that it was asked of, which may be its owner. */
  opened?(tx: Tx, question: QuestionRow, recipientId: string): Promise<void>
  /** `afresh` says that they are to be told of it, even if they were before. */
  routed?(tx: Tx, question: QuestionHead, recipient: Row<'recipients'> & { afresh: boolean }): Promise<void>
  /** Its claim or its agent's presence changed, or its answer was received. */
  changed?(tx: Tx, question: QuestionHead): Promise<void>
  /** Called each time a person opens it. */
  seen?(tx: Tx, question: QuestionHead, userId: string): Promise<void>
  closed?(tx: Tx, question: QuestionHead): Promise<void>
}

export type Routing = Pick<Row<'recipients'>, 'recipientId' | 'reason'> &
  Partial<Pick<Row<'recipients'>, 'by' | 'byId' | 'comment' | 'returned'>>

/** Each tells the open apps and the observers of a change that was just stored. */
export type Changes = Required<Omit<QuestionObserver, 'opened' | 'routed'>> & {
  opened(tx: Tx, question: QuestionRow, recipientIds: string[]): Promise<void>
  observe(observer: QuestionObserver): void
  /** Sends an open question on to a user or team. Gives undefined, and does nothing, if it is not open. */
  route(tx: Tx, questionId: string, routing: Routing): Promise<QuestionHead | undefined>
}

export async function announceQuestion(tx: Tx, question: QuestionKey): Promise<void> {
  for (const id of await audienceOf(tx, question)) announce(tx, id, { type: 'question', id: question.id })
}

function recipientRow(
  question: QuestionHead,
  { by = null, byId = null, comment, returned = null, ...routing }: Routing,
  createdAt: number,
): Row<'recipients'> {
  const copies = {
    questionId: question.id,
    open: true,
    questionCreatedAt: question.createdAt,
    project: question.project,
  }
  return { ...routing, ...copies, by, byId, comment: comment || null, returned, createdAt }
}

export function createChanges({ clock }: Platform): Changes {
  const observers: QuestionObserver[] = []

  return {
    observe: (observer) => void observers.push(observer),

    async opened(tx, question, recipientIds) {
      for (const [index, recipientId] of question.routed ? recipientIds.entries() : []) {
        await insertRecipient(tx, recipientRow(question, { recipientId, reason: 'asked' }, question.createdAt + index))
      }
      await announceQuestion(tx, question)
      for (const observer of observers) {
        for (const recipientId of recipientIds) await observer.opened?.(tx, question, recipientId)
      }
    },

    async route(tx, questionId, routing) {
      const question = await markRouted(tx, questionId)
      if (!question) return undefined
      const trail = await findRecipients(tx, [questionId])
      // Their order decides whom the question waits for, so no two share a millisecond.
      const latest = trail.at(-1) ?? question
      const recipient = recipientRow(question, routing, Math.max(clock.now(), latest.createdAt + 1))
      await retireRecipient(tx, questionId, routing.recipientId)
      await insertRecipient(tx, recipient)
      await announceQuestion(tx, question)
      // Whoever it escalates to may be waiting for it already, as a member of a team.
      const afresh =
        routing.reason === 'handed' || whoWaits(question.ownerId, trail).steps.every(({ kind }) => kind === 'user')
      for (const observer of observers) await observer.routed?.(tx, question, { ...recipient, afresh })
      return question
    },

    async changed(tx, question) {
      await announceQuestion(tx, question)
      for (const observer of observers) await observer.changed?.(tx, question)
    },

    async seen(tx, question, userId) {
      for (const observer of observers) await observer.seen?.(tx, question, userId)
    },

    async closed(tx, question) {
      if (question.routed) await closeRecipients(tx, question.id)
      tx.wake(topics.question(question.id))
      await announceQuestion(tx, question)
      for (const observer of observers) await observer.closed?.(tx, question)
    },
  }
}
