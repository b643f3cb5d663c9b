import type { Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import type { Clock } from '../../platform/clock.ts'
import { destinationOf, findChannel } from '../channels/index.ts'
import type { QuestionHead, QuestionKey, QuestionObserver } from '../questions/index.ts'
import type { UpdateObserver } from '../threads/index.ts'
import { audienceOf } from '../visibility/index.ts'
import { callOffClosed, callOffSeen, findTargets, forgetDeliveries, queueDelivery, type Target } from './queue-store.ts'

/** Writes the outbox in the transaction of what it tells of. Whether and when to send is decided when each is due. */
export function createQueue(clock: Clock): { onQuestion: QuestionObserver; onUpdate: UpdateObserver } {
  async function queueQuestion(tx: Tx, question: QuestionHead, recipientId: string): Promise<void> {
    const now = clock.now()
    const targets = await findTargets(tx, recipientId)
    for (const target of targets) {
      const about = {
        channelId: target.id,
        questionId: question.id,
        runId: question.runId,
        deadline: question.expiresAt,
      }
      if (!isHeldInReserve(target, targets)) await queueDelivery(tx, { ...about, purpose: 'question' }, now)
      const minutes = target.settings.remindAfterMinutes
      if (minutes !== null && takesReminders(target, targets)) {
        await queueDelivery(tx, { ...about, purpose: 'reminder', dueAt: now + minutes * 60_000 }, now)
      }
    }
  }

  return {
    onQuestion: {
      opened: queueQuestion,
      async routed(tx, question, { recipientId, afresh }) {
        // Whoever gets a question back is told so, even if they were told of it before.
        if (afresh) await forgetDeliveries(tx, question.id, recipientId)
        await queueQuestion(tx, question, recipientId)
      },
      async seen(tx, question, userId) {
        const changed = await callOffSeen(tx, { questionId: question.id, userId, now: clock.now() })
        if (changed) await announceDeliveries(tx, question)
      },
      async closed(tx, question) {
        const now = clock.now()
        const deliveries = await callOffClosed(tx, { questionId: question.id, now })
        const shownOn = new Set(
          deliveries.filter(({ state }) => state === 'accepted').map(({ channelId }) => channelId),
        )
        for (const channelId of shownOn) await queueRetraction(tx, { channelId, questionId: question.id }, now)
        if (deliveries.length > 0) await announceDeliveries(tx, question)
      },
    },
    async onUpdate(tx, update, run) {
      const targets = await findTargets(tx, run.userId)
      for (const target of targets) {
        if (target.settings.muteUpdates || isHeldInReserve(target, targets)) continue
        const about = { channelId: target.id, updateId: update.id, runId: run.id }
        await queueDelivery(tx, { ...about, purpose: 'update' }, clock.now())
      }
    },
  }
}

/** A fallback channel is kept for reminders, unless there are none or the user has no other that works. */
function isHeldInReserve({ id, userId, settings }: Target, targets: Target[]): boolean {
  if (id !== settings.fallbackChannelId || settings.remindAfterMinutes === null) return false
  return targets.some((other) => other.userId === userId && other.id !== id && other.state !== 'failing')
}

function takesReminders({ id, userId, settings }: Target, targets: Target[]): boolean {
  const fallback = targets.find((other) => other.id === settings.fallbackChannelId)
  return userId !== null && (!fallback || fallback.id === id || fallback.state === 'failing')
}

export async function queueRetraction(
  tx: Tx,
  about: { channelId: string; questionId: string },
  now: number,
): Promise<void> {
  const channel = await findChannel(tx, about.channelId)
  if (!channel || !destinationOf(channel.config).retraction) return
  await queueDelivery(tx, { ...about, purpose: 'retraction', deadline: now + 3_600_000 }, now)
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
