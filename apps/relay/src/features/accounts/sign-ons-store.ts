import { and, eq, exists, getTableColumns, gt, isNull, lt, lte, notExists, or, type SQL } from 'drizzle-orm'
import type { Row, Tx } from '../../db/index.ts'
import { day } from './lifetimes.ts'

export type SignOnRow = Row<'signOns'>

export async function findSignOnOf(
  { orm, tables: { signOns, users } }: Tx,
  userId: string,
): Promise<SignOnRow | undefined> {
  const linked = and(eq(users.identity, signOns.identity), eq(users.id, userId))
  return (await orm.select(getTableColumns(signOns)).from(signOns).innerJoin(users, linked))[0]
}

/** A paired browser lasts no longer than the one that paired it. */
export async function signedOnAtOf(
  { orm, tables: { sessions } }: Tx,
  sessionId: string | null,
): Promise<number | null> {
  if (!sessionId) return null
  return (await orm.select({ at: sessions.signedOnAt }).from(sessions).where(eq(sessions.id, sessionId)))[0]?.at ?? null
}

export async function storeSignOn({ orm, tables: { signOns } }: Tx, row: SignOnRow): Promise<void> {
  await orm.insert(signOns).values(row).onConflictDoUpdate({ target: signOns.identity, set: row })
}

/** Deletes the row if its token was turned down, and says whether it was. */
export async function clearRefusal({ orm, tables: { signOns } }: Tx, identity: string): Promise<boolean> {
  const turnedDown = and(eq(signOns.identity, identity), isNull(signOns.refreshToken))
  return (await orm.delete(signOns).where(turnedDown).returning()).length > 0
}

/** No check is ever planned more than a day ahead, so one that is was planned by a clock that has since been set back. */
function isDue({ orm, tables: { signOns, users } }: Tx, issuer: string, now: number): SQL | undefined {
  const holder = orm.select({ id: users.id }).from(users).where(eq(users.identity, signOns.identity))
  const due = or(lte(signOns.checkAt, now), gt(signOns.checkAt, now + 2 * day))
  return and(eq(signOns.issuer, issuer), due, exists(holder))
}

export async function findDue(tx: Tx, issuer: string, now: number, limit: number): Promise<SignOnRow[]> {
  const { signOns } = tx.tables
  return tx.orm
    .select()
    .from(signOns)
    .where(isDue(tx, issuer, now))
    .orderBy(signOns.checkAt)
    .limit(limit)
}

/** Changes a row unless another replica or a new sign-on has changed it since it was read. Gives the changed row. */
export async function replaceSignOn(
  { orm, tables: { signOns } }: Tx,
  { identity, refreshToken, checkAt }: SignOnRow,
  change: Partial<SignOnRow>,
): Promise<SignOnRow | undefined> {
  const sameToken = refreshToken === null ? isNull(signOns.refreshToken) : eq(signOns.refreshToken, refreshToken)
  const unchanged = and(eq(signOns.identity, identity), sameToken, eq(signOns.checkAt, checkAt ?? 0))
  return (await orm.update(signOns).set(change).where(unchanged).returning())[0]
}

/** Marks the tokens that will have expired by that time. */
export async function doubtExpiring({ orm, tables: { signOns } }: Tx, time: number): Promise<void> {
  await orm
    .update(signOns)
    .set({ inDoubt: true })
    .where(and(lte(signOns.expiresAt, time), eq(signOns.inDoubt, false)))
}

/** Forgets the tokens of people who have made no account by that time, or whose account is unlinked or deleted. */
export async function deleteUnlinked({ orm, tables: { signOns, users } }: Tx, before: number): Promise<void> {
  const holder = orm.select({ id: users.id }).from(users).where(eq(users.identity, signOns.identity))
  await orm.delete(signOns).where(and(lt(signOns.updatedAt, before), notExists(holder)))
}
