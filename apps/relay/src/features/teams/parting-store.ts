import { and, eq, exists, inArray, isNotNull, or, sql } from 'drizzle-orm'
import type { Tx } from '../../db/index.ts'
import { retireRecipients } from '../questions/index.ts'

/** Takes the users' questions away from these recipients. */
export function takeBack(
  tx: Tx,
  { ownerIds, recipientIds, onlyOpen = false }: { ownerIds: string[]; recipientIds: string[]; onlyOpen?: boolean },
): Promise<void> {
  const { recipients, questions } = tx.tables
  const owner = sql`(select ${questions.ownerId} from ${questions} where ${questions.id} = ${recipients.questionId})`
  const open = onlyOpen ? eq(recipients.open, true) : undefined
  return retireRecipients(tx, and(inArray(recipients.recipientId, recipientIds), open, inArray(owner, ownerIds)))
}

/**
 * Has routing look again at the open questions that these users own, or were sent by name. The marks are stored with
 * the change that calls for them, and a job works through them in batches, so a crash only delays it.
 */
export async function scheduleReview({ orm, tables }: Tx, userIds: string[], now: number): Promise<void> {
  const { questions, recipients, covers, escalations } = tables
  const sent = orm
    .select({ id: recipients.questionId })
    .from(recipients)
    .where(and(inArray(recipients.recipientId, userIds), eq(recipients.open, true)))
  const ownersCover = orm.select({ id: covers.userId }).from(covers).where(eq(covers.userId, questions.ownerId))
  const own = and(inArray(questions.ownerId, userIds), or(eq(questions.routed, true), exists(ownersCover)))
  for (const theirs of [own, inArray(questions.id, sent)]) {
    const marks = orm
      .select({
        questionId: questions.id,
        userId: questions.ownerId,
        dueAt: sql<number>`cast(${now} as bigint)`.as('due_at'),
        toOwner: sql<boolean>`false`.as('to_owner'),
        fired: sql<boolean>`false`.as('fired'),
      })
      .from(questions)
      .where(and(sql`${questions.state} = 'open'`, eq(questions.kind, 'question'), theirs))
    await orm
      .insert(escalations)
      .select(marks)
      .onConflictDoUpdate({
        target: [escalations.questionId, escalations.userId],
        set: { dueAt: now, fired: sql`${escalations.fired} or ${escalations.dueAt} is null` },
      })
  }
}

/** What they had scheduled finds no cover when it falls due, and is dropped then. */
export async function deleteCovers(
  { orm, tables: { covers } }: Tx,
  { userIds, coverIds }: { userIds: string[]; coverIds: string[] },
): Promise<void> {
  await orm.delete(covers).where(and(inArray(covers.userId, userIds), inArray(covers.coverId, coverIds)))
}

/** Makes due what a claim was holding back. Routing puts off again whatever has not had its time. */
export async function hurryEscalations({ orm, tables: { escalations } }: Tx, questionId: string): Promise<void> {
  await orm
    .update(escalations)
    .set({ dueAt: 0 })
    .where(and(eq(escalations.questionId, questionId), isNotNull(escalations.dueAt)))
}
