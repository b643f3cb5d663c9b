import { and, desc, eq, gt, inArray, isNotNull, isNull, lte, sql } from 'drizzle-orm'
import { placeholders, type Row, statement, type Tx } from '../../db/index.ts'
import type { Caller } from '../../platform/caller.ts'
import { notFound } from '../../platform/errors.ts'

type RunRow = Row<'runs'>

const slot = sql.placeholder

export type Liveness = Pick<RunRow, 'id' | 'aliveUntil'>

export const isLive = (run: Liveness, now: number): boolean => run.aliveUntil !== null && run.aliveUntil > now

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
      setWhere: sql`${runs.tokenId} = excluded.token_id and ${runs.aliveUntil} is not null`,
    })
    .returning(),
)

/** Undefined if the run has ended, or the id is that of another token's run. */
export async function upsertRun(tx: Tx, run: RunRow): Promise<RunRow | undefined> {
  return (await tx.run(upsert, run))[0]
}

const revive = statement(({ orm, tables: { runs } }) =>
  orm
    .update(runs)
    .set({ ...placeholders(runs, ['aliveUntil']), heartbeatId: null })
    .where(and(eq(runs.id, slot('id')), eq(runs.tokenId, slot('tokenId')), isNull(runs.aliveUntil)))
    .returning(),
)

/** The run, if it had counted as ended. */
export async function reviveRun(tx: Tx, tokenId: string, id: string, aliveUntil: number): Promise<RunRow | undefined> {
  return (await tx.run(revive, { id, tokenId, aliveUntil }))[0]
}

const renew = statement(({ orm, tables: { runs } }) =>
  orm
    .update(runs)
    .set(placeholders(runs, ['aliveUntil', 'heartbeatId']))
    .where(and(eq(runs.id, slot('id')), eq(runs.tokenId, slot('tokenId')), isNotNull(runs.aliveUntil)))
    .returning({ id: runs.id }),
)

/** False if the run has ended, or has not started. */
export async function renewRun(
  tx: Tx,
  run: Pick<RunRow, 'id' | 'tokenId' | 'aliveUntil' | 'heartbeatId'>,
): Promise<boolean> {
  return (await tx.run(renew, run)).length > 0
}

export async function endRun(
  { orm, tables: { runs } }: Tx,
  tokenId: string,
  id: string,
  heartbeatId?: string,
): Promise<RunRow | undefined> {
  const latest = heartbeatId ? eq(runs.heartbeatId, heartbeatId) : undefined
  const [run] = await orm
    .update(runs)
    .set({ aliveUntil: null })
    .where(and(eq(runs.id, id), eq(runs.tokenId, tokenId), isNotNull(runs.aliveUntil), latest))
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
    .set({ aliveUntil: now, progress: null, control: null })
    .where(and(eq(runs.userId, userId), tokenId ? eq(runs.tokenId, tokenId) : undefined, gt(runs.aliveUntil, now)))
}

const endLapsed = statement(({ orm, tables: { runs } }) => {
  const lapsed = lte(runs.aliveUntil, slot('now'))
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
export async function findRun(tx: Tx, caller: Caller, id: string): Promise<RunRow | undefined> {
  const [run] = await tx.run(runById, { id })
  return (caller.kind === 'token' ? run?.tokenId === caller.tokenId : run?.userId === caller.userId) ? run : undefined
}

export async function requireRun(tx: Tx, caller: Caller, id: string): Promise<RunRow> {
  const run = await findRun(tx, caller, id)
  if (!run) throw notFound('run')
  return run
}

export async function liveRunIds(tx: Tx, ids: string[], now: number, known?: Liveness): Promise<Set<string>> {
  const { runs } = tx.tables
  if (ids.every((id) => id === known?.id)) return new Set(known && isLive(known, now) ? ids : [])
  const rows = await (ids.length === 1
    ? tx.run(runById, { id: ids[0] })
    : tx.orm.select().from(runs).where(inArray(runs.id, ids)))
  return new Set(rows.filter((run) => isLive(run, now)).map((run) => run.id))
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
