import type { NewAnswer } from '@beckon/contract'
import { isRestricted } from '@beckon/contract/votes'
import type { LinkCaller, UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import type { QuestionRow } from './store.ts'
import { splitValues } from './values.ts'

/**
 * The one place that decides whether a caller who sees a question may answer it. Every answer and vote passes here,
 * inside its own write, which a refusal undoes.
 */
export function authoriseAnswer(caller: UserCaller | LinkCaller, question: QuestionRow, answer: NewAnswer): void {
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
}
