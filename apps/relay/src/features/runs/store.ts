import type { Run, Step } from '@beckon/contract'
import { and, desc, eq, gt, inArray, isNotNull, isNull, lt, lte, notExists, or, type SQL, sql } from 'drizzle-orm'
import { deleteSome, type OldRows, placeholders, type Row, statement, type Tables, type Tx } from '../../db/index.ts'
import type { Caller, ChatCaller } from '../../platform/caller.ts'
import { notFound } from '../../platform/errors.ts'
import { isMidTurn, type Status } from './status.ts'

type RunRow = Row<'runs'>

const slot = sql.placeholder

export type Liveness = Pick<RunRow, 'id' | 'aliveUntil' | 'heartbeatId' | 'offlineAt'>

export type Reach = 'online' | 'offline' | 'ended'

/** A run that a watch kept live goes offline when its time is up. Any other run ends then. */
export function reachOf({ aliveUntil, heartbeatId, offlineAt }: Liveness, now: number): Reach {
  if (aliveUntil === null) return 'ended'
  if (aliveUntil <= now) return heartbeatId === null ? 'ended' : 'offline'
  return offlineAt === null ? 'online' : 'offline'
}

export const isLive = (run: Liveness, now: number): boolean => reachOf(run, now) !== 'ended'

const isOnline = (runs: Tables['runs']): SQL | undefined => and(isNotNull(runs.aliveUntil), isNull(runs.offlineAt))

const upsert = statement(({ orm, tables: { runs } }) =>
  orm
    .insert(runs)
    .values(placeholders(runs))
    .onConflictDoUpdate({
      target: runs.id,
      set: {
        activeAt: sql`excluded.active_at`,
        context: sql`excluded.context`,
        aliveUntil: sql`case when ${runs.aliveUntil} > excluded.alive_until then ${runs.aliveUntil} else excluded.alive_until end`,
      },
      setWhere: sql`${runs.tokenId} = excluded.token_id and ${isOnline(runs)}`,
    })
    .returning(),
)

/** Undefined if the run has ended or is offline, or the id is that of another token's run. */
export async function upsertRun(tx: Tx, run: RunRow): Promise<RunRow | undefined> {
  return (await tx.run(upsert, run))[0]
}

const revive = statement(({ orm, tables: { runs } }) =>
  orm
    .update(runs)
    .set({
      ...placeholders(runs, ['aliveUntil']),
      // One that was only offline goes offline again if it falls silent. One that had ended may have had only a late hook.
      heartbeatId: sql`case when ${runs.aliveUntil} is not null then ${slot('heartbeatId')} end`,
      offlineAt: null,
    })
    .where(
      and(
        eq(runs.id, slot('id')),
        eq(runs.tokenId, slot('tokenId')),
        sql`not ${isOnline(runs)}`,
        or(isNull(runs.heartbeatId), lt(runs.heartbeatId, slot('heartbeatId'))),
      ),
    )
    .returning(),
)

export type Renewal = Pick<RunRow, 'id' | 'tokenId' | 'aliveUntil' | 'heartbeatId'>

/** The run, if it had counted as ended or offline, and the heartbeat is later than its end. */
export async function reviveRun(tx: Tx, run: Renewal): Promise<RunRow | undefined> {
  return (await tx.run(revive, run))[0]
}

const renew = statement(({ orm, tables: { runs } }) =>
  orm
    .update(runs)
    .set(placeholders(runs, ['aliveUntil', 'heartbeatId']))
    .where(and(eq(runs.id, slot('id')), eq(runs.tokenId, slot('tokenId')), isOnline(runs)))
    .returning({ id: runs.id }),
)

/** False if the run has ended, is offline, or has not started. */
export async function renewRun(tx: Tx, run: Renewal): Promise<boolean> {
  return (await tx.run(renew, run)).length > 0
}

/** False if the token has no such run. */
export async function setHeartbeat(
  { orm, tables: { runs } }: Tx,
  { id, tokenId, heartbeatId }: Omit<Renewal, 'aliveUntil'>,
): Promise<boolean> {
  const own = and(eq(runs.id, id), eq(runs.tokenId, tokenId))
  return (await orm.update(runs).set({ heartbeatId }).where(own).returning({ id: runs.id })).length > 0
}

/** Undefined if it had ended already. */
export async function endRun({ orm, tables: { runs } }: Tx, id: string): Promise<RunRow | undefined> {
  const [run] = await orm
    .update(runs)
    .set({ aliveUntil: null, offlineAt: null })
    .where(and(eq(runs.id, id), isNotNull(runs.aliveUntil)))
    .returning()
  return run
}

export type Offline = { offlineAt: number; aliveUntil: number }

/** Undefined if the run has ended, or a later heartbeat has come. */
export async function markOffline(
  { orm, tables: { runs } }: Tx,
  { id, heartbeatId, ...offline }: Offline & { id: string; heartbeatId: string },
): Promise<RunRow | undefined> {
  const [run] = await orm
    .update(runs)
    .set({ ...offline, heartbeatId: null })
    .where(and(eq(runs.id, id), eq(runs.heartbeatId, heartbeatId), isNotNull(runs.aliveUntil)))
    .returning()
  return run
}

/** Makes a user's runs, or one token's, count as ended at once. The job that ends silent runs does the rest. */
export async function lapseRuns(
  { orm, tables: { runs } }: Tx,
  { userId, tokenId, now }: { userId: string; tokenId?: string; now: number },
): Promise<void> {
  await orm
    .update(runs)
    .set({ aliveUntil: now, heartbeatId: null, progress: null, control: null })
    .where(and(eq(runs.userId, userId), tokenId ? eq(runs.tokenId, tokenId) : undefined, gt(runs.aliveUntil, now)))
}

const markLapsed = statement(({ orm, tables: { runs } }) => {
  const lapsed = and(lte(runs.aliveUntil, slot('offlineAt')), isNotNull(runs.heartbeatId))
  const batch = orm.select({ id: runs.id }).from(runs).where(lapsed).limit(slot('limit'))
  return orm
    .update(runs)
    .set({ ...placeholders(runs, ['aliveUntil', 'offlineAt']), heartbeatId: null })
    .where(and(inArray(runs.id, batch), lapsed))
    .returning()
})

export function markLapsedOffline(tx: Tx, offline: Offline, limit: number): PromiseLike<RunRow[]> {
  return tx.run(markLapsed, { ...offline, limit })
}

const endLapsed = statement(({ orm, tables: { runs } }) => {
  const lapsed = and(lte(runs.aliveUntil, slot('now')), isNull(runs.heartbeatId))
  const batch = orm.select({ id: runs.id }).from(runs).where(lapsed).limit(slot('limit'))
  return orm
    .update(runs)
    .set({ aliveUntil: null })
    .where(and(inArray(runs.id, batch), lapsed))
    .returning()
})

export function endLapsedRuns(tx: Tx, now: number, limit: number): PromiseLike<RunRow[]> {
  return tx.run(endLapsed, { now, limit })
}

const runById = statement(({ orm, tables: { runs } }) =>
  orm
    .select()
    .from(runs)
    .where(eq(runs.id, slot('id'))),
)

/** A run is its token's and its user's. Nobody else sees it, whatever its questions were routed to. */
export async function findRun(tx: Tx, caller: Caller | ChatCaller, id: string): Promise<RunRow | undefined> {
  const [run] = await tx.run(runById, { id })
  return (caller.kind === 'token' ? run?.tokenId === caller.tokenId : run?.userId === caller.userId) ? run : undefined
}

export async function requireRun(tx: Tx, caller: Caller | ChatCaller, id: string): Promise<RunRow> {
  const run = await findRun(tx, caller, id)
  if (!run) throw notFound('run')
  return run
}

/** Those of these runs that have not ended, by id. */
export async function findLiveRuns(tx: Tx, ids: string[], now: number, known?: Liveness): Promise<Map<string, Reach>> {
  const { runs } = tx.tables
  const live = (rows: Liveness[]): Map<string, Reach> =>
    new Map(rows.filter((run) => isLive(run, now)).map((run) => [run.id, reachOf(run, now)]))
  if (ids.every((id) => id === known?.id)) return live(known ? [known] : [])
  const rows = await (ids.length === 1
    ? tx.run(runById, { id: ids[0] })
    : tx.orm.select().from(runs).where(inArray(runs.id, ids)))
  return live(rows)
}

/** The latest runs, and any older ones that are still live. */
export async function listRuns({ orm, tables: { runs } }: Tx, userId: string, limit: number): Promise<RunRow[]> {
  const mine = eq(runs.userId, userId)
  const latest = await orm.select().from(runs).where(mine).orderBy(desc(runs.activeAt)).limit(limit)
  if (latest.length < limit) return latest
  const live = await orm
    .select()
    .from(runs)
    .where(and(mine, gt(runs.aliveUntil, 0)))
    .orderBy(desc(runs.activeAt))
    .limit(limit * 5)
  return [...new Map([...latest, ...live].map((run) => [run.id, run])).values()]
}

export async function setLastUpdate({ orm, tables: { runs } }: Tx, id: string, lastUpdate: string): Promise<void> {
  await orm.update(runs).set({ lastUpdate }).where(eq(runs.id, id))
}

export async function clearLastUpdates({ orm, tables: { runs } }: Tx, ids: string[]): Promise<void> {
  await orm.update(runs).set({ lastUpdate: null }).where(inArray(runs.id, ids))
}

export type Sweep = { userId: string; now: number; limit: number }

/** How many rows went, and the ids of the attachments that they held. */
export type Swept = { count: number; attachmentIds: string[] }

export const hasEnded = (runs: Tables['runs'], now: number): SQL | undefined =>
  or(isNull(runs.aliveUntil), and(lte(runs.aliveUntil, now), isNull(runs.heartbeatId)))

/** Deletes some of a user's runs that have ended, and have no question or update left. */
export async function deleteEmptyRuns({ orm, tables }: Tx, { userId, now, limit }: Sweep): Promise<Swept> {
  const { runs, questions, updates, attachmentUses: uses } = tables
  const itsQuestions = orm.select({ id: questions.id }).from(questions).where(eq(questions.runId, runs.id))
  const itsUpdates = orm.select({ id: updates.id }).from(updates).where(eq(updates.runId, runs.id))
  const empty = and(eq(runs.userId, userId), hasEnded(runs, now), notExists(itsQuestions), notExists(itsUpdates))
  const ids = (await orm.select({ id: runs.id }).from(runs).where(empty).limit(limit)).map(({ id }) => id)
  const held = await orm.selectDistinct({ id: uses.attachmentId }).from(uses).where(inArray(uses.runId, ids))
  await orm.delete(runs).where(and(inArray(runs.id, ids), empty))
  return { count: ids.length, attachmentIds: held.map(({ id }) => id) }
}

export function pruneRuns(tx: Tx, { before, limit }: OldRows): Promise<number> {
  const { runs, questions } = tx.tables
  const itsQuestions = tx.orm.select({ id: questions.id }).from(questions).where(eq(questions.runId, runs.id))
  const ended = or(isNull(runs.aliveUntil), lt(runs.aliveUntil, before))
  return deleteSome(tx, runs, limit, lt(runs.activeAt, before), ended, notExists(itsQuestions))
}

export async function storeStatus({ orm, tables: { runs } }: Tx, id: string, status: Status): Promise<void> {
  await orm.update(runs).set({ progress: status.progress, control: status.control }).where(eq(runs.id, id))
}

export async function findSteps({ orm, tables: { steps } }: Tx, runId: string): Promise<Step[]> {
  const [row] = await orm.select({ lines: steps.lines }).from(steps).where(eq(steps.runId, runId))
  return row?.lines ?? []
}

export async function storeSteps({ orm, tables: { steps } }: Tx, row: Row<'steps'>): Promise<void> {
  await orm.insert(steps).values(row).onConflictDoUpdate({ target: steps.runId, set: row })
}

export async function deleteStepsBefore({ orm, tables: { steps } }: Tx, time: number, limit: number): Promise<number> {
  const old = orm.select({ runId: steps.runId }).from(steps).where(lt(steps.updatedAt, time)).limit(limit)
  return (await orm.delete(steps).where(inArray(steps.runId, old)).returning({ runId: steps.runId })).length
}

/** No machine will report a death again, so that stays, without the task or the step. */
export async function forgetSteering(tx: Tx, userId: string): Promise<void> {
  const { orm, tables } = tx
  const { runs, steps } = tables
  const watched = and(eq(runs.userId, userId), isNotNull(runs.progress))
  await orm.delete(steps).where(inArray(steps.runId, orm.select({ id: runs.id }).from(runs).where(watched)))
  const ended = await orm
    .select()
    .from(runs)
    .where(and(watched, isNull(runs.aliveUntil)))
  await orm.update(runs).set({ progress: null, lostAt: null }).where(watched)
  for (const { id, progress, control } of ended.filter(isMidTurn)) {
    await storeStatus(tx, id, {
      progress: progress && { ...progress, title: null, task: null, activity: null },
      control,
    })
  }
}

export function findControlled({ orm, tables: { runs } }: Tx, userId: string): PromiseLike<Row<'runs'>[]> {
  return orm
    .select()
    .from(runs)
    .where(and(eq(runs.userId, userId), isNotNull(runs.control)))
}

export async function setLostAt({ orm, tables: { runs } }: Tx, id: string, lostAt: number | null): Promise<void> {
  await orm.update(runs).set({ lostAt }).where(eq(runs.id, id))
}

const takeLost = statement(({ orm, tables: { runs } }) => {
  const due = lte(runs.lostAt, sql.placeholder('now'))
  const batch = orm.select({ id: runs.id }).from(runs).where(due).limit(sql.placeholder('limit'))
  return orm
    .update(runs)
    .set({ lostAt: null })
    .where(and(inArray(runs.id, batch), due))
    .returning()
})

/** The runs that ended or went offline in mid-turn, and have not come back. Each is given once. */
export function takeLostRuns(tx: Tx, now: number, limit: number): PromiseLike<Row<'runs'>[]> {
  return tx.run(takeLost, { now, limit })
}

/** The latest stall that waits in the inbox, for each of these runs that has one. */
export async function waitingStalls(
  { orm, tables: { updates } }: Tx,
  runIds: string[],
): Promise<Map<string, Run['waiting']>> {
  const rows = await orm
    .select({ runId: updates.runId, kind: updates.stall, at: updates.createdAt })
    .from(updates)
    .where(and(inArray(updates.runId, runIds), isNotNull(updates.inbox), eq(updates.inbox, 'waiting')))
    .orderBy(updates.createdAt)
  return new Map(rows.map(({ runId, kind, at }) => [runId, kind && { kind, at }]))
}

/** Those of the user's runs that have a call waiting on an open question. */
export async function askingRunIds({ orm, tables: { questions } }: Tx, userId: string): Promise<Set<string | null>> {
  const rows = await orm
    .selectDistinct({ runId: questions.runId })
    .from(questions)
    .where(
      and(
        eq(questions.ownerId, userId),
        sql`${questions.state} = 'open'`,
        inArray(questions.callState, ['waiting', 'between_calls']),
      ),
    )
  return new Set(rows.map(({ runId }) => runId))
}
