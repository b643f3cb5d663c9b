import type { NewAnswer, Question, WithdrawalCause } from '@beckon/contract'
import { answerFault, answerIdentity, answerSizeTexts, orderedChoices } from '@beckon/contract/content'
import { formFault } from '@beckon/contract/form'
import { approvalPurpose } from '@beckon/contract/permission'
import { gateOf, isRestricted } from '@beckon/contract/votes'
import { wasWithdrawn } from '@beckon/contract/withdrawal'
import { recordAudit } from '../../common/audit.ts'
import { withoutPrivateQuotes } from '../../common/visibility.ts'
import type { Tx } from '../../db/index.ts'
import type { Caller, LinkCaller, TokenCaller, UserCaller } from '../../platform/caller.ts'
import { keyReused, RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { getUser, spendConfirmation } from '../accounts/index.ts'
import { holdAttachments, pairUploads, requireAnswerImages } from '../attachments/index.ts'
import { withoutProject } from './asking.ts'
import type { Changes } from './changes.ts'
import {
  closeQuestions,
  type Ending,
  type FindDue,
  findBatch,
  findQuestionById,
  ofDisabledOwners,
  ofEndedTokens,
  pastTheirTime,
  type QuestionHead,
  type QuestionRow,
  type Selection,
  selected,
  splitValues,
  storeAnswer,
  storeValues,
} from './store.ts'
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
  withdraw(caller: TokenCaller | UserCaller, id: string): Promise<Question>
  /** Withdraws all that match in the caller's write, for a change that must not be seen half made. */
  withdrawMatching(tx: Tx, selection: Selection, cause: WithdrawalCause): Promise<void>
  /**
   * Withdraws those whose answer no agent could fetch. It finds them by the state of their token and user, so whatever
   * a crash leaves is found the next time.
   */
  withdrawOrphans(): Promise<void>
  expireDue(): Promise<void>
}

const batchSize = 50

export function createClosing({ db, clock }: Platform, { changes }: { changes: Changes }): Closing {
  async function close(tx: Tx, ids: string[], ending: Ending): Promise<number> {
    const questions = await closeQuestions(tx, ids, ending)
    for (const question of questions) {
      const whole = isRestricted(question) && (await findQuestionById(tx, question.id))
      if (whole && gateOf(whole)) await auditUnapproved(tx, question, ending, clock.now())
      await changes.closed(tx, question)
    }
    return questions.length
  }

  const withdrawal = (cause: WithdrawalCause): Ending => ({ state: 'withdrawn', cause, now: clock.now() })

  async function withdrawMatching(tx: Tx, selection: Selection, cause: WithdrawalCause): Promise<void> {
    for (let more = true; more; ) {
      const batch = await findBatch(tx, selected(tx, selection), batchSize)
      await close(tx, batch.ids, withdrawal(cause))
      more = batch.more
    }
  }

  /** Closes them in many short writes, and gives their number. It looks first, since a job seldom finds any. */
  async function closeAll(findDue: FindDue, ending: Ending): Promise<number> {
    let count = 0
    for (let more = true; more; ) {
      const batch = await db.read((tx) => findDue(tx, clock.now(), batchSize))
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
          const outcome = gateOf(answered)?.replace('_', ' ') ?? body.kind
          const detail = `${isOwn ? withoutProject(answered.label) : answered.label} (${outcome})`
          await recordAudit(tx, { action: 'question.answered', actor: caller.name, user: answered.owner, detail, now })
          await changes.closed(tx, answered)
          return viewQuestion(tx, caller, Object.assign(answered, values), now)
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
        const own = { ownerId: caller.userId, id }
        if (caller.kind === 'token') await withdrawMatching(tx, { ...own, tokenId: caller.tokenId }, 'agent')
        else {
          requireOwnGate(caller, await requireQuestion(tx, caller, id))
          await withdrawMatching(tx, own, 'owner')
        }
        const question = await requireQuestion(tx, caller, id)
        if (question.state !== 'withdrawn') throw alreadyClosed(question)
        return viewQuestion(tx, caller, question, clock.now())
      }),

    withdrawMatching,

    async withdrawOrphans() {
      await closeAll(ofDisabledOwners, withdrawal('owner_disabled'))
      await closeAll(ofEndedTokens, withdrawal('token_ended'))
    },

    expireDue: async () => void (await closeAll(pastTheirTime, { state: 'expired' })),
  }
}

/** Its owner can close any other question by dismissing it. */
function requireOwnGate({ userId }: UserCaller, question: QuestionRow): void {
  if (question.ownerId !== userId)
    throw new RelayError('forbidden', `Only ${question.owner} can withdraw this question.`)
  if (!isRestricted(question))
    throw new RelayError('forbidden', 'Only its agent can withdraw this question. Dismiss it instead.')
}

function auditUnapproved(tx: Tx, { label, owner }: QuestionHead, ending: Ending, now: number): Promise<void> {
  const cause = ending.state === 'expired' ? ending.state : ending.cause
  const actor = cause === 'owner' ? owner : null
  return recordAudit(tx, { action: 'question.unapproved', actor, user: owner, detail: `${label} (${cause})`, now })
}

function alreadyClosed(question: QuestionRow): RelayError {
  const { state, answeredBy, withdrawalCause } = question
  const gate = gateOf(question)
  const decided = gate === 'approved' ? 'was already approved' : `was closed as not approved by ${answeredBy}`
  // One that is still `open` here is past its time, and about to be marked so.
  const fate = {
    answered: gate ? decided : `was already answered by ${answeredBy}`,
    withdrawn: wasWithdrawn(withdrawalCause),
    expired: 'has expired',
    open: 'has expired',
  }
  return new RelayError('question_closed', `This question ${fate[state]}, so nothing was changed.`)
}

/** Refuses an Idempotency-Key that was used for another answer, which would otherwise be reported as stored. */
async function requireSameAnswer(tx: Tx, caller: Caller, earlier: QuestionRow, body: NewAnswer): Promise<void> {
  const { stored, sent } = await pairUploads(tx, caller, earlier.answerAttachments ?? [], body.attachments)
  const first = answerIdentity({
    kind: earlier.answerKind ?? 'reply',
    choices: earlier.answerChoices ?? [],
    text: earlier.answerText ?? '',
    comments: earlier.answerComments ?? [],
    values: earlier.answerValues?.map(({ lost, ...given }) => given),
    attachments: stored,
  })
  const values = splitValues(earlier.fields, body.values).answerValues ?? undefined
  const comments = withoutPrivateQuotes(earlier, body.comments)
  if (first !== answerIdentity({ ...body, values, comments, attachments: sent })) throw keyReused('answer')
}

/** `repeats` is true if the answer can change nothing: its question had closed, or it is the retry of a vote. */
type Attempt = { answer: NewAnswer; confirmation: string | undefined; repeats: boolean; now: number }

/**
 * The one place that decides whether a caller who sees a question may answer it. Every answer and vote passes here,
 * inside its own write, which a refusal undoes.
 */
export async function authoriseAnswer(
  tx: Tx,
  caller: UserCaller | LinkCaller,
  question: QuestionRow,
  { answer, confirmation, repeats, now }: Attempt,
): Promise<void> {
  if (caller.kind === 'link' && isRestricted(question)) {
    throw new RelayError('forbidden', 'An answer link cannot decide this question. Sign in to answer it.')
  }
  // A link passes through a push service, and is not told which machine would get the value.
  if (caller.kind === 'link' && splitValues(question.fields, answer.values).answerSecrets) {
    throw new RelayError('forbidden', 'A secret cannot be sent through an answer link. Sign in, and send it again.')
  }
  if (question.excludeOwner && question.ownerId === caller.userId) {
    throw new RelayError('forbidden', 'This question was asked with your token, and says that others must decide it.')
  }
  const purpose = approvalPurpose(question, answer.choices)
  if (!purpose || repeats || !(await getUser(tx, caller.userId)).passkeyToApprove) return
  if (await spendConfirmation(tx, caller, { code: confirmation, purpose, now })) return
  throw new RelayError(
    'passkey_required',
    'Approving needs your passkey, so nothing was sent. Reload the app, and send it again.',
  )
}
