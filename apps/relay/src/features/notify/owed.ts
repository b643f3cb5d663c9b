// What a channel is owed: all that waits for its owner, and that neither it nor the app has shown them.
import { and, eq, exists, gt, inArray, isNotNull, isNull, not, or, type SQL, sql } from 'drizzle-orm'
import type { Tx } from '../../db/index.ts'
import type { Clock } from '../../platform/clock.ts'
import { listQuestionKeys, needsAnswerFrom } from '../questions/index.ts'
import type { ReportObserver } from '../steering/index.ts'
import { type ChannelRow, channelsOf, lockChannels } from './channels/store.ts'
import { retryRewordings } from './chat-messages.ts'
import { callOffReports, isQueued, makeDue, queueDelivery, queueQuestion } from './queue.ts'
import { findPerson } from './settings.ts'
import { findQuestionStart, howReached, type QuestionStart } from './subject.ts'

/** Of each kind. They make one summary, which sends the person to the inbox for the rest. */
const mostOwed = 200

/**
 * Queues what a channel is owed, and ends the waits between its retries. It is safe to call at any time, and is called
 * whenever something that kept notifications from the channel may be over.
 */
export async function queueOwed(tx: Tx, channel: ChannelRow, now: number): Promise<void> {
  if (channel.dropped) return
  const { deliveries } = tx.tables
  const onChannel = eq(deliveries.channelId, channel.id)
  await lockChannels(tx, channel.ownerId)
  if (channel.botId) await retryRewordings(tx, channel, now)
  const person = await findPerson(tx, channel.ownerId)
  if (person?.disabled || person?.settings.paused) return

  const questions = await untoldQuestions(tx, channel, person !== undefined, now)
  const reports = await untoldReports(tx, channel)
  const reason = questions.length + reports.length > 1 ? 'late' : null
  const target = { id: channel.id, remindAfterMinutes: person?.settings.remindAfterMinutes ?? null }
  const unsent = inArray(deliveries.state, ['failed', 'skipped'])
  for (const question of questions) {
    await tx.orm.delete(deliveries).where(and(eq(deliveries.questionId, question.id), onChannel, unsent))
    await queueQuestion(tx, question, target, now, reason)
  }
  for (const { id, runId } of reports) {
    await tx.orm.delete(deliveries).where(and(eq(deliveries.updateId, id), onChannel, unsent))
    await queueDelivery(tx, { channelId: channel.id, updateId: id, runId, purpose: 'stall', reason }, now)
  }
  await makeDue(tx, channel.ownerId, and(onChannel, eq(deliveries.reason, 'retry')))
}

/** A service also accepts what is sent to a mistyped topic or a dead subscription, so a new address starts untold. */
export async function forgetTold({ orm, tables }: Tx, channelId: string): Promise<void> {
  const { deliveries, questions, updates } = tables
  const open = and(eq(questions.id, deliveries.questionId), eq(questions.state, 'open'))
  const inInbox = and(eq(updates.id, deliveries.updateId), eq(updates.inbox, 'waiting'))
  const waits = or(
    exists(orm.select({ id: questions.id }).from(questions).where(open)),
    exists(orm.select({ id: updates.id }).from(updates).where(inInbox)),
  )
  const unseen = and(eq(deliveries.state, 'accepted'), isNull(deliveries.seenAt))
  await orm.delete(deliveries).where(and(eq(deliveries.channelId, channelId), unseen, waits))
}

export async function queueOwedTo(tx: Tx, userId: string, now: number): Promise<void> {
  for (const channel of await channelsOf(tx, userId)) await queueOwed(tx, channel, now)
}

/** A report that left the inbox before it was told is owed again when it comes back. */
export function followReports(clock: Clock): ReportObserver {
  return async (tx, ids, waits) => {
    if (!waits) return callOffReports(tx, ids, clock.now())
    const { updates, runs } = tx.tables
    const users = await tx.orm
      .selectDistinct({ id: runs.userId })
      .from(updates)
      .innerJoin(runs, eq(runs.id, updates.runId))
      .where(inArray(updates.id, ids))
    for (const { id } of users) await queueOwedTo(tx, id, clock.now())
  }
}

/** Whether the channel has told of it or is about to, or need not, or the channel's owner has opened it. */
function isTold({ orm, tables: { deliveries, channels } }: Tx, channel: ChannelRow, about: SQL): SQL {
  const { state, purpose, reason, attempts, channelId, seenAt } = deliveries
  const isNews = inArray(purpose, ['question', 'stall'])
  const isBeingSent = and(gt(attempts, 0), or(isNull(reason), eq(reason, 'burst')))
  const here = or(
    eq(state, 'accepted'),
    and(isQueued(deliveries), or(isNews, isBeingSent)),
    and(isNews, inArray(reason, ['standby', 'not_needed'])),
  )
  const told = or(isNotNull(seenAt), and(eq(channelId, channel.id), here))
  return exists(
    orm
      .select({ one: sql`1` })
      .from(deliveries)
      .innerJoin(channels, and(eq(channels.id, channelId), eq(channels.ownerId, channel.ownerId)))
      .where(and(about, told)),
  )
}

async function untoldQuestions(tx: Tx, channel: ChannelRow, isUser: boolean, now: number): Promise<QuestionStart[]> {
  const { questions, deliveries } = tx.tables
  const id = channel.ownerId
  // A user with no channel has no delivery to record that they saw it. Unless it was routed, nobody else could have.
  const unseen = or(isNull(questions.seenAt), eq(questions.routed, true))
  const untold = not(isTold(tx, channel, eq(deliveries.questionId, questions.id)))
  const where = and(gt(questions.expiresAt, now), unseen, untold)
  const waiting: QuestionStart[] = []
  for (const key of await listQuestionKeys(tx, id, { state: 'open', where, limit: mostOwed })) {
    const question = await findQuestionStart(tx, key.id)
    if (question && needsAnswerFrom(question, id) && (await howReached(tx, question, { id, isUser }))) {
      waiting.push(question)
    }
  }
  return waiting
}

async function untoldReports(tx: Tx, channel: ChannelRow): Promise<{ id: string; runId: string }[]> {
  const { updates, runs, deliveries } = tx.tables
  const waits = and(eq(runs.userId, channel.ownerId), isNotNull(updates.inbox), eq(updates.inbox, 'waiting'))
  return tx.orm
    .select({ id: updates.id, runId: updates.runId })
    .from(updates)
    .innerJoin(runs, eq(runs.id, updates.runId))
    .where(and(waits, not(isTold(tx, channel, eq(deliveries.updateId, updates.id)))))
    .limit(mostOwed)
}
