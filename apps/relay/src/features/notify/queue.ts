import type { NotificationSettings } from '@beckon/contract'
import { isRestricted } from '@beckon/contract/votes'
import { and, eq, gte, inArray, isNotNull, isNull, min, or, type SQL, sql } from 'drizzle-orm'
import { audienceOf } from '../../common/visibility.ts'
import { placeholders, type Row, statement, type Tables, type Tx } from '../../db/index.ts'
import { announce, topics } from '../../platform/announce.ts'
import type { Clock } from '../../platform/clock.ts'
import { newId } from '../../platform/ids.ts'
import type { QuestionHead, QuestionKey, QuestionObserver } from '../questions/index.ts'
import type { UpdateObserver } from '../steering/index.ts'
import { destinationOf } from './channels/kinds/index.ts'
import { findChannel } from './channels/store.ts'
import { settingsOf } from './settings.ts'

/** Writes the outbox in the transaction of what it tells of. Whether and when to send is decided when each is due. */
export function createQueue(clock: Clock): { onQuestion: QuestionObserver; onUpdate: UpdateObserver } {
  async function queueFor(tx: Tx, question: QuestionHead, recipientId: string): Promise<void> {
    for (const { id, userId, settings } of await findTargets(tx, recipientId)) {
      const remindAfterMinutes = userId === null ? null : settings.remindAfterMinutes
      await queueQuestion(tx, question, { id, remindAfterMinutes }, clock.now())
    }
  }

  return {
    onQuestion: {
      opened: queueFor,
      async routed(tx, question, { recipientId, afresh }) {
        // Whoever gets a question back is told so, even if they were told of it before.
        if (afresh) {
          await retractReplaced(tx, question.id, await forgetDeliveries(tx, question.id, recipientId), clock.now())
        }
        await queueFor(tx, question, recipientId)
      },
      async seen(tx, question, userId) {
        const changed = await callOffSeen(tx, { questionId: question.id, userId, now: clock.now() })
        if (changed) await announceDeliveries(tx, question)
      },
      async closed(tx, question) {
        const now = clock.now()
        const deliveries = await callOffClosed(tx, { questionId: question.id, now })
        await queueRetractions(tx, question.id, deliveries, now)
        if (deliveries.length > 0) await announceDeliveries(tx, question)
        if (isRestricted(question)) await queueGateEnded(tx, question, now)
      },
    },
    async onUpdate(tx, update, run) {
      const purpose = update.stall ? 'stall' : 'update'
      for (const target of await findTargets(tx, run.userId)) {
        if (purpose === 'update' && target.settings.muteUpdates) continue
        const about = { channelId: target.id, updateId: update.id, runId: run.id }
        await queueDelivery(tx, { ...about, purpose }, clock.now())
      }
    },
  }
}

export async function queueQuestion(
  tx: Tx,
  { id, runId, expiresAt }: Pick<QuestionHead, 'id' | 'runId' | 'expiresAt'>,
  channel: { id: string; remindAfterMinutes: number | null },
  now: number,
  reason: 'late' | null = null,
): Promise<void> {
  const about = { channelId: channel.id, questionId: id, runId, deadline: expiresAt }
  await queueDelivery(tx, { ...about, purpose: 'question', reason }, now)
  if (channel.remindAfterMinutes === null) return
  await queueDelivery(tx, { ...about, purpose: 'reminder', dueAt: now + channel.remindAfterMinutes * 60_000 }, now)
}

/** Nobody chose to end a gate that has too few voters left, so its asker and its voters are told. */
async function queueGateEnded(tx: Tx, question: QuestionHead, now: number): Promise<void> {
  const { questions } = tx.tables
  const [ended] = await tx.orm
    .select({ cause: questions.withdrawalCause })
    .from(questions)
    .where(eq(questions.id, question.id))
  if (ended?.cause !== 'too_few_voters') return
  for (const ownerId of await audienceOf(tx, question)) {
    for (const { id } of await findTargets(tx, ownerId)) {
      await queueDelivery(tx, { channelId: id, questionId: question.id, purpose: 'gate_ended' }, now)
    }
  }
}

/** Skips the reports' notifications that are still queued, and clears those that were sent. */
export async function callOffReports(tx: Tx, ids: string[], now: number): Promise<void> {
  const { deliveries } = tx.tables
  const { channelId, updateId, state } = deliveries
  await tx.orm
    .update(deliveries)
    .set({ state: 'skipped', reason: 'closed', dueAt: null, settledAt: now })
    .where(and(isQueued(deliveries), inArray(updateId, ids)))
  const all = await tx.orm.select({ channelId, updateId, state }).from(deliveries).where(inArray(updateId, ids))
  for (const each of all) await retractReport(tx, each, now)
}

/** A report's notification has the report's id as its tag. */
export async function retractReport(
  tx: Tx,
  { updateId, channelId, state }: Pick<DeliveryRow, 'updateId' | 'channelId' | 'state'>,
  now: number,
): Promise<void> {
  if (updateId) await queueRetractions(tx, updateId, [{ channelId, state, tag: updateId }], now)
}

/** Where the next notification gets a tag of its own, it does not replace the earlier ones, so they are cleared. */
async function retractReplaced(tx: Tx, questionId: string, forgotten: Ended[], now: number): Promise<void> {
  for (const each of forgotten) {
    const channel = await findChannel(tx, each.channelId)
    const destination = channel && destinationOf(channel.config)
    if (!destination?.replacesSilently && !destination?.messageIdOf) continue
    await queueRetractions(tx, questionId, [{ ...each, tag: each.tag ?? questionId }], now)
  }
}

/** Clears those of a question's notifications that were accepted. */
export async function queueRetractions(tx: Tx, questionId: string, ended: Ended[], now: number): Promise<void> {
  const shown = ended.filter(({ state }) => state === 'accepted')
  for (const channelId of new Set(shown.map((each) => each.channelId))) {
    const channel = await findChannel(tx, channelId)
    const destination = channel && destinationOf(channel.config)
    if (!destination?.retraction) continue
    const tags = shown.filter((each) => each.channelId === channelId).map(({ tag }) => tag)
    for (const tag of new Set(tags)) {
      if (destination.messageIdOf) {
        if (tag !== null && tag !== questionId) await queueRewording(tx, channelId, tag, now)
        continue
      }
      const about = tag === null ? { questionId } : { tag }
      await queueDelivery(tx, { channelId, ...about, purpose: 'retraction', deadline: now + 3_600_000 }, now)
    }
  }
}

/** Has a chat's message worded again, however late, and with it the notices of a gap that name what it tells of. */
export async function queueRewording(tx: Tx, channelId: string, messageId: string, now: number): Promise<void> {
  const { deliveries } = tx.tables
  const { purpose, tag, attempts, createdAt, settledAt, grantedAt } = deliveries
  const inChat = eq(deliveries.channelId, channelId)
  const shownAt = tx.orm
    .select({ at: min(settledAt) })
    .from(deliveries)
    .where(and(inChat, eq(tag, messageId), isNotNull(grantedAt)))
  const gaps = await tx.orm
    .select({ tag })
    .from(deliveries)
    .where(and(inChat, eq(purpose, 'gap'), gte(createdAt, shownAt)))
  for (const id of [messageId, ...gaps.flatMap((gap) => gap.tag ?? [])]) {
    // One that has not been tried will do. It is locked, so that it is worded after this write.
    const untried = await tx.orm
      .update(deliveries)
      .set({ attempts: 0 })
      .where(and(inChat, isQueued(deliveries), eq(purpose, 'retraction'), eq(tag, id), eq(attempts, 0)))
      .returning({ id: deliveries.id })
    if (untried.length > 0) continue
    await queueDelivery(tx, { channelId, tag: id, purpose: 'retraction', deadline: Number.MAX_SAFE_INTEGER }, now)
  }
}

/** Tells a user, on their other channels, that a subscription has ended. */
export async function queueDropNotices(tx: Tx, userId: string, now: number): Promise<void> {
  for (const { id } of await findTargets(tx, userId)) {
    await queueDelivery(tx, { channelId: id, purpose: 'drop_notice' }, now)
  }
}

export async function announceDeliveries(tx: Tx, question: QuestionKey): Promise<void> {
  for (const id of await audienceOf(tx, question)) announce(tx, id, { type: 'deliveries', id: question.id })
}

export type DeliveryRow = Row<'deliveries'>
type NewDelivery = Pick<DeliveryRow, 'channelId' | 'purpose'> & Partial<DeliveryRow>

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
type Target = { id: string; userId: string | null; settings: NotificationSettings }

/** The channels of a user, or of a team and each of its members. */
async function findTargets(tx: Tx, id: string): Promise<Target[]> {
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
    noteId: null,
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
    ticked: null,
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

type Ended = Pick<DeliveryRow, 'channelId' | 'state' | 'tag'>

async function callOffClosed(tx: Tx, values: { questionId: string; now: number }): Promise<Ended[]> {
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
async function callOffSeen(tx: Tx, values: { questionId: string; userId: string; now: number }): Promise<boolean> {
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

async function forgetDeliveries({ orm, tables }: Tx, questionId: string, ownerId: string): Promise<Ended[]> {
  const { deliveries } = tables
  return orm
    .delete(deliveries)
    .where(and(eq(deliveries.questionId, questionId), ownedBy(tables, ownerId)))
    .returning({ channelId: deliveries.channelId, state: deliveries.state, tag: deliveries.tag })
}

export async function makeDue(tx: Tx, ownerId: string, which: SQL | undefined): Promise<void> {
  const { deliveries } = tx.tables
  const woken = await tx.orm
    .update(deliveries)
    .set({ dueAt: sql`${deliveries.createdAt}` })
    .where(and(isQueued(deliveries), isNotNull(deliveries.dueAt), which, ownedBy(tx.tables, ownerId)))
    .returning({ id: deliveries.id })
  if (woken.length > 0) tx.wake(topics.outbox)
}

/** Makes due every delivery that the user's settings are holding back. Those being sent or retried are left alone. */
export function reconsiderWaiting(tx: Tx, userId: string): Promise<void> {
  const { reason, purpose, attempts } = tx.tables.deliveries
  const untriedReminder = and(eq(purpose, 'reminder'), eq(attempts, 0))
  return makeDue(tx, userId, or(inArray(reason, ['quiet_hours', 'paused', 'standby']), untriedReminder))
}

/** Makes due the user's deliveries that wait for this reason. */
export function reconsider(tx: Tx, userId: string, reason: 'standby' | 'at_desk'): Promise<void> {
  return makeDue(tx, userId, eq(tx.tables.deliveries.reason, reason))
}
