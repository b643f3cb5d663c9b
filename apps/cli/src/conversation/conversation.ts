import { type WaitOptions, waitUntilClosed } from '@beckon/client'
import type { AskedQuestion, Question } from '@beckon/contract'
import { hasKeeper, keep } from './keeper.ts'
import { linkToRelay, type Place } from './relay-link.ts'
import { freeNotes, isTaken } from './state.ts'

/** One process's part in a conversation. What a client's events mean for it is in hook/steering.ts. */
export type Conversation = Place & {
  /** Hears the relay, unless a keeper does. With `sure`, it does not rely on a keeper that may be behind. */
  catchUp(options?: { sure: boolean }): Promise<void>
  /** Tells the relay what is owed, unless a keeper will. With `sure`, it does not rely on a keeper that may be killed. */
  settle(options?: { sure: boolean }): Promise<void>
  /** Holds the request to the relay if no other process does, until the returned function is called. */
  keep(options: { lasting: boolean }): () => Promise<void>
  /** The run is about to ask or notify. From now on a keeper keeps it live, also with remote mode off. */
  introduce(): void
  /** Waits as `waitUntilClosed` does, but on the keeper's request. A prompt's question goes when its process does. */
  wait(question: AskedQuestion, options: WaitOptions & { signal: AbortSignal }): Promise<Question>
  /** Hands the notes that nobody has had to `write`, and says whether there were any. If it throws, they stay. */
  deliverNotes(write: (text: string) => Promise<void>): Promise<boolean>
  /** Tells the relay that the run has ended. */
  end(): Promise<void>
}

export function joinConversation(place: Place): Conversation {
  const { client, store } = place
  const { pid } = process
  const link = linkToRelay(place)

  return {
    ...place,
    keep: ({ lasting }) => keep(place, link, lasting),
    introduce: () => void store.apply({ type: 'introduced' }),
    end: link.end,

    async catchUp({ sure } = { sure: false }) {
      const state = store.read()
      const isCutOff = (): boolean => state.keeper?.pid !== pid && store.diskFault() !== undefined
      if (!hasKeeper(state) || (sure && state.outageSince) || isCutOff()) await link.look(0)
    },

    async settle({ sure } = { sure: false }) {
      if (hasKeeper(store.read()) && !sure) return
      store.apply({ type: 'sealed' })
      await link.flush()
    },

    async wait(question, options) {
      const { id, heardBy } = question
      const { signal, listener } = options
      store.apply({
        type: 'waiting',
        id,
        pid,
        heardBy,
        ofPrompt: store.read().prompts.some((prompt) => prompt.pid === pid) && !listener,
      })
      try {
        let interrupted = false
        await store.until(({ questions, outageSince, notes }) => {
          if (outageSince || questions.some((one) => one.id === id && one.closed)) return true
          interrupted = notes.length > 0 && listener?.hear({ notes: notes.map((note) => note.id) }) === true
          return interrupted
        }, signal)
        if (interrupted) return question
        const closed = link.takeClosed(id)
        if (closed?.nothingElse) listener?.nothingElse?.()
        // With the relay down, the question's own poll knows what to do.
        return closed?.question ?? (await waitUntilClosed(client, id, options))
      } finally {
        store.apply({ type: 'waited', id, pid })
      }
    },

    async deliverNotes(write) {
      const free = freeNotes(store.read())
      if (free.length === 0) return false
      const { before } = store.apply({ type: 'held', ids: free.map(({ id }) => id), pid })
      const notes = free.filter(({ id }) => !isTaken(before, id))
      const ids = notes.map(({ id }) => id)
      if (ids.length === 0) return false
      try {
        await write(notes.map(({ text }) => text).join('\n\n'))
      } catch (error) {
        store.apply({ type: 'released', ids, pid })
        throw error
      }
      store.apply({ type: 'delivered', ids, pid })
      return true
    },
  }
}
