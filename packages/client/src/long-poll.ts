import type { PolledQuestion, PollQuery, RunNews } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { Client, RequestOptions } from './client.ts'
import { pause } from './clock.ts'
import { RequestError } from './request-error.ts'

/** A relay that is stopping releases its polls at once, and must not be asked again in a tight loop. */
const shortestLegMs = 250

/** `outageSeconds` counts from the failure of a poll, where `retrySeconds` would count from its start. */
export type WaitOptions = RequestOptions & { outageSeconds?: number; listener?: Listener }

/** Makes the same poll return for a run's news too. A relay that does not know of news ignores it. */
export type Listener = {
  run: string
  /** The ids of news that is no reason to return. */
  known(): string[]
  /** Says whether the wait ends for it. */
  hear(news: RunNews): boolean
  /** Called if the news that the question had closed also said that nothing else is pending for the run. */
  nothingElse?(): void
}

/** Polls until the question is no longer open, or the listener ends it. An outage is only a delay, unless the options bound it. */
export async function waitUntilClosed(
  client: Client,
  id: string,
  { outageSeconds, listener, ...options }: WaitOptions = {},
): Promise<PolledQuestion> {
  const read = (query: Partial<PollQuery>, retrySeconds: number): Promise<PolledQuestion> =>
    client.call('GET /questions/:id', { params: { id }, query }, { retrySeconds, ...options })
  for (;;) {
    const nextLegAt = client.clock.now() + shortestLegMs
    const query = { wait: limits.pollLegSeconds, run: listener?.run, known: listener?.known().join() || undefined }
    const question = await read(query, outageSeconds ? 0 : Infinity).catch((error) => {
      const outage = error instanceof RequestError && error.transient && error.code !== 'quota_exceeded'
      if (outageSeconds && outage) return read({}, outageSeconds)
      throw error
    })
    if (['answered', 'withdrawn', 'expired'].includes(question.state)) return question
    if (question.news && listener?.hear(question.news)) return question
    if (client.clock.now() < nextLegAt) await pause(client.clock, shortestLegMs, options.signal)
  }
}
