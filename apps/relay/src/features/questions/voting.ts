// Votes change only under `lockTeams`, as does who may vote. So no two are counted at once, and none outlives its voter.
import { limits, type NewAnswer } from '@beckon/contract'
import { approves, isEmptyAnswer, orderedChoices } from '@beckon/contract/content'
import { recordAudit } from '../../common/audit.ts'
import { lockTeams } from '../../common/visibility-store.ts'
import type { Tx } from '../../db/index.ts'
import type { LinkCaller, UserCaller } from '../../platform/caller.ts'
import { keyReused, RelayError } from '../../platform/errors.ts'
import { announceQuestion } from './changes.ts'
import { findQuestionById, type QuestionRow } from './store.ts'
import { requireQuestion } from './view.ts'
import { findVotedIds, replaceVotes } from './vote-store.ts'
import { countedVotes, votersOf } from './voters.ts'

type Ballot = { id: string; body: NewAnswer; key: string | undefined; now: number }

/**
 * Takes an answer to a restricted question, and gives the question as it then stands. Unless `decides`, the answer
 * was a vote that leaves it open, or a retry of one. Otherwise the caller goes on to close it, if it is still open.
 */
export async function takeBallot(
  tx: Tx,
  caller: UserCaller | LinkCaller,
  { id, body, key, now }: Ballot,
): Promise<{ question: QuestionRow; decides: boolean }> {
  await lockTeams(tx)
  const question = await requireQuestion(tx, caller, id)
  const { userId, name } = caller
  if (!(await votersOf(tx, question)).includes(userId))
    throw new RelayError('forbidden', 'You can no longer answer this question.')
  const { approvals, votes } = question
  if (!approvals) return { question, decides: true }

  const voting = isVote(body)
  const own = votes?.find((vote) => vote.userId === userId)
  const others = votes?.filter((vote) => vote !== own) ?? []
  if (own && own.key === key) {
    if (!voting || own.text !== body.text) throw keyReused('answer')
    return { question, decides: false }
  }
  const cast = voting ? [{ userId, by: name, at: now, text: body.text, key: key ?? null }] : []
  const changed = await replaceVotes(tx, question, [...others, ...cast], now)
  if (!changed || !voting) return { question, decides: true }

  const count = countedVotes(changed).length
  if (!own || own.takenBack) await audit(tx, 'question.voted', caller, changed, now)
  if (count < approvals) await announceQuestion(tx, changed)
  return { question: changed, decides: count >= approvals }
}

/** Refuses whatever holds option 0 and is no plain vote: as a closing answer, a script would read it as approved. */
function isVote(body: NewAnswer): boolean {
  const choices = orderedChoices(body.choices)
  if (!choices.includes(0)) return false
  if (body.kind !== 'reply' || !approves({ ...body, choices })) {
    throw new RelayError('invalid_choice', 'choices: option 0 casts a vote. Send it alone as a reply, or leave it out.')
  }
  if (!isEmptyAnswer({ ...body, choices: [], text: '' }, body.attachments.length)) {
    throw new RelayError(
      'invalid_request',
      'A vote carries only text. Remove the attachments and line comments, then vote again.',
    )
  }
  if ([...body.text].length > limits.comment) {
    throw new RelayError(
      'limit_exceeded',
      `text: a vote's comment takes at most ${limits.comment} characters. Shorten it.`,
    )
  }
  return true
}

/** Does nothing if the caller has no vote. Undefined if the question has closed. */
export async function takeVoteBack(
  tx: Tx,
  caller: UserCaller,
  id: string,
  now: number,
): Promise<QuestionRow | undefined> {
  await lockTeams(tx)
  const question = await requireQuestion(tx, caller, id)
  const own = countedVotes(question).find(({ userId }) => userId === caller.userId)
  if (!own) return question.state === 'open' ? question : undefined
  const votes = question.votes?.map((vote) => (vote === own ? { ...vote, takenBack: true as const } : vote)) ?? null
  const changed = await replaceVotes(tx, question, votes, now)
  if (!changed) return undefined
  await audit(tx, 'question.unvoted', caller, changed, now)
  await announceQuestion(tx, changed)
  return changed
}

/** Drops from these owners' open questions the votes of those who may no longer vote. Coming back does not revive one. */
export async function recountVotes(tx: Tx, ownerIds: string[], now: number): Promise<void> {
  for (const id of await findVotedIds(tx, ownerIds)) {
    const question = await findQuestionById(tx, id)
    if (!question?.votes) continue
    const voters = await votersOf(tx, question)
    const votes = question.votes.filter(({ userId }) => voters.includes(userId))
    if (votes.length < question.votes.length && (await replaceVotes(tx, question, votes, now)))
      await announceQuestion(tx, question)
  }
}

function audit(
  tx: Tx,
  action: 'question.voted' | 'question.unvoted',
  { name }: { name: string },
  question: QuestionRow,
  now: number,
): Promise<void> {
  const detail = `${question.label} (${countedVotes(question).length}/${question.approvals})`
  return recordAudit(tx, { action, actor: name, user: question.owner, detail, now })
}
