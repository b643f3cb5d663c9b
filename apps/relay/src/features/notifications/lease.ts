import type { Row, Tx } from '../../db/index.ts'
import { outboundDeadlineMs } from '../../platform/outbound.ts'
import { type ChannelRow, type Destination, destinationOf, findChannel } from '../channels/index.ts'
import { agentPresence, listQuestionKeys } from '../questions/index.ts'
import { liveRunIds } from '../runs/index.ts'
import { readSettings } from '../settings/index.ts'
import type { Draft } from './compose.ts'
import { changeHeld, findBuzz, hasUnsentSummary, leaseDelivery, saveDelivery } from './outbox-store.ts'
import { burstMs, type Decision, decide, type Situation } from './policy.ts'
import { announceDeliveries } from './queue.ts'
import { type DeliveryRow, outboxTopic, queueDelivery } from './queue-store.ts'
import { findPerson } from './settings-store.ts'
import { loadSubject, type Subject } from './subject.ts'

/** A delivery that this replica is to send now. A retraction has no draft. */
export type Attempt = { delivery: DeliveryRow; channel: ChannelRow; destination: Destination; draft?: Draft }

/** Outlasts two requests, since one that is too large is sent again shorter. After a crash, it is the wait for the retry. */
const leaseMs = 2 * outboundDeadlineMs + 5_000
const maxBadge = 99

/** Leases a due delivery, and either gives it to be sent or stores why it is not. */
export async function lease(tx: Tx, due: { id: string; channelId: string }, now: number): Promise<Attempt | undefined> {
  // Bursts and summaries are rules over all of a channel's deliveries.
  await tx.lock(`channel:${due.channelId}`)
  const delivery = await leaseDelivery(tx, { id: due.id, now, until: now + leaseMs })
  const channel = delivery && (await findChannel(tx, delivery.channelId))
  if (!delivery || !channel) return undefined
  const destination = destinationOf(channel.config)
  if (delivery.purpose === 'retraction') return { delivery, channel, destination }

  const person = await findPerson(tx, channel.ownerId)
  const subject = await loadSubject(tx, delivery, { id: channel.ownerId, isUser: person !== undefined }, now)
  if (typeof subject === 'string') return putOff(tx, delivery, { action: 'skip', reason: subject }, now)

  const question = 'question' in subject ? subject.question : undefined
  const canBurst = delivery.runId !== null && delivery.purpose !== 'reminder'
  const decision = decide({
    now,
    delivery,
    person,
    channel: {
      desktop: 'desktop' in channel.config && channel.config.desktop === true,
      canBeSilent: destination.canBeSilent,
    },
    buzzedAt: canBurst ? await findBuzz(tx, delivery, now - burstMs) : undefined,
    ...(subject.type === 'reminder' && (await reminderFacts(tx, subject.question, channel.ownerId, now))),
  })
  if (decision.action !== 'send') {
    if (subject.type === 'summary' && decision.action === 'skip') {
      await changeHeld(tx, subject.held, { state: 'skipped', reason: decision.reason, settledAt: now })
    }
    if (question) await announceDeliveries(tx, question)
    return putOff(tx, delivery, decision, now)
  }
  if (await releaseLoneDelivery(tx, subject, now))
    return putOff(tx, delivery, { action: 'skip', reason: 'not_needed' }, now)

  const { silent } = decision
  await saveDelivery(tx, { ...delivery, reason: silent ? 'burst' : null, buzzedAt: canBurst && !silent ? now : null })
  const { language } = await readSettings(tx, person?.id ?? question?.ownerId ?? channel.ownerId)
  const waiting =
    channel.config.kind === 'webpush'
      ? await listQuestionKeys(tx, channel.ownerId, { state: 'open', limit: maxBadge })
      : undefined
  const draft: Draft = {
    id: delivery.id,
    subject,
    ownerId: channel.ownerId,
    origin: channel.origin,
    linkChannelId: person && destination.wantsAnswerLink ? channel.id : undefined,
    hideContent: person?.settings.hideContent ?? false,
    language,
    silent,
    expiresAt: delivery.deadline,
    badge: waiting?.length,
  }
  return { delivery, channel, destination, draft }
}

async function reminderFacts(
  tx: Tx,
  question: Row<'questions'>,
  userId: string,
  now: number,
): Promise<Pick<Situation, 'agentGone' | 'claimedUntil'>> {
  const { runId, claimedById, claimedUntil } = question
  const live = runId !== null && (await liveRunIds(tx, [runId], now)).has(runId)
  return {
    agentGone: agentPresence(question, live, now).state === 'gone',
    claimedUntil: claimedById !== userId && claimedUntil !== null && claimedUntil > now ? claimedUntil : undefined,
  }
}

/** A summary of one thing is worse than the thing itself, with its link and its buttons. */
async function releaseLoneDelivery(tx: Tx, subject: Subject, now: number): Promise<boolean> {
  if (subject.type !== 'summary' || subject.held.length > 1) return false
  await changeHeld(tx, subject.held, { dueAt: now })
  tx.wake(outboxTopic)
  return true
}

async function putOff(
  tx: Tx,
  delivery: DeliveryRow,
  decision: Exclude<Decision, { action: 'send' }>,
  now: number,
): Promise<undefined> {
  const { channelId } = delivery
  const { reason } = decision
  const unsent = { ...delivery, reason, attempts: delivery.attempts - 1, dueAt: null }
  if (decision.action === 'skip') await saveDelivery(tx, { ...unsent, state: 'skipped', settledAt: now })
  else if (decision.action === 'wait') await saveDelivery(tx, { ...unsent, dueAt: decision.until })
  else {
    await saveDelivery(tx, unsent)
    if (await hasUnsentSummary(tx, channelId)) return
    await queueDelivery(tx, { channelId, purpose: 'summary', reason, dueAt: decision.until }, now)
  }
}
