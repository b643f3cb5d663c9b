import type { Platform } from '../../platform/platform.ts'
import { serveChannels } from './routes.ts'
import { createSender, type Sender } from './sender.ts'
import { loadVapid } from './vapid.ts'

export type { Destination, Language, Notice, Rejection } from './destination.ts'
export { explainFailure } from './failures.ts'
export { destinationOf } from './kinds/index.ts'
export { type BotApi, botApi, keyboard, maxChatBodyLength, readButton } from './kinds/telegram.ts'
export { webNotification } from './kinds/webpush.ts'
export { forReader, type Reader } from './reader.ts'
export { invalidChannel, refusedFor } from './refusals.ts'
export type { Sender, Sent } from './sender.ts'
export { addChannel, listChannels, recordOutcome, requireChannel, viewChannel } from './service.ts'
export { shorten } from './shorten.ts'
export {
  type ChannelRow,
  channelsOf,
  channelsOfBot,
  countFailingChannels,
  deleteSignedOut,
  findChannel,
  isSignedOut,
  lockChannels,
} from './store.ts'

export async function mountChannels(platform: Platform): Promise<Sender> {
  const vapid = await loadVapid(platform.db)
  const sender = createSender({ ...platform, vapid })
  serveChannels(platform, sender, vapid.publicKey)
  return sender
}
