// Every way in which a conversation's state changes. It knows no client, and does no I/O.
import { changeRun, enqueue, type ProgressReport, type Queued } from '@beckon/client'
import {
  type Event,
  type HeardEvent,
  isReported,
  type Stall,
  type State,
  shortened,
  type Unconfirmed,
} from './state.ts'
import { bounded, withFailure, withoutWordsUntil, withSteps, withTool, withWords } from './steps.ts'

/** In a long outage the oldest reports are dropped. Each holds the whole state, so the latest is enough to be right. */
export const mostReports = 40

export function after(before: State, event: Event, now: number): State {
  const state = change(before, event, now)
  // The relay cannot always tell that a new turn has begun, and would go on showing the stop as holding.
  if (before.brake === 'stop' && !state.brake && state.control) {
    return report({ ...state, confirmed: true }, now, { lifts: state.control })
  }
  if (state.confirmed || !state.control) return state
  // A client may send its tool events to the shim alone. So with no shim, a brake is confirmed only once a hook has met it.
  const isMet =
    event.type === 'toolBraked' ||
    event.type === 'stepEnded' ||
    (state.brake === 'stop' && (state.turn.over || state.stall?.kind === 'error'))
  const holds = !state.brake || state.keeper?.lasting || isMet
  return holds ? report({ ...state, confirmed: true }, now, { confirms: state.control }) : state
}

function change(state: State, event: Event, now: number): State {
  switch (event.type) {
    case 'hooked':
      return String(state.controls) === String(event.controls) && state.controls
        ? state
        : report({ ...state, controls: event.controls }, now)
    case 'missing': {
      if (state.missing.includes(event.what) === event.isMissing) return state
      const others = state.missing.filter((what) => what !== event.what)
      return report({ ...state, missing: event.isMissing ? [...others, event.what] : others }, now)
    }
    case 'opened':
      return enter({ ...state, prompts: [], standIn: null, brake: withoutStop(state) }, 'idle', now)
    case 'turnStarted': {
      const { transcript, mark } = event
      // What is typed while remote mode is off never leaves the machine.
      const task = event.task === undefined ? state.task : state.remoteMode ? event.task : ''
      const brake = event.task === undefined ? state.brake : withoutStop(state)
      const turn = { transcript, mark, words: '', workedSinceAsking: false, over: false, endedByPause: false }
      const started = { ...withoutPromptsOf(state, undefined), task, brake, turn }
      if (event.task === undefined) return enter(started, 'working', now)
      const told = withSteps(started, now, task ? [{ kind: 'prompt', text: task }] : [])
      return report({ ...told, phase: 'working', stall: null }, now, { typed: true })
    }
    case 'subagents':
      return { ...state, turn: { ...state.turn, subagents: Math.max(0, (state.turn.subagents ?? 0) + event.change) } }
    case 'toolStarted': {
      // Two hooks may be set for one tool.
      if (event.id && event.id === state.lastTool) return state
      const { id = null, agent, asks } = event
      const turn = agent ? state.turn : { ...state.turn, workedSinceAsking: !asks, over: false }
      const subagentTools = agent && id ? [...state.subagentTools, id].slice(-20) : state.subagentTools
      return atWork({ ...withTool(state, event, now), turn, lastTool: id, subagentTools }, agent, now)
    }
    case 'toolFailed':
      return withFailure(state, event, now)
    case 'spoke':
      return withWords(state, event, now)
    case 'moved': {
      const { directory, tool: id } = event
      const known = state.directories ?? { first: directory, present: directory, ofTools: [] }
      const moved = id ? { ofTools: [...known.ofTools, { id, directory }].slice(-20) } : { present: directory }
      return { ...state, directories: { ...known, ...moved } }
    }
    case 'toolBraked':
      return state
    case 'stepEnded': {
      const stepped = { ...state, unconfirmed: markOver(state, now, ({ agent }) => agent === event.agent) }
      // If the terminal's own dialog was answered first, the client never tells the hook that is waiting.
      return state.turn.over ? stepped : atWork(withoutPromptsOf(stepped, event.agent), event.agent, now)
    }
    case 'said':
      return { ...state, turn: { ...state.turn, words: event.words } }
    case 'delegated':
      return state.phase === 'stuck' ? state : enter(state, 'delegating', now)
    case 'turnEnded': {
      const { words, changes, byPause = false } = event
      const message = [...new Set([state.turn.words, words].filter(Boolean))].join('\n\n')
      const turn = { ...state.turn, words: '', over: true, endedByPause: byPause }
      const prompts = state.prompts.filter(({ hearsClosing }) => hearsClosing)
      const ended = { ...state, prompts, unconfirmed: markOver(state, now, () => true), turn }
      return enter(ended, 'idle', now, words === undefined ? undefined : { kind: 'turn_ended', message, changes })
    }
    case 'stuck': {
      // The person has been told, by the prompt's own question or by the stall before.
      const told = state.stall?.kind === event.kind || (event.kind === 'terminal' && state.prompts.length > 0)
      // It is too soon for a new dialog to be announced, so this notice is of one that has been answered.
      const isOver = state.settledAt !== null && now < state.settledAt + (event.delayMs ?? -Infinity)
      return told || isOver ? state : enter(state, 'stuck', now, { kind: event.kind, message: event.message })
    }
    case 'resetKnown': {
      if (state.stall?.kind !== 'error') return state
      // The stall keeps its id, so it does not notify again.
      const stall = { ...state.stall, resetsAt: event.resetsAt }
      return report({ ...state, stall }, now, { stall })
    }
    case 'counted': {
      if (state.stall?.id !== event.stallId) return state
      const stall = { ...state.stall, changes: event.changes }
      return report({ ...state, stall }, now, { stall })
    }
    case 'prompted':
      return { ...state, prompts: [...state.prompts, event.prompt] }
    case 'promptEnded': {
      const prompt = state.prompts.find(({ key }) => key === event.key)
      const rest = { ...state, prompts: state.prompts.filter((other) => other !== prompt) }
      if (!prompt || event.settled) return { ...rest, settledAt: now }
      if (state.stall?.kind === 'terminal') return rest
      return enter(rest, 'stuck', now, { kind: 'terminal', message: prompt.label })
    }
    case 'decided':
      return { ...state, unconfirmed: [...state.unconfirmed, event.decision] }
    case 'decisionChecked': {
      const decision = state.unconfirmed.find(({ questionId }) => questionId === event.questionId)
      if (!decision) return state
      const { questionId: id, callId } = decision
      const rest = { ...state, unconfirmed: state.unconfirmed.filter((other) => other !== decision) }
      return enqueue(
        rest,
        now,
        event.isApplied ? { answerReceived: id } : { callEnded: { id, callId, reason: 'cancelled' } },
      )
    }
    case 'stopped':
      return state.brake ? state : { ...announceNotes(state), brake: 'stop' }
    case 'seen':
      return report({ ...state, stall: null }, now, { typed: true })
    case 'closed': {
      // The relay tells of a run that ends while it works.
      const told = event.typed ? report(state, now, { typed: true }) : state
      const last = event.onPurpose ? enter(told, 'idle', now) : change(told, { type: 'stepsQueued' }, now)
      // Its notes may be passed on to another run before it is resumed.
      return { ...last, phase: 'ended', stall: null, notes: [], prompts: [], task: null, wakeHook: null }
    }

    case 'heard':
      return hear(state, event, now)
    case 'fetched':
      return { ...state, notes: state.notes.map((note) => event.notes.find(({ id }) => id === note.id) ?? note) }
    case 'woke':
      return { ...announceNotes(state), brake: withoutStop(state) }
    case 'braked': {
      const rest = event.brakes.includes('pause') ? withPause(state, true) : change(state, { type: 'lifted' }, now)
      return { ...rest, brake: event.brakes.includes('stop') ? 'stop' : withoutStop(rest) }
    }
    case 'lifted':
      return state.paused ? report(withPause(state, false), now, { lifts: state.control ?? undefined }) : state

    case 'introduced':
      return { ...state, introduced: true }
    case 'stepsQueued':
      return state.steps.length > 0 ? report(state, now) : state
    case 'reported':
      return report(state, now)
    case 'died':
      return forgetProcess(state, event.pid, now)
    case 'kept': {
      if (state.keeper?.id !== event.seen) return state
      const kept = { ...state, keeper: event.keeper }
      if (!event.keeper?.lasting) return kept
      return change({ ...kept, standIn: null }, { type: 'missing', what: 'shim', isMissing: false }, now)
    }
    case 'standInStarted':
      return { ...state, standIn: event.id }
    case 'wakeHookStarted':
      return { ...state, wakeHook: event.id }
    default:
      return changeRun(state, event, now)
  }
}

function hear(before: State, heard: HeardEvent, now: number): State {
  let state: State = {
    ...changeRun(before, heard, now),
    // The control is taken up below.
    control: before.control,
    announced: before.announced.filter((id) => heard.notes.includes(id)),
  }
  // Remote mode may have gone off and on again between two replies. In an outage, anything that waits may be from then.
  const mayHaveBeenOff = heard.forgotten && before.outageSince !== null
  if (!isReported(state) || mayHaveBeenOff) {
    state = { ...state, steps: [], tools: [], outbox: state.outbox.flatMap(withoutProgress) }
  }
  if (mayHaveBeenOff) state = { ...state, task: '' }
  const hasChanged = state.remoteMode !== before.remoteMode || state.sendsWords !== before.sendsWords
  if (hasChanged || heard.forgotten) state = withoutWordsUntil(state, now)
  const isForgotten = heard.forgotten && !state.outbox.some((one) => 'report' in one && one.report.stall)
  if (isReported(state) && (!isReported(before) || isForgotten) && state.phase !== 'ended') {
    state = report(state, now, { stall: state.stall ?? undefined })
  }
  // A reply that another process has overtaken may hold an older control.
  if (heard.knownControl !== before.control) return state
  const isNew = heard.control !== null && heard.control.id !== before.control
  return showBrake(isNew ? takeControl(state, heard, now, before.sequence === 0) : state, heard, now)
}

/** A person's Resume or Stop ends a pause. A control that is merely gone does not, since a token can bring that about. */
function takeControl(before: State, { control, diskFault }: HeardEvent, now: number, isFresh: boolean): State {
  if (!control) return before
  let state: State = { ...before, control: control.id, confirmed: control.confirmed }
  // Any token can mark a control as lifted. That is believed only if this machine may have lifted it and lost the record.
  if (control.lifted && control.action !== 'resume' && (isFresh || diskFault)) return state
  state = withPause(state, control.action === 'pause')
  if (control.action !== 'stop') return state
  for (const { id } of state.questions) state = enqueue(state, now, { withdraw: id })
  return { ...announceNotes(state), brake: 'stop' }
}

/** Puts the relay right if it does not show the brake that holds here, so that the person can see it and lift it. */
function showBrake(before: State, { control, diskFault }: HeardEvent, now: number): State {
  const state = { ...before, control: control?.id ?? null }
  if (state.outbox.some((message) => 'report' in message && isOfBrake(message.report))) return state
  if (state.paused && (control?.action !== 'pause' || control.lifted)) return report(state, now, { paused: true })
  if (state.brake !== 'stop' || control?.action !== 'stop' || !control.lifted) {
    return control?.confirmed === false ? { ...state, confirmed: false } : state
  }
  // The person's next prompt ends a stop. If its hook cannot write that down, this process learns of it from the relay.
  const isUnrecorded = diskFault === 'read-only' || (diskFault && !state.filed.includes('stop'))
  return isUnrecorded ? { ...state, brake: withoutStop(state) } : { ...state, confirmed: false }
}

const isOfBrake = ({ confirms, lifts, paused }: Partial<ProgressReport>): boolean =>
  Boolean(confirms || lifts || paused)

/** With remote mode off, the relay is told of the brake and of nothing else. */
function withoutProgress(message: Queued): Queued[] {
  if (!('report' in message)) return [message]
  const { confirms, lifts, paused } = message.report
  return isOfBrake(message.report) ? [{ ...message, report: { steps: [], confirms, lifts, paused } }] : []
}

const withoutStop = ({ paused }: State): State['brake'] => (paused ? 'pause' : null)

/** A stop holds until the next turn, whatever is asked for meanwhile. */
function withPause(state: State, paused: boolean): State {
  return { ...state, paused, brake: state.brake === 'stop' ? 'stop' : paused ? 'pause' : null }
}

function announceNotes(state: State): State {
  return { ...state, announced: state.notes.map(({ id }) => id), turn: { ...state.turn, endedByPause: false } }
}

/** Lets go of what a killed process held. Nobody could take the answer to its prompt. */
function forgetProcess(before: State, pid: number, now: number): State {
  const others = <Item extends { pid: number }>(items: Item[]): Item[] => items.filter((item) => item.pid !== pid)
  const { held, prompts, questions, keeper } = before
  let state: State = {
    ...before,
    held: others(held),
    prompts: others(prompts),
    questions: others(questions),
    keeper: keeper?.pid === pid ? null : keeper,
  }
  for (const one of questions) if (one.pid === pid && one.ofPrompt) state = enqueue(state, now, { withdraw: one.id })
  return state
}

function markOver({ unconfirmed }: State, now: number, isOver: (decision: Unconfirmed) => boolean): Unconfirmed[] {
  return unconfirmed.map((decision) => (isOver(decision) ? { overAt: now, ...decision } : decision))
}

function withoutPromptsOf(state: State, agent: string | undefined): State {
  return { ...state, prompts: state.prompts.filter((prompt) => prompt.hearsClosing || prompt.agent !== agent) }
}

/** A subagent's step shows that a prompt was answered, but not that the main agent has begun again. */
function atWork(state: State, agent: string | undefined, now: number): State {
  const goesOn = agent ? state.stall?.kind === 'terminal' : state.phase !== 'working'
  return goesOn ? enter(state, 'working', now) : state
}

function enter(state: State, phase: State['phase'], now: number, cause?: Omit<Stall, 'id'>): State {
  const sequence = Math.max(state.sequence + 1, now)
  const stall = cause && {
    ...cause,
    id: `stall-${sequence}`,
    message: shortened(cause.message),
  }
  return report({ ...state, sequence, phase, stall: stall ?? null }, now, { stall })
}

const shownAs = { idle: 'idle', working: 'working', delegating: 'working', stuck: 'stuck', ended: undefined } as const

function report(state: State, now: number, news: Partial<ProgressReport> = {}): State {
  if (!isReported(state)) return isOfBrake(news) ? queueReport(state, now, { steps: [], ...news }) : state
  const { phase, task, steps, controls } = state
  const whole = { state: shownAs[phase], task: task ?? undefined, steps, controls: controls ?? [], ...news }
  return queueReport({ ...state, steps: [] }, now, whole)
}

function queueReport(before: State, now: number, report: ProgressReport): State {
  const state = enqueue(before, now, { report })
  const earlier = before.outbox.filter((message) => 'report' in message)
  if (earlier.length < mostReports) return state
  const dropped = earlier.find((one) => !(one.report.stall || one.report.typed || isOfBrake(one.report))) ?? earlier[0]
  const next = state.outbox.filter((one) => 'report' in one).find((one) => dropped && one.sequence > dropped.sequence)
  if (!dropped || !next) return state
  const steps = bounded([...dropped.report.steps, ...next.report.steps], now)
  const rest = state.outbox.filter((message) => message !== dropped)
  return { ...state, outbox: rest.map((one) => (one === next ? { ...next, report: { ...next.report, steps } } : one)) }
}
