import { and, eq, getTableColumns, sql } from 'drizzle-orm'
import { type Row, statement, type Tx } from '../../db/index.ts'

/** More than any notification holds. A message is read once for each channel, so the rest stays in the database. */
export const maxSourceLength = 4_000
export const maxOptionsLength = 16_000

const readLength = sql.raw(String(maxSourceLength + 1))
/** Stands for fields that are too long to read for a notification, which must still know that it is of a form. */
const longForm = sql.raw(`'[{"kind":"text","label":"…"}]'`)

/** `message` is only its start, and `options` is null if they are too long for any notification. */
export type QuestionStart = Omit<Row<'questions'>, 'options'> & { options: Row<'questions'>['options'] | null }

const questionStart = statement(({ orm, tables: { questions } }) =>
  orm
    .select({
      ...getTableColumns(questions),
      answerText: sql<null>`null`,
      answerComments: sql<null>`null`,
      answerValues: sql<null>`null`,
      answerSecrets: sql<null>`null`,
      // Only whether there is one matters, and its input can be a whole file.
      permission: sql`case when ${questions.permission} is not null then '{}' end`.mapWith(questions.permission),
      message: sql<string>`substr(${questions.message}, 1, ${readLength})`,
      fields:
        sql`case when length(${questions.fields}) > ${sql.raw(String(maxOptionsLength))} then ${longForm} else ${questions.fields} end`.mapWith(
          questions.fields,
        ),
      options:
        sql`case when length(${questions.options}) <= ${sql.raw(String(maxOptionsLength))} then ${questions.options} end`.mapWith(
          questions.options,
        ),
    })
    .from(questions)
    .where(eq(questions.id, sql.placeholder('id'))),
)

export async function findQuestionStart(tx: Tx, id: string): Promise<QuestionStart | undefined> {
  return (await tx.run(questionStart, { id }))[0]
}

/** The update's `message` is only its start. */
export type RunUpdate = { update: Pick<Row<'updates'>, 'id' | 'title' | 'message' | 'stall'>; run: Row<'runs'> }

export async function findUpdate(
  { orm, tables: { updates, runs } }: Tx,
  id: string,
  userId: string,
): Promise<RunUpdate | undefined> {
  const message = sql<string>`substr(${updates.message}, 1, ${readLength})`
  const [found] = await orm
    .select({ update: { id: updates.id, title: updates.title, stall: updates.stall, message }, run: runs })
    .from(updates)
    .innerJoin(runs, eq(runs.id, updates.runId))
    .where(and(eq(updates.id, id), eq(runs.userId, userId)))
  return found
}
