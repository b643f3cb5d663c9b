import { defaultSettings, limits, type Watched, type Watching } from '@beckon/contract'
import { and, eq, exists, inArray, isNull, type SQL, sql } from 'drizzle-orm'
import type { Context } from 'hono'
import type { Quotas } from '../../common/quotas.ts'
import { type Connection, type Row, statement, type Tx } from '../../db/index.ts'
import { topics } from '../../platform/announce.ts'
import type { TokenCaller } from '../../platform/caller.ts'
import type { Platform } from '../../platform/platform.ts'
import { Watch } from '../../platform/watch.ts'
import type { Questions } from '../questions/index.ts'
import { type Runs, runEndedTopic } from '../runs/index.ts'

/** The one request that a run holds: it keeps the run live, and returns when there is something new to hear. */
type WatchRun = (
  caller: TokenCaller,
  runId: string,
  watching: Watching,
  wait: { seconds: number; context: Context },
) => Promise<Watched>

function isNews(
  { remoteMode, sendsWords = false, control, notes, closed, changes }: Watched,
  { known }: Watching,
): boolean {
  if (changes?.some(({ id }) => !known.changes.includes(id))) return true
  // A note that has gone is news too, since the machine keeps its text and it may have been passed on.
  const otherNotes = notes.length !== known.notes.length || notes.some((id) => !known.notes.includes(id))
  const otherSettings = remoteMode !== known.remoteMode || sendsWords !== (known.sendsWords ?? sendsWords)
  return otherNotes || otherSettings || (control?.id ?? null) !== known.control || closed.length > 0
}

/** `cut` lists the open questions whose hooks were taken for gone. */
async function look(
  tx: Tx,
  caller: TokenCaller,
  runId: string,
  ids: string[],
): Promise<{ found: Watched; cut: string[] }> {
  const open = (await findQuestionStates(tx, caller.tokenId, ids)).filter(({ state }) => state === 'open')
  const closed = ids.filter((id) => !open.some((question) => question.id === id))
  const cut = open.flatMap(({ id, callState }) => (callState === 'cut' ? id : []))
  return { found: { ...(await findRunNews(tx, caller, runId)), closed }, cut }
}

type Parts = { quotas: Quotas; runs: Runs; questions: Questions }

export function createWatchRun(platform: Platform, { quotas, runs, questions }: Parts): WatchRun {
  const { db, router } = platform

  return async (caller, runId, watching, { seconds, context }) => {
    const { watcher } = watching
    const read = async (): Promise<Watched> =>
      (await db.read((tx) => look(tx, caller, runId, watching.questions))).found
    const release = quotas.hold(caller)
    const replaced = `watcher:${caller.tokenId}:${watcher?.id}`
    const watched = [topics.access(caller.userId), topics.remoteMode(caller.userId), topics.news(runId)]
    // Subscribed before the first read, so that nothing between the two is missed.
    const watch = new Watch(platform, {
      context,
      topics: [...watched, runEndedTopic(runId), ...watching.questions.map(topics.question)],
      seconds: Math.min(seconds, limits.pollSeconds),
    })
    const unsubscribe = watcher && db.wakeups.subscribe(replaced, (by) => Number(by) > watcher.sequence && watch.wake())
    try {
      const { heartbeatId, found } = watcher
        ? await db.write(async (tx) => {
            const heartbeatId = await runs.renew(tx, caller, runId, watcher.sequence, watching.run)
            // On PostgreSQL a wake-up is a NOTIFY, which is too costly for every renewal.
            if (!watcher.renews) tx.wake(replaced, String(watcher.sequence))
            const { found, cut } = await look(tx, caller, runId, watching.questions)
            if (heartbeatId) for (const id of cut) await questions.reconnect(tx, id)
            return { heartbeatId, found }
          })
        : { found: await read() }
      if (isNews(found, watching) && watch.ended !== 'disconnected') return found
      // Any wake-up ends the hold. If another holder ended the run, the caller's next request revives it.
      await watch.next()
      if (watch.ended === 'disconnected') {
        if (heartbeatId) await runs.disconnect(runId, heartbeatId)
        return found
      }
      // The credential may have been revoked meanwhile, by a command that wakes nobody.
      return (await Promise.all([read(), router.authenticate(context, ['token'])]))[0]
    } finally {
      unsubscribe?.()
      watch.close()
      release()
    }
  }
}

const slot = sql.placeholder

// Every waiting agent reads this twice a minute, so it is one statement.
const news = statement(({ orm, tables: { users, settings, runs, notes, changeRequests } }) =>
  orm
    .select({
      remoteMode: settings.value,
      sendsWords:
        sql`exists (select 1 from ${settings} words where words.user_id = ${users.id} and words.key = 'sendsWords' and words.value = 'true')`.mapWith(
          Boolean,
        ),
      control: runs.control,
      unreported: sql`${runs.id} is not null and ${runs.progress} is null`.mapWith(Boolean),
      noteId: notes.id,
      isAsked: exists(
        orm.select({ id: changeRequests.id }).from(changeRequests).where(eq(changeRequests.runId, runs.id)),
      ).mapWith(Boolean),
    })
    .from(users)
    .leftJoin(settings, and(eq(settings.userId, users.id), eq(settings.key, 'remoteMode')))
    .leftJoin(runs, and(eq(runs.id, slot('id')), eq(runs.tokenId, slot('tokenId'))))
    .leftJoin(notes, and(eq(notes.runId, runs.id), isNull(notes.receivedAt), isNull(notes.passedOnAt)))
    .where(eq(users.id, slot('userId')))
    .orderBy(notes.createdAt, notes.id)
    .limit(limits.pendingPerResult),
)

async function findRunNews(tx: Tx, { userId, tokenId }: TokenCaller, id: string): Promise<Omit<Watched, 'closed'>> {
  const rows = await tx.run(news, { id, userId, tokenId })
  const { remoteMode, sendsWords, control = null, unreported, isAsked } = rows[0] ?? {}
  return {
    remoteMode: remoteMode ? JSON.parse(remoteMode) : defaultSettings.remoteMode,
    sendsWords: sendsWords || undefined,
    control,
    forgotten: unreported || undefined,
    notes: rows.flatMap(({ noteId }) => noteId ?? []),
    changes: isAsked ? await findChangeRequests(tx, id) : undefined,
  }
}

async function findChangeRequests({ orm, tables: { changeRequests } }: Tx, run: string): Promise<Watched['changes']> {
  const { id, since, runId, machineId, reply } = changeRequests
  return orm
    .select({ id, since })
    .from(changeRequests)
    .where(and(eq(runId, run), isNull(machineId), isNull(reply)))
    .limit(limits.page)
}

function selectStates({ orm, tables: { questions } }: Connection, which: SQL) {
  return orm
    .select({ id: questions.id, state: questions.state, callState: questions.callState })
    .from(questions)
    .where(and(which, eq(questions.tokenId, slot('tokenId'))))
}

const oneState = statement((connection) => selectStates(connection, eq(connection.tables.questions.id, slot('id'))))

async function findQuestionStates(
  tx: Tx,
  tokenId: string,
  ids: string[],
): Promise<Pick<Row<'questions'>, 'id' | 'state' | 'callState'>[]> {
  if (ids.length === 0) return []
  if (ids.length === 1) return tx.run(oneState, { id: ids[0], tokenId })
  return selectStates(tx, inArray(tx.tables.questions.id, ids)).prepare().execute({ tokenId })
}
