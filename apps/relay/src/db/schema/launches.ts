import type { Launch, LaunchCause } from '@beckon/contract'
import { sql } from 'drizzle-orm'
import type { AccountTables } from './accounts.ts'
import { cascade, type Kit } from './kit.ts'

export function launchTables(
  { table, index, uniqueIndex, text, integer, boolean, json }: Kit,
  { users, tokens }: AccountTables,
) {
  const userId = () =>
    text()
      .notNull()
      .references(() => users.id, cascade)

  const machines = table(
    'machines',
    {
      id: text().primaryKey(),
      userId: userId(),
      tokenId: text()
        .notNull()
        .references(() => tokens.id, cascade),
      name: text().notNull(),
      folders: json<string[]>().notNull(),
      clients: json<string[]>().notNull(),
      seenAt: integer().notNull(),
      /** Null once its user's apps have been told that it is offline. */
      onlineUntil: integer(),
      /** Its latest watch, so that the break of an earlier one means nothing. */
      heartbeatId: text().notNull(),
    },
    (t) => [index('machines_user').on(t.userId)],
  )

  /** A request to end an agent is a row here too, and is `started` once it has been done. */
  const launches = table(
    'launches',
    {
      id: text().primaryKey(),
      userId: userId(),
      /** It is no foreign key, since the text of a failed launch outlasts its machine. */
      machineId: text().notNull(),
      kind: text().$type<'start' | 'continue' | 'end'>().notNull(),
      state: text().$type<Launch['state']>().notNull(),
      createdAt: integer().notNull(),
      idempotencyKey: text(),
      /** A hash of the request, by which a retry is known once the prompt has been erased. */
      fingerprint: text(),
      /** The one attempt of a launcher's that may start it. */
      taker: text(),
      runId: text(),
      folder: text(),
      client: text(),
      worktree: boolean().notNull(),
      terminal: text(),
      cause: text().$type<LaunchCause>(),
      error: text(),
      prompt: text(),
    },
    (t) => [
      index('launches_user').on(t.userId, t.createdAt),
      index('launches_run').on(t.runId),
      index('launches_requested').on(t.machineId).where(sql`state = 'requested'`),
      uniqueIndex('launches_idempotency').on(t.userId, t.idempotencyKey),
    ],
  )

  return { machines, launches }
}
