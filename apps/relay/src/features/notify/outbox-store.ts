import {
  and,
  count,
  eq,
  exists,
  gt,
  inArray,
  isNotNull,
  isNull,
  lt,
  lte,
  max,
  min,
  ne,
  notInArray,
  or,
  type SQL,
  sql,
} from 'drizzle-orm'
import { visibleTo } from '../../common/visibility.ts'
import { type Connection, deleteSome, placeholders, type Row, statement, type Tables, type Tx } from '../../db/index.ts'
import { type DeliveryRow, isQueued } from './queue.ts'

const slot = sql.placeholder

export const dueBatch = 100

export type Due = { id: string; channelId: string; ownerId: string }

function selectDue({ orm, tables: { deliveries, channels } }: Connection, where: SQL | undefined) {
  return orm
    .select({ id: deliveries.id, channelId: deliveries.channelId, ownerId: channels.ownerId })
    .from(deliveries)
    .innerJoin(channels, eq(channels.id, deliveries.channelId))
    .where(where)
    .orderBy(deliveries.dueAt)
    .limit(dueBatch)
}

const due = statement((connection) => selectDue(connection, lte(connection.tables.deliveries.dueAt, slot('now'))))

export async function findDue(tx: Tx, now: number, busyChannels: string[]): Promise<Due[]> {
  if (busyChannels.length === 0) return tx.run(due, { now })
  const { deliveries } = tx.tables
  return selectDue(tx, and(lte(deliveries.dueAt, now), notInArray(deliveries.channelId, busyChannels)))
}

const lease = statement(({ orm, tables: { deliveries } }) =>
  orm
    .update(deliveries)
    .set({ dueAt: sql`${slot('until')}`, attempts: sql`${deliveries.attempts} + 1` })
    .where(and(eq(deliveries.id, slot('id')), lte(deliveries.dueAt, slot('now'))))
    .returning(),
)

/** Of the replicas that try, one gets the delivery. It is due again at `until`, in case that one dies. */
export async function leaseDelivery(
  tx: Tx,
  values: { id: string; now: number; until: number },
): Promise<DeliveryRow | undefined> {
  return (await tx.run(lease, values))[0]
}

const locking = statement(({ orm, tables: { deliveries } }) =>
  orm
    .update(deliveries)
    .set({ attempts: sql`${deliveries.attempts}` })
    .where(and(eq(deliveries.id, slot('id')), eq(deliveries.attempts, slot('attempts'))))
    .returning(),
)

/** Locks the delivery and gives it as it now is, unless its lease has passed to a later attempt. */
export async function lockLeased(tx: Tx, { id, attempts }: DeliveryRow): Promise<DeliveryRow | undefined> {
  return (await tx.run(locking, { id, attempts }))[0]
}

const saving = statement(({ orm, tables: { deliveries } }) =>
  orm
    .update(deliveries)
    .set(
      placeholders(deliveries, [
        'state',
        'reason',
        'failure',
        'attempts',
        'dueAt',
        'deadline',
        'buzzedAt',
        'releasedAt',
        'tag',
        'grantedAt',
        'settledAt',
      ]),
    )
    .where(eq(deliveries.id, slot('id'))),
)

/** For a row that this transaction has leased or locked. */
export async function saveDelivery(tx: Tx, row: DeliveryRow): Promise<void> {
  await tx.run(saving, row)
}

const soundSince = (sameBurst: (deliveries: Tables['deliveries']) => SQL | undefined) =>
  statement(({ orm, tables: { deliveries } }) =>
    orm
      .select({ at: deliveries.buzzedAt })
      .from(deliveries)
      .where(
        and(
          eq(deliveries.channelId, slot('channelId')),
          gt(deliveries.buzzedAt, slot('since')),
          sameBurst(deliveries),
          ne(deliveries.id, slot('id')),
        ),
      )
      .limit(1),
  )
const runSound = soundSince(({ runId, purpose }) => and(eq(runId, slot('runId')), ne(purpose, 'reminder')))
const reminderSound = soundSince(({ purpose }) => eq(purpose, 'reminder'))

/** When the same run, or for a reminder another reminder, made a sound on the same channel, if since `since`. */
export async function findLastSound(
  tx: Tx,
  { id, channelId, runId, purpose }: DeliveryRow,
  since: number,
): Promise<number | undefined> {
  return (
    (await tx.run(purpose === 'reminder' ? reminderSound : runSound, { id, channelId, runId, since }))[0]?.at ??
    undefined
  )
}

/** The deliveries that a chat shows as the message with this id: one, or a summary and its parts. */
export async function findShown(
  { orm, tables: { deliveries } }: Tx,
  channelId: string,
  messageId: string,
): Promise<DeliveryRow[]> {
  const { tag, purpose } = deliveries
  const where = and(eq(deliveries.channelId, channelId), eq(tag, messageId), ne(purpose, 'retraction'))
  return orm.select().from(deliveries).where(where).limit(2)
}

export async function changeDeliveries(
  { orm, tables: { deliveries } }: Tx,
  rows: { id: string }[],
  changes: Partial<DeliveryRow>,
): Promise<void> {
  const ids = rows.map(({ id }) => id)
  await orm.update(deliveries).set(changes).where(inArray(deliveries.id, ids))
}

/** A delivery of the same question or update, on any of the same person's channels. */
export type Sibling = Pick<DeliveryRow, 'channelId' | 'purpose' | 'state' | 'settledAt'> & { failing: boolean }

type About = Pick<DeliveryRow, 'questionId' | 'updateId'>

/** The deliveries of these questions and updates on all of an owner's channels, by the question's or update's id. */
export async function findSiblings(tx: Tx, ownerId: string, about: About[]): Promise<Map<string | null, Sibling[]>> {
  const { deliveries, channels } = tx.tables
  const { questionId, updateId, channelId, purpose, state, settledAt } = deliveries
  const ids = (key: keyof About): string[] => about.flatMap((each) => each[key] ?? [])
  const rows = await tx.orm
    .select({ questionId, updateId, channelId, purpose, state, settledAt, health: channels.state })
    .from(deliveries)
    .innerJoin(channels, and(eq(channels.id, channelId), eq(channels.ownerId, ownerId)))
    .where(or(inArray(questionId, ids('questionId')), inArray(updateId, ids('updateId'))))
  const siblings = new Map<string | null, Sibling[]>()
  for (const row of rows) {
    const key = row.questionId ?? row.updateId
    const group = siblings.get(key) ?? []
    group.push({ ...row, failing: row.health === 'failing' })
    siblings.set(key, group)
  }
  return siblings
}

/** Whether any of a channel's deliveries is left to a summary, and no summary is queued or under way. */
export async function lacksSummary({ orm, tables: { deliveries } }: Tx, channelId: string): Promise<boolean> {
  const any = async (which: SQL): Promise<boolean> => {
    const where = and(eq(deliveries.channelId, channelId), isQueued(deliveries), which)
    return (await orm.select({ id: deliveries.id }).from(deliveries).where(where).limit(1)).length > 0
  }
  return !(await any(eq(deliveries.purpose, 'summary'))) && any(isNull(deliveries.dueAt))
}

/** `message` is only its start, and null for an update. */
export type Held = Pick<
  DeliveryRow,
  'id' | 'channelId' | 'purpose' | 'deadline' | 'questionId' | 'updateId' | 'runId'
> & {
  visible: boolean
  project: string | null
  title: string | null
  message: string | null
} & { [Key in 'kind' | 'masked']: Row<'questions'>[Key] | null }

export const heldMessageLength = 500

/** The deliveries that wait for a channel's summary. `userId` is undefined for a team's channel. */
export function findHeld(tx: Tx, channelId: string, userId: string | undefined): Promise<Held[]> {
  const { deliveries } = tx.tables
  return findParts(tx, channelId, userId, and(isQueued(deliveries), isNull(deliveries.dueAt)))
}

type Chat = Pick<Row<'channels'>, 'id' | 'ownerId'>

/** Those of a chat's deliveries whose question or report still waits, once for each, and those of plain updates. */
export async function findStillWaiting(tx: Tx, chat: Chat, which: SQL | undefined): Promise<Held[]> {
  const { deliveries, questions, updates } = tx.tables
  const inInbox = and(eq(updates.id, deliveries.updateId), eq(updates.inbox, 'waiting'))
  const reportWaits = exists(tx.orm.select({ id: updates.id }).from(updates).where(inInbox))
  const waits = or(eq(questions.state, 'open'), reportWaits, eq(deliveries.purpose, 'update'))
  const parts = await findParts(tx, chat.id, chat.ownerId, and(which, waits))
  return [...new Map(parts.map((part) => [part.questionId ?? part.updateId, part])).values()]
}

/** What still waits, of all that could be answered in a chat at that time. */
export function findAnswerable(tx: Tx, chat: Chat, at: number): Promise<Held[]> {
  const { grantedAt, settledAt } = tx.tables.deliveries
  return findStillWaiting(tx, chat, and(isNotNull(grantedAt), lte(settledAt, at)))
}

/** Whether an earlier notice of a gap has named all of these. */
export async function wasGapTold(tx: Tx, chat: Chat, waiting: Held[]): Promise<boolean> {
  const { channelId, purpose, state, createdAt } = tx.tables.deliveries
  const [last] = await tx.orm
    .select({ at: max(createdAt) })
    .from(tx.tables.deliveries)
    .where(and(eq(channelId, chat.id), eq(purpose, 'gap'), eq(state, 'accepted')))
  return last?.at ? (await findAnswerable(tx, chat, last.at)).length === waiting.length : false
}

async function findParts(
  tx: Tx,
  channelId: string,
  userId: string | undefined,
  which: SQL | undefined,
): Promise<Held[]> {
  const { deliveries, questions } = tx.tables
  const visible = userId ? visibleTo(tx, { kind: 'user', userId }) : undefined
  const { id, purpose, deadline, questionId, updateId, runId } = deliveries
  const rows = await tx.orm
    .select({
      ...{ id, purpose, deadline, questionId, updateId, runId },
      project: questions.project,
      title: questions.title,
      kind: questions.kind,
      masked: questions.masked,
      message: sql<string | null>`substr(${questions.message}, 1, ${sql.raw(String(heldMessageLength + 1))})`,
    })
    .from(deliveries)
    .leftJoin(questions, and(eq(questions.id, deliveries.questionId), visible))
    .where(and(eq(deliveries.channelId, channelId), which))
    .orderBy(deliveries.createdAt)
    .limit(10_000)
  return rows.map((row) => ({ ...row, channelId, visible: row.questionId === null || row.message !== null }))
}

export async function changeHeld(
  { orm, tables: { deliveries } }: Tx,
  held: Held[],
  changes: Partial<DeliveryRow>,
): Promise<void> {
  if (held.length === 0) return
  const ids = held.map(({ id }) => id)
  await orm
    .update(deliveries)
    .set(changes)
    .where(and(inArray(deliveries.id, ids), isQueued(deliveries)))
}

/** Deletes settled deliveries that belong to no question or update. The rest go when that does. */
export function pruneDeliveries(tx: Tx, { before, limit }: { before: number; limit: number }): Promise<number> {
  const { deliveries } = tx.tables
  const unattached = and(isNull(deliveries.questionId), isNull(deliveries.updateId))
  const over = or(ne(deliveries.state, 'queued'), lt(deliveries.deadline, before))
  return deleteSome(tx, deliveries, limit, unattached, lt(deliveries.createdAt, before), over)
}

export async function outboxFigures(
  { orm, tables: { deliveries } }: Tx,
  now: number,
): Promise<{ queued: number; oldestDueSeconds: number }> {
  const [row] = await orm
    .select({ queued: count(), dueAt: min(deliveries.dueAt) })
    .from(deliveries)
    .where(isQueued(deliveries))
  return { queued: row?.queued ?? 0, oldestDueSeconds: Math.max(0, now - (row?.dueAt ?? now)) / 1000 }
}

export async function failQueued(
  { orm, tables: { deliveries } }: Tx,
  channelId: string,
  outcome: Pick<DeliveryRow, 'failure' | 'settledAt'>,
): Promise<void> {
  await orm
    .update(deliveries)
    .set({ ...outcome, state: 'failed', reason: null, dueAt: null })
    .where(and(eq(deliveries.channelId, channelId), isQueued(deliveries)))
}

/** Deletes at most `limit` of the settled deliveries on a team's channels, and says how many. */
export function deleteSettledDeliveries(tx: Tx, teamId: string, limit: number): Promise<number> {
  const { deliveries, channels } = tx.tables
  const itsChannels = tx.orm.select({ id: channels.id }).from(channels).where(eq(channels.ownerId, teamId))
  return deleteSome(tx, deliveries, limit, inArray(deliveries.channelId, itsChannels), ne(deliveries.state, 'queued'))
}
