import { limits, type PolledQuestion, type PollQuery } from '@beckon/contract'
import type { Context } from 'hono'
import type { Quotas } from '../../common/quotas.ts'
import type { Tx } from '../../db/index.ts'
import { topics } from '../../platform/announce.ts'
import type { Caller } from '../../platform/caller.ts'
import type { Platform } from '../../platform/platform.ts'
import { Watch } from '../../platform/watch.ts'
import { findNews } from '../runs/index.ts'
import { findOpenCall, type OpenCall } from './call-store.ts'
import type { Calls } from './calls.ts'
import { isHookCall } from './presence.ts'
import { requireQuestion, viewQuestion } from './view.ts'

/** Gives the question as soon as it is not open, the caller's run has news, or the wait ends. */
export type Poll = (caller: Caller, id: string, query: PollQuery, context: Context) => Promise<PolledQuestion>

/** Either the reply, or the call that goes on waiting. */
type Found = { reply: PolledQuestion } | { call: OpenCall }

export function createPoll(platform: Platform, { quotas, calls }: { quotas: Quotas; calls: Calls }): Poll {
  const { db, clock, router } = platform
  const view = async (tx: Tx, caller: Caller, id: string) =>
    viewQuestion(tx, caller, await requireQuestion(tx, caller, id), clock.now())

  async function look(tx: Tx, caller: Caller, id: string, { run, known = '' }: PollQuery): Promise<Found> {
    // An open question can be megabytes, so it is not loaded only to be held.
    const call = await findOpenCall(tx, caller, id)
    if (!call) return { reply: await view(tx, caller, id) }
    const news = caller.kind === 'token' && run && (await findNews(tx, caller.tokenId, run, known.split(',')))
    return news ? { reply: { ...(await view(tx, caller, id)), news } } : { call }
  }

  async function readAfterWaking(caller: Caller, id: string, query: PollQuery, context: Context, last: boolean) {
    const read = async (tx: Tx): Promise<Found> => {
      const question = await view(tx, caller, id)
      return last || question.state !== 'open' ? { reply: question } : look(tx, caller, id, query)
    }
    // The credential may have been revoked meanwhile, by a command that wakes nobody.
    const [found] = await Promise.all([db.read(read), router.authenticate(context, [caller.kind])])
    return found
  }

  return async (caller, id, query, context) => {
    if (query.wait === 0) return db.read((tx) => view(tx, caller, id))
    const release = quotas.hold(caller)
    // Subscribed before the first read, so that an answer between the two is not missed.
    const watched = [topics.question(id), topics.access(caller.userId), ...(query.run ? [topics.news(query.run)] : [])]
    const watch = new Watch(platform, { context, topics: watched, seconds: Math.min(query.wait, limits.pollSeconds) })
    try {
      let found = await db.read((tx) => look(tx, caller, id, query))
      while ('call' in found) {
        const isHook = caller.kind === 'token' && isHookCall(found.call)
        if (isHook && found.call.callState === 'cut') await calls.setConnected(id, true)
        await watch.next()
        if (isHook && watch.ended === 'disconnected') await calls.setConnected(id, false)
        found = await readAfterWaking(caller, id, query, context, watch.ended !== undefined)
      }
      return found.reply
    } finally {
      watch.close()
      release()
    }
  }
}
