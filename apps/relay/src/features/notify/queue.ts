import { audienceOf } from '../../common/visibility-store.ts'
import type { Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import type { Clock } from '../../platform/clock.ts'
import type { QuestionHead, QuestionKey, QuestionObserver } from '../questions/index.ts'
import type { UpdateObserver } from '../steering/index.ts'
import { destinationOf } from './channels/kinds/index.ts'
import { findChannel } from './channels/store.ts'
import { callOffClosed, callOffSeen, type Ended, findTargets, forgetDeliveries, queueDelivery } from './queue-store.ts'

/** Writes the outbox in the transaction of what it tells of. Whether and when to send is decided when each is due. */
export function createQueue(clock: Clock): { onQuestion: QuestionObserver; onUpdate: UpdateObserver } {
  async function queueQuestion(tx: Tx, question: QuestionHead, recipientId: string): Promise<void> {
    const now = clock.now()
    for (const target of await findTargets(tx, recipientId)) {
      const about = {
        channelId: target.id,
        questionId: question.id,
        runId: question.runId,
        deadline: question.expiresAt,
      }
      await queueDelivery(tx, { ...about, purpose: 'question' }, now)
      const minutes = target.settings.remindAfterMinutes
      if (minutes !== null && target.userId !== null) {
        await queueDelivery(tx, { ...about, purpose: 'reminder', dueAt: now + minutes * 60_000 }, now)
      }
    }
  }

  return {
    onQuestion: {
      opened: queueQuestion,
      async routed(tx, question, { recipientId, afresh }) {
        // Whoever gets a question back is told so, even if they were told of it before.
        if (afresh) {
          await retractReplaced(tx, question.id, await forgetDeliveries(tx, question.id, recipientId), clock.now())
        }
        await queueQuestion(tx, question, recipientId)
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
      // A summary stood for it, and is no message of its own.
      if (destination.messageIdOf && (tag ?? questionId) === questionId) continue
      const about = tag === null ? { questionId } : { tag }
      await queueDelivery(tx, { channelId, ...about, purpose: 'retraction', deadline: now + 3_600_000 }, now)
    }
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
