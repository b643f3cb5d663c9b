import { and, desc, eq, gt, gte, inArray, isNotNull, isNull, max, or, sql } from 'drizzle-orm'
import { createdBefore, deleteSome, type OldRows, type Row, statement, type Tx } from '../../db/index.ts'
import type { Position } from '../../platform/page.ts'
import { releaseAttachments } from '../attachments/index.ts'
import { clearLastUpdates, hasEnded, type Sweep, type Swept } from '../runs/index.ts'

const slot = sql.placeholder

/** The newest `limit` each of a run's questions, updates and notes. */
export async function listThreadKeys(
  { orm, tables: { questions, updates, notes } }: Tx,
  runId: string,
  after: Position | undefined,
  limit: number,
): Promise<(Position & { bytes: number })[]> {
  const keys = []
  for (const table of [questions, updates, notes]) {
    const bytes = sql`${'bytes' in table ? table.bytes : sql`length(${table.text})`}`.mapWith(Number)
    const earlier = after && sql`(${table.createdAt}, ${table.id}) < (${after.createdAt}, ${after.id})`
    const rows = await orm
      .select({ id: table.id, createdAt: table.createdAt, bytes })
      .from(table)
      .where(and(eq(table.runId, runId), earlier))
      .orderBy(desc(table.createdAt), desc(table.id))
      .limit(limit)
    keys.push(...rows)
  }
  return keys
}

export async function loadUpdatesAndNotes(
  { orm, tables: { updates, notes } }: Tx,
  ids: string[],
): Promise<{ updates: Row<'updates'>[]; notes: Row<'notes'>[] }> {
  return {
    updates: await orm.select().from(updates).where(inArray(updates.id, ids)),
    notes: await orm.select().from(notes).where(inArray(notes.id, ids)),
  }
}

export async function findNoteByKey(
  { orm, tables: { notes } }: Tx,
  runId: string,
  key: string,
): Promise<Row<'notes'> | undefined> {
  const [note] = await orm
    .select()
    .from(notes)
    .where(and(eq(notes.runId, runId), eq(notes.idempotencyKey, key)))
  return note
}

export async function insertNote({ orm, tables }: Tx, note: Row<'notes'>): Promise<void> {
  await orm.insert(tables.notes).values(note)
}

const unreceivedNotes = statement(({ orm, tables: { notes } }) =>
  orm
    .select()
    .from(notes)
    .where(and(eq(notes.runId, slot('runId')), isNull(notes.receivedAt), isNull(notes.passedOnAt)))
    .orderBy(notes.createdAt, notes.id)
    .limit(slot('limit')),
)

const unreceivedAnswers = statement(({ orm, tables: { questions } }) =>
  orm
    .select({ id: questions.id, createdAt: questions.createdAt, bytes: questions.bytes })
    .from(questions)
    .where(
      and(
        eq(questions.runId, slot('runId')),
        eq(questions.state, 'answered'),
        isNull(questions.receivedAt),
        isNull(questions.passedOnAt),
        // The answer to a client's own prompt means nothing once that prompt has gone.
        eq(questions.kind, 'question'),
      ),
    )
    .orderBy(questions.createdAt, questions.id)
    .limit(slot('limit')),
)

export async function findUnreceived(
  tx: Tx,
  runId: string,
  limit: number,
): Promise<{ notes: Row<'notes'>[]; answers: (Position & { bytes: number })[] }> {
  return {
    notes: await tx.run(unreceivedNotes, { runId, limit }),
    answers: await tx.run(unreceivedAnswers, { runId, limit }),
  }
}

export async function markNotesReceived(
  { orm, tables: { notes } }: Tx,
  runId: string,
  ids: string[],
  now: number,
): Promise<void> {
  await orm
    .update(notes)
    .set({ receivedAt: now })
    .where(and(eq(notes.runId, runId), inArray(notes.id, ids), isNull(notes.receivedAt)))
}

/** Gives undefined if the note was received or passed on. */
export async function markNotePassedOn(
  { orm, tables: { notes } }: Tx,
  id: string,
  now: number,
): Promise<Row<'notes'> | undefined> {
  const [note] = await orm
    .update(notes)
    .set({ passedOnAt: now })
    .where(and(eq(notes.id, id), isNull(notes.receivedAt), isNull(notes.passedOnAt)))
    .returning()
  return note
}

export async function findUpdateByKey(
  { orm, tables: { updates } }: Tx,
  runId: string,
  key: string,
): Promise<Row<'updates'> | undefined> {
  const [update] = await orm
    .select()
    .from(updates)
    .where(and(eq(updates.runId, runId), eq(updates.idempotencyKey, key)))
  return update
}

export async function latestUpdateTime({ orm, tables: { updates } }: Tx, runId: string): Promise<number> {
  const [row] = await orm
    .select({ at: max(updates.createdAt) })
    .from(updates)
    .where(eq(updates.runId, runId))
  return Number(row?.at ?? 0)
}

/** The hosts that the user has been told are offline since that time, and that have not come back. */
export async function hostsToldOffline(
  { orm, tables: { updates, runs } }: Tx,
  userId: string,
  since: number,
): Promise<(string | undefined)[]> {
  const told = and(eq(updates.stall, 'offline'), gt(updates.createdAt, since), gte(updates.createdAt, runs.offlineAt))
  const rows = await orm
    .select({ context: runs.context })
    .from(runs)
    .innerJoin(updates, and(eq(updates.runId, runs.id), told))
    .where(and(eq(runs.userId, userId), isNotNull(runs.offlineAt)))
  return rows.map(({ context }) => context.host)
}

export async function insertUpdate({ orm, tables }: Tx, update: Row<'updates'>): Promise<void> {
  await orm.insert(tables.updates).values(update)
}

export async function setChanges(
  { orm, tables: { updates } }: Tx,
  id: string,
  changes: Row<'updates'>['changes'],
): Promise<void> {
  await orm.update(updates).set({ changes }).where(eq(updates.id, id))
}

/** Deletes some of a user's updates or notes, but no report that waits, and no note that a live run can still receive. */
export function deleteEntries(name: 'updates' | 'notes'): (tx: Tx, sweep: Sweep) => Promise<Swept> {
  return async (tx, { userId, now, limit }) => {
    const { orm, tables } = tx
    const { runs, updates, notes, [name]: table } = tables
    const settled =
      name === 'notes'
        ? or(isNotNull(notes.receivedAt), hasEnded(runs, now))
        : sql`${updates.inbox} is distinct from 'waiting'`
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
    await releaseAttachments(tx, { runIds }, attachmentIds)
    if (name === 'updates') await clearLastUpdates(tx, runIds)
    return { count: rows.length, attachmentIds }
  }
}

export function pruneUpdates(tx: Tx, { before, limit }: OldRows): Promise<number> {
  return deleteSome(tx, tx.tables.updates, limit, createdBefore(tx.tables.updates, before))
}

/** A note stays for as long as its run could still receive it. */
export function pruneNotes(tx: Tx, { before, limit }: OldRows): Promise<number> {
  const { notes } = tx.tables
  return deleteSome(
    tx,
    notes,
    limit,
    createdBefore(notes, before),
    or(isNotNull(notes.receivedAt), isNotNull(notes.passedOnAt)),
  )
}
