import { and, desc, eq, inArray, isNull, type SQL, sql } from 'drizzle-orm'
import { visibleStatement } from '../../common/visibility-store.ts'
import type { Tables, Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'

/** A literal, or the planners cannot tell that `questions_likeness` applies. */
const isReplied = (questions: Tables['questions']): SQL => sql`${questions.answerKind} = 'reply'`

/** Other people's answers share the index, so this bounds the cost of a question that all of them are often asked. */
const mostExamined = 500

const latestAlike = visibleStatement(({ orm, tables: { questions } }, visible) => {
  const recent = orm
    .select({ id: questions.id })
    .from(questions)
    .where(and(eq(questions.likeness, sql.placeholder('likeness')), isReplied(questions)))
    .orderBy(desc(questions.closedAt))
    .limit(mostExamined)
  return orm
    .select({ id: questions.id })
    .from(questions)
    .where(and(inArray(questions.id, recent), visible))
    .orderBy(desc(questions.closedAt), desc(questions.id))
    .limit(1)
})

export async function findLatestAlike(tx: Tx, caller: UserCaller, likeness: string): Promise<string | undefined> {
  return (await latestAlike(tx, caller, { likeness }))[0]?.id
}

/** The likenesses of those of the questions that anyone has replied to before. Most have none, and cost no more. */
export async function findRepeated({ orm, tables: { questions } }: Tx, ids: string[]): Promise<string[]> {
  const replied = sql`exists (select 1 from ${questions} as earlier
    where earlier.likeness = ${questions}.likeness and earlier.answer_kind = 'reply' limit 1 offset 0)`
  const rows = await orm
    .selectDistinct({ likeness: questions.likeness })
    .from(questions)
    .where(and(inArray(questions.id, ids), replied))
  return rows.flatMap(({ likeness }) => likeness ?? [])
}

/** The replies that an earlier release stored. */
export const withoutLikeness = ({ tables: { questions } }: Tx): SQL | undefined =>
  and(isNull(questions.likeness), isReplied(questions))

export async function storeLikeness({ orm, tables: { questions } }: Tx, id: string, likeness: string): Promise<void> {
  await orm.update(questions).set({ likeness }).where(eq(questions.id, id))
}
