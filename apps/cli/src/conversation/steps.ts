// Which prompts, words, tools and failures a conversation reports. Nothing is kept that may not be sent when it happens.
import type { NewStep } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { latestSteps, stepOf, withoutWords } from '@beckon/contract/steps'
import { type Event, isReported, type StartedTool, type State } from './state.ts'

type Steps = State['steps']
type EventOf<Type> = Extract<Event, { type: Type }>

export const takesWords = ({ remoteMode, sendsWords, wordsUntil }: State, at: number): boolean =>
  remoteMode && sendsWords && at > wordsUntil

/** The tool whose failure would be news. */
export function startedTool({ tools }: State, id: string): StartedTool | undefined {
  const tool = tools.findLast((one) => one.id === id)
  return tool?.failed ? undefined : tool
}

const dated = (steps: Steps, now: number): NewStep[] => steps.map((step) => stepOf(step, now))

export const bounded = (steps: Steps, now: number): Steps =>
  latestSteps(dated(steps, now), { count: limits.steps, characters: limits.stepCharacters })

export function withSteps(state: State, now: number, added: Omit<NewStep, 'at'>[]): State {
  if (!isReported(state)) return state
  return { ...state, steps: bounded([...state.steps, ...added.map((step) => ({ ...step, at: now }))], now) }
}

export function withTool(state: State, { line, more = [], id = line }: EventOf<'toolStarted'>, now: number): State {
  if (!isReported(state)) return state
  const lines = [line, ...more]
  const tools = [...state.tools, { id, lines, at: now, withOutput: state.sendsWords }].slice(-20)
  return withSteps(
    { ...state, tools },
    now,
    lines.map((text) => ({ text })),
  )
}

export function withFailure(state: State, { id, output }: EventOf<'toolFailed'>, now: number): State {
  const tool = startedTool(state, id)
  if (!tool) return state
  const tools = state.tools.map((one) => (one === tool ? { ...one, failed: true as const } : one))
  const shown = (tool.withOutput && output) || undefined
  return withSteps(
    { ...state, tools },
    now,
    tool.lines.map((text) => ({ kind: 'failure', text, output: shown })),
  )
}

export function withWords(state: State, { words, at }: EventOf<'spoke'>, now: number): State {
  // A turn's last words may come after its report, which has them.
  if (!takesWords(state, at) || !words || state.stall?.message.includes(words.slice(0, limits.step))) return state
  // A client may give its words only once the tool that follows them has begun.
  const precedes = state.tools.flatMap((tool) => (tool.at > at ? tool.lines : [])).length
  return withSteps({ ...state, wordsUntil: at }, now, [{ kind: 'words', text: words, precedes }])
}

/** Drops the words and output that wait, and takes none from before `now` later. */
export function withoutWordsUntil(state: State, now: number): State {
  const strip = (steps: Steps): Steps => withoutWords(dated(steps, now))
  return {
    ...state,
    wordsUntil: now,
    steps: strip(state.steps),
    tools: state.tools.map((tool) => ({ ...tool, withOutput: false })),
    outbox: state.outbox.map((one) =>
      'report' in one ? { ...one, report: { ...one.report, steps: strip(one.report.steps) } } : one,
    ),
  }
}
