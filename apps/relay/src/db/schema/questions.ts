import type {
  AnswerKind,
  Attachment,
  Comment,
  Field,
  Option,
  Permission,
  QuestionKind,
  QuestionState,
  Recipient,
  RunContext,
  Value,
  Vote,
  WithdrawalCause,
} from '@beckon/contract'
import { sql } from 'drizzle-orm'
import type { AccountTables } from './accounts.ts'
import { cascade, type Kit } from './kit.ts'

/** One for each user. One that was taken back is kept for its Idempotency-Key, so that a late retry cannot cast it again. */
type StoredVote = Omit<Vote, 'byId'> & { userId: string; key: string | null; takenBack?: true }

export function questionTables(kit: Kit, { names, users }: AccountTables) {
  const { table, index, uniqueIndex, primaryKey, text, integer, boolean, json } = kit
  const userId = () =>
    text()
      .notNull()
      .references(() => users.id, cascade)

  // Long columns come last in each table, since SQLite reads through them to reach any that follow.
  const questions = table(
    'questions',
    {
      id: text().primaryKey(),
      ownerId: userId(),
      /** Null for a sample question. It is no foreign key, since history outlives a token. */
      tokenId: text(),
      runId: text(),
      state: text().$type<QuestionState>().notNull(),
      /** A `prompt` is a client's own question: no permission, but its owner's alone like one. */
      kind: text().$type<QuestionKind | 'prompt'>().notNull(),
      label: text().notNull(),
      project: text(),
      /** Whether it ever had rows in `recipients`, which saves most questions a query. */
      routed: boolean().notNull(),
      idempotencyKey: text(),
      /** The keys of the names in `to`, since recipients change. Null if it was stored before this was kept. */
      askedTo: json<string[]>(),
      fingerprint: text(),
      /** Only earlier releases wrote it, and nothing reads it. */
      conversation: text(),
      createdAt: integer().notNull(),
      expiresAt: integer().notNull(),
      seenAt: integer(),
      closedAt: integer(),
      /** Null too for a question that was withdrawn before causes were kept. */
      withdrawalCause: text().$type<WithdrawalCause>(),
      receivedAt: integer(),
      /** When its answer went to another run as a note, its own run having ended. */
      passedOnAt: integer(),
      callId: text(),
      /** `cut` is a hook's call whose connection broke. It is waiting again if it polls again. */
      callState: text().$type<'waiting' | 'between_calls' | 'gone' | 'cut'>(),
      callStartedAt: integer(),
      /** When the call will end, or did. Null once the agent is gone. */
      callEndsAt: integer(),
      claimedById: text(),
      claimedBy: text(),
      claimedUntil: integer(),
      approvals: integer(),
      excludeOwner: boolean(),
      votes: json<StoredVote[]>(),
      /** Equal for questions that ask the same. Empty if no earlier answer is ever offered, and null until it is computed. */
      repeatKey: text('likeness'),
      answerKind: text().$type<AnswerKind>(),
      answeredById: text(),
      answeredBy: text(),
      answerKey: text(),
      answerChoices: json<number[]>(),
      answerAttachments: json<Attachment[]>(),
      /** About how much the row holds, for paging and quotas. */
      bytes: integer().notNull(),
      owner: text().notNull(),
      /** The run as it was when it asked: its branch may change later. */
      run: json<RunContext>(),
      multiple: boolean().notNull(),
      severalOnRequest: boolean(),
      title: text(),
      placeholder: text(),
      attachments: json<Attachment[]>().notNull(),
      warnings: json<string[]>().notNull(),
      options: json<Option[]>().notNull(),
      answerComments: json<Comment[]>(),
      fields: json<Field[]>(),
      answerValues: json<Value[]>(),
      /** The sealed value of each field, until the agent has received it or the question's life ends. */
      answerSecrets: json<(string | null)[]>(),
      answerText: text(),
      message: text().notNull(),
      permission: json<Permission>(),
      /** All that notifications and history show of a permission. One that was stored without it keeps its input. */
      masked: json<{ title: string | null; line: string; labels: string[] }>(),
      inputErased: boolean(),
    },
    (t) => [
      index('questions_owner').on(t.ownerId, t.createdAt, t.id, t.bytes),
      index('questions_open_owner').on(t.ownerId, t.createdAt, t.id, t.bytes, t.tokenId).where(sql`state = 'open'`),
      index('questions_open_call').on(t.callEndsAt).where(sql`state = 'open' and call_ends_at is not null`),
      index('questions_open_twin').on(t.tokenId, t.fingerprint).where(sql`state = 'open' and fingerprint is not null`),
      index('questions_open_expiry').on(t.expiresAt).where(sql`state = 'open'`),
      index('questions_secret_expiry').on(t.expiresAt).where(sql`answer_secrets is not null`),
      index('questions_input_expiry').on(t.closedAt).where(sql`masked is not null and input_erased is null`),
      index('questions_project').on(t.ownerId, t.project, t.createdAt, t.id).where(sql`project is not null`),
      index('questions_likeness').on(t.repeatKey, t.closedAt).where(sql`answer_kind = 'reply'`),
      index('questions_run').on(t.runId, t.createdAt).where(sql`run_id is not null`),
      uniqueIndex('questions_idempotency').on(t.tokenId, t.idempotencyKey).where(sql`idempotency_key is not null`),
    ],
  )

  /** Each user or team that a question was routed to. */
  const recipients = table(
    'recipients',
    {
      questionId: text()
        .notNull()
        .references(() => questions.id, cascade),
      recipientId: text()
        .notNull()
        .references(() => names.id, cascade),
      /** Copies of the question's own, so that a recipient's inbox and history are each one index scan. */
      open: boolean().notNull(),
      questionCreatedAt: integer().notNull(),
      project: text(),
      reason: text().$type<Recipient['reason']>().notNull(),
      by: text(),
      byId: text(),
      comment: text(),
      createdAt: integer().notNull(),
      returned: json<NonNullable<Recipient['returned']>>(),
    },
    (t) => [
      primaryKey({ columns: [t.questionId, t.recipientId] }),
      index('recipients_project')
        .on(t.recipientId, t.project, t.questionCreatedAt, t.questionId)
        .where(sql`project is not null`),
      index('recipients_recipient').on(t.recipientId, t.open, t.questionCreatedAt, t.questionId),
    ],
  )

  /** The rest of a question's trail: each row of `recipients` that was replaced, or whose recipient has left. */
  const formerRecipients = table(
    'former_recipients',
    {
      questionId: text()
        .notNull()
        .references(() => questions.id, cascade),
      /** No foreign key, since the trail outlives users and teams. */
      recipientId: text().notNull(),
      createdAt: integer().notNull(),
      name: text().notNull(),
      kind: text().$type<Recipient['kind']>().notNull(),
      reason: text().$type<Recipient['reason']>().notNull(),
      by: text(),
      byId: text(),
      returned: json<NonNullable<Recipient['returned']>>(),
      comment: text(),
    },
    (t) => [primaryKey({ columns: [t.questionId, t.createdAt, t.recipientId] })],
  )

  const settings = table('settings', { userId: userId(), key: text().notNull(), value: text().notNull() }, (t) => [
    primaryKey({ columns: [t.userId, t.key] }),
  ])

  /** An upper bound on the bytes that a user stores. It only grows, and is counted afresh when it meets the quota. */
  const usage = table('usage', { userId: userId().primaryKey(), bytes: integer().notNull() })

  return { usage, questions, recipients, formerRecipients, settings }
}

export type QuestionTables = ReturnType<typeof questionTables>
