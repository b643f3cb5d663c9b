// Votes, and who may vote, change only under `lockTeams`. So votes are counted one at a time, and a vote is dropped in
// the write that removes its voter.
import { limits, type NewAnswer } from '@beckon/contract'
import { approves, isEmptyAnswer, orderedChoices } from '@beckon/contract/content'
import { approvingOption } from '@beckon/contract/votes'
import { and, eq, gt, inArray, isNotNull, sql } from 'drizzle-orm'
import { recordAudit } from '../../common/audit.ts'
import { lockTeams } from '../../common/visibility.ts'
import type { Tx } from '../../db/index.ts'
import type { LinkCaller, UserCaller } from '../../platform/caller.ts'
import { keyReused, RelayError } from '../../platform/errors.ts'
import { announceQuestion } from './changes.ts'
import { findQuestionById, isOpen, type QuestionRow } from './store.ts'
import { requireQuestion } from './view.ts'
import { countedVotes, votersOf } from './voters.ts'

type Ballot = { id: string; body: NewAnswer; key: string | undefined; now: number }

/**
 * Handles an answer to a restricted question. If `decides` is true, the caller goes on to close the question. If not,
 * the answer was a vote that leaves it open, or a retry of one.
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
  requireDecision(question, body)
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

/** A comment alone, such as "LGTM", would close a gate as not approved without its writer knowing. */
function requireDecision(question: QuestionRow, { kind, choices }: NewAnswer): void {
  const approving = approvingOption(question)
  if (approving === undefined || question.state !== 'open' || kind !== 'reply' || choices.length > 0) return
  throw new RelayError(
    'invalid_choice',
    `choices: a comment alone decides nothing, so it was not stored. To approve, send it with option ${approving}. To refuse, send it with another option, or with the kind "decline".`,
  )
}

/**
 * An answer that includes option 0 must be a plain vote. Otherwise it would close the question, and a script would read
 * it as approved.
 */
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
    const changed = votes.length < question.votes.length && (await replaceVotes(tx, question, votes, now))
    if (!changed) continue
    for (const { by } of countedVotes(question).filter((vote) => !votes.includes(vote)))
      await recordAudit(tx, { action: 'question.vote_dropped', user: by, detail: tally(changed), now })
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
  return recordAudit(tx, { action, actor: name, user: question.owner, detail: tally(question), now })
}

const tally = (question: QuestionRow): string =>
  `${question.label} (${countedVotes(question).length}/${question.approvals})`

const sizeOf = (votes: QuestionRow['votes']): number => (votes ? Buffer.byteLength(JSON.stringify(votes)) : 0)

/** Needs `lockTeams`, under which `question` was read. Undefined if it has closed, or is past its time. */
async function replaceVotes(
  { orm, tables: { questions } }: Tx,
  question: QuestionRow,
  votes: QuestionRow['votes'],
  now: number,
): Promise<QuestionRow | undefined> {
  const [changed] = await orm
    .update(questions)
    .set({ votes, bytes: sql`${questions.bytes} + ${sizeOf(votes) - sizeOf(question.votes)}` })
    .where(and(eq(questions.id, question.id), isOpen(questions), gt(questions.expiresAt, now)))
    .returning()
  return changed
}

/** The open questions of these owners on which someone has voted. */
async function findVotedIds({ orm, tables: { questions } }: Tx, ownerIds: string[]): Promise<string[]> {
  const rows = await orm
    .select({ id: questions.id })
    .from(questions)
    .where(and(inArray(questions.ownerId, ownerIds), isOpen(questions), isNotNull(questions.votes)))
  return rows.map(({ id }) => id)
}
