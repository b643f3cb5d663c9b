import { type Delivery, DeliveryReason, type Reach } from '@beckon/contract'
import { and, eq, notInArray } from 'drizzle-orm'
import { teamIdsOf } from '../../common/visibility.ts'
import type { Row, Tx } from '../../db/index.ts'
import { addresseesOf, findRecipients } from '../questions/index.ts'
import { explainFailure, type Language } from './channels/failures.ts'
import { standsBy } from './policy.ts'
import type { DeliveryRow } from './queue.ts'
import { readNotificationSettings, settingsOf } from './settings.ts'

/** A teammate's channel shows its kind and its outcome, but not its label, its host or what its service said. */
export async function viewDeliveries(
  tx: Tx,
  questionId: string,
  { userId, language }: { userId: string; language: Language },
): Promise<Delivery[]> {
  const myIds = [userId, ...(await teamIdsOf(tx, userId))]
  return (await deliveriesOf(tx, questionId))
    .filter(isWorthShowing)
    .map(({ delivery: { id, purpose, state, reason, failure, attempts, dueAt, settledAt, seenAt }, channel, to }) => {
      const mine = myIds.includes(channel.ownerId)
      return {
        id,
        to,
        toId: channel.ownerId,
        kind: channel.config.kind,
        label: mine ? channel.label : null,
        reminder: purpose === 'reminder',
        state,
        reason: DeliveryReason.safeParse(reason).data ?? null,
        problem: failure && explainFailure(mine ? failure : { code: failure.code }, language),
        attempts,
        dueAt,
        settledAt,
        seenAt,
      }
    })
}

/** A delivery on a fallback channel is shown only once it has been tried. */
function isWorthShowing({ delivery, settings }: DeliveryOnChannel): boolean {
  const { purpose, state, reason, attempts } = delivery
  if (state === 'accepted' || state === 'failed') return true
  if (attempts === 0 && (reason === 'standby' || standsBy(delivery, settingsOf(settings)))) return false
  return purpose === 'question' || state === 'queued'
}

const obstacles: Record<string, string> = {
  paused: 'notifications are paused',
  quiet_hours: 'quiet hours are on, and a notification follows when they end',
}

export async function reachOf(tx: Tx, question: Row<'questions'>): Promise<Reach> {
  if (question.seenAt !== null || question.state === 'answered') return { state: 'seen', reason: null }
  const all = await deliveriesOf(tx, question.id)
  if (all.some(({ delivery }) => delivery.state === 'accepted')) return { state: 'accepted', reason: null }

  // The channel of someone who may not answer says nothing of why the others were not reached.
  const counts = ({ delivery: { purpose, reason } }: DeliveryOnChannel): boolean =>
    purpose === 'question' && !(question.state === 'open' && reason === 'not_needed')
  const reasons = all.filter(counts).map(obstacleOf)
  if (reasons.includes(undefined)) return { state: 'queued', reason: null }
  const reason = [...new Set(reasons)].join('; ') || 'no notification channel is set up, so only an open app shows it'
  return { state: 'nobody', reason }
}

/** Whether a question waits for its own user, who could not be notified and has not asked for quiet. */
export async function waitsUnnoticed(tx: Tx, question: Row<'questions'>, { state, reason }: Reach): Promise<boolean> {
  if (state !== 'nobody' || Object.values(obstacles).some((chosen) => reason?.includes(chosen))) return false
  if (question.state !== 'open' || (await readNotificationSettings(tx, question.ownerId)).paused) return false
  return addresseesOf(question.ownerId, await findRecipients(tx, [question.id])).includes(question.ownerId)
}

/** A model reads this, so it holds only the relay's own words. Undefined for a delivery that is on its way. */
function obstacleOf({ delivery: { state, reason, failure }, channel }: DeliveryOnChannel): string | undefined {
  const known = reason && obstacles[reason]
  if (known) return known
  if (failure) {
    const retrying = state === 'queued' ? ' and is being retried' : ''
    return `a ${channel.config.kind} channel failed (${failure.code.replaceAll('_', ' ')})${retrying}`
  }
  return state === 'queued' ? undefined : 'a notification was called off'
}

type DeliveryOnChannel = {
  delivery: DeliveryRow
  channel: Row<'channels'>
  to: string
  settings: Row<'notificationSettings'> | null
}

async function deliveriesOf({ orm, tables }: Tx, questionId: string): Promise<DeliveryOnChannel[]> {
  const { deliveries, channels, names, notificationSettings } = tables
  return orm
    .select({ delivery: deliveries, channel: channels, to: names.name, settings: notificationSettings })
    .from(deliveries)
    .innerJoin(channels, eq(channels.id, deliveries.channelId))
    .innerJoin(names, eq(names.id, channels.ownerId))
    .leftJoin(notificationSettings, eq(notificationSettings.userId, channels.ownerId))
    .where(and(eq(deliveries.questionId, questionId), notInArray(deliveries.purpose, ['retraction', 'gate_ended'])))
    .orderBy(deliveries.purpose, names.key, channels.createdAt, channels.id)
}
