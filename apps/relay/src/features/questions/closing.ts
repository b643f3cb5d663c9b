import type { NewAnswer, Question } from '@beckon/contract'
import { answerFault, answerSizeTexts, orderedChoices } from '@beckon/contract/content'
import { formFault } from '@beckon/contract/form'
import { isRestricted } from '@beckon/contract/votes'
import { recordAudit } from '../../common/audit.ts'
import { withoutPrivateQuotes } from '../../common/visibility-store.ts'
import type { Tx } from '../../db/index.ts'
import type { LinkCaller, TokenCaller, UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { holdAttachments, requireAnswerImages } from '../attachments/index.ts'
import { authoriseAnswer } from './authorise.ts'
import {
  closeQuestions,
  type Ending,
  findBatch,
  orphaned,
  pastTheirTime,
  type Selection,
  selected,
} from './bulk-store.ts'
import type { Changes } from './changes.ts'
import { withoutProject } from './label.ts'
import { requireSameAnswer } from './retries.ts'
import { type QuestionRow, storeAnswer, storeValues } from './store.ts'
import { splitValues } from './values.ts'
import { requireQuestion, viewQuestion } from './view.ts'
import { takeBallot, takeVoteBack } from './voting.ts'

/** The three ways out of `open`. */
export type Closing = {
  answer(
    caller: UserCaller | LinkCaller,
    id: string,
    body: NewAnswer,
    idempotencyKey: string | undefined,
    confirmation?: string,
  ): Promise<Question>
  takeVoteBack(caller: UserCaller, id: string): Promise<Question>
  withdraw(caller: TokenCaller, id: string): Promise<Question>
  /** Withdraws all that match in the caller's write, for a change that must not be seen half made. */
  withdrawMatching(tx: Tx, selection: Selection): Promise<void>
  /** It finds them by the state of their token and user, so whatever a crash leaves is found the next time. */
  withdrawOrphans(): Promise<void>
  expireDue(): Promise<void>
}

const batchSize = 50

export function createClosing({ db, clock }: Platform, { changes }: { changes: Changes }): Closing {
  async function close(tx: Tx, ids: string[], ending: Ending): Promise<number> {
    const questions = await closeQuestions(tx, ids, ending)
    for (const question of questions) await changes.closed(tx, question)
    return questions.length
  }

  const withdrawal = (): Ending => ({ state: 'withdrawn', now: clock.now() })

  async function withdrawMatching(tx: Tx, selection: Selection): Promise<void> {
    for (let more = true; more; ) {
      const batch = await findBatch(tx, selected(tx, selection), batchSize)
      await close(tx, batch.ids, withdrawal())
      more = batch.more
    }
  }

  /** Closes them in many short writes, and gives their number. It looks first, since a job seldom finds any. */
  async function closeAll(which: (tx: Tx) => Parameters<typeof findBatch>[1], ending: Ending): Promise<number> {
    let count = 0
    for (let more = true; more; ) {
      const batch = await db.read((tx) => findBatch(tx, which(tx), batchSize))
      if (batch.ids.length > 0) count += await db.write((tx) => close(tx, batch.ids, ending))
      more = batch.more
    }
    return count
  }

  return {
    answer: (caller, id, body, idempotencyKey, confirmation) =>
      db.write(async (tx) => {
        const now = clock.now()
        // A question that the caller may not see is a 404, whatever is wrong with the images.
        const asked = body.attachments.length + body.comments.length > 0 && (await requireQuestion(tx, caller, id))
        const attachments = await requireAnswerImages(tx, caller, body.attachments)
        const choices = orderedChoices(body.choices)
        const columns = {
          id,
          closedAt: now,
          answerKind: body.kind,
          answeredById: caller.userId,
          answeredBy: caller.name,
          answerKey: idempotencyKey ?? null,
          answerChoices: choices,
          answerAttachments: attachments,
          answerText: body.text,
          answerComments: asked ? withoutPrivateQuotes(asked, body.comments) : [],
          bytes: Buffer.byteLength(answerSizeTexts(body).join('')),
        }
        let answered = await storeAnswer(tx, caller, columns)
        let question = answered ?? (await requireQuestion(tx, caller, id))
        const voted = question.votes?.some(({ userId, key }) => userId === caller.userId && key === idempotencyKey)
        const repeats = !answered && (question.state !== 'open' || Boolean(voted))
        await authoriseAnswer(tx, caller, question, { answer: body, confirmation, repeats, now })
        if (isRestricted(question)) {
          const ballot = await takeBallot(tx, caller, { id, body, key: idempotencyKey, now })
          if (!ballot.decides) return viewQuestion(tx, caller, ballot.question, now)
          answered = await storeAnswer(tx, caller, columns, { balloted: true })
          question = ballot.question
        }
        if (answered) {
          // The update returned the options, which saves a query. A refusal undoes it.
          const fault = formFault(answered.fields ?? [], body) ?? answerFault(answered, { ...body, choices })
          if (fault) throw new RelayError(fault.code, fault.message)
          const values = splitValues(answered.fields, body.values)
          if (values.answerValues) await storeValues(tx, id, values)
          await holdAttachments(tx, { questionId: id }, attachments)
          // Admins read the log, and have no need to know what someone works on alone.
          const isOwn = answered.ownerId === caller.userId && !answered.approvals
          const detail = `${isOwn ? withoutProject(answered.label) : answered.label} (${body.kind})`
          await recordAudit(tx, { action: 'question.answered', actor: caller.name, user: answered.owner, detail, now })
          await changes.closed(tx, answered)
          return viewQuestion(tx, caller, { ...answered, ...values }, now)
        }
        const retried = question.answerKey === idempotencyKey && question.answeredById === caller.userId
        if (!retried) throw alreadyClosed(question)
        await requireSameAnswer(tx, caller, question, body)
        return viewQuestion(tx, caller, question, now)
      }),

    takeVoteBack: (caller, id) =>
      db.write(async (tx) => {
        const question = await takeVoteBack(tx, caller, id, clock.now())
        if (!question) throw alreadyClosed(await requireQuestion(tx, caller, id))
        return viewQuestion(tx, caller, question, clock.now())
      }),

    withdraw: (caller, id) =>
      db.write(async (tx) => {
        await withdrawMatching(tx, { ownerId: caller.userId, id, tokenId: caller.tokenId })
        const question = await requireQuestion(tx, caller, id)
        if (question.state !== 'withdrawn') throw alreadyClosed(question)
        return viewQuestion(tx, caller, question, clock.now())
      }),

    withdrawMatching,

    withdrawOrphans: async () => void (await closeAll((tx) => orphaned(tx, clock.now()), withdrawal())),

    expireDue: async () => void (await closeAll((tx) => pastTheirTime(tx, clock.now()), { state: 'expired' })),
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
