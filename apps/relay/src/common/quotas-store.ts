import { and, count, eq, sql } from 'drizzle-orm'
import { placeholders, statement, type Tx } from '../db/index.ts'

/** Even an empty row has columns and index entries. */
export const emptyRowBytes = 1_000

const growUsage = statement(({ orm, tables: { usage } }) =>
  orm
    .insert(usage)
    .values(placeholders(usage))
    .onConflictDoUpdate({ target: usage.userId, set: { bytes: sql`${usage.bytes} + excluded.bytes` } })
    .returning({ bytes: usage.bytes }),
)

/** The new total. On PostgreSQL this also makes the user's writes take turns, which keeps their counts exact. */
export async function addUsage(tx: Tx, userId: string, bytes: number): Promise<number> {
  const [usage] = await tx.run(growUsage, { userId, bytes })
  return usage?.bytes ?? 0
}

/** The running total, which still holds what was deleted since the last count. */
export async function readUsage({ orm, tables: { usage } }: Tx, userId: string): Promise<number> {
  return (await orm.select().from(usage).where(eq(usage.userId, userId)))[0]?.bytes ?? 0
}

/** Replaces the running total with what is really stored, plus the bytes about to be. */
export async function recountUsage({ orm, tables }: Tx, userId: string, extra: number): Promise<number> {
  const { usage, questions, attachments, updates, notes, runs } = tables
  const ownRuns = sql`select ${runs.id} from ${runs} where ${eq(runs.userId, userId)}`
  const row = sql.raw(String(emptyRowBytes))
  const stored = sql`${extra}
    + (select coalesce(sum(${questions.bytes}), 0) from ${questions} where ${eq(questions.ownerId, userId)})
    + (select coalesce(sum(${attachments.bytes}), 0) from ${attachments} where ${eq(attachments.userId, userId)})
    + (select coalesce(sum(${row} + octet_length(${runs.context})), 0) from ${runs} where ${eq(runs.userId, userId)})
    + (select coalesce(sum(${updates.bytes}), 0) from ${updates} where ${updates.runId} in (${ownRuns}))
    + (select coalesce(sum(${row} + octet_length(${notes.text})), 0) from ${notes} where ${notes.runId} in (${ownRuns}))`
  const [total] = await orm.update(usage).set({ bytes: stored }).where(eq(usage.userId, userId)).returning()
  return total?.bytes ?? 0
}

const openQuestionsOfToken = statement(({ orm, tables: { questions } }) =>
  orm
    .select({ open: count() })
    .from(questions)
    .where(
      and(
        sql`${questions.state} = 'open'`,
        eq(questions.ownerId, sql.placeholder('userId')),
        eq(questions.tokenId, sql.placeholder('tokenId')),
      ),
    ),
)

export async function countOpenQuestions(tx: Tx, token: { userId: string; tokenId: string }): Promise<number> {
  const [row] = await tx.run(openQuestionsOfToken, token)
  return row?.open ?? 0
}
