import { and, eq, inArray, isNotNull, isNull, lte, notExists, or, type SQL } from 'drizzle-orm'
import type { Tables, Tx } from '../../db/index.ts'

export type Sweep = { userId: string; now: number; limit: number }

/** How many rows went, and the ids of the attachments that they held. */
export type Swept = { count: number; attachmentIds: string[] }

const hasEnded = (runs: Tables['runs'], now: number): SQL | undefined =>
  or(isNull(runs.aliveUntil), lte(runs.aliveUntil, now))

/** Deletes some of a user's updates or notes, but no note that a live run can still receive. */
export function deleteEntries(name: 'updates' | 'notes'): (tx: Tx, sweep: Sweep) => Promise<Swept> {
  return async ({ orm, tables }, { userId, now, limit }) => {
    const { runs, updates, notes, attachmentUses: uses, [name]: table } = tables
    const settled = name === 'notes' ? or(isNotNull(notes.receivedAt), hasEnded(runs, now)) : undefined
    const some = orm
      .select({ id: table.id })
      .from(table)
      .innerJoin(runs, eq(runs.id, table.runId))
      .where(and(eq(runs.userId, userId), settled))
      .limit(limit)
    const held = { runId: table.runId, attachments: table.attachments }
    const rows =
      name === 'notes'
        ? await orm.delete(notes).where(inArray(notes.id, some)).returning(held)
        : await orm.delete(updates).where(inArray(updates.id, some)).returning(held)
    const runIds = rows.map(({ runId }) => runId)
    const attachmentIds = rows.flatMap(({ attachments }) => attachments.map(({ id }) => id))
    await orm.delete(uses).where(and(inArray(uses.runId, runIds), inArray(uses.attachmentId, attachmentIds)))
    if (name === 'updates') await orm.update(runs).set({ lastUpdate: null }).where(inArray(runs.id, runIds))
    return { count: rows.length, attachmentIds }
  }
}

/** Deletes some of a user's runs that have ended and have no question left. */
export async function deleteEmptyRuns({ orm, tables }: Tx, { userId, now, limit }: Sweep): Promise<Swept> {
  const { runs, questions, attachmentUses: uses } = tables
  const itsQuestions = orm.select({ id: questions.id }).from(questions).where(eq(questions.runId, runs.id))
  const empty = and(eq(runs.userId, userId), hasEnded(runs, now), notExists(itsQuestions))
  const ids = (await orm.select({ id: runs.id }).from(runs).where(empty).limit(limit)).map(({ id }) => id)
  const held = await orm.selectDistinct({ id: uses.attachmentId }).from(uses).where(inArray(uses.runId, ids))
  await orm.delete(runs).where(and(inArray(runs.id, ids), empty))
  return { count: ids.length, attachmentIds: held.map(({ id }) => id) }
}
