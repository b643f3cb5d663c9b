import { and, eq, inArray, sql } from 'drizzle-orm'
import type { Row, Tx } from '../../db/index.ts'
import type { QuestionKey } from '../questions/index.ts'

/** Takes the users' questions away from these recipients. Gives the rows of the open ones among them. */
export async function deleteRecipients(
  { orm, tables: { recipients, questions } }: Tx,
  { ownerIds, recipientIds, onlyOpen = false }: { ownerIds: string[]; recipientIds: string[]; onlyOpen?: boolean },
): Promise<Row<'recipients'>[]> {
  const owner = sql`(select ${questions.ownerId} from ${questions} where ${questions.id} = ${recipients.questionId})`
  const rows = await orm
    .delete(recipients)
    .where(
      and(
        inArray(recipients.recipientId, recipientIds),
        onlyOpen ? eq(recipients.open, true) : undefined,
        inArray(owner, ownerIds),
      ),
    )
    .returning()
  return rows.filter((row) => row.open)
}

/** Has the escalation job route the question to its owner, which notifies them and applies their own cover. */
export async function scheduleReturn(
  { orm, tables: { escalations } }: Tx,
  { id, ownerId }: QuestionKey,
  now: number,
): Promise<void> {
  const set = { dueAt: now, toOwner: true }
  await orm
    .insert(escalations)
    .values({ questionId: id, userId: ownerId, ...set })
    .onConflictDoUpdate({ target: [escalations.questionId, escalations.userId], set })
}

/** What they had scheduled finds no cover when it falls due, and is dropped then. */
export async function deleteCovers(
  { orm, tables: { covers } }: Tx,
  { userIds, coverIds }: { userIds: string[]; coverIds: string[] },
): Promise<void> {
  await orm.delete(covers).where(and(inArray(covers.userId, userIds), inArray(covers.coverId, coverIds)))
}
