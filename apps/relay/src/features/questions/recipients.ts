// Whom a question was sent to, whom it waits for, and who has claimed it.
import { and, eq, gt, inArray, isNull, lte, or, type SQL, sql } from 'drizzle-orm'
import type { Row, Tx } from '../../db/index.ts'
import { isOpen, type QuestionKey } from './store.ts'

type Link = Pick<Step, 'recipientId' | 'reason' | 'returned' | 'unable'>

type Waiting<Of> = {
  /** The users and teams that it waits for. It is never empty. */
  addressees: string[]
  /** For each of them, the step that brought it. The owner may have it without one. */
  steps: Of[]
  /** Set if nobody whom it was sent to can answer, to the last of them. It then waits for its owner. */
  lost?: Of
}

/**
 * Whom a question waits for, by its trail. Routing, notifications and the app all go by this.
 *
 * A question starts with those who were asked, or else with its owner. An escalation adds to them. A hand-over
 * replaces them, and so does a return from someone who cannot answer.
 */
export function whoWaits<Of extends Link>(ownerId: string, trail: Of[]): Waiting<Of> {
  const start = trail.findLastIndex(({ reason, returned }) => reason === 'handed' || returned?.cause === 'gone')
  const standing = trail.slice(Math.max(start, 0))
  const steps = [...new Map(standing.filter((step) => !step.unable).map((step) => [step.recipientId, step])).values()]
  const ids = steps.map((step) => step.recipientId)
  const leftOwner = start >= 0 || trail[0]?.reason === 'asked'
  if (leftOwner && ids.length > 0) return { addressees: ids, steps }
  return { addressees: [...new Set([ownerId, ...ids])], steps, lost: leftOwner ? standing.at(-1) : undefined }
}

export function addresseesOf(ownerId: string, trail: Link[]): string[] {
  return whoWaits(ownerId, trail).addressees
}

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
  const { questionId, recipientId, createdAt, reason, by, byId, returned, comment } = recipients
  return { questionId, recipientId, createdAt, name: names.name, kind: names.kind, reason, by, byId, returned, comment }
}

/** Takes questions away from the recipients that meet a condition. Their steps stay in each question's trail. */
export async function retireRecipients(tx: Tx, where: SQL | undefined): Promise<void> {
  const { recipients, formerRecipients, names } = tx.tables
  // Of a closed question, only hand-overs are kept.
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

/** Takes at most `limit` closed questions out of a team's history, and says how many. */
export async function unshareClosed(
  { orm, tables: { recipients } }: Tx,
  teamId: string,
  limit: number,
): Promise<number> {
  const ofTeam = eq(recipients.recipientId, teamId)
  const closed = orm
    .select({ id: recipients.questionId })
    .from(recipients)
    .where(and(ofTeam, eq(recipients.open, false)))
    .limit(limit)
  const chosen = and(ofTeam, inArray(recipients.questionId, closed))
  return (await orm.delete(recipients).where(chosen).returning({ id: recipients.questionId })).length
}

export type Claim = Pick<Row<'questions'>, 'claimedById' | 'claimedBy' | 'claimedUntil'>

export const noClaim: Claim = { claimedById: null, claimedBy: null, claimedUntil: null }

/**
 * Sets the claim of an open question that is unclaimed, or claimed by `holderId`, and otherwise gives undefined.
 * The row stays locked, so nobody can claim or answer the question until this write ends.
 */
export async function replaceClaim(
  { orm, tables: { questions } }: Tx,
  { id, holderId, now }: { id: string; holderId?: string; now: number },
  claim: Claim,
): Promise<Row<'questions'> | undefined> {
  const free = or(
    isNull(questions.claimedUntil),
    lte(questions.claimedUntil, now),
    holderId ? eq(questions.claimedById, holderId) : undefined,
  )
  const [question] = await orm
    .update(questions)
    .set(claim)
    .where(and(eq(questions.id, id), isOpen(questions), gt(questions.expiresAt, now), free))
    .returning()
  return question
}

/** Releases the user's claims on open questions. With `visible`, only on those for which it does not hold. */
export async function releaseClaims(
  { orm, tables: { questions } }: Tx,
  userId: string,
  visible?: SQL,
): Promise<QuestionKey[]> {
  return orm
    .update(questions)
    .set(noClaim)
    .where(and(isOpen(questions), eq(questions.claimedById, userId), visible && sql`not ${visible}`))
    .returning({ id: questions.id, ownerId: questions.ownerId, routed: questions.routed })
}

/** Those of the users who hold a claim. */
export async function claimantsAmong({ orm, tables: { questions } }: Tx, userIds: string[]): Promise<string[]> {
  const rows = await orm
    .selectDistinct({ id: questions.claimedById })
    .from(questions)
    .where(and(isOpen(questions), inArray(questions.claimedById, userIds)))
  return rows.flatMap(({ id }) => id ?? [])
}
