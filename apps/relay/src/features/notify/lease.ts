import { readSettings } from '../../common/settings.ts'
import type { Tx } from '../../db/index.ts'
import { topics } from '../../platform/announce.ts'
import { outboundDeadlineMs } from '../../platform/outbound.ts'
import { agentPresence, countWaiting } from '../questions/index.ts'
import { findLiveRuns } from '../runs/index.ts'
import { countReports } from '../steering/index.ts'
import type { Destination } from './channels/destination.ts'
import { destinationOf } from './channels/kinds/index.ts'
import { type ChannelRow, deleteSignedOut, findChannel, isSignedOut, lockChannels } from './channels/store.ts'
import { subjectOfMessage } from './chat-messages.ts'
import type { Draft } from './compose.ts'
import {
  changeHeld,
  type Due,
  findLastSound,
  findSiblings,
  type Held,
  lacksSummary,
  leaseDelivery,
  saveDelivery,
  wasGapTold,
} from './outbox-store.ts'
import {
  burstMs,
  type Decision,
  decide,
  type Elsewhere,
  lastToldAt,
  outcomeElsewhere,
  type Situation,
  standsBy,
} from './policy.ts'
import { awayFrom } from './presence.ts'
import { announceDeliveries, type DeliveryRow, defaultLifeMs, queueDelivery } from './queue.ts'
import { findPerson, type Person } from './settings.ts'
import { loadSubject, type QuestionStart, type Subject } from './subject.ts'

/** A delivery that this replica is to send now. A retraction has no draft. */
export type Attempt = {
  delivery: DeliveryRow
  channel: ChannelRow
  destination: Destination
  leasedAt: number
  draft?: Draft
  /** For a retraction in a chat: what its message is to say now. */
  reworded?: Draft
  /** Whether another of the person's channels may be standing by for the outcome. */
  watched?: boolean
}

/**
 * Long enough for two requests, since a notice that is too large is sent again shorter. After a crash, the retry waits
 * this long.
 */
export const leaseMs = 2 * outboundDeadlineMs + 5_000
const maxBadge = 99

/** Leases a due delivery, and either gives it to be sent or stores why it is not. */
export async function lease(tx: Tx, due: Due, now: number): Promise<Attempt | undefined> {
  // The rules for bursts, summaries and fallbacks read many deliveries and the user's settings, so they need the lock.
  await lockChannels(tx, due.ownerId)
  const delivery = await leaseDelivery(tx, { id: due.id, now, until: now + leaseMs })
  const channel = delivery && (await findChannel(tx, delivery.channelId))
  if (!delivery || !channel) return undefined
  if (delivery.purpose === 'account') {
    // Its day of retries begins now, since a command may have queued it while the relay was down.
    if (delivery.attempts === 1) delivery.deadline = now + defaultLifeMs
  } else if (isSignedOut(channel)) return putOff(tx, delivery, { action: 'skip', reason: 'no_access' }, now)
  const destination = destinationOf(channel.config)
  const attempt = { delivery, channel, destination, leasedAt: now }
  if (delivery.purpose === 'retraction') return { ...attempt, reworded: await rewordedDraft(tx, attempt) }

  const person = await findPerson(tx, channel.ownerId)
  const subject = await loadSubject(tx, delivery, { id: channel.ownerId, isUser: person !== undefined }, now)
  if (typeof subject === 'string') return putOff(tx, delivery, { action: 'skip', reason: subject }, now)

  if (subject.type === 'summary' && person?.settings.muteUpdates) {
    await dropFromSummary(tx, subject, ({ purpose }) => purpose === 'update', { reason: 'muted', settledAt: now })
  }
  const others = person && (await otherChannelFacts(tx, { delivery, subject, person }, now))
  const question = 'question' in subject ? subject.question : undefined
  const canBurst = delivery.runId !== null || delivery.purpose === 'reminder'
  const buzzedAt = canBurst ? await findLastSound(tx, delivery, now - burstMs) : undefined
  const decision = decide({
    now,
    delivery,
    person,
    channel: {
      desktop: 'desktop' in channel.config && channel.config.desktop === true,
      canBeSilent: destination.canBeSilent,
    },
    ...others,
    awayAt: person && (await awayFrom(tx, subject, person)),
    buzzedAt,
    ...(subject.type === 'reminder' && (await reminderFacts(tx, subject.question, channel.ownerId, now))),
  })
  if (decision.action !== 'send') {
    if (subject.type === 'summary' && decision.action === 'skip') {
      await changeHeld(tx, subject.held, { state: 'skipped', reason: decision.reason, settledAt: now })
    }
    if (question) await announceDeliveries(tx, question)
    return putOff(tx, delivery, decision, now)
  }
  if (await sendAloneIfSingle(tx, subject, now))
    return putOff(tx, delivery, { action: 'skip', reason: 'not_needed' }, now)

  // A sleeping laptop wakes for moments, and each time a gap ends.
  const silent = decision.silent || (subject.type === 'gap' && (await wasGapTold(tx, channel, subject.held)))
  // A reminder, or a question that can come back to someone, may follow a notification that is still showing.
  const mayFollow = subject.type === 'reminder' || question?.routed
  const tag = mayFollow && destination.replacesSilently ? delivery.id : null
  await saveDelivery(tx, {
    ...delivery,
    tag,
    reason: buzzedAt === undefined ? null : 'burst',
    buzzedAt: canBurst && !silent ? now : null,
  })
  const { language } = await readSettings(tx, person?.id ?? question?.ownerId ?? channel.ownerId)
  const hasBadge = channel.config.kind === 'webpush' && !isSignedOut(channel)
  const badge = hasBadge ? await countInbox(tx, channel.ownerId) : undefined
  const draft: Draft = {
    id: delivery.id,
    tag,
    subject,
    ownerId: channel.ownerId,
    origin: channel.origin,
    channel: person && channel,
    hideContent: person?.settings.hideContent ?? false,
    inChat: destination.messageIdOf !== undefined,
    language,
    silent,
    expiresAt: delivery.deadline,
    badge,
  }
  return { ...attempt, draft, watched: Boolean(person?.settings.fallbackChannelId) }
}

async function countInbox(tx: Tx, userId: string): Promise<number> {
  const questions = await countWaiting(tx, userId, maxBadge)
  return questions + (await countReports(tx, userId, maxBadge - questions))
}

async function rewordedDraft(
  tx: Tx,
  { delivery, channel, destination, leasedAt }: Attempt,
): Promise<Draft | undefined> {
  const { id, tag, deadline } = delivery
  const { ownerId, origin } = channel
  const subject = destination.messageIdOf && tag && (await subjectOfMessage(tx, channel, tag, leasedAt))
  const person = subject && (await findPerson(tx, ownerId))
  if (!subject || !person || person.disabled) return undefined
  const { language } = await readSettings(tx, ownerId)
  const reader = { ownerId, language, hideContent: person.settings.hideContent, inChat: true }
  return { id, subject, origin, channel, silent: true, expiresAt: deadline, ...reader }
}

/**
 * For a summary on a fallback channel, drops the parts that were delivered elsewhere, and waits for those still being
 * tried.
 */
async function otherChannelFacts(
  tx: Tx,
  { delivery, subject, person: { id, settings } }: { delivery: DeliveryRow; subject: Subject; person: Person },
  now: number,
): Promise<Pick<Situation, 'elsewhere' | 'toldAt'>> {
  const parts = subject.type === 'summary' ? subject.held : [delivery]
  if (delivery.purpose !== 'reminder' && !parts.some((part) => standsBy(part, settings))) return {}
  const siblings = await findSiblings(tx, id, parts)
  const siblingsOf = (part: Held | DeliveryRow) => siblings.get(part.questionId ?? part.updateId) ?? []
  const went = (part: Held | DeliveryRow): Elsewhere => outcomeElsewhere(part, siblingsOf(part), settings)
  if (subject.type !== 'summary') {
    return { elsewhere: went(delivery), toldAt: lastToldAt(delivery, siblingsOf(delivery), now) }
  }
  await dropFromSummary(tx, subject, (part) => went(part) === 'accepted', { reason: 'standby', settledAt: now })
  return { elsewhere: subject.held.some((part) => went(part) === 'under_way') ? 'under_way' : 'nowhere' }
}

async function dropFromSummary(
  tx: Tx,
  summary: { held: Held[] },
  isDropped: (part: Held) => boolean,
  outcome: Pick<DeliveryRow, 'reason' | 'settledAt'>,
): Promise<void> {
  await changeHeld(tx, summary.held.filter(isDropped), { state: 'skipped', ...outcome })
  summary.held = summary.held.filter((part) => !isDropped(part))
}

async function reminderFacts(
  tx: Tx,
  question: QuestionStart,
  userId: string,
  now: number,
): Promise<Pick<Situation, 'agentGone' | 'claimedUntil'>> {
  const { runId, claimedById, claimedUntil } = question
  const reach = runId === null ? undefined : (await findLiveRuns(tx, [runId], now)).get(runId)
  return {
    agentGone: agentPresence(question, reach, now).state === 'gone',
    claimedUntil: claimedById !== userId && claimedUntil !== null && claimedUntil > now ? claimedUntil : undefined,
  }
}

/** A summary of one delivery is replaced by that delivery, which has its own link and buttons. */
async function sendAloneIfSingle(tx: Tx, subject: Subject, now: number): Promise<boolean> {
  if (subject.type !== 'summary' || subject.held.length > 1) return false
  await changeHeld(tx, subject.held, { dueAt: now, reason: null })
  tx.wake(topics.outbox)
  return true
}

async function putOff(
  tx: Tx,
  delivery: DeliveryRow,
  decision: Exclude<Decision, { action: 'send' }>,
  now: number,
): Promise<undefined> {
  const unsent = { ...delivery, reason: decision.reason, attempts: delivery.attempts - 1, dueAt: null }
  if (decision.action === 'skip') {
    await saveDelivery(tx, { ...unsent, state: 'skipped', settledAt: now })
    if (delivery.purpose === 'account') await deleteSignedOut(tx, delivery.channelId)
  } else if (decision.action === 'wait') {
    const { until, releasedAt = delivery.releasedAt } = decision
    const deadline = delivery.questionId ? delivery.deadline : until + defaultLifeMs
    await saveDelivery(tx, { ...unsent, dueAt: until, deadline, releasedAt })
  } else {
    await saveDelivery(tx, unsent)
    await queueSummary(tx, { channelId: delivery.channelId, reason: decision.reason, dueAt: decision.until }, now)
  }
}

/** A channel has one summary at a time, or two would tell of the same deliveries. */
export async function queueSummary(
  tx: Tx,
  summary: Pick<DeliveryRow, 'channelId' | 'reason' | 'dueAt'>,
  now: number,
): Promise<void> {
  if (await lacksSummary(tx, summary.channelId)) await queueDelivery(tx, { ...summary, purpose: 'summary' }, now)
}
