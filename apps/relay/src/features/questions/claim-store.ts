import { and, eq, gt, inArray, isNull, lte, or, type SQL, sql } from 'drizzle-orm'
import type { Row, Tx } from '../../db/index.ts'
import { isOpen, type QuestionKey } from './store.ts'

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
