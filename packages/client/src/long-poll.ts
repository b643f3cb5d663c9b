import type { Question } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { Client, RequestOptions } from './client.ts'
import { pause } from './clock.ts'
import { RequestError } from './request-error.ts'

/** A relay that is stopping releases its polls at once, and must not be asked again in a tight loop. */
const shortestLegMs = 250

/** `outageSeconds` counts from the failure of a poll, where `retrySeconds` would count from its start. */
export type WaitOptions = RequestOptions & { outageSeconds?: number }

/** Polls until the question is no longer open. An outage is only a delay, unless the options bound it. */
export async function waitUntilClosed(
  client: Client,
  id: string,
  { outageSeconds, ...options }: WaitOptions = {},
): Promise<Question> {
  const read = (query: { wait?: number }, retrySeconds: number): Promise<Question> =>
    client.call('GET /questions/:id', { params: { id }, query }, { retrySeconds, ...options })
  for (;;) {
    const nextLegAt = client.clock.now() + shortestLegMs
    const question = await read({ wait: limits.pollLegSeconds }, outageSeconds ? 0 : Infinity).catch((error) => {
      const outage = error instanceof RequestError && error.transient && error.code !== 'quota_exceeded'
      if (outageSeconds && outage) return read({}, outageSeconds)
      throw error
    })
    if (['answered', 'withdrawn', 'expired'].includes(question.state)) return question
    if (client.clock.now() < nextLegAt) await pause(client.clock, shortestLegMs, options.signal)
  }
}
