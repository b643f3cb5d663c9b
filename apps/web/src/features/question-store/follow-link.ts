import { failedWith } from '../../app/index.ts'
import type { QuestionStore } from './store.ts'

const legSeconds = 10
const receiptPollMs = 1000
const longestPauseMs = 15_000

/** An answer link has no event stream, so its question is long-polled, and then polled until the agent has the answer. */
export async function followLink({ cache, retry }: QuestionStore, id: string): Promise<void> {
  let pause = receiptPollMs
  await cache.load(id)
  for (;;) {
    const question = cache.questions.peek().get(id)
    const failure = cache.failures.peek().get(id)
    if (failedWith(failure, 'invalid_link', 'link_turned_off', 'not_found', 'forbidden')) return
    if (!failure && question?.state === 'open') {
      pause = receiptPollMs
      retry()
      await cache.load(id, legSeconds)
      continue
    }
    if (!failure && (!question?.answer || question.answer.receivedAt)) return
    await new Promise((resolve) => setTimeout(resolve, pause))
    pause = Math.min(pause * 1.3, longestPauseMs)
    await cache.load(id)
  }
}
