import { and, count, eq, gte, isNotNull, isNull, lt, notExists, or, type SQL, sum } from 'drizzle-orm'
import { deleteSome, type Tables, type Tx } from '../../db/index.ts'
import { newId } from '../../platform/ids.ts'
import { deleteQuestions } from '../questions/index.ts'

/** Few, since each may be large and no answer should wait for the write. */
export const imagesAtOnce = 5

type Age = { before: number; now: number }

/** At most `limit` rows that ended before that time. */
export type Batch = Age & { limit: number }

/** An id begins with its row's time, so the primary key finds old rows and no write pays for another index. */
function createdBefore(table: Tables['questions' | 'updates' | 'notes'], before: number): SQL {
  return lt(table.id, newId(before))
}

export function pruneQuestions(tx: Tx, { before, limit }: Batch): Promise<number> {
  const { questions } = tx.tables
  const old = and(createdBefore(questions, before), lt(questions.closedAt, before))
  return deleteQuestions(tx, tx.orm.select({ id: questions.id }).from(questions).where(old).limit(limit))
}

export function pruneUpdates(tx: Tx, { before, limit }: Batch): Promise<number> {
  return deleteSome(tx, tx.tables.updates, limit, createdBefore(tx.tables.updates, before))
}

/** A note stays for as long as its run could still receive it. */
export function pruneNotes(tx: Tx, { before, limit }: Batch): Promise<number> {
  const { notes } = tx.tables
  return deleteSome(tx, notes, limit, createdBefore(notes, before), isNotNull(notes.receivedAt))
}

export function pruneRuns(tx: Tx, { before, limit }: Batch): Promise<number> {
  const { runs, questions } = tx.tables
  const itsQuestions = tx.orm.select({ id: questions.id }).from(questions).where(eq(questions.runId, runs.id))
  const ended = or(isNull(runs.aliveUntil), lt(runs.aliveUntil, before))
  return deleteSome(tx, runs, limit, lt(runs.activeAt, before), ended, notExists(itsQuestions))
}

/** Attachments that only questions which closed, and runs which ended, before that time still hold. */
function heldOnlyBefore(tx: Tx, { before, now }: Age): SQL | undefined {
  const { attachments, attachmentUses: uses, questions, runs } = tx.tables
  const current = or(
    eq(questions.state, 'open'),
    gte(questions.closedAt, before),
    // Its agent may still come for the answer.
    and(eq(questions.state, 'answered'), isNull(questions.receivedAt), gte(questions.expiresAt, now)),
    gte(runs.activeAt, before),
    gte(runs.aliveUntil, before),
  )
  const currentUses = tx.orm
    .select({ id: uses.attachmentId })
    .from(uses)
    .leftJoin(questions, eq(questions.id, uses.questionId))
    .leftJoin(runs, eq(runs.id, uses.runId))
    .where(and(eq(uses.attachmentId, attachments.id), current))
  return and(lt(attachments.createdAt, before), notExists(currentUses))
}

/** Everyone's, or only those that count towards one user's quota. */
export function pruneImages(tx: Tx, batch: Batch, userId?: string): Promise<number> {
  const { attachments } = tx.tables
  const whose = userId === undefined ? undefined : eq(attachments.userId, userId)
  return deleteSome(tx, attachments, batch.limit, whose, heldOnlyBefore(tx, batch))
}

/** What `pruneImages` would delete of the user's. */
export async function measureImages(tx: Tx, age: Age, userId: string): Promise<{ count: number; bytes: number }> {
  const { attachments } = tx.tables
  const [found] = await tx.orm
    .select({ count: count(), bytes: sum(attachments.bytes) })
    .from(attachments)
    .where(and(eq(attachments.userId, userId), heldOnlyBefore(tx, age)))
  return { count: found?.count ?? 0, bytes: Number(found?.bytes ?? 0) }
}

/** Uploads that were never sent, and images whose history has gone. */
export function pruneUnusedUploads(tx: Tx, { before, limit }: Batch): Promise<number> {
  const { attachments, attachmentUses: uses } = tx.tables
  const itsUses = tx.orm.select({ id: uses.attachmentId }).from(uses).where(eq(uses.attachmentId, attachments.id))
  return deleteSome(tx, attachments, limit, lt(attachments.createdAt, before), notExists(itsUses))
}
