// Asks the sign-on provider, by each person's refresh token, whether it still knows them.

import { and, eq, exists, getTableColumns, gt, isNull, lt, lte, notExists, or, type SQL } from 'drizzle-orm'
import { type Act, recordAudit } from '../../common/audit.ts'
import type { Row, Tx } from '../../db/index.ts'
import { accessChanged } from '../../platform/announce.ts'
import { reasonOf } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { day, lifetimes } from './lifetimes.ts'
import type { Check, Grant, Provider, SignOn } from './oidc-provider.ts'
import { findUserByIdentity } from './users-store.ts'

const lookEveryMs = 5_000
const hourMs = 3_600_000
/** Longer than a check can take, so that no two replicas spend one token. A check that failed is repeated after it. */
const leaseMs = 60_000
const checksAtOnce = 10
/** How long a relay that is stopping waits for a token that is being replaced. */
const stoppingMs = 2_000

/** Where a refresh token's life is not stated, it is at least its access token's. */
function afterGrant({ refreshToken, lifeMs, accessLifeMs }: Grant, now: number) {
  const checkInMs = Math.min((lifeMs ?? accessLifeMs ?? day) / 2, hourMs)
  const expiresAt = lifeMs === undefined ? null : now + lifeMs
  return {
    refreshToken,
    expiresAt,
    checkAt: now + Math.round(checkInMs),
    inDoubt: false,
    refusedAt: null,
    updatedAt: now,
  }
}

/** The provider has just vouched for the person, which ends a refusal. With no new token, the one that is stored stays. */
export async function keepSignOn(tx: Tx, { identity, issuer, grant }: SignOn, act: Act): Promise<void> {
  const wasRefused = await clearRefusal(tx, identity)
  if (grant) await storeSignOn(tx, { identity, issuer, ...afterGrant(grant, act.now) })
  const user = wasRefused && (await findUserByIdentity(tx, identity))
  if (user) await recordAudit(tx, { ...act, action: 'oidc.renewed', actor: user.name, user: user.name })
}

/** Runs in the write that records the provider's refusal of a user. */
export type RefusalObserver = (tx: Tx, userId: string, now: number) => Promise<void>

export function startChecks(
  { db, clock, log, lifecycle }: Platform,
  { issuer, provider, refused }: { issuer: string; provider(): Promise<Provider>; refused: RefusalObserver },
): void {
  const stopped = new AbortController()
  lifecycle.onStop(() => AbortSignal.timeout(stoppingMs).addEventListener('abort', () => stopped.abort()))

  /** If an outage may have cost us the token, its refusal proves nothing. The user then gets a day to sign on again. */
  async function turnDown(tx: Tx, row: SignOnRow, inDoubt: boolean): Promise<void> {
    const now = clock.now()
    const fate = inDoubt ? { checkAt: now + day } : { checkAt: null, refusedAt: now }
    if (!(await replaceSignOn(tx, row, { ...fate, refreshToken: null, expiresAt: null, updatedAt: now }))) return
    const user = await findUserByIdentity(tx, row.identity)
    if (!user) return
    const action = inDoubt ? 'oidc.lapsed' : 'oidc.refused'
    await recordAudit(tx, { action, user: user.name, detail: new URL(issuer).host, now })
    if (!inDoubt) await refused(tx, user.id, now)
    accessChanged(tx, user.id)
  }

  async function check(due: SignOnRow, refresh: (token: string) => Promise<Check>): Promise<void> {
    if (due.refreshToken === null) return db.write((tx) => turnDown(tx, due, false))
    // Marked as in doubt before the request, since the relay may be killed before it has stored the new token.
    const leased = await db.write((tx) => replaceSignOn(tx, due, { checkAt: clock.now() + leaseMs, inDoubt: true }))
    if (!leased) return
    const result = await refresh(due.refreshToken)
    await db.write(async (tx) => {
      if (result.outcome === 'renewed') return replaceSignOn(tx, leased, afterGrant(result.grant, clock.now()))
      if (result.outcome === 'refused') return turnDown(tx, leased, due.inDoubt)
      log.warn({ reason: reasonOf(result.cause) }, 'the sign-on provider did not answer a check; it will be repeated')
      if (result.outcome === 'failed') await replaceSignOn(tx, leased, { inDoubt: due.inDoubt })
      return doubtExpiring(tx, clock.now() + leaseMs)
    })
  }

  async function checkDue(): Promise<void> {
    while (!lifecycle.stopping) {
      const due = await db.read((tx) => findDue(tx, issuer, clock.now(), checksAtOnce))
      if (due.length === 0) return
      const refresh = await (await provider()).reach(stopped.signal).catch(async (cause: unknown) => {
        await db.write((tx) => doubtExpiring(tx, clock.now() + leaseMs))
        throw cause
      })
      if (!lifecycle.stopping) await Promise.all(due.map((row) => check(row, refresh)))
    }
  }

  lifecycle.every('check sign-ons', lookEveryMs, checkDue)
  lifecycle.every('forget unlinked sign-ons', hourMs, () =>
    db.write((tx) => deleteUnlinked(tx, clock.now() - lifetimes.signOn)),
  )
}

type SignOnRow = Row<'signOns'>

export async function findSignOnOf(
  { orm, tables: { signOns, users } }: Tx,
  userId: string,
): Promise<SignOnRow | undefined> {
  const linked = and(eq(users.identity, signOns.identity), eq(users.id, userId))
  return (await orm.select(getTableColumns(signOns)).from(signOns).innerJoin(users, linked))[0]
}

async function storeSignOn({ orm, tables: { signOns } }: Tx, row: SignOnRow): Promise<void> {
  await orm.insert(signOns).values(row).onConflictDoUpdate({ target: signOns.identity, set: row })
}

/** Deletes the row if its token was turned down, and says whether it was. */
async function clearRefusal({ orm, tables: { signOns } }: Tx, identity: string): Promise<boolean> {
  const turnedDown = and(eq(signOns.identity, identity), isNull(signOns.refreshToken))
  return (await orm.delete(signOns).where(turnedDown).returning()).length > 0
}

/**
 * A check is never planned more than a day ahead. One that lies further was planned before the clock was set back, so
 * it is due.
 */
function isDue({ orm, tables: { signOns, users } }: Tx, issuer: string, now: number): SQL | undefined {
  const holder = orm.select({ id: users.id }).from(users).where(eq(users.identity, signOns.identity))
  const due = or(lte(signOns.checkAt, now), gt(signOns.checkAt, now + 2 * day))
  return and(eq(signOns.issuer, issuer), due, exists(holder))
}

async function findDue(tx: Tx, issuer: string, now: number, limit: number): Promise<SignOnRow[]> {
  const { signOns } = tx.tables
  return tx.orm
    .select()
    .from(signOns)
    .where(isDue(tx, issuer, now))
    .orderBy(signOns.checkAt)
    .limit(limit)
}

/** Changes a row unless another replica or a new sign-on has changed it since it was read. Gives the changed row. */
async function replaceSignOn(
  { orm, tables: { signOns } }: Tx,
  { identity, refreshToken, checkAt }: SignOnRow,
  change: Partial<SignOnRow>,
): Promise<SignOnRow | undefined> {
  const sameToken = refreshToken === null ? isNull(signOns.refreshToken) : eq(signOns.refreshToken, refreshToken)
  const unchanged = and(eq(signOns.identity, identity), sameToken, eq(signOns.checkAt, checkAt ?? 0))
  return (await orm.update(signOns).set(change).where(unchanged).returning())[0]
}

/** Marks the tokens that will have expired by that time. */
async function doubtExpiring({ orm, tables: { signOns } }: Tx, time: number): Promise<void> {
  await orm
    .update(signOns)
    .set({ inDoubt: true })
    .where(and(lte(signOns.expiresAt, time), eq(signOns.inDoubt, false)))
}

/** Forgets the tokens of people who have made no account by that time, or whose account is unlinked or deleted. */
async function deleteUnlinked({ orm, tables: { signOns, users } }: Tx, before: number): Promise<void> {
  const holder = orm.select({ id: users.id }).from(users).where(eq(users.identity, signOns.identity))
  await orm.delete(signOns).where(and(lt(signOns.updatedAt, before), notExists(holder)))
}
