import { limits, type Watched, type Watching } from '@beckon/contract'
import type { Context } from 'hono'
import type { Quotas } from '../../common/quotas.ts'
import type { Tx } from '../../db/index.ts'
import { topics } from '../../platform/announce.ts'
import type { TokenCaller } from '../../platform/caller.ts'
import type { Platform } from '../../platform/platform.ts'
import { Watch } from '../../platform/watch.ts'
import { findQuestion, viewQuestion } from '../questions/index.ts'
import { type Runs, runEndedTopic } from '../runs/index.ts'
import { findQuestionStates, findRunNews, hasOtherAnswer } from './watch-store.ts'

/** The one request that a run holds: it keeps the run live, and returns when there is something new to hear. */
export type WatchRun = (
  caller: TokenCaller,
  runId: string,
  watching: Watching,
  wait: { seconds: number; context: Context },
) => Promise<Watched>

function isNews({ remoteMode, control, notes, closed, missing }: Watched, { known }: Watching): boolean {
  const newNote = notes.some((id) => !known.notes.includes(id))
  const changed = remoteMode !== known.remoteMode || (control?.id ?? null) !== known.control
  return newNote || changed || closed.length + missing.length > 0
}

export function createWatchRun(platform: Platform, { quotas, runs }: { quotas: Quotas; runs: Runs }): WatchRun {
  const { db, clock, router } = platform

  async function look(
    tx: Tx,
    caller: TokenCaller,
    runId: string,
    ids: string[],
    justClosed?: string,
  ): Promise<Watched> {
    const states = await findQuestionStates(tx, caller.tokenId, ids)
    const missing = ids.filter((id) => !states.some((found) => found.id === id))
    // One at a time, since each can be megabytes.
    const closedId = states.find(({ state }) => state !== 'open')?.id ?? justClosed
    const closed = closedId && (await findQuestion(tx, caller, closedId))
    // Read after the question, so that a note which was sent before its answer is not missed.
    const { run, ...news } = await findRunNews(tx, caller, runId)
    if (!closed) return { ...news, missing, closed: [], nothingElse: false }
    const nothingElse = news.notes.length === 0 && !(await hasOtherAnswer(tx, runId, closed.id))
    return { ...news, missing, closed: [await viewQuestion(tx, caller, closed, clock.now(), run)], nothingElse }
  }

  return async (caller, runId, watching, { seconds, context }) => {
    const release = quotas.hold(caller)
    const replaced = `watcher:${caller.tokenId}:${watching.watcher.id}`
    const watched = [topics.access(caller.userId), topics.remoteMode(caller.userId), topics.news(runId)]
    // Subscribed before the first read, so that nothing between the two is missed.
    const watch = new Watch(platform, {
      context,
      topics: [...watched, runEndedTopic(runId), ...watching.questions.map(topics.question)],
      seconds: Math.min(seconds, limits.pollSeconds),
    })
    const { sequence, renews } = watching.watcher
    let justClosed: string | undefined
    const subscriptions = [
      db.wakeups.subscribe(replaced, (by) => Number(by) > sequence && watch.wake()),
      // So a question that the run asks meanwhile needs no new watch. If this is lost, the next one names it.
      db.wakeups.subscribe(topics.closedIn(runId), (id) => {
        justClosed ??= id
        watch.wake()
      }),
    ]
    try {
      const { heartbeatId, found } = await db.write(async (tx) => {
        const heartbeatId = await runs.renew(tx, caller, runId, { first: watching.run, sequence })
        // On PostgreSQL a wake-up is a NOTIFY, which is too costly for every renewal.
        if (!renews) tx.wake(replaced, String(sequence))
        return { heartbeatId, found: await look(tx, caller, runId, watching.questions) }
      })
      if (isNews(found, watching) && watch.ended !== 'disconnected') return found
      // Any wake-up ends the hold. If another holder ended the run, the caller's next request revives it.
      await watch.next()
      if (watch.ended === 'disconnected') {
        if (heartbeatId) await runs.end(caller, runId, heartbeatId)
        return found
      }
      // The credential may have been revoked meanwhile, by a command that wakes nobody.
      const reading = db.read((tx) => look(tx, caller, runId, watching.questions, justClosed))
      return (await Promise.all([reading, router.authenticate(context, ['token'])]))[0]
    } finally {
      for (const unsubscribe of subscriptions) unsubscribe()
      watch.close()
      release()
    }
  }
}
