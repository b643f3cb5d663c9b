import type { NewAnswer, Question } from '@beckon/contract'
import { answerFault, answerSizeTexts, orderedChoices } from '@beckon/contract/content'
import { inBatches, type Tx } from '../../db/index.ts'
import type { LinkCaller, TokenCaller, UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { holdAttachments, requireAnswerImages } from '../attachments/index.ts'
import { recordAudit } from '../audit/index.ts'
import type { Changes } from './changes.ts'
import { requireSameAnswer } from './retries.ts'
import { expireQuestions, type QuestionRow, type Selection, storeAnswer, withdrawQuestions } from './store.ts'
import { requireQuestion, viewQuestion } from './view.ts'

/** The three ways out of `open`. */
export type Closing = {
  answer(
    caller: UserCaller | LinkCaller,
    id: string,
    body: NewAnswer,
    idempotencyKey: string | undefined,
  ): Promise<Question>
  withdraw(caller: TokenCaller, id: string): Promise<Question>
  withdrawConversation(caller: TokenCaller, conversation: string): Promise<number>
  /** Withdraws the user's open questions that match every field of the selection, and gives their number. */
  withdrawMatching(tx: Tx, userId: string, selection: Selection): Promise<number>
  expireDue(): Promise<void>
}

export function createClosing({ db, clock }: Platform, { changes }: { changes: Changes }): Closing {
  async function closed(tx: Tx, questions: QuestionRow[]): Promise<number> {
    for (const question of questions) await changes.closed(tx, question)
    return questions.length
  }

  async function withdrawMatching(tx: Tx, userId: string, selection: Selection): Promise<number> {
    return closed(tx, await withdrawQuestions(tx, userId, selection, clock.now()))
  }

  return {
    answer: (caller, id, body, idempotencyKey) =>
      db.write(async (tx) => {
        const now = clock.now()
        // A question that the caller may not see is a 404, whatever is wrong with the images.
        if (body.attachments.length > 0) await requireQuestion(tx, caller, id)
        const attachments = await requireAnswerImages(tx, caller, body.attachments)
        const choices = orderedChoices(body.choices)
        const answered = await storeAnswer(tx, caller, {
          id,
          closedAt: now,
          answerKind: body.kind,
          answeredById: caller.userId,
          answeredBy: caller.name,
          answerKey: idempotencyKey ?? null,
          answerChoices: choices,
          answerAttachments: attachments,
          answerText: body.text,
          bytes: Buffer.byteLength(answerSizeTexts(body).join('')),
        })
        if (answered) {
          // The update returned the options, which saves a query. A refusal undoes it.
          const fault = answerFault(answered, { ...body, choices })
          if (fault) throw new RelayError(fault.code, fault.message)
          await holdAttachments(tx, { questionId: id }, attachments)
          const detail = `${answered.label} (${body.kind})`
          await recordAudit(tx, { action: 'question.answered', actor: caller.name, user: answered.owner, detail, now })
          await changes.closed(tx, answered)
          return viewQuestion(tx, caller, answered, now)
        }
        const question = await requireQuestion(tx, caller, id)
        const retried = question.answerKey === idempotencyKey && question.answeredById === caller.userId
        if (!retried) throw alreadyClosed(question)
        await requireSameAnswer(tx, caller, question, body)
        return viewQuestion(tx, caller, question, now)
      }),

    withdraw: (caller, id) =>
      db.write(async (tx) => {
        await withdrawMatching(tx, caller.userId, { id, tokenId: caller.tokenId })
        const question = await requireQuestion(tx, caller, id)
        if (question.state !== 'withdrawn') throw alreadyClosed(question)
        return viewQuestion(tx, caller, question, clock.now())
      }),

    withdrawConversation: ({ userId, tokenId }, conversation) =>
      db.write((tx) => withdrawMatching(tx, userId, { tokenId, conversation })),

    withdrawMatching,

    expireDue: () => inBatches(db, async (tx, limit) => closed(tx, await expireQuestions(tx, clock.now(), limit))),
  }
}

function alreadyClosed({ state, answeredBy }: QuestionRow): RelayError {
  // One that is still `open` here is past its time, and about to be marked so.
  const fate = {
    answered: `was already answered by ${answeredBy}`,
    withdrawn: 'was withdrawn',
    expired: 'has expired',
    open: 'has expired',
  }
  return new RelayError('question_closed', `This question ${fate[state]}, so nothing was changed.`)
}
