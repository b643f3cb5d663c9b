import { and, desc, eq, gt, inArray, lt, ne, sql } from 'drizzle-orm'
import { type Row, statement, type Tx } from '../../db/index.ts'
import { hashSecret, newId, newSecret } from '../../platform/ids.ts'
import { lifetimes } from './lifetimes.ts'

export async function insertSession(
  { orm, tables: { sessions } }: Tx,
  {
    now,
    ...values
  }: { userId: string; label: string; address: string | null; signedOnAt?: number | null; now: number },
): Promise<string> {
  const secret = newSecret()
  await orm
    .insert(sessions)
    .values({ ...values, id: newId(now), secretHash: hashSecret(secret), createdAt: now, lastUsedAt: now })
  return secret
}

export const sessionByHash = statement(({ orm, tables: { sessions, users, names, signOns } }) =>
  orm
    .select({
      sessionId: sessions.id,
      userId: sessions.userId,
      name: names.name,
      admin: users.admin,
      disabledAt: users.disabledAt,
      lastUsedAt: sessions.lastUsedAt,
      signedOnAt: sessions.signedOnAt,
      identity: users.identity,
      checkAt: signOns.checkAt,
      refusedAt: signOns.refusedAt,
    })
    .from(sessions)
    .innerJoin(users, eq(users.id, sessions.userId))
    .innerJoin(names, eq(names.id, sessions.userId))
    .leftJoin(signOns, eq(signOns.identity, users.identity))
    .where(eq(sessions.secretHash, sql.placeholder('hash'))),
)

export async function touchSession({ orm, tables: { sessions } }: Tx, id: string, now: number): Promise<void> {
  const stale = lt(sessions.lastUsedAt, now - lifetimes.lastUse)
  await orm
    .update(sessions)
    .set({ lastUsedAt: now })
    .where(and(eq(sessions.id, id), stale))
}

export async function listSessions(
  { orm, tables: { sessions } }: Tx,
  userId: string,
  now: number,
): Promise<Row<'sessions'>[]> {
  return orm
    .select()
    .from(sessions)
    .where(and(eq(sessions.userId, userId), gt(sessions.lastUsedAt, now - lifetimes.idleSession)))
    .orderBy(desc(sessions.id))
}

/** Deletes the user's sessions: `only` one, all `except` one, or all. */
export async function deleteSessions(
  { orm, tables: { sessions, channels, deliveries } }: Tx,
  { userId, only, except }: { userId: string; only?: string; except?: string | undefined },
): Promise<Row<'sessions'>[]> {
  const which = and(
    eq(sessions.userId, userId),
    only === undefined ? undefined : eq(sessions.id, only),
    except ? ne(sessions.id, except) : undefined,
  )
  const ending = orm.select({ id: sessions.id }).from(sessions).where(which)
  const untold = orm
    .select({ id: deliveries.channelId })
    .from(deliveries)
    .where(and(eq(deliveries.purpose, 'account'), sql`${deliveries.state} = 'queued'`))
  // A subscription is deleted with its sign-in. One with an account notice still queued, such as of a reset, is kept
  // until that is sent.
  await orm
    .update(channels)
    .set({ sessionId: null, dropped: true })
    .where(and(inArray(channels.sessionId, ending), inArray(channels.id, untold)))
  return orm.delete(sessions).where(which).returning()
}

export async function markChannelsSignedOut({ orm, tables: { channels } }: Tx, userId: string): Promise<void> {
  const answers = and(eq(channels.ownerId, userId), eq(channels.answering, 'on'))
  await orm.update(channels).set({ answering: 'signed_out' }).where(answers)
}

/** A paired browser lasts no longer than the one that paired it. */
export async function signedOnAtOf(
  { orm, tables: { sessions } }: Tx,
  sessionId: string | null,
): Promise<number | null> {
  if (!sessionId) return null
  return (await orm.select({ at: sessions.signedOnAt }).from(sessions).where(eq(sessions.id, sessionId)))[0]?.at ?? null
}
