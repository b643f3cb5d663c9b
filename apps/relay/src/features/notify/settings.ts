import type { NotificationSettings, SavedNotificationSettings } from '@beckon/contract'
import type { Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import { invalidChannel } from './channels/refusals.ts'
import { findChannel, lockChannels } from './channels/store.ts'
import { reconsiderWaiting } from './queue-store.ts'
import { readNotificationSettings, upsertSettings } from './settings-store.ts'

export async function changeNotificationSettings(
  tx: Tx,
  userId: string,
  changes: Partial<NotificationSettings>,
): Promise<SavedNotificationSettings> {
  const { fallbackChannelId, quietHours, paused, remindAfterMinutes } = changes
  await lockChannels(tx, userId)
  if (fallbackChannelId && (await findChannel(tx, fallbackChannelId))?.ownerId !== userId) {
    throw invalidChannel('not_own_fallback')
  }
  const { lastQuietHours } = await readNotificationSettings(tx, userId)
  await upsertSettings(tx, userId, { ...changes, lastQuietHours })
  const timing = [quietHours, paused, remindAfterMinutes, fallbackChannelId]
  if (timing.some((value) => value !== undefined)) await reconsiderWaiting(tx, userId)
  announce(tx, userId, { type: 'channels' })
  return readNotificationSettings(tx, userId)
}
