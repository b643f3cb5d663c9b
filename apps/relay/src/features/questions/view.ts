import type { AgentPresence, Answer, Attachment, Question, Recipient, RunContext } from '@beckon/contract'
import { contentOf } from '@beckon/contract/content'
import { gateOf } from '@beckon/contract/votes'
import { ownerOnly, teamIdsOf, withheldFrom } from '../../common/visibility.ts'
import type { Tx } from '../../db/index.ts'
import type { Caller, UserCaller } from '../../platform/caller.ts'
import { notFound } from '../../platform/errors.ts'
import { cutPage } from '../../platform/page.ts'
import { findLiveRuns, type Liveness, type Reach } from '../runs/index.ts'
import { findEarlierAnswers } from './earlier.ts'
import {
  countUnrouted,
  listQuestionKeys,
  loadQuestions,
  loadRules,
  type QuestionFilter,
  type Rule,
} from './list-store.ts'
import { addresseesOf, findRecipients, type Step, whoWaits } from './recipients.ts'
import { findQuestion, type QuestionRow, valuesFor, viewKind } from './store.ts'
import { countedVotes, needsAnswerFrom } from './voters.ts'

export async function requireQuestion(tx: Tx, caller: Caller, id: string): Promise<QuestionRow> {
  const question = await findQuestion(tx, caller, id)
  if (!question) throw notFound('question')
  return question
}

/** A run that the caller has just read is not read again. */
export async function viewQuestion(
  tx: Tx,
  caller: Caller,
  row: QuestionRow,
  now: number,
  run?: Liveness,
): Promise<Question> {
  return (await prepareView(tx, caller, [row], now, run))(row)
}

export async function viewQuestions(
  tx: Tx,
  caller: Caller,
  rows: QuestionRow[],
  now: number,
  run?: Liveness,
): Promise<Question[]> {
  return rows.map(await prepareView(tx, caller, rows, now, run))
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

/** How many of the user's oldest open questions, up to `limit` of them, are `forMe`. */
export async function countWaiting(tx: Tx, userId: string, limit: number): Promise<number> {
  const unrouted = await countUnrouted(tx, userId, limit)
  if (unrouted !== null) return unrouted
  const ids = (await listQuestionKeys(tx, userId, { state: 'open', limit })).map(({ id }) => id)
  const rules = await loadRules(tx, ids)
  const routedIds = rules.filter((rule) => rule.routed).map((rule) => rule.id)
  const steps = await findRecipients(tx, routedIds)
  const user = { userId, teamIds: await teamIdsOf(tx, userId) }
  const trailOf = ({ id }: Rule): Step[] => steps.filter((step) => step.questionId === id)
  return rules.filter((rule) => waitsFor(rule, trailOf(rule), user)).length
}

function waitsFor(question: Rule, trail: Step[], { userId, teamIds }: { userId: string; teamIds: string[] }): boolean {
  const addressed = addresseesOf(question.ownerId, trail).some((id) => id === userId || teamIds.includes(id))
  return addressed && needsAnswerFrom(question, userId)
}

async function prepareView(
  tx: Tx,
  caller: Caller,
  rows: QuestionRow[],
  now: number,
  run?: Liveness,
): Promise<(row: QuestionRow) => Question> {
  const routedIds = rows.filter((row) => row.routed).map((row) => row.id)
  const liveRuns = await findLiveRuns(tx, [...new Set(rows.flatMap((row) => row.runId ?? []))], now, run)
  const allRecipients: Step[] = routedIds.length > 0 ? await findRecipients(tx, routedIds) : []
  const teamIds = routedIds.length > 0 ? await teamIdsOf(tx, caller.userId) : []
  const earlier = caller.kind === 'user' ? await findEarlierAnswers(tx, caller, rows) : undefined

  return (row) => {
    const trail = allRecipients.filter((step) => step.questionId === row.id)
    const { steps } = whoWaits(row.ownerId, trail)
    const awaited = steps.filter(({ recipientId }) => needsAnswerFrom(row, recipientId))
    const { claimedBy, claimedById, claimedUntil } = row
    const claimed = row.state === 'open' && claimedBy !== null && claimedUntil !== null && claimedUntil > now
    const withheld = withheldFrom(caller, row)
    const answer = viewAnswer(row, caller)
    const allowed = (attachment: Attachment): boolean => !withheld.includes(attachment)
    return {
      id: row.id,
      label: row.label,
      state: row.state,
      withdrawalCause: row.withdrawalCause,
      gate: gateOf(row),
      ...viewKind(row),
      ...contentOf(
        row,
        row.attachments.filter(allowed).map((one) => marked(row, one)),
      ),
      withheld: withheld.length || undefined,
      answer: answer && { ...answer, attachments: answer.attachments.filter(allowed) },
      inputErased: row.inputErased ?? undefined,
      warnings: row.warnings,
      approvals: row.approvals,
      excludeOwner: row.excludeOwner ?? false,
      votes: countedVotes(row).map(({ by, userId, at, text }) => ({ by, byId: userId, at, text })),
      earlier: earlier?.get(row.id),
      owner: row.owner,
      ownerId: row.ownerId,
      run: row.run && viewRun(row.run, caller),
      agent: agentPresence(row, liveRuns.get(row.runId ?? ''), now),
      recipients: viewTrail(trail, row.state === 'open' ? awaited : [], caller),
      forMe: waitsFor(row, trail, { userId: caller.userId, teamIds }),
      claim: claimed && claimedById ? { by: claimedBy, byId: claimedById, until: claimedUntil } : null,
      fingerprint: caller.kind === 'token' ? row.fingerprint : null,
      createdAt: row.createdAt,
      expiresAt: row.expiresAt,
      seenAt: row.seenAt,
      closedAt: row.closedAt,
    }
  }
}

/** Adds `shared: false` to a private attachment that an earlier release stored without it. */
const marked = (row: QuestionRow, attachment: Attachment): Attachment =>
  ownerOnly(row).includes(attachment) ? { ...attachment, shared: false } : attachment

/**
 * A recipient who has left is shown only if the question was handed to them, since a person did that and may have said
 * why.
 */
function viewTrail(trail: Step[], waiting: Step[], caller: Caller): Recipient[] {
  return trail
    .filter(({ unable, reason }) => unable !== 'left' || reason === 'handed')
    .map((step) => ({
      id: step.recipientId,
      name: step.name,
      kind: step.kind,
      reason: step.reason,
      by: step.by,
      byId: step.byId,
      // A comment is from one person to another.
      comment: caller.kind === 'token' ? null : step.comment,
      returned: step.returned,
      waiting: waiting.includes(step),
      at: step.createdAt,
    }))
}

/** An answer link passes through a push service, so it does not tell where the agent runs, or its task. */
function viewRun(run: RunContext, caller: Caller): RunContext {
  return caller.kind === 'link' ? { ...run, host: undefined, directory: undefined, task: undefined } : run
}

export function viewAnswer(row: QuestionRow, caller?: Caller): Answer | null {
  if (row.answerKind === null) return null
  return {
    kind: row.answerKind,
    choices: row.answerChoices ?? [],
    text: row.answerText ?? '',
    comments: row.answerComments ?? [],
    values: valuesFor(caller, row),
    attachments: row.answerAttachments ?? [],
    by: row.answeredBy ?? '',
    byId: row.answeredById ?? '',
    at: row.closedAt ?? row.createdAt,
    receivedAt: row.receivedAt,
    passedOnAt: row.passedOnAt,
  }
}

/** A call that has not reported its end this long after its budget is no longer waiting. */
const overdueMs = 10_000
/** An agent that has not called again this long after a check-in has moved on. */
export const betweenCallsMs = 5 * 60_000

type CallTimes = Pick<QuestionRow, 'runId' | 'callState' | 'callStartedAt' | 'callEndsAt' | 'expiresAt'>

/** `reach` is its run's, unless that has ended. */
export function agentPresence(question: CallTimes, reach: Reach | undefined, now: number): AgentPresence {
  if (reach === 'offline') return { state: 'gone', since: null, checkInAt: null, runEnded: false, offline: true }
  const runEnded = question.callState === 'cut' || (question.runId !== null && !reach)
  const state = runEnded ? 'gone' : callState(question, now)
  if (state !== 'waiting') return { state, since: null, checkInAt: null, runEnded }
  const { callStartedAt, callEndsAt, expiresAt } = question
  // A hook or `beckon ask` waits for as long as its question lives, and so never checks in.
  const checkInAt = callEndsAt !== null && callEndsAt < expiresAt ? callEndsAt : null
  return { state, since: callStartedAt, checkInAt, runEnded }
}

function callState({ callState, callEndsAt }: CallTimes, now: number): AgentPresence['state'] {
  if (callState === null) return 'unknown'
  if (callState === 'cut' || callEndsAt === null || now > callEndsAt + betweenCallsMs) return 'gone'
  return callState === 'waiting' && now > callEndsAt + overdueMs ? 'between_calls' : callState
}
