import { limits, type Question } from '@beckon/contract'
import type { Context } from 'hono'
import type { Quotas } from '../../common/quotas.ts'
import type { Tx } from '../../db/index.ts'
import { topics } from '../../platform/announce.ts'
import type { Caller } from '../../platform/caller.ts'
import type { Platform } from '../../platform/platform.ts'
import { Watch } from '../../platform/watch.ts'
import { isOpenTo } from './calls.ts'
import { requireQuestion, viewQuestion } from './view.ts'

/** Gives the question as soon as it is not open, or the wait ends. Our own programs wait on their run's watch instead. */
export type Poll = (caller: Caller, id: string, seconds: number, context: Context) => Promise<Question>

export function createPoll(platform: Platform, quotas: Quotas): Poll {
  const { db, clock, router } = platform
  const view = async (tx: Tx, caller: Caller, id: string): Promise<Question> =>
    viewQuestion(tx, caller, await requireQuestion(tx, caller, id), clock.now())

  return async (caller, id, seconds, context) => {
    if (seconds === 0) return db.read((tx) => view(tx, caller, id))
    const release = quotas.hold(caller)
    // Subscribed before the first read, so that an answer between the two is not missed.
    const watched = [topics.question(id), topics.access(caller.userId)]
    const watch = new Watch(platform, { context, topics: watched, seconds: Math.min(seconds, limits.pollSeconds) })
    // An open question can be megabytes, so it is not loaded only to be held.
    const look = (): Promise<Question | undefined> =>
      db.read(async (tx) => (!watch.ended && (await isOpenTo(tx, caller, id)) ? undefined : view(tx, caller, id)))
    try {
      let reply = await look()
      while (!reply) {
        await watch.next()
        // The credential may have been revoked meanwhile, by a command that wakes nobody.
        reply = (await Promise.all([look(), router.authenticate(context, [caller.kind])]))[0]
      }
      return reply
    } finally {
      watch.close()
      release()
    }
  }
}
