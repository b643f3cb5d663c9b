import { setMaxListeners } from 'node:events'
import type { Tx } from '../../db/index.ts'
import { topics } from '../../platform/announce.ts'
import type { Platform } from '../../platform/platform.ts'
import { recordOutcome } from './channels/channels.ts'
import type { Rejection } from './channels/destination.ts'
import type { Sender, Sent } from './channels/sender.ts'
import { type ChannelRow, deleteSignedOut, findChannel, lockChannels } from './channels/store.ts'
import { rewordIfOutdated } from './chat-messages.ts'
import type { Compose } from './compose.ts'
import { type Attempt, lease, queueSummary } from './lease.ts'
import {
  changeDeliveries,
  changeHeld,
  type Due,
  dueBatch,
  failQueued,
  findDue,
  lockLeased,
  saveDelivery,
} from './outbox-store.ts'
import { queueOwed } from './owed.ts'
import { burstMs } from './policy.ts'
import {
  announceDeliveries,
  type DeliveryRow,
  queueDropNotices,
  queueRetractions,
  reconsider,
  retractReport,
} from './queue.ts'
import { findQuestionStart } from './subject.ts'

/** New deliveries wake the dispatcher. The timer is for retries, reminders and wake-ups that were lost. */
const pollMs = 1_000
/** The limit is for each channel, so a destination that hangs delays no other. */
const attemptsPerChannel = 8

export function startDispatcher({ db, clock, log, lifecycle }: Platform, sender: Sender, compose: Compose): void {
  const underWay = new Map<string, Set<Promise<void>>>()
  const stopping = new AbortController()
  const { signal } = stopping
  setMaxListeners(0, signal)

  const isBusy = (channelId: string): boolean => (underWay.get(channelId)?.size ?? 0) >= attemptsPerChannel

  async function send({ delivery, destination, draft, reworded }: Attempt): Promise<Sent> {
    try {
      if (draft) return await sender.send(destination, await compose(draft), signal)
      const tag = delivery.tag ?? delivery.questionId ?? ''
      const retraction = destination.retraction?.(tag, reworded && (await compose(reworded)))
      return retraction ? await sender.exchange(destination, retraction, signal) : {}
    } catch (err) {
      // Recorded like any failure, so that it is shown, backs off and ends.
      log.error({ err, deliveryId: delivery.id }, 'could not prepare a notification')
      return { rejection: { code: 'relay_error', retry: true } }
    }
  }

  async function deliver(attempt: Attempt | undefined): Promise<void> {
    if (!attempt) return
    const { delivery, channel } = attempt
    const { rejection, message } = await send(attempt)
    if (rejection && signal.aborted) return db.write((tx) => release(tx, delivery, clock.now()))

    const facts = {
      deliveryId: delivery.id,
      channelId: channel.id,
      kind: channel.config.kind,
      attempt: delivery.attempts,
    }
    if (rejection) log.warn({ ...facts, problem: rejection.code, detail: rejection.detail }, 'delivery failed')
    await db.write((tx) => settle(tx, attempt, { rejection, message, now: clock.now() }))
  }

  /** Resolves once the delivery is leased. Sending it goes on by itself. */
  function start(due: Due): Promise<unknown> {
    const leased = db.write((tx) => lease(tx, due, clock.now()))
    const attempts = underWay.get(due.channelId) ?? new Set()
    const done: Promise<void> = leased
      // A failure to lease is the job's own, and is logged there.
      .then(deliver, () => {})
      .catch((err) => log.error({ err, deliveryId: due.id }, 'delivery was interrupted'))
      .then(() => {
        const wasBusy = isBusy(due.channelId)
        attempts.delete(done)
        if (attempts.size === 0) underWay.delete(due.channelId)
        return wasBusy ? leased.then(dispatchSoon, () => {}) : undefined
      })
    underWay.set(due.channelId, attempts.add(done))
    return leased
  }

  const dispatchSoon = lifecycle.every('deliver notifications', pollMs, async () => {
    const busy = [...underWay.keys()].filter(isBusy)
    const due = await db.read((tx) => findDue(tx, clock.now(), busy))
    await Promise.all(due.map((each) => (isBusy(each.channelId) || signal.aborted ? undefined : start(each))))
    if (due.length === dueBatch) dispatchSoon()
  })

  const unsubscribe = db.wakeups.subscribe(topics.outbox, dispatchSoon)
  lifecycle.onStop(() => {
    unsubscribe()
    stopping.abort()
    return Promise.all([...underWay.values()].flatMap((attempts) => [...attempts]))
  })
}

type Outcome = Pick<Sent, 'message'> & { rejection: Rejection | undefined; now: number }

const backoffSeconds = [2, 10, 30, 60, 120, 300]
const longestBackoffSeconds = 900

/** Stores what came of an attempt. */
async function settle(
  tx: Tx,
  { delivery, channel, draft, reworded, watched, leasedAt }: Attempt,
  outcome: Outcome,
): Promise<void> {
  await lockChannels(tx, channel.ownerId)
  // Older servers cannot retract, which says nothing of whether notifications arrive.
  if (draft) {
    const wasWorking = (await findChannel(tx, channel.id))?.state === 'working'
    const row = await recordHealth(tx, channel, outcome)
    if (!wasWorking && row.state === 'working') await queueOwed(tx, row, outcome.now)
  }
  if (watched) await reconsider(tx, channel.ownerId, 'standby')
  const current = await lockLeased(tx, delivery)
  if (!current) return
  const { message } = outcome
  const posted = message && { tag: message.id, grantedAt: message.takesAnswer ? leasedAt : null }
  const next = { ...afterAttempt(current, outcome), ...posted }
  await saveDelivery(tx, next)
  if (delivery.purpose === 'account') await deleteSignedOut(tx, channel.id)

  if (draft?.subject.type === 'summary' && next.state !== 'queued') {
    await changeHeld(tx, draft.subject.held, { state: next.state, failure: next.failure, settledAt: outcome.now })
    if (message) await changeDeliveries(tx, draft.subject.held, { tag: message.id })
    // For what was held while this one was under way.
    await queueSummary(tx, { channelId: channel.id, reason: null, dueAt: outcome.now + burstMs }, outcome.now)
  }
  const subject = (message ? draft : reworded)?.subject
  if (subject && next.tag && next.state === 'accepted') {
    await rewordIfOutdated(tx, channel, { tag: next.tag, subject }, outcome.now)
  }
  if (current.reason === 'closed') await retractReport(tx, next, outcome.now)
  const question = draft && delivery.questionId && (await findQuestionStart(tx, delivery.questionId))
  if (!question || delivery.purpose === 'gate_ended') return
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
async function release(tx: Tx, delivery: DeliveryRow, now: number): Promise<void> {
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
  if (rejection.retry && dueAt < delivery.deadline) return { ...delivery, ...failed, reason: 'retry', dueAt }
  return { ...settled, ...failed, state: 'failed', reason: null }
}
