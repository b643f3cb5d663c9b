// What an agent's machine knows of one run. Without hooks it is in memory. With hooks it is part of a shared file.
import type { ChangesRequest, Progress, Watched } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'

export type ProgressReport = Omit<Progress, 'run' | 'sequence'>

/** Something to tell the relay. It may be sent twice. `received` lists notes, and `withdraw` names a question. */
export type Message =
  | { report: ProgressReport }
  | { received: string[] }
  | { answerReceived: string; lostSecrets?: number[] }
  | { callEnded: { id: string; callId: string; reason: 'check_in' | 'cancelled' } }
  | { withdraw: string }

export type Queued = Message & { sequence: number }

/** Hooks fetch a note's `text` for the model ahead of time. */
export type KnownNote = { id: string; text?: string }

export type RunState = {
  outageSince: number | null
  /** Whether the relay has ever replied to a watch. Until then, the settings below are only their defaults. */
  hasHeard: boolean
  remoteMode: boolean
  /** Whether the user has accepted that an agent's words and the output of its failed steps are sent. */
  sendsWords: boolean
  /** The id of the control that was heard last, so that each takes effect once. */
  control: string | null
  /** The notes that the relay lists as not received. */
  notes: KnownNote[]
  /** The requests for the run's changes that the relay lists as open. */
  changes: ChangesRequest[]
  /** The questions that a process waits on. One that is `ofPrompt` is withdrawn if its process dies. */
  questions: { id: string; pid: number; closed: boolean; ofPrompt: boolean }[]
  /** The notes and answers that a process is about to give to the agent. No other may take them. */
  held: { id: string; pid: number }[]
  /** The latest that the agent was given. The relay may not know of them yet. */
  delivered: string[]
  /** What the relay has yet to be told, oldest first. */
  outbox: Queued[]
  sequence: number
}

/** `knownControl` is the control that was known when the request was made. */
export type Heard = Watched & { knownControl: string | null }

export type RunEvent =
  | ({ type: 'heard' } & Heard)
  | { type: 'unreachable' }
  | { type: 'waiting'; id: string; pid: number; ofPrompt: boolean }
  /** Several calls may wait on one question, so each may hold it. Only one may have `taken` a note or a late answer. */
  | { type: 'waited' | 'held' | 'released'; id: string; pid: number }
  | { type: 'taken'; ids: string[]; pid: number }
  | { type: 'delivered'; id: string; kind: 'answer' | 'note'; lostSecrets?: number[] }
  | { type: 'queued'; message: Message }
  | { type: 'sent'; sequence: number }

export type RunStore = {
  read(): RunState
  apply(event: RunEvent): { before: RunState; state: RunState }
  /** Resolves with the first state that passes, or rejects with the signal's reason. */
  until(test: (state: RunState) => unknown, signal: AbortSignal): Promise<RunState>
}

export const initialRunState: RunState = {
  outageSince: null,
  hasHeard: false,
  remoteMode: false,
  sendsWords: false,
  control: null,
  notes: [],
  changes: [],
  questions: [],
  held: [],
  delivered: [],
  outbox: [],
  sequence: 0,
}

export const isTaken = ({ held, delivered }: RunState, id: string): boolean =>
  delivered.includes(id) || held.some((one) => one.id === id)

export function changeRun<State extends RunState>(state: State, event: RunEvent, now: number): State {
  switch (event.type) {
    case 'heard':
      return {
        ...state,
        outageSince: null,
        hasHeard: true,
        remoteMode: event.remoteMode,
        sendsWords: event.sendsWords ?? false,
        control: event.control?.id ?? null,
        notes: event.notes.map((id) => state.notes.find((note) => note.id === id) ?? { id }),
        changes: event.changes ?? [],
        questions: state.questions.map((one) => (event.closed.includes(one.id) ? { ...one, closed: true } : one)),
      }
    case 'unreachable':
      return { ...state, outageSince: state.outageSince ?? now }
    case 'waiting': {
      const { id, pid, ofPrompt } = event
      return { ...state, questions: [...state.questions, { id, pid, ofPrompt, closed: false }] }
    }
    case 'waited':
      return { ...state, questions: withoutOne(state.questions, event) }
    case 'held':
      return { ...state, held: [...state.held, { id: event.id, pid: event.pid }] }
    case 'taken': {
      const taken = event.ids.filter((id) => !isTaken(state, id)).map((id) => ({ id, pid: event.pid }))
      return { ...state, held: [...state.held, ...taken] }
    }
    case 'released':
      return { ...state, held: withoutOne(state.held, event) }
    case 'delivered': {
      const { id, kind, lostSecrets } = event
      const held = state.held.filter((one) => one.id !== id)
      const delivered = [...state.delivered, id].slice(-limits.page)
      return enqueue(
        { ...state, held, delivered },
        now,
        kind === 'note' ? { received: [id] } : { answerReceived: id, lostSecrets },
      )
    }
    case 'queued':
      return enqueue(state, now, event.message)
    case 'sent':
      return { ...state, outbox: state.outbox.filter(({ sequence }) => sequence !== event.sequence) }
  }
}

export function enqueue<State extends RunState>(state: State, now: number, message: Message): State {
  const sequence = Math.max(state.sequence + 1, now)
  return { ...state, sequence, outbox: [...state.outbox, { sequence, ...message }] }
}

type Owned = { id: string; pid: number }

function withoutOne<Item extends Owned>(items: Item[], { id, pid }: Owned): Item[] {
  const index = items.findIndex((item) => item.id === id && item.pid === pid)
  return items.filter((_, other) => other !== index)
}

export function createMemoryStore(): RunStore {
  let state = initialRunState
  const waiters = new Set<() => void>()
  return {
    read: () => state,
    apply(event) {
      const before = state
      state = changeRun(state, event, Date.now())
      for (const waiter of [...waiters]) waiter()
      return { before, state }
    },
    until: (test, signal) =>
      new Promise((resolve, reject) => {
        function look(): void {
          if (signal.aborted) reject(signal.reason)
          else if (test(state)) resolve(state)
          else return
          waiters.delete(look)
          signal.removeEventListener('abort', look)
        }
        waiters.add(look)
        signal.addEventListener('abort', look)
        look()
      }),
  }
}
