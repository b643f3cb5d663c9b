import { createHash, ECDH, generateKeyPairSync, type JsonWebKey } from 'node:crypto'
import { isIP } from 'node:net'
import { type NewWebPushChannel, type PushSubscription, parseWebUrl, type WebNotification } from '@beckon/contract'
import { importJWK, SignJWT } from 'jose'
import { type Database, loadKey } from '../../../../db/index.ts'
import type { OutboundResponse } from '../../../../platform/outbound.ts'
import {
  type Destination,
  membersOf,
  type Notice,
  type Rejection,
  readStatus,
  secretsOf,
  shorten,
  type Vapid,
  withoutCredentials,
} from '../destination.ts'
import { invalidChannel } from '../failures.ts'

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

const hour = 3_600_000
const fallbackSubject = 'mailto:beckon@example.com'

export async function loadVapid(db: Database): Promise<Vapid> {
  return createVapid(await loadKey(db, 'vapid', newVapidKey))
}

export function newVapidKey(): string {
  return JSON.stringify(generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' }))
}

export async function createVapid(storedKey: string): Promise<Vapid> {
  const { d, x = '', y = '' }: JsonWebKey = JSON.parse(storedKey)
  const privateKey = await importJWK({ kty: 'EC', crv: 'P-256', d, x, y }, 'ES256')
  const point = [Buffer.of(4), Buffer.from(x, 'base64url'), Buffer.from(y, 'base64url')]
  const publicKey = Buffer.concat(point).toString('base64url')
  // Apple asks that a token be renewed no more often than hourly.
  const tokens = new Map<string, { token: Promise<string>; renewAt: number }>()

  return {
    publicKey,
    async authorization(audience, appUrl, now) {
      let entry = tokens.get(audience)
      if (!entry || entry.renewAt <= now) {
        const claims = { aud: audience, sub: subjectFor(appUrl), exp: Math.floor((now + 12 * hour) / 1000) }
        const token = new SignJWT(claims).setProtectedHeader({ typ: 'JWT', alg: 'ES256' }).sign(privateKey)
        entry = { token, renewAt: now + 6 * hour }
        tokens.set(audience, entry)
      }
      return `vapid t=${await entry.token}, k=${publicKey}`
    },
  }
}

/** Apple refuses a token whose subject is not at a real domain. */
function subjectFor(appUrl: string): string {
  const { protocol, hostname } = new URL(appUrl)
  const real =
    hostname.includes('.') && !isIP(hostname) && !/\.(localhost|local|lan|internal|invalid|test|arpa)$/.test(hostname)
  return protocol === 'https:' && real ? `https://${hostname}` : fallbackSubject
}
