import type { AgentPresence } from '@beckon/contract'
import type { QuestionRow } from './store.ts'

/** A call that has not reported its end this long after its budget is no longer waiting. */
const overdueMs = 10_000
/** An agent that has not called again this long after a check-in has moved on. */
export const betweenCallsMs = 5 * 60_000

type Call = Pick<QuestionRow, 'runId' | 'callState' | 'callStartedAt' | 'callEndsAt' | 'expiresAt'>

export function agentPresence(question: Call, runIsLive: boolean, now: number): AgentPresence {
  const runEnded = question.callState === 'cut' || (question.runId !== null && !runIsLive)
  const state = runEnded ? 'gone' : callState(question, now)
  if (state !== 'waiting') return { state, since: null, checkInAt: null, runEnded }
  const { callStartedAt, callEndsAt, expiresAt } = question
  // A hook or `beckon ask` waits for as long as its question lives, and so never checks in.
  const checkInAt = callEndsAt !== null && callEndsAt < expiresAt ? callEndsAt : null
  return { state, since: callStartedAt, checkInAt, runEnded }
}

function callState({ callState, callEndsAt }: Call, now: number): AgentPresence['state'] {
  if (callState === null) return 'unknown'
  if (callState === 'cut' || callEndsAt === null || now > callEndsAt + betweenCallsMs) return 'gone'
  return callState === 'waiting' && now > callEndsAt + overdueMs ? 'between_calls' : callState
}
