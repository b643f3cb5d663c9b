import { type NewWebhookChannel, parseWebUrl, WebhookFormat } from '@beckon/contract'
import type { Destination } from '../destination.ts'
import { secretsOf } from '../http.ts'
import { invalidChannel } from '../refusals.ts'
import { formats } from './webhook-formats.ts'

/** A webhook often posts where many people read, so it never carries an answer link. */
export function webhook(channel: NewWebhookChannel): Destination {
  const url = parseWebUrl(channel.url)
  if (!url) throw invalidChannel('no_url')
  const name = channel.format ?? WebhookFormat.options.find((each) => formats[each].host?.test(url.hostname)) ?? 'json'
  const chatId = channel.chatId?.trim() || url.searchParams.get('chat_id') || undefined
  if (name === 'telegram' && !chatId) {
    throw invalidChannel('no_chat')
  }
  const { service, canBeSilent, request, read } = formats[name]
  const secret = channel.secret?.trim() || undefined

  return {
    service,
    url,
    identity: `${url.href} ${chatId ?? ''}`,
    secrets: [secret, ...secretsOf(url)],
    options: {},
    form: { format: channel.format },
    canBeSilent,
    request: (notice, { now }) => request(notice, { url: new URL(url), secret, chatId, now }),
    read,
  }
}
