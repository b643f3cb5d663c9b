// `beckon hook opencode --stream`: one process serves all the events of one opencode, and keeps its conversations.
import { createInterface } from 'node:readline'
import { setImmediate } from 'node:timers/promises'
import { afterExit } from '../../after-exit.ts'
import { readEnvironment } from '../../connection/index.ts'
import { type Conversation, connectFor, openConversation, reasonToWake, type State } from '../../conversation/index.ts'
import type { Adapter, Hook, HookEvent } from '../../hook/event.ts'
import { denialOf, identityOf, serveEvent, tellShim } from '../../hook/serve.ts'
import * as steering from '../../hook/steering.ts'
import { hasJustTyped } from '../../presence.ts'
import { watchInterrupts } from '../../terminal.ts'
import { type Action, type FromPlugin, launchedUser, type ToPlugin } from './hook-process.ts'
import { stopWhenForgotten } from './server.ts'

type Kept = { conversation: Conversation; close(onPurpose: boolean): Promise<void> }

const clientName = 'opencode'
const waitingEvents = ['tool.execute.before', 'permission.asked', 'question.asked']
/** An abort that came this shortly before opencode quit was part of its exit. */
const exitingMs = 5_000

export async function serveStream(adapter: Adapter): Promise<never> {
  const environment = readEnvironment()
  const kept = new Map<string, Kept>()
  const cancels = new Map<number, AbortController>()
  /** When each session's turn was last aborted, other than by us. */
  const abortedAt = new Map<string, number>()
  const confirmations = new Map<number, (ok: boolean) => void>()
  const waiting = new Set<Promise<void>>()
  let queue = Promise.resolve()
  let actions = 0
  let isGone = false
  /** A terminal sends its Ctrl+C to this process too, where opencode runs without its interface. */
  let gotCtrlC = false
  /** The one that the person last wrote to. They may not have seen the reports of the others. */
  let latestSession: string | undefined
  const write = (message: ToPlugin): unknown => process.stdout.write(`${JSON.stringify(message)}\n`)

  /** A note or an answer counts as received only once opencode has taken it. */
  function outputFor({ session }: HookEvent, id?: number): Hook['output'] {
    return (action: Action): Promise<void> =>
      new Promise((resolve, reject) => {
        const settle = (ok: boolean): void => (ok ? resolve() : reject(new Error('opencode did not take it.')))
        if (isGone) return settle(false)
        confirmations.set(++actions, settle)
        write({ type: 'action', actionId: actions, id, session, action })
      })
  }

  function hookOf(event: HookEvent, conversation: Conversation, interrupted: AbortSignal, id?: number): Hook {
    return { clientName, event, conversation, flags: [], interrupted, output: outputFor(event, id) }
  }

  /** A signal or a lost terminal makes opencode abort and quit, just as its user or the launcher's End does. */
  async function wasCutShort(session: string, { phase }: State): Promise<boolean> {
    const seesKeys = environment.platform !== 'win32'
    if (gotCtrlC || !seesKeys || environment.variables.OPENCODE_SERVER_USERNAME === launchedUser) return false
    const wasAtWork = phase === 'working' || Date.now() - (abortedAt.get(session) ?? 0) < exitingMs
    return wasAtWork && !(await hasJustTyped(environment, process.ppid, 0))
  }

  /** It keeps the conversation before the shim can, since the shim may be ended before the turn's last event is served. */
  async function take(event: HookEvent): Promise<Kept> {
    const identity = identityOf(environment, clientName, event)
    const conversation = openConversation(environment, await connectFor(environment, identity), identity)
    const left = new AbortController()
    const hook = hookOf({ ...event, agent: undefined }, conversation, left.signal)
    await conversation.catchUp()
    const stepDown = conversation.keep({ lasting: true })
    const handOver = afterExit({ identity, clientPid: process.ppid, standIn: null })
    // Wait until this event is served. Before that the run looks idle, and a waiting note would start a second turn.
    void queue.then(() => stopAndWake(hook)).catch(() => {})
    stopWhenForgotten(conversation, event.session, left.signal).catch(() => {})
    async function close(onPurpose: boolean): Promise<void> {
      kept.delete(event.session)
      left.abort()
      const typed = onPurpose && event.session === latestSession && (await steering.isQuitAtTerminal(hook))
      await steering.closed(hook, onPurpose, typed).finally(stepDown)
      handOver(conversation.store.read().outageSince !== null)
    }
    kept.set(event.session, { conversation, close })
    return { conversation, close }
  }

  async function serve(
    { conversation, close }: Kept,
    event: HookEvent,
    id: number,
    signal: AbortSignal,
  ): Promise<void> {
    if (event.name === 'session.deleted' && !event.agent) return close(true)
    if (event.name === 'chat.message' && !event.agent && 'prompt' in event.fields) latestSession = event.session
    const isAborted = Object(event.fields.error).name === 'MessageAbortedError' && !event.fields.aborted
    if (isAborted && !event.agent) abortedAt.set(event.session, Date.now())
    const hook = hookOf(event, conversation, signal, id)
    tellShim(adapter, hook, identityOf(environment, clientName, event))
    await serveEvent(adapter, hook)
  }

  /** Events are served in order, but one that may wait for a person holds up no other. */
  function enqueue(id: number, fields: Record<string, unknown>): void {
    const event = adapter.read(fields)
    const cancelled = new AbortController()
    cancels.set(id, cancelled)
    function finish(): void {
      cancels.delete(id)
      write({ type: 'served', id })
    }
    queue = queue.then(async () => {
      const denial = event && (await denialOf(adapter, environment, event))
      if (denial) return outputFor(event, id)(denial).then(finish, finish)
      // With no login there is no conversation.
      const found = event && (kept.get(event.session) ?? (await take(event).catch(() => undefined)))
      if (!event || !found) return finish()
      const served = serve(found, event, id, cancelled.signal).then(finish, finish)
      waiting.add(served)
      void served.then(() => waiting.delete(served))
      if (!waitingEvents.includes(event.name)) await served
    })
  }

  const isQuit = await new Promise<boolean>((resolve) => {
    function receive(message: FromPlugin): void {
      if (message.type === 'event') enqueue(message.id, Object(message.fields))
      else if (message.type === 'cancel') cancels.get(message.id)?.abort()
      else if (message.type === 'quit') resolve(true)
      else if (message.type === 'performed') {
        confirmations.get(message.actionId)?.(message.ok)
        confirmations.delete(message.actionId)
      }
    }
    process.stdout.on('error', () => {})
    process.once('SIGINT', () => (gotCtrlC = true))
    watchInterrupts().addEventListener('abort', () => resolve(false))
    createInterface(process.stdin)
      .on('close', () => resolve(false))
      .on('line', (line) => {
        try {
          receive(JSON.parse(line))
        } catch {
          // Not a line of the plugin's.
        }
      })
  })

  isGone = true
  for (const settle of confirmations.values()) settle(false)
  for (const cancelled of cancels.values()) cancelled.abort()
  await queue
  await Promise.all(waiting)
  // Node tells of a signal only after the end of input that came with it.
  await setImmediate()
  const closings = [...kept].map(async ([session, { conversation, close }]) => {
    const hasDied = await wasCutShort(session, conversation.store.read())
    if (hasDied) conversation.store.apply({ type: 'turnStarted', mark: 0 })
    await close((isQuit || gotCtrlC) && !hasDied)
  })
  await Promise.allSettled(closings)
  process.exit(0)
}

/** Runs beside the events, for as long as the conversation does: opencode can be stopped and woken at any moment. */
async function stopAndWake(hook: Hook): Promise<never> {
  const { conversation, interrupted } = hook
  const request = (action: Action): Promise<void> => hook.output(action)
  const start = (text: string): Promise<void> => request({ type: 'note', text, startsTurn: true })
  const mustStop = ({ brake, phase }: State): boolean => brake === 'stop' && phase !== 'idle' && phase !== 'ended'
  for (;;) {
    const state = await conversation.store.until((one) => mustStop(one) || reasonToWake(one), interrupted)
    if (mustStop(state)) {
      steering.halted(hook)
      await request({ type: 'abort' }).catch(() => {})
      continue
    }
    conversation.store.apply({ type: 'woke' })
    const started = reasonToWake(state) === 'note' ? conversation.deliverNotes(start) : start(steering.words.resumed)
    await started.catch(() => {})
  }
}
