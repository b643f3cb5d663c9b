// What polling shows of a bot's chats. Sending alone would never reveal that their answers do not arrive.
import { and, eq, isNotNull } from 'drizzle-orm'
import type { Tx } from '../../../db/index.ts'
import { announce } from '../../../platform/announce.ts'
import { recordOutcome } from '../channels/channels.ts'
import type { Failure } from '../channels/failures.ts'
import { type ChannelRow, channelsOfBot, lockChannels, updateChannel } from '../channels/store.ts'
import { findAnswerable } from '../outbox-store.ts'
import { queueOwed } from '../owed.ts'
import { isQueued, queueDelivery } from '../queue.ts'

/** Telegram keeps a tap for 150 s and a message for a day. The margin is for the time that a poll's reply takes. */
const keptMs = { tap: 140_000, message: 24 * 3_600_000 - 10_000 }

/** Faults of the bot or of the way to Telegram, and not of one chat or message. A poll that succeeds disproves them. */
const botFaults: string[] = [
  'timeout',
  'unreachable',
  'service_error',
  'throttled',
  'private_address',
  'plain_http',
  'unknown_push_service',
  'telegram_token',
  'telegram_conflict',
] satisfies Failure['code'][]

async function setPollFailure(tx: Tx, channel: ChannelRow, pollFailure: Failure | null): Promise<void> {
  if (channel.pollFailure?.code === pollFailure?.code) return
  await lockChannels(tx, channel.ownerId)
  await updateChannel(tx, channel.id, { pollFailure })
  announce(tx, channel.ownerId, { type: 'channels' })
}

export async function recordPollFailure(tx: Tx, botId: string, { code, detail }: Failure): Promise<void> {
  for (const channel of await channelsOfBot(tx, botId)) await setPollFailure(tx, channel, { code, detail })
}

/** `resumed` is for the first poll after a failure or a start. */
export async function recordPollSuccess(tx: Tx, botId: string, resumed: boolean, now: number): Promise<void> {
  for (const channel of await channelsOfBot(tx, botId)) {
    await setPollFailure(tx, channel, null)
    // Where only sending failed, a retry is the better test, if one is coming.
    const disproved = botFaults.includes(channel.failure?.code ?? '') && (resumed || !(await isRetrying(tx, channel)))
    if (disproved) await recordWorking(tx, channel, now)
    else if (resumed) await queueOwed(tx, channel, now)
  }
}

async function isRetrying({ orm, tables: { deliveries } }: Tx, channel: ChannelRow): Promise<boolean> {
  const where = and(eq(deliveries.channelId, channel.id), isQueued(deliveries), isNotNull(deliveries.failure))
  return (await orm.select({ id: deliveries.id }).from(deliveries).where(where).limit(1)).length > 0
}

async function recordWorking(tx: Tx, channel: ChannelRow, now: number): Promise<void> {
  await lockChannels(tx, channel.ownerId)
  const row = await recordOutcome(tx, channel, { rejection: undefined, now })
  if (row) await queueOwed(tx, row, now)
}

export async function recordBlocked(tx: Tx, channel: ChannelRow, blocked: boolean, now: number): Promise<void> {
  if (!blocked) return recordWorking(tx, channel, now)
  await lockChannels(tx, channel.ownerId)
  await recordOutcome(tx, channel, { rejection: { code: 'telegram_blocked' }, now })
}

/** Tells each chat what still waits, if Telegram may have dropped an answer to it while nobody polled. */
export async function tellOfGap(tx: Tx, botId: string, gapMs: number, now: number): Promise<void> {
  if (gapMs <= keptMs.tap) return
  const { deliveries } = tx.tables
  for (const channel of await channelsOfBot(tx, botId)) {
    if (channel.answering !== 'on') continue
    const waiting = await findAnswerable(tx, channel, now)
    if (!waiting.some(({ questionId }) => questionId !== null || gapMs > keptMs.message)) continue
    await lockChannels(tx, channel.ownerId)
    // One that is held back, as by quiet hours, gives way to this one, which names all that it would.
    const unsent = and(isQueued(deliveries), eq(deliveries.purpose, 'gap'), isNotNull(deliveries.reason))
    await tx.orm.delete(deliveries).where(and(eq(deliveries.channelId, channel.id), unsent))
    await queueDelivery(tx, { channelId: channel.id, purpose: 'gap' }, now)
  }
}
