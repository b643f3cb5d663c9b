import type { SettingsChanges } from '../../common/settings.ts'
import type { Tx } from '../../db/index.ts'
import type { Platform } from '../../platform/platform.ts'
import type { AnswerLinks } from '../accounts/index.ts'
import type { Questions } from '../questions/index.ts'
import type { Runs } from '../runs/index.ts'
import type { Reports, Threads, Updates } from '../steering/index.ts'
import { loadVapid } from './channels/kinds/webpush.ts'
import { serveChannels } from './channels/routes.ts'
import { createSender } from './channels/sender.ts'
import { countFailingChannels, lockChannels } from './channels/store.ts'
import { rewordReceipts, rewordReports, rewordUnreceived } from './chat-messages.ts'
import { createCompose, createIcons } from './compose.ts'
import { createDirect } from './direct.ts'
import { startDispatcher } from './dispatcher.ts'
import { outboxFigures } from './outbox-store.ts'
import { followReports } from './owed.ts'
import { servePresence } from './presence.ts'
import { createQueue, reconsider } from './queue.ts'
import { serveNotifications } from './routes.ts'
import { mountTelegram } from './telegram/routes.ts'

export { addChannel, listChannels } from './channels/channels.ts'
export { deleteSettledDeliveries, pruneDeliveries } from './outbox-store.ts'
export { callOffUpdates } from './queue.ts'
export { changeNotificationSettings } from './routes.ts'
export { readNotificationSettings } from './settings.ts'

type Features = {
  settings: SettingsChanges
  runs: Runs
  questions: Questions
  updates: Updates
  reports: Reports
  threads: Threads
  answerLinks: AnswerLinks
}

export async function mountNotify(
  platform: Platform,
  { settings, runs, questions, updates, reports, threads, answerLinks }: Features,
): Promise<void> {
  const vapid = await loadVapid(platform.db)
  const sender = createSender({ ...platform, vapid })
  const icons = await createIcons(platform)
  const compose = createCompose(platform.config, answerLinks, icons)
  const queue = createQueue(platform.clock)
  questions.observe(queue.onQuestion)
  updates.observe(queue.onUpdate)
  reports.observe(followReports(platform.clock))
  reports.observe((tx, ids) => rewordReports(tx, ids, platform.clock.now()))
  threads.observe((tx, ids) => rewordReceipts(tx, ids, platform.clock.now()))
  runs.observe({ livenessChanged: (tx, run) => rewordUnreceived(tx, run.id, platform.clock.now()) })
  settings.observe(async (tx, userId, { awaySeconds }) => {
    if (awaySeconds === undefined) return
    await lockChannels(tx, userId)
    await reconsider(tx, userId, 'at_desk')
  })
  servePresence(platform)
  serveChannels(platform, sender, vapid.publicKey)
  serveNotifications(platform, createDirect(platform, sender, compose), icons)
  startDispatcher(platform, sender, compose)
  mountTelegram(platform, { questions, threads, sender, answerLinks })
}

export async function notificationFigures(
  tx: Tx,
  now: number,
): Promise<{ queued: number; oldestDueSeconds: number; failingChannels: number }> {
  return { ...(await outboxFigures(tx, now)), failingChannels: await countFailingChannels(tx) }
}
