import { and, eq, exists, getTableColumns, gt, inArray, isNotNull, lte, or, sql } from 'drizzle-orm'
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

/** Their timers are left alone: each finds no cover when it falls due, and is dropped then. */
export async function deleteCovers(
  { orm, tables: { covers } }: Tx,
  { userIds, coverIds }: { userIds: string[]; coverIds: string[] },
): Promise<void> {
  await orm.delete(covers).where(and(inArray(covers.userId, userIds), inArray(covers.coverId, coverIds)))
}

/** Makes due the escalations that a claim was delaying. The review sets the timers again for any that are too early. */
export async function hurryEscalations({ orm, tables: { escalations } }: Tx, questionId: string): Promise<void> {
  await orm
    .update(escalations)
    .set({ dueAt: 0 })
    .where(and(eq(escalations.questionId, questionId), isNotNull(escalations.dueAt)))
}
