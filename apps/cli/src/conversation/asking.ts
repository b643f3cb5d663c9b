import { randomUUID } from 'node:crypto'
import type { Client, RequestOptions, WaitOptions } from '@beckon/client'
import type { Question, RouteInput } from '@beckon/contract'
import type { Conversation } from './conversation.ts'

type Asking = {
  conversation: Conversation
  /** How long each question lives, and is waited for. */
  seconds: number
  interrupted: AbortSignal
  requests: { ask: RequestOptions; wait: WaitOptions; withdraw: RequestOptions }
  /** Runs as the wait begins. If it throws, the question is withdrawn. */
  onAsked(question: Question): Promise<void>
  /** Hands over the outcomes, and gives those whose answers it used. One is still open if its wait was cut short. */
  deliver(questions: Question[]): Promise<Question[]>
}

/** Asks each question in turn for as long as the person replies, then reports the answers that were delivered. */
export async function askInTurn(
  client: Client,
  contents: RouteInput<'POST /questions'>['body'][],
  asking: Asking,
): Promise<void> {
  const { conversation, seconds, interrupted, requests } = asking
  const run = await conversation.describe()
  // An interrupt lets the attempt under way finish, so that a question that was stored can be withdrawn.
  const onRetry: RequestOptions['onRetry'] = (error) => {
    interrupted.throwIfAborted()
    requests.ask.onRetry?.(error)
  }
  const questions: Question[] = []
  let stepDown: (() => Promise<void>) | undefined
  try {
    for (const content of contents) {
      interrupted.throwIfAborted()
      const call = { id: randomUUID(), waitSeconds: seconds }
      const input = { body: { ...content, lifeSeconds: seconds, run, call }, idempotencyKey: call.id }
      const asked = await client.call('POST /questions', input, { ...requests.ask, onRetry })
      conversation.introduce()
      stepDown ??= conversation.keep({ lasting: false })
      questions.push(await waitOrWithdraw(client, asked, asking))
      if (questions.at(-1)?.answer?.kind !== 'reply') break
    }
    for (const { id } of await asking.deliver(questions)) {
      // The answer is delivered, so a failure to say so must not change the outcome.
      await client.call('POST /questions/:id/received', { params: { id } }, { timeoutSeconds: 3 }).catch(() => {})
    }
  } finally {
    await stepDown?.()
  }
}

async function waitOrWithdraw(client: Client, asked: Question, asking: Asking): Promise<Question> {
  const { seconds, interrupted, requests } = asking
  const { id } = asked
  const late = new AbortController()
  const signal = AbortSignal.any([interrupted, late.signal])
  const endsAt = client.clock.now() + seconds * 1000
  // One timer cannot span the longest timeout.
  const timer = setInterval(() => client.clock.now() >= endsAt && late.abort(), 200)
  try {
    const waiting = asking.conversation.wait(asked, { ...requests.wait, signal })
    // Its failure is taken up below.
    waiting.catch(() => {})
    await asking.onAsked(asked)
    return await waiting
  } catch (error) {
    // When the time is up, the relay expires the question itself.
    if (interrupted.aborted || !late.signal.aborted) {
      await client.call('POST /questions/:id/withdraw', { params: { id } }, requests.withdraw).catch(() => {})
    }
    if (!signal.aborted) throw error
    return asked
  } finally {
    clearInterval(timer)
    late.abort()
  }
}
