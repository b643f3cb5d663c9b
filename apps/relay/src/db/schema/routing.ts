import { sql } from 'drizzle-orm'
import type { AccountTables } from './accounts.ts'
import type { Kit } from './kit.ts'
import type { QuestionTables } from './questions.ts'

export function routingTables(kit: Kit, { names, users, questions }: AccountTables & QuestionTables) {
  const { table, index, primaryKey, text, integer, boolean } = kit
  const belongsTo = (parent: typeof names | typeof users | typeof questions) =>
    text()
      .notNull()
      .references(() => parent.id, { onDelete: 'cascade' })

  /** The teammate or team that a user's unanswered questions go on to. */
  const covers = table(
    'covers',
    { userId: belongsTo(users).primaryKey(), coverId: belongsTo(names), afterMs: integer(), away: boolean().notNull() },
    (t) => [index('covers_cover').on(t.coverId)],
  )

  /** When routing looks at a question again for one user's sake, and whether it has gone on to their cover. */
  const escalations = table(
    'escalations',
    {
      questionId: belongsTo(questions),
      userId: belongsTo(users),
      /** Null if it has fired, and nothing else is due. The row stays, so that the timer does not start again. */
      dueAt: integer(),
      /** Only databases of format 1 set it: whoever the question waited for has left, and no trail says so. */
      toOwner: boolean().notNull().default(false),
      /** Remembers that it has fired while `dueAt` is set again. */
      fired: boolean().notNull().default(false),
    },
    (t) => [
      primaryKey({ columns: [t.questionId, t.userId] }),
      index('escalations_due').on(t.dueAt).where(sql`due_at is not null`),
      index('escalations_user').on(t.userId, t.dueAt),
    ],
  )

  return { covers, escalations }
}
