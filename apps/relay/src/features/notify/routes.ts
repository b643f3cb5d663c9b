import type { NotificationSettings, SavedNotificationSettings } from '@beckon/contract'
import { requireUnchanged } from '../../common/settings.ts'
import type { Tx } from '../../db/index.ts'
import { announce, topics } from '../../platform/announce.ts'
import { notFound } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { requestOrigin } from '../../platform/request-origin.ts'
import { attachmentReply, findAttachment } from '../attachments/index.ts'
import { requireQuestion } from '../questions/index.ts'
import { listChannels } from './channels/channels.ts'
import { forReader, invalidChannel } from './channels/failures.ts'
import { findChannel, lockChannels } from './channels/store.ts'
import type { Icons } from './compose.ts'
import type { Direct } from './direct.ts'
import { queueOwedTo } from './owed.ts'
import { reconsiderWaiting } from './queue.ts'
import { readNotificationSettings, upsertSettings } from './settings.ts'
import { reachOf, viewDeliveries, waitsUnnoticed } from './status.ts'

export function serveNotifications({ router, db, clock, config }: Platform, direct: Direct, icons: Icons): void {
  router.handle('GET /notifications/settings', ({ caller }) =>
    db.read((tx) => readNotificationSettings(tx, caller.userId)),
  )
  router.handle('PATCH /notifications/settings', ({ caller, body: { expected, ...changes }, context }) =>
    forReader(db, { caller, context }, () =>
      db.write(async (tx) => {
        if (expected) {
          await lockChannels(tx, caller.userId)
          requireUnchanged(await readNotificationSettings(tx, caller.userId), expected)
        }
        const saved = await changeNotificationSettings(tx, caller.userId, changes)
        if (changes.paused === false) await queueOwedTo(tx, caller.userId, clock.now())
        return saved
      }),
    ),
  )

  router.handle('GET /notifications/page', ({ caller, query, context }) =>
    direct.forPage(caller, query, requestOrigin(context, config)),
  )
  router.handle('GET /notifications/icons/:grant', async ({ params, context }) => {
    const id = icons.idOf(params.grant)
    const icon = id && (await db.read((tx) => findAttachment(tx, id)))
    if (!icon) throw notFound('icon')
    return attachmentReply(context, db, icon)
  })
  router.handle('POST /channels/:id/test', ({ caller, params, context }) =>
    forReader(db, { caller, context }, (reader) => direct.sendTest(caller.userId, params.id, reader)),
  )

  router.handle('GET /questions/:id/deliveries', ({ caller, params: { id }, context }) =>
    forReader(db, { caller, context }, ({ language }) =>
      db.read(async (tx) => {
        await requireQuestion(tx, caller, id)
        return { items: await viewDeliveries(tx, id, { userId: caller.userId, language }) }
      }),
    ),
  )
  router.handle('GET /questions/:id/reach', ({ caller, params }) =>
    db.read(async (tx) => {
      const question = await requireQuestion(tx, caller, params.id)
      const reach = await reachOf(tx, question)
      const unwatched = config.openBrowser && !db.wakeups.isHeard(topics.events(caller.userId))
      return unwatched && (await waitsUnnoticed(tx, question, reach)) ? { ...reach, openHere: true } : reach
    }),
  )

  router.handle('GET /agent/channels', ({ caller: { userId } }) =>
    db.read(async (tx) => {
      const channels = await listChannels(tx, userId)
      const items = channels.map(({ kind, label, state, problem }) => ({
        kind,
        label,
        state,
        problem: problem?.message ?? null,
      }))
      return { items, paused: (await readNotificationSettings(tx, userId)).paused }
    }),
  )
}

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
