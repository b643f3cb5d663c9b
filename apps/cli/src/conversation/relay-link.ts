// The requests between one conversation and the relay: hearing its news, and running its errands.
import { type Client, RequestError } from '@beckon/client'
import type { Question, RunReport, Watched } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { maskedLine } from '@beckon/mask'
import { describeNote } from '@beckon/tools/note-text'
import type { Environment } from '../connection/index.ts'
import { saveAnswerFile } from '../files/answers.ts'
import { brakesOf, type Errand, isReported, type State } from './state.ts'
import type { Store } from './store.ts'

export type Place = {
  environment: Environment
  client: Client
  runId: string
  store: Store
  describe(): Promise<RunReport>
}

type Closed = { question: Question; nothingElse: boolean }

export type RelayLink = {
  /** Hears the relay's news, waiting `seconds` for some. Says whether it replied. Only the latest look counts. */
  look(seconds: number, signal?: AbortSignal): Promise<boolean>
  /** Runs the errands in order. Says whether none is left. */
  flush(): Promise<boolean>
  /** A question as it was when this process heard that it had closed. Each is given once. */
  takeClosed(id: string): Closed | undefined
  /** Those that the latest look hears of without having named them, since the run asked them while it was held. */
  alsoHeard(state: State): string[]
  end(): Promise<void>
}

/** A person may be sitting at the prompt that this request holds up. */
export const quickly = { timeoutSeconds: 3 }

/** With no shim, nothing holds a request between one hook and the next. */
const unkeptSeconds = 1800

export const isKnownToRelay = (state: State): boolean => state.introduced || isReported(state)

export const openQuestions = ({ questions }: State): string[] =>
  [...new Set(questions.flatMap(({ id, closed }) => (closed ? [] : id)))].slice(0, limits.page)

export function linkToRelay({ environment, client, runId, store, describe }: Place): RelayLink {
  const params = { id: runId }
  const closedHere = new Map<string, Closed>()
  let latest = 0
  /** Whether the latest request was held to its end or brought an answer, so that there is none to replace. */
  let renews = false

  async function watch(sequence: number, seconds: number, signal: AbortSignal | undefined): Promise<Watched> {
    const state = store.read()
    const { remoteMode, control, notes, outageSince } = state
    const isBetweenHooks = seconds === 0 && isReported(state) && state.phase !== 'ended' && !state.keeper?.lasting
    const life = isBetweenHooks && { aliveSeconds: unkeptSeconds }
    const body = {
      watcher: { id: runId, sequence, renews },
      run: isKnownToRelay(state) ? { ...(await describe()), ...life } : undefined,
      questions: openQuestions(state),
      // After an outage, knowing nothing makes it return at once, which shows that the relay is there.
      known: outageSince ? {} : { remoteMode, control, notes: notes.map(({ id }) => id) },
    }
    renews = false
    const options = seconds > 0 ? { signal } : { ...quickly, signal }
    return client.call('POST /runs/:id/watch', { params, query: { wait: seconds }, body }, options)
  }

  async function fetchNotes(signal: AbortSignal | undefined): Promise<void> {
    const { controls, notes: known } = store.read()
    const wanted = known.slice(0, limits.pendingPerResult).filter(({ text }) => !text)
    if (!controls || wanted.length === 0) return
    const pending = await client.call('GET /runs/:id/pending', { params }, { ...quickly, signal })
    const save = (name: string, content: Uint8Array | string): Promise<string> =>
      saveAnswerFile(environment, name, content)
    // Whoever holds an answer link must not steer, so such a note only rides on the agent's next call.
    const notes = pending.notes
      .filter((note) => !note.byLink && wanted.some(({ id }) => id === note.id))
      .map(async (note) => ({
        id: note.id,
        text: await describeNote(client, note, save),
        start: (await maskedLine(note.text, limits.task)) || undefined,
      }))
    store.apply({ type: 'fetched', notes: await Promise.all(notes) })
  }

  async function hear(sequence: number, seconds: number, signal: AbortSignal | undefined): Promise<void> {
    const knownControl = store.read().control
    const watched = await watch(sequence, seconds, signal)
    if (sequence !== latest) return
    renews = seconds > 0 && (watched.closed.length > 0 || Date.now() - sequence >= seconds * 900)
    const { remoteMode, control, notes, missing, nothingElse } = watched
    for (const question of watched.closed) closedHere.set(question.id, { question, nothingElse })
    const closed = [...watched.closed.map(({ id }) => id), ...missing]
    const diskFault = control?.lifted ? store.diskFault() : undefined
    const heard = { remoteMode, control, notes, closed, knownControl, diskFault }
    const { questions } = store.apply({ type: 'heard', ...heard }).state
    for (const id of closedHere.keys()) {
      if (!questions.some((one) => one.id === id && one.pid === process.pid)) closedHere.delete(id)
    }
    await fetchNotes(signal)
  }

  async function run({ sequence, ...errand }: Errand): Promise<unknown> {
    if ('withdraw' in errand) {
      return client.call('POST /questions/:id/withdraw', { params: { id: errand.withdraw } }, quickly)
    }
    if ('received' in errand) {
      return client.call('POST /runs/:id/received', { params, body: { notes: errand.received } }, quickly)
    }
    const state = store.read()
    const aliveSeconds = state.keeper?.lasting ? undefined : unkeptSeconds
    // A brake with no file is enforced by each process that hears of it, but would not outlast an outage.
    const confirms = brakesOf(state).every((brake) => state.filed.includes(brake)) ? errand.report.confirms : undefined
    const body = { ...errand.report, confirms, sequence, run: { ...(await describe()), aliveSeconds } }
    return client.call('POST /runs/:id/progress', { params, body }, quickly)
  }

  return {
    async look(seconds, signal) {
      const sequence = Math.max(latest + 1, Date.now())
      latest = sequence
      try {
        await hear(sequence, seconds, signal)
        return true
      } catch {
        if (sequence === latest && !signal?.aborted) store.apply({ type: 'unreachable' })
        return false
      }
    },

    async flush() {
      for (;;) {
        const { errands, outageSince } = store.read()
        const [errand] = errands
        // Remote mode may have gone off meanwhile, so the relay is heard before it is told anything.
        if (!errand || outageSince) return !errand
        try {
          await run(errand)
        } catch (error) {
          // What it refuses now, it would refuse again.
          if (!(error instanceof RequestError) || error.transient) return false
        }
        store.apply({ type: 'sent', sequence: errand.sequence })
      }
    },

    takeClosed(id) {
      const closed = closedHere.get(id)
      closedHere.delete(id)
      return closed
    },

    alsoHeard: ({ questions }) => questions.flatMap(({ id, heardBy }) => (heardBy === latest ? id : [])),

    // If this is lost, the broken watch tells the relay the same.
    end: () => client.call('POST /runs/:id/end', { params }, { timeoutSeconds: 0.3 }).catch(() => {}),
  }
}
