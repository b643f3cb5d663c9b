import type {
  Attachment,
  ChangeCounts,
  ChangesRead,
  Control,
  ControlAction,
  RunContext,
  Since,
  StallKind,
  Step,
} from '@beckon/contract'
import { sql } from 'drizzle-orm'
import type { AccountTables } from './accounts.ts'
import { cascade, type Kit } from './kit.ts'

/** What a run's hooks last reported. */
type RunProgress = {
  sequence: number
  state: 'working' | 'idle' | 'stuck'
  since: number
  /** Absent in what earlier releases stored. */
  title?: string | null
  task: string | null
  activity: string | null
  stall: StallKind | null
  resetsAt?: number
  controls: ControlAction[]
}

export function runTables({ table, index, uniqueIndex, text, integer, boolean, json }: Kit, { users }: AccountTables) {
  const runs = table(
    'runs',
    {
      id: text().primaryKey(),
      userId: text()
        .notNull()
        .references(() => users.id, cascade),
      tokenId: text().notNull(),
      startedAt: integer().notNull(),
      activeAt: integer().notNull(),
      /** Null once the run has ended. */
      aliveUntil: integer(),
      /**
       * Set while a watch keeps it live, so that its silence means that it is offline, and not that it has ended.
       * After its machine has ended it, only a watch with a later one revives it.
       */
      heartbeatId: text(),
      /** When its machine stopped answering. */
      offlineAt: integer(),
      context: json<RunContext>().notNull(),
      lastUpdate: text(),
      progress: json<RunProgress>(),
      control: json<Control & { id: string; lifted?: boolean }>(),
      /** When to tell its user that it ended or went offline in mid-turn, unless it is back by then. */
      lostAt: integer(),
    },
    (t) => [
      index('runs_lost').on(t.lostAt).where(sql`lost_at is not null`),
      index('runs_user').on(t.userId, t.activeAt),
      index('runs_alive').on(t.aliveUntil).where(sql`alive_until is not null`),
    ],
  )
  const runId = () =>
    text()
      .notNull()
      .references(() => runs.id, cascade)

  const steps = table(
    'steps',
    { runId: runId().primaryKey(), updatedAt: integer().notNull(), lines: json<Step[]>().notNull() },
    (t) => [index('steps_updated').on(t.updatedAt)],
  )

  const updates = table(
    'updates',
    {
      id: text().primaryKey(),
      runId: runId(),
      idempotencyKey: text(),
      createdAt: integer().notNull(),
      bytes: integer().notNull(),
      stall: text().$type<StallKind>(),
      /**
       * For a stall. One that has `passed` is no longer true, and waits again if it becomes so. It is null once the
       * person has dealt with it, and for all that were stored before there was an inbox for them.
       */
      inbox: text().$type<'waiting' | 'passed'>(),
      title: text(),
      changes: json<ChangeCounts>(),
      attachments: json<Attachment[]>().notNull(),
      warnings: json<string[]>().notNull(),
      message: text().notNull(),
    },
    (t) => [
      index('updates_run').on(t.runId, t.createdAt),
      index('updates_inbox').on(t.runId, t.createdAt, t.inbox, t.stall).where(sql`inbox is not null`),
      index('updates_final').on(t.runId, t.createdAt, t.id, t.bytes).where(sql`stall = 'turn_ended'`),
      uniqueIndex('updates_idempotency').on(t.runId, t.idempotencyKey),
    ],
  )

  const notes = table(
    'notes',
    {
      id: text().primaryKey(),
      runId: runId(),
      idempotencyKey: text(),
      createdAt: integer().notNull(),
      receivedAt: integer(),
      /** When it went to another run as a note, its own run having ended. */
      passedOnAt: integer(),
      by: text().notNull(),
      byLink: boolean(),
      /** The question that `about` quotes. It is no foreign key, since a retry may outlive that question. */
      questionId: text(),
      about: text(),
      attachments: json<Attachment[]>().notNull(),
      text: text().notNull(),
    },
    (t) => [
      index('notes_run').on(t.runId, t.createdAt),
      index('notes_about').on(t.questionId, t.createdAt).where(sql`about is not null`),
      uniqueIndex('notes_idempotency').on(t.runId, t.idempotencyKey),
    ],
  )

  /** A row lasts only while a person waits for its reply. */
  const changeRequests = table(
    'change_requests',
    {
      id: text().primaryKey(),
      runId: runId(),
      /** Set if it goes to the launcher of the run's machine. */
      machineId: text(),
      since: text().$type<Since>().notNull(),
      createdAt: integer().notNull(),
      reply: json<ChangesRead>(),
    },
    (t) => [index('change_requests_run').on(t.runId)],
  )

  return { changeRequests, runs, steps, updates, notes }
}

export type RunTables = ReturnType<typeof runTables>
