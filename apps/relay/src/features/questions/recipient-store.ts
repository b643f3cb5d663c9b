import { and, eq, inArray, or, type SQL } from 'drizzle-orm'
import type { Row, Tx } from '../../db/index.ts'

/** One time that a question was sent to a user or a team. */
export type Step = Row<'formerRecipients'> & {
  /** Why that recipient cannot answer it, if they cannot. */
  unable: 'left' | 'disabled' | null
}

export async function insertRecipient({ orm, tables: { recipients } }: Tx, row: Row<'recipients'>): Promise<void> {
  await orm.insert(recipients).values(row)
}

export async function closeRecipients({ orm, tables: { recipients } }: Tx, questionId: string): Promise<void> {
  await orm.update(recipients).set({ open: false }).where(eq(recipients.questionId, questionId))
}

/** In the order of the columns of `formerRecipients`, which is filled from them. */
function stepColumns({ tables: { recipients, names } }: Tx) {
  const { questionId, recipientId, createdAt, reason, by, returned, comment } = recipients
  return { questionId, recipientId, createdAt, name: names.name, kind: names.kind, reason, by, returned, comment }
}

/** Takes questions away from the recipients that meet a condition. Their steps stay in each question's trail. */
export async function retireRecipients(tx: Tx, where: SQL | undefined): Promise<void> {
  const { recipients, formerRecipients, names } = tx.tables
  // Once a question is closed, only what a person did is still worth telling.
  const telling = or(eq(recipients.open, true), eq(recipients.reason, 'handed'))
  const steps = tx.orm
    .select(stepColumns(tx))
    .from(recipients)
    .innerJoin(names, eq(names.id, recipients.recipientId))
    .where(and(where, telling))
  await tx.orm.insert(formerRecipients).select(steps).onConflictDoNothing()
  await tx.orm.delete(recipients).where(where)
}

export function retireRecipient(tx: Tx, questionId: string, recipientId: string): Promise<void> {
  const { recipients } = tx.tables
  return retireRecipients(tx, and(eq(recipients.questionId, questionId), eq(recipients.recipientId, recipientId)))
}

/** The trails of these questions, oldest step first. */
export async function findRecipients(tx: Tx, questionIds: string[]): Promise<Step[]> {
  const { recipients, formerRecipients, names, users } = tx.tables
  const rows = await tx.orm
    .select({ ...stepColumns(tx), disabledAt: users.disabledAt })
    .from(recipients)
    .innerJoin(names, eq(names.id, recipients.recipientId))
    .leftJoin(users, eq(users.id, recipients.recipientId))
    .where(inArray(recipients.questionId, questionIds))
  const present = rows.map(
    ({ disabledAt, ...step }): Step => ({ ...step, unable: disabledAt === null ? null : 'disabled' }),
  )
  const earlier = await tx.orm.select().from(formerRecipients).where(inArray(formerRecipients.questionId, questionIds))
  const former = earlier.map((step): Step => {
    const again = present.find((each) => each.questionId === step.questionId && each.recipientId === step.recipientId)
    return { ...step, unable: again ? again.unable : 'left' }
  })
  return [...former, ...present].sort((a, b) => a.createdAt - b.createdAt)
}
