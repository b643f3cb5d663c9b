import type { Call, Question, RunReport } from '@beckon/contract'
import { inBatches, type Row, type Tx } from '../../db/index.ts'
import type { TokenCaller } from '../../platform/caller.ts'
import { notFound, RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { holdAttachments } from '../attachments/index.ts'
import { liveRunIds, type Runs } from '../runs/index.ts'
import * as store from './call-store.ts'
import type { Changes } from './changes.ts'
import { agentPresence, betweenCallsMs } from './presence.ts'
import { findQuestionById, type QuestionRow } from './store.ts'
import { requireQuestion, viewQuestion } from './view.ts'

/** What the relay knows of the tool calls that wait on a question. */
export type Calls = {
  /** The question that an identical call takes over, if there is one. */
  rejoin(tx: Tx, run: Row<'runs'>, fingerprint: string, call: Call | undefined): Promise<QuestionRow | undefined>
  start(caller: TokenCaller, id: string, body: { run: RunReport; call: Call }): Promise<Question>
  end(caller: TokenCaller, id: string, callId: string, reason: 'check_in' | 'cancelled'): Promise<void>
  markReceived(caller: TokenCaller, id: string): Promise<void>
  /** Records that a hook still waits, although its run had seemed to end. */
  reconnect(tx: Tx, id: string): Promise<void>
  onRunLivenessChanged(tx: Tx, run: Row<'runs'>): Promise<void>
  giveUpOnSilent(): Promise<void>
}

/** After this long, an answer is too old to stand for the answer to a new call. */
const rejoinAnsweredMs = 10 * 60_000

export function callColumns(run: Row<'runs'> | undefined, call: Call | undefined, now: number): store.CallColumns {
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
      const twins = await store.findTwins(tx, {
        tokenId,
        runId: run.id,
        fingerprint,
        answeredAfter: now - rejoinAnsweredMs,
      })
      const liveRuns = await liveRunIds(
        tx,
        twins.flatMap((twin) => twin.runId ?? []),
        now,
      )
      // A call whose reply was lost finds the question that it took the first time.
      const retried = twins.find((twin) => twin.runId === run.id && twin.callId === call?.id)
      if (retried) return findQuestionById(tx, retried.id)
      for (const twin of twins) {
        const { state, runEnded } = agentPresence(twin, liveRuns.has(twin.runId ?? ''), now)
        const free = twin.runId === run.id ? state !== 'waiting' : runEnded
        if (!free || (twin.state === 'open' && twin.expiresAt <= now)) continue
        const question = await store.storeCall(
          tx,
          { id: twin.id, tokenId, unlessChangedFrom: twin },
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
        const question = await store.storeCall(tx, { id, tokenId: caller.tokenId }, callColumns(run, body.call, now))
        if (!question) throw notFound('question')
        return viewQuestion(tx, caller, await taken(tx, question), now)
      }),

    end: (caller, id, callId, reason) =>
      db.write(async (tx) => {
        const ending =
          reason === 'check_in'
            ? ({ callState: 'between_calls', callEndsAt: clock.now() } as const)
            : ({ callState: 'gone', callEndsAt: null } as const)
        const question = await store.endCall(tx, { id, tokenId: caller.tokenId, callId }, ending)
        if (question) await changes.changed(tx, question)
        // A later call may have taken over, and then there is nothing to end.
        else await requireQuestion(tx, caller, id)
      }),

    markReceived: (caller, id) =>
      db.write(async (tx) => {
        const question = await store.markReceived(tx, caller.tokenId, id, clock.now())
        if (question) return changes.changed(tx, question)
        const { state } = await requireQuestion(tx, caller, id)
        if (state !== 'answered')
          throw new RelayError('conflict', `This question is ${state}, so it has no answer to receive.`)
      }),

    async reconnect(tx, id) {
      const question = await store.markConnected(tx, id, true)
      if (question) await changes.changed(tx, question)
    },

    async onRunLivenessChanged(tx, run) {
      for (const question of await store.findUnfinished(tx, run.id)) {
        // The next hook revives the run. This one's prompt counts as waiting again only once a watch names it.
        const cut =
          run.aliveUntil === null && question.kind !== 'question' && (await store.markConnected(tx, question.id, false))
        await changes.changed(tx, cut || question)
      }
    },

    giveUpOnSilent: () =>
      inBatches(db, async (tx, limit) => {
        const { questions, more } = await store.giveUpOnCalls(tx, clock.now() - betweenCallsMs, limit)
        for (const question of questions) await changes.changed(tx, question)
        return more ? limit : 0
      }),
  }
}
