import type { NewAnswer } from '@beckon/contract'
import { and, eq, getTableColumns, gt, inArray, ne, notExists, or, type SQL } from 'drizzle-orm'
import { deleteSome, type Tx } from '../../db/index.ts'
import { type QuestionKey, retireRecipients } from '../questions/index.ts'

/** The next few of a user's records, in the order of their ids. Batches are small, since one record may be megabytes. */
export type Batch = (tx: Tx, userId: string, afterId: string) => Promise<{ id: string }[]>

export function ownedBy({ tables: { questions } }: Tx, userId: string): SQL {
  return eq(questions.ownerId, userId)
}

/** Without the question's text, which the user may no longer be allowed to see. */
export const answersToOthers: Batch = async ({ orm, tables: { questions } }, userId, afterId) =>
  orm
    .select({
      id: questions.id,
      label: questions.label,
      owner: questions.owner,
      at: questions.closedAt,
      kind: questions.answerKind,
      choices: questions.answerChoices,
      text: questions.answerText,
      comments: questions.answerComments,
      values: questions.answerValues,
      attachments: questions.answerAttachments,
    } satisfies Record<keyof NewAnswer, unknown> & Record<string, unknown>)
    .from(questions)
    .where(and(eq(questions.answeredById, userId), ne(questions.ownerId, userId), gt(questions.id, afterId)))
    .orderBy(questions.id)
    .limit(50)

export const ownRuns: Batch = async ({ orm, tables: { runs } }, userId, afterId) =>
  orm
    .select({ id: runs.id, startedAt: runs.startedAt, activeAt: runs.activeAt, context: runs.context })
    .from(runs)
    .where(and(eq(runs.userId, userId), gt(runs.id, afterId)))
    .orderBy(runs.id)
    .limit(200)

export function ownThreadEntries(name: 'updates' | 'notes'): Batch {
  return async ({ orm, tables }, userId, afterId) => {
    const { runs, [name]: table } = tables
    const { idempotencyKey: _, ...columns } = getTableColumns(table)
    const own = orm.select({ id: runs.id }).from(runs).where(eq(runs.userId, userId))
    return orm
      .select(columns)
      .from(table)
      .where(and(inArray(table.runId, own), gt(table.id, afterId)))
      .orderBy(table.id)
      .limit(20)
  }
}

/** What the user or their agents uploaded, and what others sent in answer to their questions. */
export async function attachmentsOf(
  { orm, tables: { attachments, attachmentUses, questions } }: Tx,
  userId: string,
): Promise<{ id: string; mediaType: string; name: string | null }[]> {
  const inQuestions = orm
    .select({ id: attachmentUses.attachmentId })
    .from(attachmentUses)
    .innerJoin(questions, eq(questions.id, attachmentUses.questionId))
    .where(eq(questions.ownerId, userId))
  return orm
    .select({ id: attachments.id, mediaType: attachments.mediaType, name: attachments.name })
    .from(attachments)
    .where(or(eq(attachments.userId, userId), inArray(attachments.id, inQuestions)))
}

export async function openSharedQuestions({ orm, tables: { questions } }: Tx, userId: string): Promise<QuestionKey[]> {
  return orm
    .select({ id: questions.id, ownerId: questions.ownerId, routed: questions.routed })
    .from(questions)
    .where(and(eq(questions.ownerId, userId), eq(questions.state, 'open'), eq(questions.routed, true)))
}

/** Leaves these questions to their teams alone, so that whoever leaves a team loses sight of them. */
export function unshareWithPeople(tx: Tx, questionIds: string[]): Promise<void> {
  const { recipients, users } = tx.tables
  const people = tx.orm.select({ id: users.id }).from(users)
  return retireRecipients(tx, and(inArray(recipients.questionId, questionIds), inArray(recipients.recipientId, people)))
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
