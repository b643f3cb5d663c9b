import { isRestricted } from '@beckon/contract/votes'
import { activeUsersIn, audienceOf, lockTeams } from '../../common/visibility.ts'
import type { Tx } from '../../db/index.ts'
import type { TokenCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import type { Asked, QuestionKey, QuestionRow } from './store.ts'

/** Who may answer a restricted question: all who see it, but for an excluded owner and those who cannot sign in. */
export async function votersOf(tx: Tx, question: QuestionKey & Pick<QuestionRow, 'excludeOwner'>): Promise<string[]> {
  const users = await activeUsersIn(tx, await audienceOf(tx, question))
  return users.filter((id) => !question.excludeOwner || id !== question.ownerId)
}

export const countedVotes = ({ votes }: Pick<QuestionRow, 'votes'>): NonNullable<QuestionRow['votes']> =>
  votes?.filter(({ takenBack }) => !takenBack) ?? []

/** False for an owner who is excluded, and for someone who has voted. */
export function needsAnswerFrom(
  question: Pick<QuestionRow, 'ownerId' | 'excludeOwner' | 'votes'>,
  userId: string,
): boolean {
  if (question.excludeOwner && question.ownerId === userId) return false
  return !countedVotes(question).some((vote) => vote.userId === userId)
}

/**
 * Refuses a vote that too few people could cast. Gives the recipients, with the owner added if their vote is needed.
 */
export async function withEnoughVoters(
  tx: Tx,
  caller: TokenCaller,
  body: Asked,
  recipientIds: string[],
): Promise<string[]> {
  if (!isRestricted(body)) return recipientIds
  const fault = ruleFault(body)
  if (fault) throw new RelayError('invalid_request', `${body.approvals ? 'approvals' : 'excludeOwner'}: ${fault}`)
  await lockTeams(tx)
  const { approvals = 1, excludeOwner } = body
  const asked = await activeUsersIn(tx, recipientIds)
  const others = asked.filter((id) => id !== caller.userId).length
  const voters = others + (excludeOwner ? 0 : 1)
  if (voters < approvals) {
    const needed = `${approvals} ${approvals === 1 ? 'person' : 'people'}`
    const who = excludeOwner ? `${caller.name} is excluded` : `that includes ${caller.name}`
    throw new RelayError(
      'too_few_voters',
      `This needs ${needed}, but ${voters > 0 ? `only ${voters}` : 0} could vote (${who}), so nobody was asked. Send it to more teammates, or to a larger team.`,
    )
  }
  return asked.length < approvals ? [...recipientIds, caller.userId] : recipientIds
}

function ruleFault(body: Asked): string | undefined {
  if (body.kind !== 'question')
    return "a permission or a client's own question is for the token's user alone. Leave it out."
  if (body.fingerprint) return 'it cannot go with a fingerprint, which might rejoin a question that has another rule.'
  if (!body.approvals) return undefined
  if (body.fields?.length) return 'a vote is one choice, so it cannot be a form. Leave out `fields`.'
  if (body.options.length === 0) return 'option 0 is the approving one, and there are no options. Add one.'
  return body.multiple || body.severalOnRequest ? 'a vote is one choice. Leave out `multiple`.' : undefined
}
