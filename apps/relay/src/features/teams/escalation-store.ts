import { and, eq, getTableColumns, gt, inArray, isNotNull, lte, or, sql } from 'drizzle-orm'
import { type Row, statement, type Tx } from '../../db/index.ts'

export type Cover = Row<'covers'> & { coverDisabled: boolean }

const coverOfUser = statement(({ orm, tables: { covers } }) =>
  orm
    .select()
    .from(covers)
    .where(eq(covers.userId, sql.placeholder('userId'))),
)

export async function findCover(tx: Tx, userId: string): Promise<Row<'covers'> | undefined> {
  return (await tx.run(coverOfUser, { userId }))[0]
}

export async function findCovers({ orm, tables: { covers, users } }: Tx, userIds: string[]): Promise<Cover[]> {
  const rows = await orm
    .select({ ...getTableColumns(covers), disabledAt: users.disabledAt })
    .from(covers)
    .leftJoin(users, eq(users.id, covers.coverId))
    .where(inArray(covers.userId, userIds))
    .orderBy(covers.userId)
  return rows.map(({ disabledAt, ...cover }) => ({ ...cover, coverDisabled: disabledAt !== null }))
}

export async function nameOf({ orm, tables: { names } }: Tx, id: string): Promise<string | undefined> {
  return (await orm.select().from(names).where(eq(names.id, id)))[0]?.name
}

/** The users who are away or disabled. */
export async function absentUserIds({ orm, tables: { users, covers } }: Tx): Promise<string[]> {
  const rows = await orm
    .select({ id: users.id })
    .from(users)
    .leftJoin(covers, eq(covers.userId, users.id))
    .where(or(isNotNull(users.disabledAt), eq(covers.away, true)))
  return rows.map(({ id }) => id)
}

export async function replaceCover(
  { orm, tables: { covers } }: Tx,
  userId: string,
  cover: Row<'covers'> | undefined,
): Promise<void> {
  await orm.delete(covers).where(eq(covers.userId, userId))
  if (cover) await orm.insert(covers).values(cover)
}

/** The ids of the open questions that are the user's own or were sent to them by name, oldest first. */
export async function openQuestionIdsOf(
  { orm, tables: { questions, recipients } }: Tx,
  userId: string,
  now: number,
): Promise<string[]> {
  const sent = await orm
    .select({ id: recipients.questionId })
    .from(recipients)
    .where(and(eq(recipients.recipientId, userId), eq(recipients.open, true)))
  const own = await orm
    .select({ id: questions.id })
    .from(questions)
    .where(and(eq(questions.ownerId, userId), sql`${questions.state} = 'open'`, gt(questions.expiresAt, now)))
  return [...new Set([...sent, ...own].map(({ id }) => id))].sort()
}

const due = statement(({ orm, tables: { escalations, questions } }) =>
  orm
    .select({ id: questions.id, createdAt: questions.createdAt, bytes: questions.bytes, toOwner: escalations.toOwner })
    .from(escalations)
    .innerJoin(questions, eq(questions.id, escalations.questionId))
    .where(lte(escalations.dueAt, sql.placeholder('now')))
    .orderBy(escalations.dueAt)
    .limit(sql.placeholder('limit')),
)

type Due = Pick<Row<'questions'>, 'id' | 'createdAt' | 'bytes'> & Pick<Row<'escalations'>, 'toOwner'>

/** The questions that are to be looked at. */
export function dueQuestions(tx: Tx, now: number, limit: number): PromiseLike<Due[]> {
  return tx.run(due, { now, limit })
}

export function findEscalations({ orm, tables: { escalations } }: Tx, id: string): PromiseLike<Row<'escalations'>[]> {
  return orm.select().from(escalations).where(eq(escalations.questionId, id))
}

export async function markEscalated(
  { orm, tables: { escalations } }: Tx,
  questionId: string,
  userId: string,
): Promise<void> {
  await orm
    .insert(escalations)
    .values({ questionId, userId, fired: true })
    .onConflictDoUpdate({ target: [escalations.questionId, escalations.userId], set: { fired: true } })
}

/** Replaces the times at which a question is looked at again. */
export async function setTimers(
  { orm, tables: { escalations } }: Tx,
  questionId: string,
  timers: { userId: string; dueAt: number }[],
): Promise<void> {
  const pending = and(eq(escalations.questionId, questionId), isNotNull(escalations.dueAt))
  await orm.delete(escalations).where(and(pending, eq(escalations.fired, false)))
  await orm.update(escalations).set({ dueAt: null, toOwner: false }).where(pending)
  for (const { userId, dueAt } of timers) {
    await orm
      .insert(escalations)
      .values({ questionId, userId, dueAt })
      .onConflictDoUpdate({ target: [escalations.questionId, escalations.userId], set: { dueAt, fired: true } })
  }
}

export async function deleteEscalations({ orm, tables: { escalations } }: Tx, questionId: string): Promise<void> {
  await orm.delete(escalations).where(eq(escalations.questionId, questionId))
}
