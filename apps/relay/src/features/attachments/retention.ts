import { and, count, eq, gte, inArray, isNull, lt, ne, notExists, or, type SQL, sum } from 'drizzle-orm'
import { type Age, deleteSome, type OldRows, type Tx } from '../../db/index.ts'

/** Few, since each may be large and no answer should wait for the write. */
export const imagesAtOnce = 5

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
export function pruneImages(tx: Tx, batch: OldRows, userId?: string): Promise<number> {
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
export function pruneUnusedUploads(tx: Tx, { before, limit }: OldRows): Promise<number> {
  const { attachments, attachmentUses: uses } = tx.tables
  const itsUses = tx.orm.select({ id: uses.attachmentId }).from(uses).where(eq(uses.attachmentId, attachments.id))
  return deleteSome(tx, attachments, limit, lt(attachments.createdAt, before), notExists(itsUses))
}

/** Undoes `holdAttachments`. The attachments themselves stay until they are deleted as unused. */
export async function releaseAttachments(
  { orm, tables: { attachmentUses: uses } }: Tx,
  holder: { questionId: string } | { runIds: string[] },
  ids: string[],
): Promise<void> {
  if (ids.length === 0) return
  const heldBy = 'runIds' in holder ? inArray(uses.runId, holder.runIds) : eq(uses.questionId, holder.questionId)
  await orm.delete(uses).where(and(heldBy, inArray(uses.attachmentId, ids)))
}

export async function deleteAttachmentIfUnused({ orm, tables }: Tx, id: string): Promise<void> {
  const { attachments, attachmentUses: uses } = tables
  const someUse = orm.select({ id: uses.attachmentId }).from(uses).where(eq(uses.attachmentId, id))
  await orm.delete(attachments).where(and(eq(attachments.id, id), notExists(someUse)))
}

export function deleteOwnImages(tx: Tx, userId: string, limit: number): Promise<number> {
  const { attachments, attachmentUses, questions } = tx.tables
  const inOthersQuestion = tx.orm
    .select({ id: questions.id })
    .from(attachmentUses)
    .innerJoin(questions, eq(questions.id, attachmentUses.questionId))
    .where(and(eq(attachmentUses.attachmentId, attachments.id), ne(questions.ownerId, userId)))
  return deleteSome(tx, attachments, limit, eq(attachments.userId, userId), notExists(inOthersQuestion))
}
