// Asks the sign-on provider, by each person's refresh token, whether it still knows them.

import type { Act } from '../../common/audit.ts'
import { recordAudit } from '../../common/audit-store.ts'
import type { Tx } from '../../db/index.ts'
import { accessChanged } from '../../platform/announce.ts'
import { reasonOf } from '../../platform/operator-error.ts'
import type { Platform } from '../../platform/platform.ts'
import { day, lifetimes } from './lifetimes.ts'
import type { Check, Grant, Provider, SignOn } from './oidc-provider.ts'
import * as store from './sign-ons-store.ts'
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
  const wasRefused = await store.clearRefusal(tx, identity)
  if (grant) await store.storeSignOn(tx, { identity, issuer, ...afterGrant(grant, act.now) })
  const user = wasRefused && (await findUserByIdentity(tx, identity))
  if (user) await recordAudit(tx, { ...act, action: 'oidc.renewed', actor: user.name, user: user.name })
}

export function startChecks(
  { db, clock, log, lifecycle }: Platform,
  issuer: string,
  provider: () => Promise<Provider>,
): void {
  const stopped = new AbortController()
  lifecycle.onStop(() => AbortSignal.timeout(stoppingMs).addEventListener('abort', () => stopped.abort()))

  /** A token that an outage may have cost says nothing of its person, so they get a day to sign on before anything stops. */
  async function turnDown(tx: Tx, row: store.SignOnRow, inDoubt: boolean): Promise<void> {
    const now = clock.now()
    const fate = inDoubt ? { checkAt: now + day } : { checkAt: null, refusedAt: now }
    if (!(await store.replaceSignOn(tx, row, { ...fate, refreshToken: null, expiresAt: null, updatedAt: now }))) return
    const user = await findUserByIdentity(tx, row.identity)
    if (!user) return
    const action = inDoubt ? 'oidc.lapsed' : 'oidc.refused'
    await recordAudit(tx, { action, user: user.name, detail: new URL(issuer).host, now })
    accessChanged(tx, user.id)
  }

  async function check(due: store.SignOnRow, refresh: (token: string) => Promise<Check>): Promise<void> {
    if (due.refreshToken === null) return db.write((tx) => turnDown(tx, due, false))
    // In doubt from the start, since the relay may be killed before it has stored the reply.
    const leased = await db.write((tx) =>
      store.replaceSignOn(tx, due, { checkAt: clock.now() + leaseMs, inDoubt: true }),
    )
    if (!leased) return
    const result = await refresh(due.refreshToken)
    await db.write(async (tx) => {
      if (result.outcome === 'renewed') return store.replaceSignOn(tx, leased, afterGrant(result.grant, clock.now()))
      if (result.outcome === 'refused') return turnDown(tx, leased, due.inDoubt)
      log.warn({ reason: reasonOf(result.cause) }, 'the sign-on provider did not answer a check; it will be repeated')
      if (result.outcome === 'failed') await store.replaceSignOn(tx, leased, { inDoubt: due.inDoubt })
      return store.doubtExpiring(tx, clock.now() + leaseMs)
    })
  }

  async function checkDue(): Promise<void> {
    while (!lifecycle.stopping) {
      const due = await db.read((tx) => store.findDue(tx, issuer, clock.now(), checksAtOnce))
      if (due.length === 0) return
      const refresh = await (await provider()).reach(stopped.signal).catch(async (cause: unknown) => {
        await db.write((tx) => store.doubtExpiring(tx, clock.now() + leaseMs))
        throw cause
      })
      if (!lifecycle.stopping) await Promise.all(due.map((row) => check(row, refresh)))
    }
  }

  lifecycle.every('check sign-ons', lookEveryMs, checkDue)
  lifecycle.every('forget unlinked sign-ons', hourMs, () =>
    db.write((tx) => store.deleteUnlinked(tx, clock.now() - lifetimes.signOn)),
  )
}
