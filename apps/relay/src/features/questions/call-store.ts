import { and, desc, eq, gt, inArray, isNull, lte, type SQL, sql } from 'drizzle-orm'
import { visibleStatement } from '../../common/visibility-store.ts'
import { placeholders, statement, type Tables, type Tx } from '../../db/index.ts'
import type { Caller } from '../../platform/caller.ts'
import { findBatch } from './bulk-store.ts'
import { headColumns, isOpen, type QuestionHead, type QuestionRow } from './store.ts'

const slot = sql.placeholder

export type CallColumns = Pick<QuestionRow, 'runId' | 'run' | 'callId' | 'callState' | 'callStartedAt' | 'callEndsAt'>

const openQuestion = visibleStatement(({ orm, tables: { questions } }, visible) =>
  orm
    .select({ id: questions.id })
    .from(questions)
    .where(and(eq(questions.id, slot('id')), isOpen(questions), visible)),
)

/** Whether the question is open and the caller sees it. */
export async function isOpenTo(tx: Tx, caller: Caller, id: string): Promise<boolean> {
  return (await openQuestion(tx, caller, { id })).length > 0
}

export type Twin = QuestionHead & Omit<CallColumns, 'run'>

function twinColumns(questions: Tables['questions']) {
  const { callId, callStartedAt, callEndsAt } = questions
  return { ...headColumns(questions), callId, callStartedAt, callEndsAt }
}

const twins = statement(({ orm, tables: { questions } }) => {
  const alike = (...conditions: SQL[]) =>
    orm
      .select(twinColumns(questions))
      .from(questions)
      .where(and(eq(questions.fingerprint, slot('fingerprint')), ...conditions))
  const answered = alike(
    sql`${questions.state} = 'answered'`,
    isNull(questions.receivedAt),
    eq(questions.runId, slot('runId')),
    gt(questions.closedAt, slot('answeredAfter')),
  )
  // One statement, so that a question which is answered meanwhile is not missed by both halves.
  return answered.unionAll(alike(isOpen(questions), eq(questions.tokenId, slot('tokenId'))))
})

/** Identical questions: the run's own that were lately answered and not received, then the token's open ones. */
export async function findTwins(
  tx: Tx,
  match: { tokenId: string; runId: string; fingerprint: string; answeredAfter: number },
): Promise<Twin[]> {
  return (await tx.run(twins, match)).sort((a, b) => Number(a.state === 'open') - Number(b.state === 'open'))
}

/** Undefined if `unlessChangedFrom` is given and another call has taken the question since. */
export async function storeCall(
  { orm, tables: { questions } }: Tx,
  { id, tokenId, unlessChangedFrom: seen }: { id: string; tokenId: string; unlessChangedFrom?: Twin },
  call: CallColumns,
): Promise<QuestionRow | undefined> {
  const sameCall = seen?.callId ? eq(questions.callId, seen.callId) : isNull(questions.callId)
  const sameState = seen && seen.runId !== call.runId ? eq(questions.state, seen.state) : undefined
  const unchanged = seen && and(sameCall, sameState, isNull(questions.receivedAt))
  const [question] = await orm
    .update(questions)
    .set(call)
    .where(and(eq(questions.id, id), eq(questions.tokenId, tokenId), unchanged))
    .returning()
  return question
}

export async function endCall(
  { orm, tables: { questions } }: Tx,
  { id, tokenId, callId }: Record<'id' | 'tokenId' | 'callId', string>,
  ending: Pick<QuestionRow, 'callState' | 'callEndsAt'>,
): Promise<QuestionRow | undefined> {
  const [question] = await orm
    .update(questions)
    .set(ending)
    .where(and(eq(questions.id, id), eq(questions.tokenId, tokenId), eq(questions.callId, callId)))
    .returning()
  return question
}

/** Moves a call between `waiting` and `cut`. Undefined if it was not in the other of the two. */
export async function markConnected(
  { orm, tables: { questions } }: Tx,
  id: string,
  connected: boolean,
): Promise<QuestionHead | undefined> {
  const [question] = await orm
    .update(questions)
    .set({ callState: connected ? 'waiting' : 'cut' })
    .where(and(eq(questions.id, id), eq(questions.callState, connected ? 'cut' : 'waiting')))
    .returning(headColumns(questions))
  return question
}

const receiving = statement(({ orm, tables: { questions } }) => {
  const unreceived = and(eq(questions.state, 'answered'), isNull(questions.receivedAt))
  return orm
    .update(questions)
    .set({ ...placeholders(questions, ['receivedAt']), callState: 'gone', callEndsAt: null, answerSecrets: null })
    .where(and(eq(questions.id, slot('id')), eq(questions.tokenId, slot('tokenId')), unreceived))
    .returning(headColumns(questions))
})

export async function markReceived(
  tx: Tx,
  tokenId: string,
  id: string,
  now: number,
): Promise<QuestionHead | undefined> {
  return (await tx.run(receiving, { id, tokenId, receivedAt: now }))[0]
}

/** Gives undefined unless the question has an answer that was neither received nor passed on. */
export async function markAnswerPassedOn(
  { orm, tables: { questions } }: Tx,
  id: string,
  now: number,
): Promise<QuestionRow | undefined> {
  const undelivered = and(eq(questions.state, 'answered'), isNull(questions.receivedAt), isNull(questions.passedOnAt))
  const [question] = await orm
    .update(questions)
    .set({ passedOnAt: now })
    .where(and(eq(questions.id, id), undelivered))
    .returning()
  return question
}

/** Gives up on a batch of the calls that ended before that time, and says whether more are left. */
export async function giveUpOnCalls(
  tx: Tx,
  endedBefore: number,
  limit: number,
): Promise<{ questions: QuestionHead[]; more: boolean }> {
  const { questions } = tx.tables
  const silent = and(isOpen(questions), lte(questions.callEndsAt, endedBefore))
  const { ids, more } = await findBatch(tx, silent, limit)
  if (ids.length === 0) return { questions: [], more }
  const changed = await tx.orm
    .update(questions)
    .set({ callState: 'gone', callEndsAt: null })
    .where(and(inArray(questions.id, ids), silent))
    .returning(headColumns(questions))
  return { questions: changed, more }
}

/** The run's questions whose status depends on whether it is live: open ones, and those with an unreceived answer. */
export function findUnfinished({ orm, tables: { questions } }: Tx, runId: string): PromiseLike<QuestionHead[]> {
  return orm
    .select(headColumns(questions))
    .from(questions)
    .where(
      and(eq(questions.runId, runId), inArray(questions.state, ['open', 'answered']), isNull(questions.receivedAt)),
    )
    .orderBy(desc(questions.createdAt))
}
