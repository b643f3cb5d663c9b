import type { Step } from '@beckon/contract'
import { and, eq, inArray, isNotNull, lt, lte, sql } from 'drizzle-orm'
import { type Row, statement, type Tx } from '../../db/index.ts'

type Status = Pick<Row<'runs'>, 'progress' | 'control'>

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

export async function forgetSteering({ orm, tables: { runs, steps } }: Tx, userId: string): Promise<void> {
  const watched = and(eq(runs.userId, userId), isNotNull(runs.progress))
  await orm.delete(steps).where(inArray(steps.runId, orm.select({ id: runs.id }).from(runs).where(watched)))
  await orm.update(runs).set({ progress: null, lostAt: null }).where(watched)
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

/** The runs that ended in mid-turn and have not come back. Each is given once. */
export function takeLostRuns(tx: Tx, now: number, limit: number): PromiseLike<Row<'runs'>[]> {
  return tx.run(takeLost, { now, limit })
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
