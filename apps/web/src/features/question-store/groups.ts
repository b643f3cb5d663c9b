import type { Question } from '@beckon/contract'
import type { Phase } from '../../app/index.ts'

/** Open questions, each group with the longest wait first. */
export type Groups = {
  waiting: Question[]
  /** For this user, but the agent has stopped waiting. */
  idle: Question[]
  /** Answered here, and on the way to the relay. */
  queued: Question[]
  /** Sent or handed to other people. */
  withOthers: Question[]
}

export function groupQuestions(open: Question[], phases: ReadonlyMap<string, Phase>): Groups {
  const groups: Groups = { waiting: [], idle: [], queued: [], withOthers: [] }
  for (const question of [...open].sort((a, b) => a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1))) {
    const phase = phases.get(question.id)
    if (phase === 'queued' || phase === 'unconfirmed') groups.queued.push(question)
    else if (!question.forMe) groups.withOthers.push(question)
    else groups[question.agent.state === 'gone' ? 'idle' : 'waiting'].push(question)
  }
  return groups
}
