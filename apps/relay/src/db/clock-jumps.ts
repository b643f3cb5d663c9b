import { desc, eq } from 'drizzle-orm'
import type { Clock } from '../platform/clock.ts'
import type { Log } from '../platform/log.ts'
import type { Database, Tx } from './database.ts'

/** The time for jobs that delete. A wrong clock must not make anything look old. */
export type SweepTime = {
  /** The moment that was `ms` ago, with no jump of the clock counted. */
  ago(ms: number): number
  /** For deadlines. It leaves out a jump for a day, in which the clock may be put right. */
  now: number
}

type Jump = { from: number; to: number }
/** When a relay last read its clock, and the jumps before that, oldest first. */
type Readings = { latest: number; jumps: Jump[] }

const dayMs = 86_400_000
const storeEveryMs = 600_000
const keyName = 'clock-jumps'

/**
 * Records each time that the clock moved more than a day without a running relay seeing it. That includes a long stop
 * or sleep, which looks the same as a wrong clock. Retention does not count that time, so rows are only kept for
 * longer.
 */
export function watchForJumps({ db, clock, log }: { db: Database; clock: Clock; log: Log }): () => Promise<SweepTime> {
  let lookedAt = clock.monotonic()

  return async () => {
    const [now, monotonic] = [clock.now(), clock.monotonic()]
    let readings = await db.read(findReadings)
    if (!readings || Math.abs(now - readings.latest) >= storeEveryMs) {
      readings = await db.write(async (tx) => {
        await tx.lock(keyName)
        const stored = (await findReadings(tx)) ?? { latest: (await latestRecord(tx)) ?? now, jumps: [] }
        // If the clock has been corrected, the jump is shortened or removed.
        const jumps = stored.jumps
          .filter(({ from }) => from < now)
          .map(({ from, to }) => ({ from, to: Math.min(to, now) }))
        const skippedMs = now - stored.latest - (monotonic - lookedAt)
        if (skippedMs > dayMs) {
          jumps.push({ from: stored.latest, to: now })
          log.warn(
            { days: Math.round(skippedMs / dayMs) },
            'the clock jumped or the relay was off; retention skips that time',
          )
        }
        return storeReadings(tx, { latest: now, jumps })
      })
    }
    lookedAt = monotonic
    const { jumps } = readings
    const ago = (ms: number): number =>
      jumps.reduceRight((moment, { from, to }) => (moment < to ? moment - (to - from) : moment), now - ms)
    return { ago, now: ago(dayMs) + dayMs }
  }
}

async function findReadings({ orm, tables: { keys } }: Tx): Promise<Readings | undefined> {
  const [row] = await orm.select().from(keys).where(eq(keys.name, keyName))
  return row && JSON.parse(row.value)
}

async function storeReadings({ orm, tables: { keys } }: Tx, readings: Readings): Promise<Readings> {
  const row = { name: keyName, value: JSON.stringify(readings) }
  await orm.insert(keys).values(row).onConflictDoUpdate({ target: keys.name, set: row })
  return readings
}

/** Stands in for the latest reading in a database that an earlier release wrote. Ids begin with their time. */
async function latestRecord({ orm, tables: { questions, auditEntries: audit } }: Tx): Promise<number | undefined> {
  const newest = [
    ...(await orm.select({ at: questions.createdAt }).from(questions).orderBy(desc(questions.id)).limit(1)),
    ...(await orm.select({ at: audit.at }).from(audit).orderBy(desc(audit.id)).limit(1)),
  ]
  return newest.length > 0 ? Math.max(...newest.map(({ at }) => at)) : undefined
}
