// One process's part in a conversation that hooks report. What a client's events mean for it is in hook/steering.ts.
import { type Client, linkRun, quickly, type RunLink } from '@beckon/client'
import type { ChangesRequest, RunReport } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { describeNote } from '@beckon/tools/result'
import { keepAwake } from '../awake/index.ts'
import type { Environment } from '../connection/index.ts'
import { saveAnswerFile } from '../files/answers.ts'
import { readPresence } from '../presence.ts'
import { type PresenceReports, reportPresence } from './away.ts'
import { hasKeeper, keep } from './keeper.ts'
import { activityOf, brakesOf, freeNotes, isKnownToRelay, isReported, type State } from './state.ts'
import type { Store } from './store.ts'

type Parts = {
  environment: Environment
  client: Client
  runId: string
  store: Store
  describe(): Promise<RunReport>
}

export type Conversation = Parts & {
  link: RunLink
  presence: PresenceReports
  /** Hears the relay, unless a keeper does. With `sure`, it does not rely on a keeper that may be behind. */
  catchUp(options?: { sure: boolean }): Promise<void>
  /** Sends the outbox, unless a keeper will. With `sure`, it does not rely on a keeper that may be killed. */
  settle(options?: { sure: boolean }): Promise<void>
  /** Makes this process the keeper whenever no other is, until the returned function is called. */
  keep(options: { lasting: boolean }): () => Promise<void>
  /** The run is about to ask or notify. From now on a keeper keeps it live, also with remote mode off. */
  introduce(): void
  /** Hands the notes that nobody has had to `write`, and says whether there were any. If it throws, they stay. */
  deliverNotes(write: (text: string) => Promise<void>): Promise<boolean>
}

/** How long a run stays live with no shim, since nothing then holds its watch between one hook and the next. */
const betweenHooksSeconds = 1800

export function joinConversation(given: Parts): Conversation {
  const { store } = given
  const parts = { ...given, describe: async () => ({ ...(await given.describe()), missing: store.read().missing }) }
  const presence = reportPresence({ ...parts, read: () => readPresence(parts.environment) })
  const link = linkConversation(parts, presence)

  return {
    ...parts,
    link,
    presence,
    keep({ lasting }) {
      const stepDown = keep(store, link, lasting)
      const stopped = new AbortController()
      presence.keepSending(({ keeper }) => keeper?.pid === process.pid, stopped.signal).catch(() => {})
      keepAnswering(parts, stopped.signal).catch(() => {})
      const asKeeper = (state: State): unknown => state.keeper?.pid === process.pid && activityOf(state)
      const { environment, client } = parts
      void keepAwake({ environment, clock: client.clock, store, activityOf: asKeeper }, stopped.signal)
      return () => {
        stopped.abort()
        return stepDown()
      }
    },
    introduce: () => void store.apply({ type: 'introduced' }),

    async catchUp({ sure } = { sure: false }) {
      const state = store.read()
      // A keeper that has only just begun does not yet know whether remote mode is on.
      const isUnheard = !state.hasHeard && !state.outageSince
      const cannotHearKeeper = (): boolean =>
        state.keeper?.pid !== process.pid && (isUnheard || store.diskFault() !== undefined)
      if (!hasKeeper(state) || (sure && state.outageSince) || cannotHearKeeper()) await link.refresh()
    },

    async settle({ sure } = { sure: false }) {
      if (hasKeeper(store.read()) && !sure) return
      const { state } = store.apply({ type: 'stepsQueued' })
      // What is not sent stays in the outbox. In an outage, another attempt would only hold up the client.
      if (!state.outageSince) await link.flush(quickly).catch(() => {})
    },

    async deliverNotes(write) {
      const free = freeNotes(store.read())
      const ids = link.take(free.map(({ id }) => id))
      if (ids.length === 0) return false
      try {
        await write(free.flatMap(({ id, text }) => (ids.includes(id) ? [text] : [])).join('\n\n'))
      } catch (error) {
        for (const id of ids) link.release(id)
        throw error
      }
      for (const id of ids) link.delivered(id, 'note')
      return true
    },
  }
}

/** The keeper reads the run's changes when the person asks for them. */
async function keepAnswering(parts: Parts, stopped: AbortSignal): Promise<void> {
  let answered: string[] = []
  const nextOf = ({ keeper, remoteMode, changes }: State): ChangesRequest | undefined =>
    keeper?.pid === process.pid && remoteMode ? changes.find(({ id }) => !answered.includes(id)) : undefined
  for (;;) {
    const request = nextOf(await parts.store.until(nextOf, stopped))
    if (!request) continue
    answered = [...answered, request.id].slice(-limits.page)
    await (await import('../changes/index.ts')).answerChanges(parts, request)
  }
}

/** The run's link, with what hooks add to it: progress reports, brakes, and the text of notes. */
function linkConversation(parts: Parts, presence: PresenceReports): RunLink {
  const { client, runId, store, describe } = parts
  return linkRun({
    client,
    runId,
    store,

    async describe(isHeld) {
      const state = store.read()
      if (!isKnownToRelay(state)) return undefined
      const isBetweenHooks = !isHeld && isReported(state) && state.phase !== 'ended' && !state.keeper?.lasting
      return { ...(await describe()), aliveSeconds: isBetweenHooks ? betweenHooksSeconds : undefined }
    },

    hear(heard, signal) {
      store.apply({ type: 'heard', ...heard, diskFault: heard.control?.lifted ? store.diskFault() : undefined })
      return fetchNotes(parts, signal)
    },

    async sendReport({ report, sequence }, options) {
      if (report.stall) await presence.send()
      const state = store.read()
      const aliveSeconds = state.keeper?.lasting ? undefined : betweenHooksSeconds
      // A brake with no file is enforced by each process that hears of it, but would not outlast an outage.
      const confirms = brakesOf(state).every((brake) => state.filed.includes(brake)) ? report.confirms : undefined
      const body = { ...report, confirms, sequence, run: { ...(await describe()), aliveSeconds }, sentAt: Date.now() }
      return client.call('POST /runs/:id/progress', { params: { id: runId }, body }, options)
    },
  })
}

/** Stores the text of each new note, so that a hook can give it to the model without asking the relay. */
async function fetchNotes({ environment, client, runId, store }: Parts, signal?: AbortSignal): Promise<void> {
  const { controls, notes: known } = store.read()
  const wanted = known.slice(0, limits.pendingPerResult).filter(({ text }) => !text)
  if (!controls || wanted.length === 0) return
  const pending = await client.call('GET /runs/:id/pending', { params: { id: runId } }, { ...quickly, signal })
  const save = (name: string, content: Uint8Array | string): Promise<string> =>
    saveAnswerFile(environment, name, content)
  // Whoever holds an answer link must not steer, so such a note comes only with the result of the agent's next call.
  const notes = pending.notes
    .filter((note) => !note.byLink && wanted.some(({ id }) => id === note.id))
    .map(async (note) => ({
      id: note.id,
      text: await describeNote(client, note, save),
    }))
  store.apply({ type: 'fetched', notes: await Promise.all(notes) })
}
