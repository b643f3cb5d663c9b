import type { AccountTables } from './accounts.ts'
import { cascade, type Kit } from './kit.ts'
import type { QuestionTables } from './questions.ts'
import type { RunTables } from './runs.ts'

export function attachmentTables(kit: Kit, { users, questions, runs }: AccountTables & QuestionTables & RunTables) {
  const { table, index, uniqueIndex, primaryKey, text, integer, bytes } = kit

  const attachments = table(
    'attachments',
    {
      id: text().primaryKey(),
      /** Null once that user is deleted: an image in an answer belongs to the question. */
      userId: text().references(() => users.id, { onDelete: 'set null' }),
      /** The token, the user or the answer link that uploaded it, which alone may attach it. */
      uploader: text().notNull(),
      createdAt: integer().notNull(),
      mediaType: text().notNull(),
      bytes: integer().notNull(),
      width: integer(),
      height: integer(),
      /** SHA-256 of the bytes. Null if they were stored before this was kept. */
      digest: text(),
      /** Null for an image. */
      name: text(),
      path: text(),
    },
    (t) => [index('attachments_user').on(t.userId), index('attachments_created').on(t.createdAt)],
  )
  const attachmentId = () =>
    text()
      .notNull()
      .references(() => attachments.id, cascade)

  /** Attachments are stored in pieces, so that no upload or download holds the database or the memory for long. */
  const attachmentChunks = table(
    'attachment_chunks',
    { attachmentId: attachmentId(), position: integer().notNull(), data: bytes().notNull() },
    (t) => [primaryKey({ columns: [t.attachmentId, t.position] })],
  )

  /** What holds an attachment: a question with its answer, or a run with its icon, updates and notes. */
  const attachmentUses = table(
    'attachment_uses',
    {
      attachmentId: attachmentId(),
      questionId: text().references(() => questions.id, cascade),
      runId: text().references(() => runs.id, cascade),
    },
    (t) => [
      index('attachment_uses_attachment').on(t.attachmentId),
      uniqueIndex('attachment_uses_question').on(t.questionId, t.attachmentId),
      uniqueIndex('attachment_uses_run').on(t.runId, t.attachmentId),
    ],
  )

  return { attachments, attachmentChunks, attachmentUses }
}
