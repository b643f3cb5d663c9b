import { count, sql } from 'drizzle-orm'
import type { Tx } from '../db/index.ts'

export async function countOpenQuestions({ orm, tables: { questions } }: Tx): Promise<number> {
  // A literal, since a bound value would not match the partial index.
  const [row] = await orm.select({ open: count() }).from(questions).where(sql`${questions.state} = 'open'`)
  return row?.open ?? 0
}
