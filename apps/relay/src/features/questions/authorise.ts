import type { NewAnswer } from '@beckon/contract'
import { approvalPurpose } from '@beckon/contract/permission'
import { isRestricted } from '@beckon/contract/votes'
import type { Tx } from '../../db/index.ts'
import type { LinkCaller, UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { getUser, spendConfirmation } from '../accounts/index.ts'
import type { QuestionRow } from './store.ts'
import { splitValues } from './values.ts'

/** `repeats` is for an answer that can change nothing: its question had closed, or it is the retry of a vote. */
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
