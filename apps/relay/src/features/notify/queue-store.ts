import type { NotificationSettings } from '@beckon/contract'
import { and, eq, inArray, isNotNull, isNull, or, type SQL, sql } from 'drizzle-orm'
import { placeholders, type Row, statement, type Tables, type Tx } from '../../db/index.ts'
import { topics } from '../../platform/announce.ts'
import { newId } from '../../platform/ids.ts'
import { settingsOf } from './settings-store.ts'

export type DeliveryRow = Row<'deliveries'>
export type NewDelivery = Pick<DeliveryRow, 'channelId' | 'purpose'> & Partial<DeliveryRow>

const slot = sql.placeholder
export const defaultLifeMs = 24 * 3_600_000

/** A literal, or the planners cannot tell that the index of queued deliveries applies. */
export const isQueued = (deliveries: Tables['deliveries']): SQL => sql`${deliveries.state} = 'queued'`

const reachable = statement(({ orm, tables: { channels, memberships, users, notificationSettings } }) => {
  const members = sql`select ${memberships.userId} from ${memberships} where ${memberships.teamId} = ${slot('id')}`
  const owned = sql`${channels.ownerId} in (select cast(${slot('id')} as text) union all ${members})`
  return orm
    .select({ id: channels.id, userId: users.id, row: notificationSettings })
    .from(channels)
    .leftJoin(users, eq(users.id, channels.ownerId))
    .leftJoin(notificationSettings, eq(notificationSettings.userId, channels.ownerId))
    .where(and(owned, sql`not ${channels.dropped}`, isNull(users.disabledAt)))
})

/** `userId` is null for a team's shared channel. */
export type Target = { id: string; userId: string | null; settings: NotificationSettings }

/** The channels of a user, or of a team and each of its members. */
export async function findTargets(tx: Tx, id: string): Promise<Target[]> {
  return (await tx.run(reachable, { id })).map(({ row, ...target }) => ({ ...target, settings: settingsOf(row) }))
}

const insert = statement(({ orm, tables: { deliveries } }) =>
  orm.insert(deliveries).values(placeholders(deliveries)).onConflictDoNothing(),
)

/** A question has one delivery of each purpose on a channel, so a person who is reached twice is told once. */
export async function queueDelivery(tx: Tx, delivery: NewDelivery, now: number): Promise<void> {
  const row: DeliveryRow = {
    id: newId(now),
    questionId: null,
    updateId: null,
    runId: null,
    auditId: null,
    state: 'queued',
    reason: null,
    failure: null,
    attempts: 0,
    dueAt: now,
    deadline: (delivery.dueAt ?? now) + defaultLifeMs,
    buzzedAt: null,
    releasedAt: null,
    tag: null,
    grantedAt: null,
    seenAt: null,
    settledAt: null,
    createdAt: now,
    ...delivery,
  }
  await tx.run(insert, row)
  if (row.dueAt === now) tx.wake(topics.outbox)
}

function ownedBy({ channels, deliveries }: Tables, ownerId: unknown): SQL {
  return sql`${deliveries.channelId} in (select ${channels.id} from ${channels} where ${channels.ownerId} = ${ownerId})`
}

/** Skips a delivery if it is queued, and ends the burst that it began. */
function callOff(deliveries: Tables['deliveries'], reason: 'seen' | 'closed'): Record<string, SQL | null> {
  const ifQueued = (value: SQL, otherwise: unknown): SQL =>
    sql`case when ${isQueued(deliveries)} then ${value} else ${otherwise} end`
  return {
    state: ifQueued(sql`'skipped'`, deliveries.state),
    reason: ifQueued(sql.raw(`'${reason}'`), deliveries.reason),
    settledAt: ifQueued(sql`${slot('now')}`, deliveries.settledAt),
    dueAt: null,
    buzzedAt: null,
  }
}

const closing = statement(({ orm, tables: { deliveries } }) =>
  orm
    .update(deliveries)
    .set(callOff(deliveries, 'closed'))
    .where(eq(deliveries.questionId, slot('questionId')))
    .returning({ channelId: deliveries.channelId, state: deliveries.state, tag: deliveries.tag }),
)

export type Ended = Pick<DeliveryRow, 'channelId' | 'state' | 'tag'>

export async function callOffClosed(tx: Tx, values: { questionId: string; now: number }): Promise<Ended[]> {
  return tx.run(closing, values)
}

const seeing = statement(({ orm, tables }) => {
  const { deliveries } = tables
  const unseen = and(eq(deliveries.questionId, slot('questionId')), isNull(deliveries.seenAt))
  return orm
    .update(deliveries)
    .set({ ...callOff(deliveries, 'seen'), seenAt: sql`${slot('now')}` })
    .where(and(unseen, sql`${deliveries.purpose} <> 'retraction'`, ownedBy(tables, slot('userId'))))
    .returning({ id: deliveries.id })
})

/** Gives whether anything changed. */
export async function callOffSeen(
  tx: Tx,
  values: { questionId: string; userId: string; now: number },
): Promise<boolean> {
  return (await tx.run(seeing, values)).length > 0
}

export async function callOffUpdates(
  { orm, tables: { deliveries, runs } }: Tx,
  { userId, tokenId, now }: { userId: string; tokenId: string; now: number },
): Promise<void> {
  const itsRuns = orm
    .select({ id: runs.id })
    .from(runs)
    .where(and(eq(runs.userId, userId), eq(runs.tokenId, tokenId)))
  await orm
    .update(deliveries)
    .set({ state: 'skipped', reason: 'not_needed', dueAt: null, settledAt: now })
    .where(and(isQueued(deliveries), isNotNull(deliveries.updateId), inArray(deliveries.runId, itsRuns)))
}

export async function forgetDeliveries({ orm, tables }: Tx, questionId: string, ownerId: string): Promise<Ended[]> {
  const { deliveries } = tables
  return orm
    .delete(deliveries)
    .where(and(eq(deliveries.questionId, questionId), ownedBy(tables, ownerId)))
    .returning({ channelId: deliveries.channelId, state: deliveries.state, tag: deliveries.tag })
}

async function makeDue(tx: Tx, ownerId: string, which: SQL | undefined): Promise<void> {
  const { deliveries } = tx.tables
  const woken = await tx.orm
    .update(deliveries)
    .set({ dueAt: sql`${deliveries.createdAt}` })
    .where(and(isQueued(deliveries), isNotNull(deliveries.dueAt), which, ownedBy(tx.tables, ownerId)))
    .returning({ id: deliveries.id })
  if (woken.length > 0) tx.wake(topics.outbox)
}

/** Has all that waits on a user's settings decided again. None of it is under way, or backing off after a failure. */
export function reconsiderWaiting(tx: Tx, userId: string): Promise<void> {
  const { reason, purpose, attempts } = tx.tables.deliveries
  const untriedReminder = and(eq(purpose, 'reminder'), eq(attempts, 0))
  return makeDue(tx, userId, or(inArray(reason, ['quiet_hours', 'paused', 'standby']), untriedReminder))
}

export function reconsiderStandby(tx: Tx, userId: string): Promise<void> {
  return makeDue(tx, userId, eq(tx.tables.deliveries.reason, 'standby'))
}
