// What each moment of a conversation means, for any client. An adapter calls these, and puts what they give in its client's shape.
import { randomUUID } from 'node:crypto'
import { stripVTControlCharacters } from 'node:util'
import type { ChangeCounts } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { mask, maskedLine } from '@beckon/mask'
import { maskedFirstLine, subjectOf } from '@beckon/mask/tool-line'
import { notesHandle } from '@beckon/tools/definitions'
import { reasonToWake, type State, shortened } from '../conversation/index.ts'
import type { Event } from '../conversation/state.ts'
import { startedTool, takesWords } from '../conversation/steps.ts'
import { hasJustTyped } from '../presence.ts'
import type { Hook } from './event.ts'
import { latestAnswer, transcriptBytes } from './transcript.ts'

const howToLift = 'Resume it in the app, or run `beckon resume` on this machine.'

export const words = {
  // It gives no order, since it may still be the last message that the model reads when its next turn begins.
  stopped: 'The user stopped this agent through Beckon. Their next prompt or note lifts the stop.',
  paused: `The user paused this agent through Beckon. ${howToLift}`,
  pausedInOutage:
    'The user paused this agent through Beckon, and the relay cannot be reached. To lift the pause, run `beckon resume` on this machine.',
  note: `The user has sent you a note through Beckon. To read it, call the interactive_feedback tool of the beckon server with resume="${notesHandle}" and no other argument.`,
  resumed:
    'The pause that ended your last turn has been lifted in Beckon. Go on with your task. This allows nothing new.',
}

/** A restart of the relay is shorter. After it, the terminal has to say why nothing happens. */
const outageMs = 30_000

type Write = (text: string) => Promise<void>

/** A tool's use in one masked line. */
export async function stepLine(tool: string, input: unknown, directory: string): Promise<string> {
  const subject = subjectOf(input)
  const shown = await maskedFirstLine(
    directory.length > 1 ? subject.replaceAll(`${directory}/`, '') : subject,
    limits.step,
  )
  const name = tool.replace(/^mcp__(.+?)__/, '$1 ')
  return (await maskedLine(shown ? `${name}: ${shown}` : name, limits.step)) || 'A tool'
}

const lineFor = ({ event, conversation }: Hook): Promise<string> =>
  stepLine(event.tool ?? '', event.input, event.directory ?? conversation.environment.directory)

/** A patch is a step for each of its files, so that the app can count them. */
function furtherFiles({ event, conversation }: Hook): Promise<string[]> {
  const { command, patchText = command } = Object(event.input)
  const files = event.tool === 'apply_patch' ? [...String(patchText).matchAll(/^\*\*\* \w+ File: (.+)/gm)] : []
  const directory = event.directory ?? conversation.environment.directory
  return Promise.all(files.slice(1, limits.listedSteps).map(([, path]) => stepLine('apply_patch', { path }, directory)))
}

/** The masked end of an output. Far more is masked than is kept, since an earlier line may show that a word is a key. */
export async function lastLines(output: string): Promise<string> {
  const plain = stripVTControlCharacters(output.trimEnd().slice(-8 * limits.stepWords))
  const whole = output.length > 8 * limits.stepWords ? plain.replace(/^\S{1,4000}/, '') : plain
  const lines = (await mask(whole.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, ''))).split('\n')
  return lines.slice(-limits.stepOutputLines).join('\n').slice(-limits.stepWords).toWellFormed()
}

/** The whole text is masked before it is cut, since half a key would not be found. */
export const masked = async (text: string): Promise<string> => shortened(await mask(text))

export const isListening = (state: State): boolean => state.remoteMode && !state.outageSince

export const isStopped = ({ conversation }: Hook): boolean => conversation.store.read().brake === 'stop'

/** Whether a hook that holds its client must let go. */
export const mustLetGo = ({ outageSince }: State, deadline: number): boolean =>
  Date.now() >= Math.min(deadline, (outageSince ?? Infinity) + outageMs)

/** Whether a prompt is a note that we gave the client, and not the person's own words at the terminal. */
export const isNote = (prompt: string): boolean => /^A note from .+\n.+ sent you this through Beckon\./.test(prompt)

/** Most events need no git, so its code loads only here. A failure must not keep the agent from its work. */
export const withChanges = <Result>(
  work: (changes: typeof import('../changes/index.ts')) => Promise<Result>,
): Promise<Result | undefined> => import('../changes/index.ts').then(work).catch(() => undefined)

async function countTurn({ conversation }: Hook): Promise<ChangeCounts | undefined> {
  const { remoteMode, directories } = conversation.store.read()
  return remoteMode ? withChanges(({ countChanges }) => countChanges(conversation, directories)) : undefined
}

/** Makes a report at once and adds what the turn has changed afterwards, since the client may not wait for this hook. */
export async function reportAndCount(
  hook: Hook,
  event: Extract<Event, { type: 'turnEnded' | 'stuck' }>,
): Promise<void> {
  const { store } = hook.conversation
  const { before, state } = store.apply(event)
  if (!state.stall || state.stall.id === before.stall?.id) return
  await hook.conversation.settle({ sure: true })
  const changes = await countTurn(hook)
  if (changes) store.apply({ type: 'counted', stallId: state.stall.id, changes })
}

export async function opened({ conversation }: Hook): Promise<void> {
  conversation.store.apply({ type: 'opened' })
  await conversation.catchUp()
}

/** `prompt` is undefined for a turn that the client began by itself. Gives a warning for the terminal, if there is one. */
export async function turnStarted({ conversation, event }: Hook, prompt?: string): Promise<string | undefined> {
  const { phase, directories } = conversation.store.read()
  // A note, or the end of a subagent, may come as a prompt in the middle of a turn.
  const isNew = prompt !== undefined || (phase !== 'working' && phase !== 'delegating')
  // A snapshot stays on the machine, so it is taken with remote mode off too.
  await Promise.all([
    conversation.catchUp(),
    isNew && withChanges(({ turnBegan }) => turnBegan(conversation, directories)),
  ])
  const task = prompt === undefined ? undefined : await maskedLine(prompt, limits.task)
  const { state } = conversation.store.apply({
    type: 'turnStarted',
    task,
    transcript: event.transcript,
    mark: await transcriptBytes(event.transcript),
  })
  return state.brake === 'pause' ? words.paused : undefined
}

/**
 * Holds the tool while the run is paused, for `holdSeconds` at most, which must be less than the hook's timeout.
 * Gives the reason for which the tool must be denied and the turn ended, if it must. It never allows anything.
 */
export async function beforeTool(hook: Hook, holdSeconds: number): Promise<string | undefined> {
  const { conversation, event } = hook
  const { store } = conversation
  const [line, more] = await Promise.all([lineFor(hook), furtherFiles(hook)])
  await conversation.catchUp()
  if (store.read().brake) store.apply({ type: 'toolBraked' })
  if (store.read().brake === 'pause') await holdWhilePaused(hook, Date.now() + holdSeconds * 1000)

  const { brake, outageSince } = store.read()
  if (!brake) {
    const asks = /interactive_feedback$/.test(event.tool ?? '')
    store.apply({ type: 'toolStarted', line, more, id: event.toolUseId, agent: event.agent, asks })
    return undefined
  }
  halted(hook, brake === 'pause' && !hook.interrupted.aborted)
  return brake === 'stop' ? words.stopped : outageSince ? words.pausedInOutage : words.paused
}

async function holdWhilePaused({ conversation, interrupted }: Hook, deadline: number): Promise<void> {
  const stepDown = conversation.keep({ lasting: false })
  const isOver = (state: State): boolean => state.brake !== 'pause' || mustLetGo(state, deadline)
  // Whatever ends the wait, the brake is read again.
  await conversation.store.until(isOver, interrupted).catch(() => {})
  await stepDown()
}

/** What the main agent said between its tools. `at` is when it did, which also tells words that were given before. */
export async function spoke(
  { conversation: { store }, event }: Hook,
  said: { text: string; at: number }[],
): Promise<void> {
  const state = store.read()
  for (const { text, at } of said) {
    if (event.agent || !takesWords(state, at) || !text.trim()) continue
    store.apply({ type: 'spoke', words: shortened(await mask(text.trim()), limits.stepWords), at })
  }
}

/** The only way by which a tool's output leaves the machine. The tool is the event's, unless `id` names another. */
export async function toolFailed(hook: Hook, output: string, id = hook.event.toolUseId): Promise<void> {
  const { store } = hook.conversation
  const tool = startedTool(store.read(), id ?? (await lineFor(hook)))
  if (tool) store.apply({ type: 'toolFailed', id: tool.id, output: tool.withOutput ? await lastLines(output) : '' })
}

/** For a tool that its client refused before any hook saw it. */
export async function toolRefused(hook: Hook, output: string): Promise<void> {
  const { toolUseId: id, agent } = hook.event
  const { store } = hook.conversation
  if (!store.read().tools.some((tool) => tool.id === id))
    store.apply({ type: 'toolStarted', line: await lineFor(hook), id, agent, asks: false })
  await toolFailed(hook, output)
}

/** Our own output ends the turn, so the client will not say that it has. */
export function halted({ conversation: { store }, event }: Hook, byPause = false): void {
  if (!event.agent || store.read().phase === 'delegating') store.apply({ type: 'turnEnded', byPause })
}

/** Gives the main agent its notes, or else the reason for which the turn must end, if it must. */
export async function afterStep(hook: Hook, write: Write): Promise<string | undefined> {
  const { conversation, event } = hook
  await conversation.catchUp()
  const { state } = conversation.store.apply({ type: 'stepEnded', agent: event.agent })
  if (state.brake === 'stop') {
    halted(hook)
    return words.stopped
  }
  if (!event.agent && !state.turn.over) await conversation.deliverNotes(write)
  return undefined
}

type TurnEnd = {
  lastWords: string | undefined
  /** Whether subagents still work. */
  delegating?: boolean
  /** Whether the client can start no further turn, so that its notes stay unreceived. */
  isLast?: boolean
}

/** `goOn` keeps the turn going with a text for the model. */
export async function turnEnding(hook: Hook, end: TurnEnd, goOn: Write): Promise<void> {
  const { conversation, event } = hook
  const { store } = conversation
  await conversation.catchUp({ sure: true })
  const state = store.read()
  const goesOn = !state.brake && !end.isLast && (await conversation.deliverNotes(goOn))
  if (state.brake === 'stop') return halted(hook)
  if (end.delegating) return goesOn ? undefined : void store.apply({ type: 'delegated' })

  const latest = state.turn.workedSinceAsking ? undefined : await latestAnswer(event.transcript, state.turn.mark)
  const isKnown = latest === 'finish' || latest === 'decline'
  const changes = isKnown ? undefined : await countTurn(hook)
  store.apply({ type: 'turnEnded', changes, words: isKnown ? undefined : await masked(end.lastWords ?? '') })
  // The note was written before these words, so it does not stand for having read them.
  if (goesOn) await turnStarted(hook)
}

/** The client says that it waits for a prompt. It may never have said that the turn ended, as after Esc. */
export async function fellIdle(hook: Hook): Promise<void> {
  const { conversation } = hook
  await conversation.catchUp()
  const { phase, stall, prompts } = conversation.store.read()
  if (prompts.length > 0) return
  if (phase === 'working') await reportAndCount(hook, { type: 'turnEnded', words: '' })
  else if (stall?.kind === 'terminal') conversation.store.apply({ type: 'turnEnded' })
}

/** `error` is an API error or a rate limit, and `terminal` a prompt that we cannot answer. */
export async function stuck(hook: Hook, kind: 'error' | 'terminal', message: string, delayMs?: number): Promise<void> {
  await hook.conversation.catchUp({ sure: true })
  const event = { type: 'stuck', kind, message: await masked(message), delayMs } as const
  if (kind === 'error') await reportAndCount(hook, event)
  else hook.conversation.store.apply(event)
}

/**
 * A prompt of the client's. In remote mode `answer` may ask the owner, and is interrupted if the agent moves on.
 * Unless it gives the client an output, the run is waiting at the terminal. Says whether it gave one.
 */
export async function prompted(hook: Hook, answer: (hook: Hook) => Promise<void>, label?: string): Promise<boolean> {
  const { conversation, event, interrupted } = hook
  const { store } = conversation
  const key = randomUUID()
  const over = new AbortController()
  let settled = false
  await conversation.catchUp({ sure: true })
  const prompt = { key, pid: process.pid, label: await masked(label ?? (await lineFor(hook))), agent: event.agent }
  const { state } = store.apply({ type: 'prompted', prompt: { ...prompt, hearsClosing: hook.hearsClosing } })
  const end = (): void => over.abort()
  store
    .until(({ prompts, brake }) => brake === 'stop' || !prompts.some((one) => one.key === key), interrupted)
    .then(end, end)
  async function output(decision: object): Promise<void> {
    await hook.output(decision)
    settled = true
  }
  const held = { ...hook, interrupted: over.signal, output }
  try {
    if (state.brake === 'stop') return false
    if (hook.isBesideDialog) await answerOnceListening(held, answer, () => settled)
    else if (isListening(state)) await answer(held)
  } catch {
    // The terminal has the prompt.
  } finally {
    store.apply({ type: 'promptEnded', key, settled: settled || interrupted.aborted || isStopped(hook) })
  }
  return settled
}

/** Asks when remote mode is on and the relay answers, however late, and again if either comes back. */
async function answerOnceListening(
  hook: Hook,
  answer: (hook: Hook) => Promise<void>,
  isSettled: () => boolean,
): Promise<void> {
  const { conversation, interrupted } = hook
  const { store, link } = conversation
  do {
    if (!isListening(store.read())) {
      const stepDown = conversation.keep({ lasting: false })
      await store.until(isListening, interrupted).finally(stepDown)
    }
    await answer(hook).catch(() => {})
    if (isSettled() || interrupted.aborted) return
    await link.refresh()
  } while (!isListening(store.read()))
}

/** For a client that does not say who ended it. A key since the turn's end shows that the person has seen its report. */
export async function isQuitAtTerminal({ conversation: { environment, store } }: Hook): Promise<boolean> {
  // `sequence` is no earlier than the latest change of phase.
  const { phase, sequence } = store.read()
  return phase === 'idle' && hasJustTyped(environment, process.ppid, sequence)
}

/** `onPurpose` is for a person who quit. Otherwise a conversation that closes in mid-turn is news. */
export async function closed({ conversation }: Hook, onPurpose: boolean, typed = false): Promise<void> {
  const { state } = conversation.store.apply({ type: 'closed', onPurpose, typed })
  if (!state.remoteMode && !state.introduced) return
  await conversation.settle({ sure: true })
  await conversation.link.end()
}

/**
 * Waits until the agent is idle and should start a turn, and gives the text to start it with, which only points to the
 * note. Gives undefined once a later call has taken over, the conversation has ended, or `isOver` says so.
 */
export async function untilWanted(hook: Hook, isOver: (state: State) => boolean): Promise<string | undefined> {
  const { store } = hook.conversation
  const id = randomUUID()
  store.apply({ type: 'wakeHookStarted', id })
  const isDone = (state: State): boolean => state.wakeHook !== id || isOver(state)
  const state = await store.until((one) => isDone(one) || reasonToWake(one), hook.interrupted)
  const reason = isDone(state) ? undefined : reasonToWake(state)
  if (reason) store.apply({ type: 'woke' })
  return reason && words[reason]
}
