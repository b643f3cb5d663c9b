// What this machine knows of one conversation, and the events that change it. transitions.ts says how.
import { type Heard, initialRunState, isTaken, type KnownNote, type RunEvent, type RunState } from '@beckon/client'
import type { ChangeCounts, ControlAction, Missing, NewStep, Progress } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'

export type Stall = NonNullable<Progress['stall']>

export type Brake = 'pause' | 'stop'

/** Why the state cannot be written. On a full disk a brake's file can still be made and removed. */
export type DiskFault = 'full' | 'read-only'

/** The one process that holds the conversation's watch. A shim is `lasting`, and a hook is not. */
export type Keeper = { id: string; pid: number; lasting: boolean; until: number }

/**
 * A prompt of the client's for which a hook is running. `agent` is the subagent that it belongs to. If that hook
 * `hearsClosing`, the end of a step or a turn is not taken for a sign that the prompt has been answered.
 */
type Prompt = { key: string; pid: number; label: string; agent?: string; hearsClosing?: boolean }

/**
 * An answer that a hook gave its client, which may have taken the terminal's instead. The client's adapter looks for
 * signs of it in `transcript`, from `mark` on. `overAt` is when its agent's step or turn ended.
 */
export type Unconfirmed = {
  questionId: string
  callId: string
  agent?: string
  /** `allow` is what a plain Yes at the terminal does too. `amend` allows, with answers or further rules. */
  effect: 'allow' | 'amend' | 'deny' | 'interrupt'
  at: number
  transcript?: string
  mark: number
  overAt?: number
}

/** A tool that began in remote mode. `lines` are its steps, and `withOutput` whether its output may go if it fails. */
export type StartedTool = { id: string; lines: string[]; at: number; withOutput: boolean; failed?: true }

export type State = RunState & {
  /** Set by the first hook. Without hooks there is nothing to report. */
  controls: ControlAction[] | null
  /** What keeps those controls from working. */
  missing: Missing[]
  /** The run has asked or notified, so the relay knows it even with remote mode off. */
  introduced: boolean
  /** While `delegating`, the main agent has ended its turn and its subagents work on. */
  phase: 'idle' | 'working' | 'delegating' | 'stuck' | 'ended'
  /** Why it is stuck, or what it said last, for a remote mode that is turned on later. */
  stall: Stall | null
  task: string | null
  /** `mark` is the transcript's length when the agent was last sent to work. */
  turn: {
    transcript?: string
    mark: number
    words: string
    workedSinceAsking: boolean
    over: boolean
    endedByPause: boolean
    /** How many are at work, for a client whose events do not say whose they are. */
    subagents?: number
  }
  /** Whether the relay has been told that the latest control has taken effect. */
  confirmed: boolean
  /** What the next tool meets. A stop goes before a pause, which then outlasts it. */
  brake: Brake | null
  paused: boolean
  /** The brakes that had a file when this state was made. */
  filed: Brake[]
  /** The notes that start no turn, because one was started for them already, or they came before a stop. */
  announced: string[]
  prompts: Prompt[]
  /** When a prompt was last settled. */
  settledAt: number | null
  unconfirmed: Unconfirmed[]
  /** What the next report will hold. */
  steps: (NewStep | string)[]
  /** The latest, oldest first. */
  tools: StartedTool[]
  /** The agent's words up to this time have been taken, or are from a time when they could not be sent. */
  wordsUntil: number
  lastTool: string | null
  /** The latest tool uses of subagents, whose results must not carry the main agent's notes. */
  subagentTools: string[]
  /** Where the main agent began and is now, and where the latest tools of subagents ran, if that was elsewhere. */
  directories?: { first: string; present: string; ofTools: { id: string; directory: string }[] }
  keeper: Keeper | null
  /** The process that keeps the conversation while it has no shim. A later one replaces it. */
  standIn: string | null
  /** The hook that will start the next turn for a note. A later one replaces it. */
  wakeHook: string | null
}

/** What the client did. */
type ClientEvent =
  | { type: 'hooked'; controls: ControlAction[] }
  | { type: 'missing'; what: Missing; isMissing: boolean }
  | { type: 'opened' }
  /** With no `task`, the client started the turn by itself. */
  | { type: 'turnStarted'; task?: string; transcript?: string; mark: number }
  | { type: 'subagents'; change: 1 | -1 }
  /** `more` has a line for each further file of a patch. */
  | { type: 'toolStarted'; line: string; more?: string[]; id?: string; agent?: string; asks: boolean }
  /** With `tool`, only that tool of a subagent runs there. */
  | { type: 'moved'; directory: string; tool?: string }
  | { type: 'toolBraked' }
  /** `id` is the tool use's, or its line if the client gives it none. */
  | { type: 'toolFailed'; id: string; output: string }
  | { type: 'spoke'; words: string; at: number }
  | { type: 'stepEnded'; agent?: string }
  /** The main agent's last words, to be reported when its subagents have ended. */
  | { type: 'said'; words: string }
  | { type: 'delegated' }
  /** With no `words`, the person knows already. */
  | { type: 'turnEnded'; words?: string; changes?: ChangeCounts; byPause?: boolean }
  /** `delayMs` is how long the client shows a dialog, at least, before it says so. */
  | { type: 'stuck'; kind: 'error' | 'terminal'; message: string; delayMs?: number }
  | { type: 'resetKnown'; resetsAt: number }
  | { type: 'counted'; stallId: string; changes: ChangeCounts }
  | { type: 'prompted'; prompt: Prompt }
  | { type: 'promptEnded'; key: string; settled: boolean }
  | { type: 'decided'; decision: Unconfirmed }
  | { type: 'decisionChecked'; questionId: string; isApplied: boolean }
  /** By the answer to a prompt, and not by a control. */
  | { type: 'stopped' }
  /** The person has quit the terminal that showed the report, while the conversation itself stays open. */
  | { type: 'seen' }
  /** `typed` is for a client which tells that a person ended it at its terminal, and not a script. */
  | { type: 'closed'; onPurpose: boolean; typed?: boolean }

export type HeardEvent = Heard & { type: 'heard'; diskFault?: DiskFault }

export type Event =
  | ClientEvent
  | Exclude<RunEvent, { type: 'heard' }>
  | HeardEvent
  /** Another process has changed the brake's files. */
  | { type: 'braked'; brakes: Brake[] }
  | { type: 'fetched'; notes: KnownNote[] }
  /** `stepsQueued` makes a report only if there are new steps, and `reported` in any case. */
  | { type: 'introduced' | 'stepsQueued' | 'reported' | 'lifted' | 'woke' }
  | { type: 'died'; pid: number }
  /** Takes effect only if the keeper is still the one that the sender saw. */
  | { type: 'kept'; keeper: Keeper | null; seen: string | undefined }
  | { type: 'wakeHookStarted' | 'standInStarted'; id: string }

export const initialState: State = {
  ...initialRunState,
  controls: null,
  missing: [],
  introduced: false,
  phase: 'idle',
  stall: null,
  task: null,
  turn: { mark: 0, words: '', workedSinceAsking: false, over: false, endedByPause: false },
  confirmed: true,
  brake: null,
  paused: false,
  filed: [],
  announced: [],
  prompts: [],
  settledAt: null,
  unconfirmed: [],
  steps: [],
  tools: [],
  wordsUntil: 0,
  lastTool: null,
  subagentTools: [],
  keeper: null,
  standIn: null,
  wakeHook: null,
}

const fence = '\n```\n'
const cutMark = '\n\n**[…]**\n\n'

/** An agent's message within its limit. A long one keeps its start, and more of its end, where an agent puts its question. */
export function shortened(text: string, most: number = limits.stall): string {
  if (text.length <= most) return text.toWellFormed()
  const start = text.slice(0, most / 4)
  const end = text.slice(-(most - start.length - cutMark.length - 2 * fence.length))
  // A cut inside a block of code would turn the words after it into code.
  const isInCode = (before: string): boolean => (before.match(/^\s*```/gm)?.length ?? 0) % 2 === 1
  const [closing, opening] = [start, text.slice(0, -end.length)].map((before) => (isInCode(before) ? fence : ''))
  return `${start}${closing}${cutMark}${opening}${end}`.toWellFormed()
}

export const isReported = (state: State): boolean => state.remoteMode && state.controls !== null

export const isKnownToRelay = (state: State): boolean => state.introduced || isReported(state)

export const brakesOf = ({ paused, brake }: State): Brake[] => [
  ...(paused ? (['pause'] as const) : []),
  ...(brake === 'stop' ? [brake] : []),
]

export const freeNotes = (state: State): KnownNote[] =>
  state.notes.filter(({ id, text }) => text && !isTaken(state, id))

/** Why an agent that is not at work should start a turn now, if it should. */
export function reasonToWake(state: State): 'note' | 'resumed' | undefined {
  const { phase, stall, paused, announced, turn } = state
  if (paused || !(phase === 'idle' || phase === 'delegating' || stall?.kind === 'error')) return undefined
  if (freeNotes(state).some(({ id }) => !announced.includes(id))) return 'note'
  return turn.endedByPause ? 'resumed' : undefined
}

/** A value that changes as the run works, for keeping the machine awake. Undefined if the machine may sleep. */
export function activityOf(state: State): unknown {
  const { phase, turn, prompts, lastTool, sequence } = state
  const isBusy = phase === 'idle' ? turn.over && isReported(state) : phase !== 'ended'
  if (!isBusy || !isKnownToRelay(state)) return undefined
  // A check-in is a step too, but shows only that the agent still waits.
  return [phase, turn.mark, prompts.map(({ key }) => key), turn.workedSinceAsking && [lastTool, sequence]]
}
