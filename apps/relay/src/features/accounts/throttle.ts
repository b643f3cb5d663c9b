import { quotas } from '@beckon/contract'
import { and, eq, gt, lt, sql } from 'drizzle-orm'
import ipaddr from 'ipaddr.js'
import type { Row, Tx } from '../../db/index.ts'
import { RelayError } from '../../platform/errors.ts'
import { hashSecret } from '../../platform/ids.ts'
import type { AppDeps } from '../../platform/platform.ts'

type Guess = {
  /** What is guessed at, such as one name's password. It need not exist, so a refusal reveals nothing. */
  target: string
  address: string
  /** A browser that has proved itself before. Its allowance is its own, and no stranger can use it up. */
  browser?: string | undefined
}

export type Throttle = {
  /** Runs `check` unless too many guesses have failed. It gives undefined for a wrong guess. */
  guess<Found>(guess: Guess, check: () => Promise<Found | undefined>): Promise<Found | undefined>
  /** Counts a request that anyone may make and that stores a row. */
  admit(action: string, address: string): Promise<void>
}

/**
 * The guesses that each address keeps while a target is attacked from many. With none, strangers could lock its owner
 * out.
 */
const guessesUnderAttack = 2

export function createThrottle({ db, clock, config }: Pick<AppDeps, 'db' | 'clock' | 'config'>): Throttle {
  // Hashed, since people type their password into the name's field.
  const count = (tx: Tx, ...key: string[]) => countAttempt(tx, hashSecret(JSON.stringify(key)), clock.now())

  function refuseOver(max: number, { count, expiresAt }: Row<'attempts'>): void {
    if (count <= max) return
    const retryAfterSeconds = (expiresAt - clock.now()) / 1000
    const minutes = Math.max(1, Math.ceil(retryAfterSeconds / 60))
    const wait = minutes === 1 ? 'a minute' : `${minutes} minutes`
    throw new RelayError('rate_limited', `Too many attempts. Try again in ${wait}.`, { retryAfterSeconds })
  }

  /** A refusal rolls the counts back, so attempts made while locked out do not extend the lock. */
  async function reserve(tx: Tx, { target, address, browser }: Guess): Promise<Row<'attempts'>[]> {
    if (browser) {
      const own = await count(tx, 'browser', browser)
      if (own.count <= quotas.failedSignInsPerAccountAndAddress) return [own]
    }
    const byAddress = await count(tx, 'address', network(address))
    const byTarget = await count(tx, 'target', target)
    const byBoth = await count(tx, 'both', target, network(address))
    refuseOver(quotas.failedSignInsPerAddress, byAddress)
    const attacked = byTarget.count > quotas.failedSignInsPerAccount
    refuseOver(attacked ? guessesUnderAttack : quotas.failedSignInsPerAccountAndAddress, byBoth)
    return [byAddress, byTarget, byBoth]
  }

  return {
    async guess(guess, check) {
      if (!config.quotas) return check()
      // The guess is counted first, and uncounted if it was right. Otherwise parallel guesses would all pass the limit.
      const counted = await db.write((tx) => reserve(tx, guess))
      const found = await check()
      if (found === undefined) return undefined
      await db.write(async (tx) => {
        for (const { id } of counted) await uncountAttempt(tx, id)
      })
      return found
    },
    async admit(action, address) {
      if (!config.quotas) return
      await db.write(async (tx) =>
        refuseOver(quotas.failedSignInsPerAddress, await count(tx, action, network(address))),
      )
    },
  }
}

/** One IPv6 customer has a whole /64 to choose from. */
function network(address: string): string {
  if (!ipaddr.isValid(address)) return address
  return ipaddr.process(address).toByteArray().slice(0, 8).join('.')
}

/** Adds one to a count, which starts again once its window has passed. */
async function countAttempt({ orm, tables: { attempts } }: Tx, id: string, now: number): Promise<Row<'attempts'>> {
  const fresh = { id, count: 1, expiresAt: now + quotas.signInWindowSeconds * 1000 }
  // A window that ends far later than a new one would began before the clock was set back. Replicas differ by less.
  const current = and(gt(attempts.expiresAt, now), lt(attempts.expiresAt, fresh.expiresAt + 60_000))
  const set = {
    count: sql`case when ${current} then ${attempts.count} + 1 else 1 end`,
    expiresAt: sql`case when ${current} then ${attempts.expiresAt} else ${fresh.expiresAt} end`,
  }
  const [row] = await orm.insert(attempts).values(fresh).onConflictDoUpdate({ target: attempts.id, set }).returning()
  return row ?? fresh
}

async function uncountAttempt({ orm, tables: { attempts } }: Tx, id: string): Promise<void> {
  await orm
    .update(attempts)
    .set({ count: sql`${attempts.count} - 1` })
    .where(and(eq(attempts.id, id), gt(attempts.count, 0)))
}
