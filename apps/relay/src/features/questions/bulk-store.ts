import { and, eq, exists, gt, inArray, isNotNull, isNull, lte, ne, notExists, or, type SQL, sql } from 'drizzle-orm'
import type { Tx } from '../../db/index.ts'
import { cutPage } from '../../platform/page.ts'
import { headColumns, isOpen, type QuestionHead, type QuestionRow } from './store.ts'

/** As many questions as one write should change, and whether others are left. */
export type Batch = { ids: string[]; more: boolean }

/** Large questions make a short batch, since SQLite writes a whole row again to change one column of it. */
export async function findBatch(
  { orm, tables: { questions } }: Tx,
  where: SQL | undefined,
  limit: number,
): Promise<Batch> {
  const { id, createdAt, bytes } = questions
  const found = await orm
    .select({ id, createdAt, bytes })
    .from(questions)
    .where(where)
    .limit(limit + 1)
  const { entries, next } = cutPage(found, limit)
  return { ids: entries.map((entry) => entry.id), more: next !== null }
}

export type Selection = Pick<QuestionRow, 'ownerId'> &
  Partial<Record<'id' | 'tokenId', string> & Pick<QuestionRow, 'kind'>>

/** The open questions that match every field. */
export function selected({ tables: { questions } }: Tx, selection: Selection): SQL | undefined {
  const matches = (['ownerId', 'id', 'tokenId', 'kind'] as const).map((name) =>
    selection[name] === undefined ? undefined : eq(questions[name], selection[name]),
  )
  return and(isOpen(questions), ...matches)
}

export function pastTheirTime({ tables: { questions } }: Tx, now: number): SQL | undefined {
  return and(isOpen(questions), lte(questions.expiresAt, now))
}

/** The open questions whose answer no agent could fetch: the token is revoked or expired, or its user is disabled. */
export function orphaned({ orm, tables: { questions, tokens, users } }: Tx, now: number): SQL | undefined {
  const validToken = orm
    .select({ id: tokens.id })
    .from(tokens)
    .where(and(eq(tokens.id, questions.tokenId), or(isNull(tokens.expiresAt), gt(tokens.expiresAt, now))))
  const disabledOwner = orm
    .select({ id: users.id })
    .from(users)
    .where(and(eq(users.id, questions.ownerId), isNotNull(users.disabledAt)))
  return and(isOpen(questions), or(and(isNotNull(questions.tokenId), notExists(validToken)), exists(disabledOwner)))
}

export type Ending = { state: 'withdrawn'; now: number } | { state: 'expired' }

/** Gives those that were still open. */
export async function closeQuestions(
  { orm, tables: { questions } }: Tx,
  ids: string[],
  ending: Ending,
): Promise<QuestionHead[]> {
  if (ids.length === 0) return []
  return orm
    .update(questions)
    .set({ state: ending.state, closedAt: ending.state === 'expired' ? sql`${questions.expiresAt}` : ending.now })
    .where(and(inArray(questions.id, ids), isOpen(questions)))
    .returning(headColumns(questions))
}

function sentToTeam({ orm, tables: { questions, recipients, names } }: Tx) {
  return orm
    .select({ id: names.id })
    .from(recipients)
    .innerJoin(names, eq(names.id, recipients.recipientId))
    .where(and(eq(recipients.questionId, questions.id), eq(names.kind, 'team')))
}

/** The user's closed questions that are in a team's history, or those that are in none. */
export function closedOf(tx: Tx, ownerId: string, { inTeam }: { inTeam: boolean }): SQL | undefined {
  const { questions } = tx.tables
  const shared = (inTeam ? exists : notExists)(sentToTeam(tx))
  return and(eq(questions.ownerId, ownerId), ne(questions.state, 'open'), shared)
}

/** They keep the name of whoever asked, and lose their ties to that user's tokens. */
export async function changeOwner({ orm, tables: { questions } }: Tx, ids: string[], ownerId: string): Promise<void> {
  await orm
    .update(questions)
    .set({ ownerId, tokenId: null, idempotencyKey: null, fingerprint: null, conversation: null })
    .where(inArray(questions.id, ids))
}
