import { type Clock, type Listener, waitUntilClosed } from '@beckon/client'
import type { AskedQuestion, Question } from '@beckon/contract'
import type { Host } from './host.ts'

export type Waited = {
  question: Question
  /** Set if the wait ended while the relay could not be reached. */
  outage?: string
  /** The notes that ended it. They are held in the ledger, so that the run's other calls go on waiting. */
  notes?: string[]
  /** Nothing else was pending for the run when the question closed. */
  nothingElse?: boolean
}

/** Waits until the question closes, a note comes for the run, the budget ends at `at`, or the host stops. */
export async function waitForClose(
  { client, run, ledger, stopping, wait = ({ id }, options) => waitUntilClosed(client, id, options) }: Host,
  question: AskedQuestion,
  { at, signal }: { at: number; signal: AbortSignal },
): Promise<Waited> {
  signal.throwIfAborted()
  if (question.state !== 'open' || stopping?.aborted) return { question }

  const over = new AbortController()
  const end = (): void => over.abort()
  const cancelTimer = client.clock.after(at - client.clock.now(), end)
  for (const reason of [signal, stopping]) reason?.addEventListener('abort', end, { signal: over.signal })
  let failure: { message: string; at: number } | undefined
  let heard: string[] = []
  let notes: string[] = []
  let nothingElse = false
  const listener: Listener = {
    run: run.id,
    known: () => heard.filter(ledger.isHeld),
    hear(news) {
      heard = news.notes
      notes = heard.filter((id) => !ledger.isHeld(id))
      for (const id of notes) ledger.hold(id)
      return notes.length > 0
    },
    nothingElse() {
      nothingElse = true
    },
  }
  try {
    const latest = await wait(question, {
      signal: over.signal,
      listener,
      onRetry({ message }) {
        failure = { message, at: client.clock.now() }
      },
    })
    return { question: latest, notes, nothingElse }
  } catch (error) {
    if (signal.aborted || !over.signal.aborted) throw error
    return { question, outage: failure && client.clock.now() - failure.at < recentMs ? failure.message : undefined }
  } finally {
    cancelTimer()
    end()
  }
}

/** Longer than the pause between retries. After an older failure, a poll has been held without trouble. */
const recentMs = 6_000
const progressMs = 10_000

/** Sends progress now and every 10 s, which keeps some clients from timing out. Returns the function that stops it. */
export function sendProgress(clock: Clock, progress: (message: string) => void): () => void {
  let cancel: () => void
  const tick = (): void => {
    progress('Waiting for an answer in Beckon')
    cancel = clock.after(progressMs, tick)
  }
  tick()
  return () => cancel()
}
