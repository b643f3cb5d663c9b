// A run's link to the relay: the one request that it holds, the wait for a question, and the sending of its outbox.
import { setMaxListeners } from 'node:events'
import type { Question, RunReport } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { backoffMs, type Client, longestDelayMs, type RequestOptions } from './client.ts'
import { pause } from './clock.ts'
import { RequestError } from './request-error.ts'
import { type Heard, isTaken, type Message, type Queued, type RunState, type RunStore } from './run-state.ts'

export type RunLink = {
  client: Client
  store: RunStore
  /**
   * Holds the run's watch and sends its outbox, until the returned function is called. A request that is still held then
   * stays so until `disconnected` aborts, since the relay takes a broken watch for an outage.
   */
  start(disconnected?: AbortSignal): () => void
  /** Hears the relay's news once, without waiting for any. An outage shows in the state. */
  refresh(): Promise<void>
  /** Waits until the question closes, a note comes, or the time is up. Some process must have started the watch. */
  wait(question: Question, options: WaitOptions): Promise<Waited>
  /** Takes those of the notes or late answers that nobody has. Each must then be delivered or released. */
  take(ids: string[]): string[]
  /** Keeps a question's answer for the calls that wait on it. */
  hold(id: string): void
  release(id: string): void
  delivered(id: string, kind: 'answer' | 'note', lostSecrets?: number[]): void
  queue(message: Message): void
  /** Sends the outbox now. Throws if the relay cannot take it. */
  flush(options: RequestOptions): Promise<void>
  /** The same, but leaves the hooks' progress reports for later. */
  flushReceipts(options: RequestOptions): Promise<void>
  /** Sends all that the relay must know before a question. `remoteMode` is what the relay has just said. */
  flushBeforeAsking(remoteMode: boolean, options: RequestOptions): Promise<void>
  /** Tells the relay that the run has ended. If it cannot, an outage shows in the state. */
  end(): Promise<void>
}

type WaitOptions = Pick<RequestOptions, 'retrySeconds' | 'timeoutSeconds' | 'onRetry'> & {
  /** When the time is up, by the client's clock. */
  at: number
  /** Aborting rejects with the signal's reason. */
  signal: AbortSignal
  /** Aborting makes the time be up now. */
  stopping?: AbortSignal
  takesNotes?: boolean
  ofPrompt?: boolean
}

export type Waited = {
  /** It is still open if the time was up, or a note came. */
  question: Question
  /** The notes that ended the wait. They have been taken. */
  notes: string[]
  /** Set if the time ran out while the relay could not be reached. */
  outage?: string
}

type LinkOptions = {
  client: Client
  runId: string
  store: RunStore
  /** What a watch says of the run. If it gives nothing, a run that the relay does not know stays unknown. */
  describe?(isHeld: boolean): Promise<RunReport | undefined>
  /** For a run with no process of its own, and so no `start`. Each wait then holds a watch that only listens. */
  listensOnly?: boolean
  /** Replaces the plain recording of what a watch brought. */
  hear?(heard: Heard, signal: AbortSignal | undefined): Promise<void>
  sendReport?(report: Extract<Queued, { report: unknown }>, options: RequestOptions): Promise<unknown>
}

/** A person may be sitting at the prompt that this request holds up. */
export const quickly = { timeoutSeconds: 3 }

const heldSeconds = 50
/** A relay that is stopping returns each watch at once, and must not be asked again in a tight loop. */
const shortestWatchMs = 250
const readAgainMs = 1_000

const watchedQuestions = ({ questions }: RunState): string[] =>
  [...new Set(questions.flatMap(({ id, closed }) => (closed ? [] : id)))].slice(0, limits.page)

const firstReceipt = ({ outbox }: RunState): Queued | undefined => outbox.find((message) => !('report' in message))

/** Remote mode may have gone off during an outage, so progress waits until the relay has been heard again. */
const nextMessage = (state: RunState): Queued | undefined => (state.outageSince ? firstReceipt(state) : state.outbox[0])

/** A prompt that the person typed withdraws the run's questions, so it must not reach the relay after the next one. */
const beforeQuestion = (state: RunState): Queued | undefined =>
  state.outbox.some((message) => 'report' in message && message.report.typed) ? state.outbox[0] : firstReceipt(state)

const newsOf = ({ remoteMode, control, notes, changes, questions }: RunState): string =>
  JSON.stringify([remoteMode, control, notes, changes, questions])

export function linkRun({ client, runId, store, describe, listensOnly, hear, sendReport }: LinkOptions): RunLink {
  const { clock } = client
  const { pid } = process
  const params = { id: runId }
  let latestWatch = 0
  /** Whether the latest watch was held and has returned, so that the next has none to replace. */
  let renews = false

  function nextSequence(): number {
    latestWatch = Math.max(latestWatch + 1, Date.now())
    return latestWatch
  }

  /** Says whether the relay replied. A reply counts only if no later watch has begun. */
  async function watch(seconds: number, questions: string[], signal?: AbortSignal): Promise<boolean> {
    const watcher = { id: runId, sequence: nextSequence(), renews }
    const isLatest = (): boolean => watcher.sequence === latestWatch && !signal?.aborted
    renews = false
    try {
      const run = await describe?.(seconds > 0)
      if (!isLatest()) return true
      const { remoteMode, sendsWords, control, notes, changes, outageSince } = store.read()
      // After an outage, a watch that knows nothing returns at once, which shows that the relay is back.
      const known = outageSince
        ? {}
        : { remoteMode, sendsWords, control, notes: notes.map(({ id }) => id), changes: changes.map(({ id }) => id) }
      const body = { watcher: listensOnly ? undefined : watcher, run, questions, known }
      const options = seconds > 0 ? { signal } : { ...quickly, signal }
      const watched = await client.call('POST /runs/:id/watch', { params, query: { wait: seconds }, body }, options)
      if (!isLatest()) return true
      renews = seconds > 0
      const heard = { ...watched, knownControl: control }
      if (hear) await hear(heard, signal)
      else store.apply({ type: 'heard', ...heard })
      return true
    } catch {
      if (isLatest()) store.apply({ type: 'unreachable' })
      return false
    }
  }

  /** Holds one watch after another. A new question needs a new watch, and the relay then lets the old one return. */
  async function keepWatching(
    questionsOf: (state: RunState) => string[],
    stopped: AbortSignal,
    disconnected: AbortSignal | undefined,
  ): Promise<void> {
    for (let failures = 0, withoutNews = 0; !stopped.aborted; ) {
      const before = store.read()
      const named = questionsOf(before)
      const startedAt = clock.now()
      const over = new AbortController()
      stopped.addEventListener('abort', () => over.abort(), { signal: over.signal })
      const outcome = await Promise.race([
        watch(heldSeconds, named, disconnected).then((replied) => (replied ? 'replied' : 'failed')),
        store.until((state) => questionsOf(state).some((id) => !named.includes(id)), over.signal),
      ]).finally(() => over.abort())
      // A held request that a proxy cuts after a while is no reason to back off further each time.
      failures = outcome === 'failed' && clock.now() - startedAt < longestDelayMs ? failures + 1 : 0
      withoutNews = outcome === 'replied' && newsOf(store.read()) === newsOf(before) ? withoutNews + 1 : 0
      if (outcome === 'failed') await pause(clock, backoffMs(failures - 1), stopped)
      else if (withoutNews > 1) await pause(clock, Math.max(0, startedAt + shortestWatchMs - clock.now()), stopped)
    }
  }

  async function send(message: Queued, options: RequestOptions): Promise<unknown> {
    if ('report' in message) return sendReport?.(message, options)
    if ('received' in message) {
      return client.call('POST /runs/:id/received', { params, body: { notes: message.received } }, options)
    }
    if ('answerReceived' in message) {
      const { answerReceived: id, lostSecrets } = message
      return client.call('POST /questions/:id/received', { params: { id }, body: { lostSecrets } }, options)
    }
    if ('withdraw' in message) {
      return client.call('POST /questions/:id/withdraw', { params: { id: message.withdraw } }, options)
    }
    const { reason, ...call } = message.callEnded
    return client.call('POST /questions/:id/calls/:callId/end', { params: call, body: { reason } }, options)
  }

  async function sendEach(next: (state: RunState) => Queued | undefined, options: RequestOptions): Promise<void> {
    for (let message = next(store.read()); message; message = next(store.read())) {
      await send(message, options).catch((error) => {
        // A message that the relay refuses is dropped, since it would be refused again.
        if (!(error instanceof RequestError) || error.transient) throw error
      })
      store.apply({ type: 'sent', sequence: message.sequence })
    }
  }

  async function keepSending(stopped: AbortSignal): Promise<void> {
    for (let failures = 0; ; ) {
      await store.until(nextMessage, stopped)
      try {
        await sendEach(nextMessage, { signal: stopped })
        failures = 0
      } catch {
        await pause(clock, backoffMs(failures++), stopped)
      }
    }
  }

  function take(ids: string[]): string[] {
    if (ids.length === 0) return []
    const { before } = store.apply({ type: 'taken', ids, pid })
    return ids.filter((id) => !isTaken(before, id))
  }

  async function untilClosed(question: Question, options: WaitOptions): Promise<Waited> {
    const { id } = question
    const { signal, takesNotes } = options
    const isWatched = (state: RunState): boolean => !state.outageSince && watchedQuestions(state).includes(id)
    const newNotes = (state: RunState): string[] =>
      takesNotes ? state.notes.flatMap((note) => (isTaken(state, note.id) ? [] : note.id)) : []

    if (listensOnly) {
      // Nothing has watched since the run's last call, so the notes that it knows of may be gone.
      await watch(0, [id], signal)
      keepWatching((state) => watchedQuestions(state).filter((one) => one === id), signal, signal).catch(() => {})
    }
    for (;;) {
      const state = await store.until((one) => !isWatched(one) || newNotes(one).length > 0, signal)
      if (isWatched(state)) {
        const notes = take(newNotes(state))
        if (notes.length > 0) return { question, notes }
        continue
      }
      // It has closed, or the watch fails. Then this read says why, or gets the answer from a relay that refuses the watch.
      const latest = await client.call('GET /questions/:id', { params: { id } }, { retrySeconds: Infinity, ...options })
      if (['answered', 'withdrawn', 'expired'].includes(latest.state)) return { question: latest, notes: [] }
      await pause(clock, readAgainMs, signal)
    }
  }

  async function wait(question: Question, options: WaitOptions): Promise<Waited> {
    const { at, signal, stopping, ofPrompt = false } = options
    signal.throwIfAborted()
    if (question.state !== 'open' || stopping?.aborted) return { question, notes: [] }

    const over = new AbortController()
    const end = (): void => over.abort()
    const cancelTimer = clock.after(at - clock.now(), end)
    for (const reason of [signal, stopping]) reason?.addEventListener('abort', end, { signal: over.signal })
    let outage: string | undefined
    function onRetry(error: RequestError): void {
      outage = error.message
      options.onRetry?.(error)
    }
    store.apply({ type: 'waiting', id: question.id, pid, ofPrompt })
    try {
      return await untilClosed(question, { ...options, signal: over.signal, onRetry })
    } catch (error) {
      signal.throwIfAborted()
      if (!over.signal.aborted) throw error
      return { question, notes: [], outage: store.read().outageSince ? outage : undefined }
    } finally {
      cancelTimer()
      end()
      store.apply({ type: 'waited', id: question.id, pid })
    }
  }

  return {
    client,
    store,
    start(disconnected) {
      const stopped = new AbortController()
      // Each watch that was replaced listens to it until it has returned.
      if (disconnected) setMaxListeners(0, disconnected)
      renews = false
      // Each ends only by being stopped.
      keepWatching(watchedQuestions, stopped.signal, disconnected).catch(() => {})
      keepSending(stopped.signal).catch(() => {})
      return () => stopped.abort()
    },
    refresh: async () => void (await watch(0, watchedQuestions(store.read()))),
    wait,
    take,
    hold: (id) => void store.apply({ type: 'held', id, pid }),
    release: (id) => void store.apply({ type: 'released', id, pid }),
    delivered: (id, kind, lostSecrets) => void store.apply({ type: 'delivered', id, kind, lostSecrets }),
    queue: (message) => void store.apply({ type: 'queued', message }),
    flush: (options) => sendEach(nextMessage, options),
    flushReceipts: (options) => sendEach(firstReceipt, options),
    flushBeforeAsking: (remoteMode, options) => sendEach(remoteMode ? beforeQuestion : firstReceipt, options),
    async end() {
      const query = { sequence: nextSequence() }
      await client.call('POST /runs/:id/end', { params, query }, { timeoutSeconds: 0.3 }).catch((error) => {
        if (error instanceof RequestError && error.transient) store.apply({ type: 'unreachable' })
      })
    },
  }
}
