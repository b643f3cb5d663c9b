// How `beckon ask` and a hook ask. Unlike a tool call they never check in, and nobody resumes their question.
import { randomUUID } from 'node:crypto'
import type { RequestOptions, RunLink } from '@beckon/client'
import type { Question, RouteInput } from '@beckon/contract'

type Asking = {
  link: RunLink
  /** How long the question lives, and is waited for. */
  seconds: number
  interrupted: AbortSignal
  ofPrompt?: boolean
  callId?: string
  requests: Record<'ask' | 'wait' | 'flush', RequestOptions>
  /** Sees to it that the run's watch is held, until the returned function is called. */
  watch(): () => Promise<void>
  /** Runs as the wait begins. If it throws, the question is withdrawn. */
  onAsked(question: Question): Promise<void>
  /** Hands over the outcome, and says whether it used the answer. The question is open if the wait was cut short. */
  deliver(question: Question): Promise<boolean>
}

/** The relay expires the question when its time is up, and this leaves time to hear of that. */
const expirySeconds = 2

export async function askAndWait(content: RouteInput<'POST /questions'>['body'], asking: Asking): Promise<void> {
  const { link, seconds, interrupted, ofPrompt, requests } = asking
  const { client } = link
  interrupted.throwIfAborted()
  const call = { id: asking.callId ?? randomUUID(), waitSeconds: seconds }
  const input = { body: { ...content, lifeSeconds: seconds, call }, idempotencyKey: call.id }
  const asked = await client.call('POST /questions', input, { ...requests.ask, stopRetrying: interrupted })

  const failed = new AbortController()
  const at = client.clock.now() + (seconds + expirySeconds) * 1000
  const waiting = link.wait(asked, { ...requests.wait, at, signal: failed.signal, stopping: interrupted, ofPrompt })
  // It is awaited below, unless `onAsked` fails first.
  waiting.catch(() => {})
  const stopWatching = asking.watch()
  // A relay that cannot be told must not change the outcome.
  const flush = (): Promise<void> => link.flushReceipts(requests.flush).catch(() => {})
  function withdraw(): Promise<void> {
    link.queue({ withdraw: asked.id })
    return flush()
  }
  try {
    let question = asked
    try {
      await asking.onAsked(asked)
      question = (await waiting).question
    } catch (error) {
      failed.abort()
      if (!interrupted.aborted) {
        await withdraw()
        throw error
      }
    }
    if (interrupted.aborted && question.state === 'open') await withdraw()
    if (await asking.deliver(question)) {
      link.delivered(asked.id, 'answer')
      await flush()
    }
  } finally {
    await stopWatching()
  }
}
