import type { ChannelConfig } from '@beckon/contract'
import { telegram } from '../../telegram/destination.ts'
import type { Destination } from '../destination.ts'
import { bark } from './bark.ts'
import { ntfy } from './ntfy.ts'
import { webhook } from './webhook.ts'
import { webPush } from './webpush.ts'

/** Throws `invalid_channel` if the settings cannot work. */
export function destinationOf(channel: ChannelConfig): Destination {
  switch (channel.kind) {
    case 'webpush':
      return webPush(channel)
    case 'bark':
      return bark(channel)
    case 'ntfy':
      return ntfy(channel)
    case 'telegram':
      return telegram(channel)
    case 'webhook':
      return webhook(channel)
  }
}
