import type {
  AnsweringOff,
  ChannelConfig,
  ChannelState,
  Delivery,
  DeliveryReason,
  QuietHours,
  TelegramBot,
} from '@beckon/contract'
import { sql } from 'drizzle-orm'
import type { AccountTables } from './accounts.ts'
import { cascade, type Kit } from './kit.ts'
import type { QuestionTables } from './questions.ts'
import type { RunTables } from './runs.ts'

/** Kept as a code, so that it can be explained in each reader's language. */
type StoredFailure = { code: string; detail?: string }

/** Only a chat gets a `receipt`, for a note that was sent from it, and a `gap`, after its taps could not be fetched. */
type Purpose =
  | 'question'
  | 'reminder'
  | 'update'
  | 'stall'
  | 'summary'
  | 'retraction'
  | 'drop_notice'
  | 'gate_ended'
  | 'account'
  | 'receipt'
  | 'gap'

export function notificationTables(kit: Kit, tables: AccountTables & QuestionTables & RunTables) {
  const { table, index, uniqueIndex, text, integer, boolean, json } = kit
  const { names, users, sessions, questions, runs, updates } = tables

  /** The bots that are polled. Each lasts as long as a channel or a pairing names it. */
  const telegramBots = table('telegram_bots', {
    /** A hash of its address. */
    id: text().primaryKey(),
    address: json<TelegramBot>().notNull(),
    /** The update after the last that was handled, until Telegram has been told of that. */
    nextUpdateId: integer(),
    /** The replica that polls it. */
    holder: text(),
    /** The end of the holder's lease, or of the wait after a failure. */
    heldUntil: integer().notNull(),
    /** When Telegram last answered a poll. */
    polledAt: integer(),
  })

  const telegramPairings = table('telegram_pairings', {
    userId: text()
      .primaryKey()
      .references(() => users.id, cascade),
    /** Signing out ends the code. */
    sessionId: text()
      .notNull()
      .references(() => sessions.id, cascade),
    botId: text()
      .notNull()
      .references(() => telegramBots.id),
    codeHash: text().notNull(),
    origin: text().notNull(),
    /** Who used the code. */
    account: text(),
    expiresAt: integer().notNull(),
  })

  const channels = table(
    'channels',
    {
      id: text().primaryKey(),
      /** A user or a team. */
      ownerId: text()
        .notNull()
        .references(() => names.id, cascade),
      /** The sign-in of a subscription's browser: signing a lost phone out must stop its pushes. See `isSignedOut`. */
      sessionId: text().references(() => sessions.id, cascade),
      botId: text().references(() => telegramBots.id),
      /** A hash of the destination. */
      address: text().notNull(),
      label: text().notNull(),
      /** Where the app was open when the channel was added, for links on a relay with no public URL. */
      origin: text(),
      state: text().$type<ChannelState>().notNull(),
      dropped: boolean().notNull(),
      failure: json<StoredFailure>(),
      /** Why a chat's answers cannot be fetched, which a notification that arrives does not disprove. */
      pollFailure: json<StoredFailure>(),
      lastAttemptAt: integer(),
      /** Whether it takes answers with no sign-in. `off` is the user's choice, and null is off by default. */
      answering: text().$type<'on' | 'off' | AnsweringOff>(),
      /** Answer links that it was sent before this moment no longer open. */
      linksRevokedAt: integer(),
      createdAt: integer().notNull(),
      /** Holds the channel's secrets. */
      config: json<ChannelConfig>().notNull(),
    },
    (t) => [
      uniqueIndex('channels_address').on(t.ownerId, t.address),
      index('channels_session').on(t.sessionId),
      index('channels_bot').on(t.botId).where(sql`bot_id is not null`),
    ],
  )

  /** The outbox. */
  const deliveries = table(
    'deliveries',
    {
      id: text().primaryKey(),
      channelId: text()
        .notNull()
        .references(() => channels.id, cascade),
      purpose: text().$type<Purpose>().notNull(),
      questionId: text().references(() => questions.id, cascade),
      updateId: text().references(() => updates.id, cascade),
      noteId: text(),
      runId: text(),
      /** The audit entry that an `account` delivery tells of. */
      auditId: text(),
      state: text().$type<Delivery['state']>().notNull(),
      /**
       * Three are the relay's own. With `standby` it goes out only if another channel fails, with `retry` it waits for
       * its next attempt, and with `late` it is one of several that a channel is told of together.
       */
      reason: text().$type<DeliveryReason | 'standby' | 'retry' | 'late'>(),
      failure: json<StoredFailure>(),
      /** Also names the lease: an attempt may record its outcome only while no later one has begun. */
      attempts: integer().notNull(),
      /** The next attempt, or the end of the present one's lease. Null once settled, and while a summary stands for it. */
      dueAt: integer(),
      deadline: integer().notNull(),
      /** When it made a sound, until its question is seen or closed. What its run sends soon after is a burst. */
      buzzedAt: integer(),
      /** When quiet hours or a pause last let a reminder go. */
      releasedAt: integer(),
      /** What the service shows it under, or a retraction clears, where that is not the question's id. */
      tag: text(),
      /** When it was worded, if it is a chat message that takes an answer. It is then revoked as an answer link is. */
      grantedAt: integer(),
      /** The options that are ticked in a chat message that takes several. */
      ticked: json<number[]>(),
      seenAt: integer(),
      settledAt: integer(),
      createdAt: integer().notNull(),
    },
    (t) => [
      index('deliveries_due').on(t.dueAt).where(sql`due_at is not null`),
      index('deliveries_channel').on(t.channelId, t.buzzedAt),
      index('deliveries_queued').on(t.channelId).where(sql`state = 'queued'`),
      index('deliveries_update').on(t.updateId).where(sql`update_id is not null`),
      uniqueIndex('deliveries_note').on(t.noteId).where(sql`note_id is not null`),
      index('deliveries_unattached').on(t.createdAt).where(sql`question_id is null and update_id is null`),
      uniqueIndex('deliveries_question').on(t.questionId, t.channelId, t.purpose),
    ],
  )

  const notificationSettings = table(
    'notification_settings',
    {
      userId: text()
        .primaryKey()
        .references(() => users.id, cascade),
      paused: boolean().notNull(),
      hideContent: boolean().notNull(),
      muteUpdates: boolean().notNull(),
      quietHours: json<QuietHours>(),
      /** Kept while quiet hours are off. */
      lastQuietHours: json<QuietHours>(),
      remindAfterMinutes: integer(),
      fallbackChannelId: text().references(() => channels.id, { onDelete: 'set null' }),
      atDesktopUntil: integer(),
      /** While the app is in front on a phone. */
      atPhoneUntil: integer(),
      /** When the user answered or sent a note from a phone, if they have done nothing at a desk since. */
      phoneActAt: integer(),
    },
    (t) => [index('notification_settings_fallback').on(t.fallbackChannelId)],
  )

  /** What a run's machine last said of the person at it. */
  const presences = table('presences', {
    runId: text()
      .primaryKey()
      .references(() => runs.id, cascade),
    inputAt: integer(),
    lagMs: integer().notNull(),
    locked: boolean().notNull(),
  })

  return { telegramBots, telegramPairings, channels, deliveries, notificationSettings, presences }
}
