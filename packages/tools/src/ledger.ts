import { RequestError, type RequestOptions } from '@beckon/client'

/** Tells the relay one fact. It may be sent more than once. */
type Report = (options: RequestOptions) => Promise<unknown>

/** What a run knows about its calls and the relay does not yet. */
export type Ledger = {
  /** Whether a call is delivering this answer or note, or has delivered it. */
  isHeld(id: string): boolean
  /** Keeps an answer or note from riding along with another call. */
  hold(id: string): void
  release(id: string): void
  /** Sends a report in the background, and keeps it until the relay has it. */
  report(report: Report): void
  /**
   * Sends the reports that are still owed. A call does this before it asks: until the relay knows that an answer was
   * received, it would give that answer to an identical question.
   */
  flush(options: RequestOptions): Promise<void>
}

const backgroundSeconds = 600

/** Once `stopping` aborts, a report that fails is not tried again. */
export function createLedger(stopping?: AbortSignal): Ledger {
  const holders = new Map<string, number>()
  const owed = new Set<Report>()

  async function send(report: Report, options: RequestOptions): Promise<void> {
    try {
      await report(options)
    } catch (error) {
      // The relay would only refuse it again, as when the question has been deleted.
      const refused = error instanceof RequestError && !error.transient
      if (!refused) throw error
    }
    owed.delete(report)
  }

  return {
    isHeld: (id) => Boolean(holders.get(id)),
    hold: (id) => void holders.set(id, (holders.get(id) ?? 0) + 1),
    release: (id) => void holders.set(id, (holders.get(id) ?? 1) - 1),
    report(report) {
      owed.add(report)
      // It stays owed, for the next flush.
      send(report, { retrySeconds: backgroundSeconds, onRetry: () => stopping?.throwIfAborted() }).catch(() => {})
    },
    async flush(options) {
      await Promise.all([...owed].map((report) => send(report, options)))
    },
  }
}
