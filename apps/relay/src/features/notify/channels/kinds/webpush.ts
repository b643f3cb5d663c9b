import { createHash, ECDH } from 'node:crypto'
import { type NewWebPushChannel, type PushSubscription, parseWebUrl, type WebNotification } from '@beckon/contract'
import type { OutboundResponse } from '../../../../platform/outbound.ts'
import type { Destination, Notice, Rejection } from '../destination.ts'
import { membersOf, readStatus, secretsOf, withoutCredentials } from '../http.ts'
import { invalidChannel } from '../refusals.ts'
import { shorten } from '../shorten.ts'

/** Well under 4,096, since Mozilla's bridge to Android carries only 2,744 bytes. */
const maxPayloadBytes = 2_000
const maxTtlSeconds = 28 * 24 * 3600

const knownHosts = [
  /^(fcm|android)\.googleapis\.com$/,
  /^jmt17\.google\.com$/,
  /^updates\.push\.services\.mozilla\.com$/,
  /^updates-autopush\.(stage|dev)\.mozaws\.net$/,
  /\.notify\.windows\.com$/,
  /\.push\.apple\.com$/,
]

/** It has no retraction: a push that shows nothing costs the subscription at Apple, and a warning in Chrome. */
export function webPush({ subscription }: NewWebPushChannel): Destination {
  const url = readEndpoint(subscription)
  const { p256dh, auth } = subscription.keys
  const apple = url.hostname.endsWith('.push.apple.com')

  return {
    service: 'Web Push',
    url,
    identity: url.href,
    secrets: [...secretsOf(url), auth],
    options: {},
    canBeSilent: !apple,
    hostKnown: url.port === '' && knownHosts.some((host) => host.test(url.hostname)),
    async request(notice, { now, vapid }) {
      // Loaded at the first push, which keeps an idle relay small.
      const { encrypt } = await import('web-push')
      const ttl = Math.min(maxTtlSeconds, Math.max(1, Math.floor((notice.expiresAt - now) / 1000)))
      const topic = createHash('sha256').update(notice.tag).digest('base64url').slice(0, 32)
      return {
        url: withoutCredentials(url),
        method: 'POST',
        headers: {
          authorization: await vapid.authorization(url.origin, notice.url, now),
          'content-encoding': 'aes128gcm',
          'content-type': 'application/octet-stream',
          ttl: String(ttl),
          urgency: notice.type === 'update' ? 'normal' : 'high',
          // Apple has refused topics that other services take.
          ...(apple ? {} : { topic }),
        },
        body: encrypt(p256dh, auth, declarativePayload(notice), 'aes128gcm').cipherText,
      }
    },
    read,
  }
}

export function webNotification({ title, body, url, language, tag, icon, silent, ...notice }: Notice): WebNotification {
  const { questionId, answer } = notice
  const data = { questionId, answer: answer && { buttons: answer.buttons, reply: answer.reply, failed: answer.failed } }
  return { title, body, navigate: url, lang: language, tag, icon, silent, data }
}

/** It is not `mutable`, so Safari shows it without waking the worker, and no fault of the worker's can lose it. */
function declarativePayload(notice: Notice): string {
  return shorten(notice.body, maxPayloadBytes, (body) => {
    const notification = webNotification({ ...notice, body, answer: body === notice.body ? notice.answer : undefined })
    // Safari first read the badge inside the notification, and now reads it beside it.
    const badge = { app_badge: notice.badge }
    return JSON.stringify({ web_push: 8030, notification: { ...notification, ...badge }, ...badge })
  })
}

function read(response: OutboundResponse): Rejection | undefined {
  const { reason, message } = membersOf(response)
  const rejection = readStatus(response, reason ?? message)
  if (!rejection) return undefined
  if (rejection.code === 'unknown_destination') return { ...rejection, code: 'subscription_gone' }
  if (reason === 'VapidPkHashMismatch') return { ...rejection, code: 'push_key_changed' }
  if (rejection.code === 'unauthorized') return { ...rejection, code: 'vapid_refused' }
  // Windows' push service throttles with this status.
  if (response.status === 406) return { ...rejection, code: 'throttled', retry: true }
  return rejection
}

function readEndpoint({ endpoint, keys }: PushSubscription): URL {
  const url = parseWebUrl(endpoint)
  if (!url) throw invalidChannel('no_endpoint')
  if (url.hostname.endsWith('permanently-removed.invalid')) {
    throw invalidChannel('no_push_service')
  }
  if (!isCurvePoint(Buffer.from(keys.p256dh, 'base64url')) || Buffer.from(keys.auth, 'base64url').length !== 16) {
    throw invalidChannel('push_keys')
  }
  return url
}

function isCurvePoint(key: Buffer): boolean {
  try {
    return key.length === 65 && ECDH.convertKey(key, 'prime256v1').length > 0
  } catch {
    return false
  }
}
