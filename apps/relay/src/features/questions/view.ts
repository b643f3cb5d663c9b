import type { Answer, Question, RunContext } from '@beckon/contract'
import { contentOf } from '@beckon/contract/content'
import type { Row, Tx } from '../../db/index.ts'
import type { Caller, UserCaller } from '../../platform/caller.ts'
import { notFound } from '../../platform/errors.ts'
import { cutPage } from '../../platform/page.ts'
import { liveRunIds } from '../runs/index.ts'
import { teamIdsOf } from '../visibility/index.ts'
import { listQuestionKeys, loadQuestions, type QuestionFilter } from './list-store.ts'
import { agentPresence } from './presence.ts'
import { findRecipients, type NamedRecipient } from './recipient-store.ts'
import { findQuestion, type QuestionRow } from './store.ts'

export async function requireQuestion(tx: Tx, caller: Caller, id: string): Promise<QuestionRow> {
  const question = await findQuestion(tx, caller, id)
  if (!question) throw notFound('question')
  return question
}

/** The users and teams that a question waits for. An escalation adds to them, and a hand-over replaces them. */
export function addresseesOf(
  ownerId: string,
  recipients: Pick<Row<'recipients'>, 'recipientId' | 'reason'>[],
): string[] {
  let addressees = recipients[0]?.reason === 'asked' ? [] : [ownerId]
  for (const { recipientId, reason } of recipients) {
    addressees = reason === 'handed' ? [recipientId] : [...addressees, recipientId]
  }
  return addressees
}

export async function viewQuestion(tx: Tx, caller: Caller, row: QuestionRow, now: number): Promise<Question> {
  return (await prepareView(tx, caller, [row], now))(row)
}

export async function viewQuestions(tx: Tx, caller: Caller, rows: QuestionRow[], now: number): Promise<Question[]> {
  return rows.map(await prepareView(tx, caller, rows, now))
}

export async function pageOfQuestions(
  tx: Tx,
  caller: UserCaller,
  filter: QuestionFilter,
  now: number,
): Promise<{ items: Question[]; next: string | null }> {
  const keys = await listQuestionKeys(tx, caller.userId, { ...filter, limit: filter.limit + 1 })
  const { entries, next } = cutPage(keys, filter.limit)
  const rows = await loadQuestions(
    tx,
    caller,
    entries.map((key) => key.id),
  )
  return { items: await viewQuestions(tx, caller, rows, now), next }
}

async function prepareView(
  tx: Tx,
  caller: Caller,
  rows: QuestionRow[],
  now: number,
): Promise<(row: QuestionRow) => Question> {
  const routedIds = rows.filter((row) => row.routed).map((row) => row.id)
  const liveRuns = await liveRunIds(tx, [...new Set(rows.flatMap((row) => row.runId ?? []))], now)
  const allRecipients: NamedRecipient[] = routedIds.length > 0 ? await findRecipients(tx, routedIds) : []
  const myIds = [caller.userId, ...(routedIds.length > 0 ? await teamIdsOf(tx, caller.userId) : [])]

  return (row) => {
    const recipients = allRecipients.filter((recipient) => recipient.questionId === row.id)
    const { claimedBy, claimedUntil } = row
    const claimed = row.state === 'open' && claimedBy !== null && claimedUntil !== null && claimedUntil > now
    return {
      id: row.id,
      label: row.label,
      state: row.state,
      kind: row.kind,
      ...contentOf(row, row.attachments),
      answer: viewAnswer(row),
      owner: row.owner,
      run: row.run && viewRun(row.run, caller),
      agent: agentPresence(row, row.runId !== null && liveRuns.has(row.runId), now),
      recipients: recipients.map(({ name, kind, reason, by, comment, createdAt }) => ({
        name,
        kind,
        reason,
        by,
        // A comment is from one person to another.
        comment: caller.kind === 'token' ? null : comment,
        at: createdAt,
      })),
      forMe: addresseesOf(row.ownerId, recipients).some((id) => myIds.includes(id)),
      claim: claimed ? { by: claimedBy, until: claimedUntil } : null,
      fingerprint: caller.kind === 'token' ? row.fingerprint : null,
      createdAt: row.createdAt,
      expiresAt: row.expiresAt,
      seenAt: row.seenAt,
      closedAt: row.closedAt,
    }
  }
}

/** An answer link passes through a push service, so it does not tell where the agent runs. */
function viewRun(run: RunContext, caller: Caller): RunContext {
  return caller.kind === 'link' ? { ...run, host: undefined, directory: undefined } : run
}

export function viewAnswer(row: QuestionRow): Answer | null {
  if (row.answerKind === null) return null
  return {
    kind: row.answerKind,
    choices: row.answerChoices ?? [],
    text: row.answerText ?? '',
    attachments: row.answerAttachments ?? [],
    by: row.answeredBy ?? '',
    at: row.closedAt ?? row.createdAt,
    receivedAt: row.receivedAt,
    passedOnAt: row.passedOnAt,
  }
}
