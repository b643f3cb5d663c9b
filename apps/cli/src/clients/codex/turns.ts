// Starting and ending Codex's turns, which no output of a hook can do.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import type { Environment } from '../../connection/index.ts'
import { type Conversation, reasonToWake, type State } from '../../conversation/index.ts'
import { type Hook, textOf } from '../../hook/event.ts'
import { isNote, words } from '../../hook/steering.ts'
import { type Command, findCommand } from '../program.ts'
import { asInput, withThread } from './daemon.ts'

/** Starts a turn, whose first hook then brings the note. So the note counts as received only if a turn does start. */
const noteWaits = 'I sent you a note through Beckon. Act on it.'

/** How the messages begin that bring Codex an answer from the app. */
export const openings = {
  answers: 'The user answered your questions through Beckon.',
  planApproved: 'The user approved the plan through Beckon. Implement the plan.',
  planRefused: 'The user asks for changes to the plan, through Beckon:',
}

/** Whether we wrote this prompt. The run's task then stays as it was. */
export const isOurPrompt = (prompt: string): boolean =>
  [noteWaits, words.resumed, ...Object.values(openings)].some((ours) => prompt.startsWith(ours)) || isNote(prompt)

/** Each subagent has a shim too, and only one of them may act for the conversation. */
export const isKeeper = ({ keeper }: State): boolean => keeper?.pid === process.pid

/** With no daemon the turn goes on, but every tool in it is denied. */
export async function interrupt({ conversation: { environment }, event: { session, fields } }: Hook): Promise<void> {
  const threadId = textOf(fields.thread_id) ?? session
  await withThread(environment, threadId, (call) => call('turn/interrupt', { turnId: fields.turn_id }))
}

/** Gives Codex a message as if its user had typed it. Only the shim may call this: see `queue`. */
export async function tell({ environment }: Conversation, threadId: string, text: string): Promise<void> {
  const started = await withThread(environment, threadId, (call) => call('turn/start', asInput(text)))
  if (!started) await queue(environment, threadId, text)
}

/** For the shim. Codex may not be on PATH, so on Linux this is the shim's parent. */
export const codexCommand = (environment: Environment): Command =>
  environment.platform === 'linux' ? [`/proc/${process.ppid}/exe`] : (findCommand(environment, 'codex') ?? ['codex'])

/** `codex queue` needs no daemon, but takes seconds. */
async function queue(environment: Environment, threadId: string, text: string): Promise<void> {
  const [program, ...first] = codexCommand(environment)
  const args = [...first, 'queue', `--thread=${threadId}`, `--message=${text}`]
  await promisify(execFile)(program, args, { timeout: 30_000, windowsHide: true })
}

/** Starts a turn each time that an idle agent gets a note, or is resumed. */
export async function wakeWhenWanted(conversation: Conversation, threadId: string, signal: AbortSignal): Promise<void> {
  const { store, environment } = conversation
  // Words beside a plan's approval come as a note, which must not start the turn while Codex is still in Plan mode.
  const isAnswerDue = ({ questions }: State): boolean => questions.some(({ ofPrompt, closed }) => ofPrompt && closed)
  const isWanted = (state: State): unknown => isKeeper(state) && !isAnswerDue(state) && reasonToWake(state)
  for (;;) {
    const reason = reasonToWake(await store.until(isWanted, signal))
    store.apply({ type: 'woke' })
    const started = await withThread(environment, threadId, (call) => {
      const start = async (text: string): Promise<void> => void (await call('turn/start', asInput(text)))
      return reason === 'note' ? conversation.deliverNotes(start) : start(words.resumed)
    })
    // If this fails too, the note waits for the next turn, and the app shows that it has not been received.
    if (!started) await queue(environment, threadId, reason === 'note' ? noteWaits : words.resumed).catch(() => {})
  }
}
