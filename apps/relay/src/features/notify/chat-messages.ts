/*
 * A chat keeps its messages, so they follow the state. The deliveries that a message tells of have its id as their tag.
 * When one of their subjects changes, a retraction is queued for that tag, and the message is worded again when that is
 * sent.
 */
import { and, eq, inArray, isNotNull, isNull, type SQL } from 'drizzle-orm'
import type { Tx } from '../../db/index.ts'
import { topics } from '../../platform/announce.ts'
import type { ChannelRow } from './channels/store.ts'
import { findAnswerable, findShown, findStillWaiting } from './outbox-store.ts'
import { makeDue, queueRewording } from './queue.ts'
import { closedSubject, receiptSubject, type Subject, updateSubject } from './subject.ts'

/** Undefined for an open question, and for what is gone or no longer the reader's to see. */
export async function subjectOfMessage(
  tx: Tx,
  channel: ChannelRow,
  tag: string,
  now: number,
): Promise<Subject | undefined> {
  const rows = await findShown(tx, channel.id, tag)
  if (rows.length > 1 || rows[0]?.purpose === 'summary') {
    return { type: 'summary', held: await findStillWaiting(tx, channel, eq(tx.tables.deliveries.tag, tag)) }
  }
  const [row] = rows
  if (row?.purpose === 'gap') return { type: 'gap', held: await findAnswerable(tx, channel, row.createdAt) }
  if (row?.noteId) return receiptSubject(tx, row.noteId, now)
  if (row?.updateId) return updateSubject(tx, row.updateId, channel.ownerId)
  return row?.questionId ? closedSubject(tx, row.questionId, channel.ownerId) : undefined
}

/** What can change in a message, other than a question's closing. */
function standingOf(subject: Subject | undefined): unknown {
  if (subject && 'held' in subject) return subject.held.length
  if (subject?.type === 'stall') return subject.update.inbox
  return subject?.type === 'receipt' ? subject.fate : undefined
}

/** The state may have changed while the message was on its way, and two rewordings may arrive in either order. */
export async function rewordIfOutdated(
  tx: Tx,
  channel: ChannelRow,
  { tag, subject }: { tag: string; subject: Subject },
  now: number,
): Promise<void> {
  const sent = standingOf(subject)
  if (sent === undefined || sent === standingOf(await subjectOfMessage(tx, channel, tag, now))) return
  await queueRewording(tx, channel.id, tag, now)
}

async function rewordMessages(tx: Tx, about: SQL | undefined, now: number): Promise<void> {
  const { deliveries, channels } = tx.tables
  const shown = await tx.orm
    .selectDistinct({ channelId: deliveries.channelId, tag: deliveries.tag })
    .from(deliveries)
    .innerJoin(channels, and(eq(channels.id, deliveries.channelId), isNotNull(channels.botId)))
    .where(about)
  for (const { channelId, tag } of shown) if (tag) await queueRewording(tx, channelId, tag, now)
}

export function rewordReports(tx: Tx, ids: string[], now: number): Promise<void> {
  return rewordMessages(tx, inArray(tx.tables.deliveries.updateId, ids), now)
}

export function rewordReceipts(tx: Tx, noteIds: string[], now: number): Promise<void> {
  return rewordMessages(tx, inArray(tx.tables.deliveries.noteId, noteIds), now)
}

export function rewordUnreceived(tx: Tx, runId: string, now: number): Promise<void> {
  const { notes, deliveries } = tx.tables
  const unreceived = and(eq(notes.runId, runId), isNull(notes.receivedAt))
  return rewordMessages(
    tx,
    inArray(deliveries.noteId, tx.orm.select({ id: notes.id }).from(notes).where(unreceived)),
    now,
  )
}

/** Tries at once the rewordings that a chat has not taken. */
export async function retryRewordings(tx: Tx, channel: ChannelRow, now: number): Promise<void> {
  const { deliveries } = tx.tables
  const rewordings = and(eq(deliveries.channelId, channel.id), eq(deliveries.purpose, 'retraction'))
  await makeDue(tx, channel.ownerId, and(rewordings, eq(deliveries.reason, 'retry')))
  const revived = await tx.orm
    .update(deliveries)
    .set({ state: 'queued', dueAt: now, settledAt: null })
    .where(and(rewordings, eq(deliveries.state, 'failed')))
    .returning({ id: deliveries.id })
  if (revived.length > 0) tx.wake(topics.outbox)
}
