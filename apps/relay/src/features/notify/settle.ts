import type { Tx } from '../../db/index.ts'
import type { Rejection } from './channels/destination.ts'
import type { Sent } from './channels/sender.ts'
import { recordOutcome } from './channels/service.ts'
import { type ChannelRow, deleteSignedOut, lockChannels } from './channels/store.ts'
import { type Attempt, queueSummary } from './lease.ts'
import { changeHeld, failQueued, lockLeased, saveDelivery } from './outbox-store.ts'
import { burstMs } from './policy.ts'
import { announceDeliveries, queueDropNotices, queueRetractions } from './queue.ts'
import { type DeliveryRow, reconsiderStandby } from './queue-store.ts'
import { findQuestionStart } from './subject-store.ts'

type Outcome = Pick<Sent, 'message'> & { rejection: Rejection | undefined; now: number }

const backoffSeconds = [2, 10, 30, 60, 120, 300]
const longestBackoffSeconds = 900

/** Stores what came of an attempt. */
export async function settle(
  tx: Tx,
  { delivery, channel, draft, watched, leasedAt }: Attempt,
  outcome: Outcome,
): Promise<void> {
  await lockChannels(tx, channel.ownerId)
  // Older servers cannot retract, which says nothing of whether notifications arrive.
  if (draft) await recordHealth(tx, channel, outcome)
  if (watched) await reconsiderStandby(tx, channel.ownerId)
  const current = await lockLeased(tx, delivery)
  if (!current) return
  const { message } = outcome
  const posted = message && { tag: message.id, grantedAt: message.takesAnswer ? leasedAt : null }
  const next = { ...afterAttempt(current, outcome), ...posted }
  await saveDelivery(tx, next)
  if (delivery.purpose === 'account') await deleteSignedOut(tx, channel.id)

  if (draft?.subject.type === 'summary' && next.state !== 'queued') {
    await changeHeld(tx, draft.subject.held, { state: next.state, failure: next.failure, settledAt: outcome.now })
    // For what was held while this one was under way.
    await queueSummary(tx, { channelId: channel.id, reason: null, dueAt: outcome.now + burstMs }, outcome.now)
  }
  const question = draft && delivery.questionId && (await findQuestionStart(tx, delivery.questionId))
  if (!question) return
  await announceDeliveries(tx, question)
  if (question.state !== 'open') await queueRetractions(tx, question.id, [next], outcome.now)
}

/** Gives the channel as it now is. */
export async function recordHealth(tx: Tx, channel: ChannelRow, outcome: Outcome): Promise<ChannelRow> {
  const row = await recordOutcome(tx, channel, outcome)
  if (row?.dropped) {
    await failQueued(tx, row.id, { failure: row.failure, settledAt: outcome.now })
    await queueDropNotices(tx, row.ownerId, outcome.now)
  }
  return row ?? channel
}

/** Gives up the lease of an attempt that the relay's own stop cut short, so that the next start sends it at once. */
export async function release(tx: Tx, delivery: DeliveryRow, now: number): Promise<void> {
  const current = await lockLeased(tx, delivery)
  if (current?.state === 'queued') await saveDelivery(tx, { ...current, dueAt: now, buzzedAt: null })
}

function afterAttempt(delivery: DeliveryRow, { rejection, now }: Outcome): DeliveryRow {
  const settled = { ...delivery, dueAt: null, settledAt: now }
  // Its question may have been seen or closed while the request was under way.
  const calledOff = delivery.state !== 'queued'
  if (!rejection) return { ...settled, state: 'accepted', failure: null, reason: calledOff ? null : delivery.reason }

  const failed = { failure: { code: rejection.code, detail: rejection.detail }, buzzedAt: null }
  if (calledOff) return { ...settled, ...failed }
  const backoff = backoffSeconds[delivery.attempts - 1] ?? longestBackoffSeconds
  const dueAt = now + Math.ceil(Math.max(backoff, rejection.retryAfterSeconds ?? 0) * 1000)
  if (rejection.retry && dueAt < delivery.deadline) return { ...delivery, ...failed, reason: null, dueAt }
  return { ...settled, ...failed, state: 'failed', reason: null }
}
