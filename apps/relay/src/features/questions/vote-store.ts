import { and, eq, gt, inArray, isNotNull, sql } from 'drizzle-orm'
import type { Tx } from '../../db/index.ts'
import { isOpen, type QuestionRow } from './store.ts'

const sizeOf = (votes: QuestionRow['votes']): number => (votes ? Buffer.byteLength(JSON.stringify(votes)) : 0)

/** Needs `lockTeams`, under which `question` was read. Undefined if it has closed, or is past its time. */
export async function replaceVotes(
  { orm, tables: { questions } }: Tx,
  question: QuestionRow,
  votes: QuestionRow['votes'],
  now: number,
): Promise<QuestionRow | undefined> {
  const [changed] = await orm
    .update(questions)
    .set({ votes, bytes: sql`${questions.bytes} + ${sizeOf(votes) - sizeOf(question.votes)}` })
    .where(and(eq(questions.id, question.id), isOpen(questions), gt(questions.expiresAt, now)))
    .returning()
  return changed
}

/** The open questions of these owners on which someone has voted. */
export async function findVotedIds({ orm, tables: { questions } }: Tx, ownerIds: string[]): Promise<string[]> {
  const rows = await orm
    .select({ id: questions.id })
    .from(questions)
    .where(and(inArray(questions.ownerId, ownerIds), isOpen(questions), isNotNull(questions.votes)))
  return rows.map(({ id }) => id)
}
