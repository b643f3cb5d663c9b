import { and, eq, gt, isNull, lte, or, type SQL } from 'drizzle-orm'
import type { NewRow, Row, Tx } from '../../db/index.ts'

type DeviceRequest = Row<'deviceRequests'>

export async function insertRequest({ orm, tables }: Tx, request: NewRow<'deviceRequests'>): Promise<void> {
  await orm.insert(tables.deviceRequests).values(request)
}

function pending({ tables: { deviceRequests } }: Tx, now: number): SQL | undefined {
  return and(eq(deviceRequests.state, 'pending'), gt(deviceRequests.expiresAt, now))
}

export async function findPending(tx: Tx, shortHash: string, now: number): Promise<DeviceRequest | undefined> {
  const { deviceRequests } = tx.tables
  const [row] = await tx.orm
    .select()
    .from(deviceRequests)
    .where(and(eq(deviceRequests.shortHash, shortHash), pending(tx, now)))
  return row
}

/** False if it was decided already, or has expired. */
export async function decide(tx: Tx, id: string, decision: Partial<DeviceRequest>, now: number): Promise<boolean> {
  const { deviceRequests } = tx.tables
  const rows = await tx.orm
    .update(deviceRequests)
    .set(decision)
    .where(and(eq(deviceRequests.id, id), pending(tx, now)))
    .returning()
  return rows.length > 0
}

export async function findRequest(
  { orm, tables: { deviceRequests, sessions, names } }: Tx,
  secretHash: string,
): Promise<{ request: DeviceRequest; userId: string | null; team: string | null } | undefined> {
  const [row] = await orm
    .select({ request: deviceRequests, userId: sessions.userId, team: names.name })
    .from(deviceRequests)
    .leftJoin(sessions, eq(sessions.id, deviceRequests.sessionId))
    .leftJoin(names, eq(names.id, deviceRequests.teamId))
    .where(eq(deviceRequests.secretHash, secretHash))
  return row
}

/** False if it was polled less than `gap` ago. */
export async function markPolled(
  { orm, tables: { deviceRequests } }: Tx,
  id: string,
  { now, gap }: { now: number; gap: number },
): Promise<boolean> {
  const { polledAt } = deviceRequests
  // A poll that lies in the future was made before the clock was set back.
  const rested = or(isNull(polledAt), lte(polledAt, now - gap), gt(polledAt, now + gap))
  return (
    (
      await orm
        .update(deviceRequests)
        .set({ polledAt: now })
        .where(and(eq(deviceRequests.id, id), rested))
        .returning()
    ).length > 0
  )
}

/** True for one caller only. */
export async function takeRequest({ orm, tables: { deviceRequests } }: Tx, id: string): Promise<boolean> {
  return (await orm.delete(deviceRequests).where(eq(deviceRequests.id, id)).returning()).length > 0
}
