import { setImmediate } from 'node:timers/promises'
import { limits, type Question } from '@beckon/contract'
import type { Context } from 'hono'
import pLimit, { type LimitFunction } from 'p-limit'
import type { Quotas } from '../../common/quotas.ts'
import type { Tx } from '../../db/index.ts'
import { topics } from '../../platform/announce.ts'
import type { Caller, UserCaller } from '../../platform/caller.ts'
import type { Platform } from '../../platform/platform.ts'
import { Watch } from '../../platform/watch.ts'
import { isOpenTo } from './calls.ts'
import type { QuestionFilter } from './list-store.ts'
import { findSmallQuestion } from './store.ts'
import { pageOfQuestions, requireQuestion, viewQuestion } from './view.ts'

export type Reading = {
  page(caller: UserCaller, filter: QuestionFilter): ReturnType<typeof pageOfQuestions>
  /** Gives the question as soon as it is not open, or the wait ends. Our own programs wait on their run's watch. */
  poll(caller: Caller, id: string, seconds: number, context: Context): Promise<Question>
}

/** Long enough for a short request to make all of its queries. */
const restMs = 5

export function createReading(platform: Platform, quotas: Quotas): Reading {
  const { db, clock, router } = platform
  const queues = new Map<string, LimitFunction>()

  /**
   * For a read that may be megabytes. A user's go one at a time, so that a burst of them does not fill the database's
   * queue. Their agents have a queue of their own, and cannot hold up their inbox.
   */
  async function readInTurn<Result>({ kind, userId }: Caller, work: (tx: Tx) => Promise<Result>): Promise<Result> {
    const key = `${kind}:${userId}`
    const follows = queues.has(key)
    const queue = queues.get(key) ?? pLimit(1)
    queues.set(key, queue)
    return queue(async () => {
      if (follows) await rest()
      return db.read(work).finally(() => {
        if (queue.pendingCount === 0) queues.delete(key)
      })
    })
  }

  async function rest(): Promise<void> {
    // Writing the previous reply would otherwise use up the time.
    await setImmediate()
    await new Promise<void>((resolve) => clock.after(restMs, resolve))
  }

  async function viewIfSmall(tx: Tx, caller: Caller, id: string): Promise<Question | undefined> {
    const row = await findSmallQuestion(tx, caller, id)
    return row && viewQuestion(tx, caller, row, clock.now())
  }

  const viewInTurn = (caller: Caller, id: string): Promise<Question> =>
    readInTurn(caller, async (tx) => viewQuestion(tx, caller, await requireQuestion(tx, caller, id), clock.now()))

  /** An open question can be megabytes, so it is not loaded only to be held. */
  const look = async (caller: Caller, id: string, watch: Watch): Promise<Question | 'open'> =>
    (await db.read(async (tx) =>
      !watch.ended && (await isOpenTo(tx, caller, id)) ? 'open' : viewIfSmall(tx, caller, id),
    )) ?? viewInTurn(caller, id)

  /** After a wake-up the question has nearly always closed, so a small one is loaded at once. */
  async function lookAgain(caller: Caller, id: string, watch: Watch): Promise<Question | 'open'> {
    const small = await db.read((tx) => viewIfSmall(tx, caller, id))
    if (!small) return look(caller, id, watch)
    return small.state === 'open' && !watch.ended ? 'open' : small
  }

  return {
    page: (caller, filter) => readInTurn(caller, (tx) => pageOfQuestions(tx, caller, filter, clock.now())),

    async poll(caller, id, seconds, context) {
      if (seconds === 0) return (await db.read((tx) => viewIfSmall(tx, caller, id))) ?? viewInTurn(caller, id)
      const release = quotas.hold(caller)
      // Subscribed before the first read, so that an answer between the two is not missed.
      const watched = [topics.question(id), topics.access(caller.userId)]
      const watch = new Watch(platform, { context, topics: watched, seconds: Math.min(seconds, limits.pollSeconds) })
      try {
        let reply = await look(caller, id, watch)
        while (reply === 'open') {
          await watch.next()
          // The credential may have been revoked meanwhile, by a command that wakes nobody.
          reply = (await Promise.all([lookAgain(caller, id, watch), router.authenticate(context, [caller.kind])]))[0]
        }
        return reply
      } finally {
        watch.close()
        release()
      }
    },
  }
}
