import type { Call, Question, RunReport } from '@beckon/contract'
import { and, desc, eq, gt, inArray, isNull, lte, type Placeholder, type SQL, sql } from 'drizzle-orm'
import { visibleStatement } from '../../common/visibility.ts'
import { inBatches, placeholders, type Row, statement, type Tables, type Tx } from '../../db/index.ts'
import type { Caller, TokenCaller } from '../../platform/caller.ts'
import { notFound, RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { holdAttachments } from '../attachments/index.ts'
import { findLiveRuns, type Runs } from '../runs/index.ts'
import type { Changes } from './changes.ts'
import { dueStatement, findQuestionById, headColumns, isOpen, type QuestionHead, type QuestionRow } from './store.ts'
import { agentPresence, betweenCallsMs, requireQuestion, viewQuestion } from './view.ts'

/** What the relay knows of the tool calls that wait on a question. */
export type Calls = {
  /** The question that an identical call takes over, if there is one. */
  rejoin(tx: Tx, run: Row<'runs'>, fingerprint: string, call: Call | undefined): Promise<QuestionRow | undefined>
  start(caller: TokenCaller, id: string, body: { run: RunReport; call: Call }): Promise<Question>
  end(caller: TokenCaller, id: string, callId: string, reason: 'check_in' | 'cancelled'): Promise<void>
  markReceived(caller: TokenCaller, id: string, lostSecrets?: number[]): Promise<void>
  /** Records that a hook still waits, although its run had seemed to end. */
  reconnect(tx: Tx, id: string): Promise<void>
  onRunLivenessChanged(tx: Tx, run: Row<'runs'>): Promise<void>
  giveUpOnSilent(): Promise<void>
}

/** After this long, an answer is too old to stand for the answer to a new call. */
const rejoinAnsweredMs = 10 * 60_000

export function callColumns(run: Row<'runs'> | undefined, call: Call | undefined, now: number): CallColumns {
  return {
    runId: run?.id ?? null,
    run: run ? { ...run.context, task: run.progress?.task } : null,
    callId: call?.id ?? null,
    callState: call ? 'waiting' : null,
    callStartedAt: call ? now : null,
    callEndsAt: call ? now + Math.ceil(call.waitSeconds * 1000) : null,
  }
}

export function createCalls({ db, clock }: Platform, { changes, runs }: { changes: Changes; runs: Runs }): Calls {
  async function taken(tx: Tx, question: QuestionRow): Promise<QuestionRow> {
    await holdAttachments(tx, { questionId: question.id }, question.run?.icon ? [{ id: question.run.icon }] : [])
    await changes.changed(tx, question)
    return question
  }

  return {
    async rejoin(tx, run, fingerprint, call) {
      const now = clock.now()
      const { tokenId } = run
      const duplicates = await findDuplicates(tx, {
        tokenId,
        runId: run.id,
        fingerprint,
        answeredAfter: now - rejoinAnsweredMs,
      })
      const liveRuns = await findLiveRuns(
        tx,
        duplicates.flatMap((duplicate) => duplicate.runId ?? []),
        now,
      )
      // A call whose reply was lost finds the question that it took the first time.
      const retried = duplicates.find((duplicate) => duplicate.runId === run.id && duplicate.callId === call?.id)
      if (retried) return findQuestionById(tx, retried.id)
      for (const duplicate of duplicates) {
        const { state, runEnded, offline } = agentPresence(duplicate, liveRuns.get(duplicate.runId ?? ''), now)
        const free = duplicate.runId === run.id ? state !== 'waiting' : runEnded || offline
        if (!free || (duplicate.state === 'open' && duplicate.expiresAt <= now)) continue
        const question = await storeCall(
          tx,
          { id: duplicate.id, tokenId, unlessChangedFrom: duplicate },
          callColumns(run, call, now),
        )
        if (question) return taken(tx, question)
      }
      return undefined
    },

    start: (caller, id, body) =>
      db.write(async (tx) => {
        const now = clock.now()
        const run = await runs.report(tx, caller, body.run)
        const question = await storeCall(tx, { id, tokenId: caller.tokenId }, callColumns(run, body.call, now))
        if (!question) throw notFound('question')
        return viewQuestion(tx, caller, await taken(tx, question), now)
      }),

    end: (caller, id, callId, reason) =>
      db.write(async (tx) => {
        const ending =
          reason === 'check_in'
            ? ({ callState: 'between_calls', callEndsAt: clock.now() } as const)
            : ({ callState: 'gone', callEndsAt: null } as const)
        const question = await endCall(tx, { id, tokenId: caller.tokenId, callId }, ending)
        if (question) await changes.changed(tx, question)
        // A later call may have taken over, and then there is nothing to end.
        else await requireQuestion(tx, caller, id)
      }),

    markReceived: (caller, id, lostSecrets = []) =>
      db.write(async (tx) => {
        const question = await markReceived(tx, caller.tokenId, id, clock.now())
        if (question && lostSecrets.length > 0) await markSecretsLost(tx, id, lostSecrets)
        if (question) return changes.changed(tx, question)
        const { state } = await requireQuestion(tx, caller, id)
        if (state !== 'answered')
          throw new RelayError('conflict', `This question is ${state}, so it has no answer to receive.`)
      }),

    async reconnect(tx, id) {
      const question = await markConnected(tx, id, true)
      if (question) await changes.changed(tx, question)
    },

    async onRunLivenessChanged(tx, run) {
      for (const question of await findUnfinished(tx, run.id)) {
        // The next hook revives the run. This one's prompt counts as waiting again only once a watch names it.
        const isGone = run.aliveUntil === null || run.offlineAt !== null
        const cut = isGone && question.kind !== 'question' && (await markConnected(tx, question.id, false))
        await changes.changed(tx, cut || question)
      }
    },

    giveUpOnSilent: () =>
      inBatches(db, async (tx, limit) => {
        const { questions, more } = await giveUpOnCalls(tx, clock.now() - betweenCallsMs, limit)
        for (const question of questions) await changes.changed(tx, question)
        return more ? limit : 0
      }),
  }
}

const slot = sql.placeholder

type CallColumns = Pick<QuestionRow, 'runId' | 'run' | 'callId' | 'callState' | 'callStartedAt' | 'callEndsAt'>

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

type Duplicate = QuestionHead & Omit<CallColumns, 'run'>

function duplicateColumns(questions: Tables['questions']) {
  const { callId, callStartedAt, callEndsAt } = questions
  return { ...headColumns(questions), callId, callStartedAt, callEndsAt }
}

const duplicatesQuery = statement(({ orm, tables: { questions } }) => {
  const alike = (...conditions: SQL[]) =>
    orm
      .select(duplicateColumns(questions))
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
async function findDuplicates(
  tx: Tx,
  match: { tokenId: string; runId: string; fingerprint: string; answeredAfter: number },
): Promise<Duplicate[]> {
  return (await tx.run(duplicatesQuery, match)).sort((a, b) => Number(a.state === 'open') - Number(b.state === 'open'))
}

/** Undefined if `unlessChangedFrom` is given and another call has taken the question since. */
async function storeCall(
  { orm, tables: { questions } }: Tx,
  { id, tokenId, unlessChangedFrom: seen }: { id: string; tokenId: string; unlessChangedFrom?: Duplicate },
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

async function endCall(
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
async function markConnected(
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

async function markReceived(tx: Tx, tokenId: string, id: string, now: number): Promise<QuestionHead | undefined> {
  return (await tx.run(receiving, { id, tokenId, receivedAt: now }))[0]
}

/** Follows `markReceived` in the same write, so no other write can come between its read and its update. */
async function markSecretsLost({ orm, tables: { questions } }: Tx, id: string, indexes: number[]): Promise<void> {
  const [stored] = await orm.select({ values: questions.answerValues }).from(questions).where(eq(questions.id, id))
  const answerValues = stored?.values?.map((value, index) =>
    value.sealed && indexes.includes(index) ? { ...value, lost: true as const } : value,
  )
  if (answerValues) await orm.update(questions).set({ answerValues }).where(eq(questions.id, id))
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

const isSilent = (questions: Tables['questions'], endedBefore: number | Placeholder): SQL | undefined =>
  and(isOpen(questions), lte(questions.callEndsAt, endedBefore))

const findSilent = dueStatement(({ tables }, endedBefore) => isSilent(tables.questions, endedBefore))

/** Gives up on a batch of the calls that ended before that time, and says whether more are left. */
async function giveUpOnCalls(
  tx: Tx,
  endedBefore: number,
  limit: number,
): Promise<{ questions: QuestionHead[]; more: boolean }> {
  const { questions } = tx.tables
  const { ids, more } = await findSilent(tx, endedBefore, limit)
  if (ids.length === 0) return { questions: [], more }
  const changed = await tx.orm
    .update(questions)
    .set({ callState: 'gone', callEndsAt: null })
    .where(and(inArray(questions.id, ids), isSilent(questions, endedBefore)))
    .returning(headColumns(questions))
  return { questions: changed, more }
}

/** The run's questions whose status depends on whether it is live: open ones, and those with an unreceived answer. */
function findUnfinished({ orm, tables: { questions } }: Tx, runId: string): PromiseLike<QuestionHead[]> {
  return orm
    .select(headColumns(questions))
    .from(questions)
    .where(
      and(eq(questions.runId, runId), inArray(questions.state, ['open', 'answered']), isNull(questions.receivedAt)),
    )
    .orderBy(desc(questions.createdAt))
}
