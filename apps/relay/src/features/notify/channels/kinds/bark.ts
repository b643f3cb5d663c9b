import { createCipheriv, randomBytes } from 'node:crypto'
import { ChannelOptions, type NewBarkChannel, parseBarkUrl, parseWebUrl } from '@beckon/contract'
import type { OutboundRequest, OutboundResponse } from '../../../../platform/outbound.ts'
import {
  asGoWrites,
  type Destination,
  membersOf,
  type Notice,
  postJson,
  type Rejection,
  readStatus,
  secretsOf,
  shorten,
} from '../destination.ts'
import { invalidChannel } from '../failures.ts'

type Encryption = NonNullable<NewBarkChannel['encryption']>

const BarkOptions = ChannelOptions.omit({ answerLinks: true })

/** APNs takes 4,096 bytes in all, and Bark does not cut. This leaves room for its wrapper and for base64. */
const maxPlaintextBytes = 2_000
const maxIconLength = 500

export function bark(channel: NewBarkChannel): Destination {
  const address = parseBarkUrl(channel.url, channel.key)
  if (!address) {
    throw invalidChannel('no_bark_key')
  }
  const { encryption } = channel
  if (encryption && ![16, 24, 32].includes(Buffer.byteLength(encryption.key))) {
    throw invalidChannel('encryption_key')
  }
  const pasted = BarkOptions.omit({ action: true }).safeParse(Object.fromEntries(address.query)).data
  const options = BarkOptions.parse({ ...pasted, ...channel })
  if (options.icon && (!parseWebUrl(options.icon) || options.icon.length > maxIconLength)) {
    throw invalidChannel('icon')
  }

  const url = new URL(`${address.server}/push`)
  const post = (fields: object): OutboundRequest =>
    postJson(url, JSON.stringify({ device_key: address.key, ...fields }))

  return {
    service: 'Bark',
    url,
    identity: `${url.host}${url.pathname} ${address.key}`,
    secrets: [address.key, encryption?.key, ...secretsOf(url)],
    options,
    form: { encryption: encryption?.mode },
    canBeSilent: true,
    answersByDefault: encryption !== undefined,
    request(notice) {
      const plaintext = shorten(notice.body, maxPlaintextBytes, (body) =>
        asGoWrites(fieldsOf({ ...notice, body: body + (notice.footer ?? '') }, options)),
      )
      if (!encryption) return post(JSON.parse(plaintext))
      const iv = randomBytes(encryption.mode === 'gcm' ? 9 : 12).toString('base64url')
      // The server replaces by the outer id, and the app's history by the inner one.
      return post({ id: notice.tag, ciphertext: encryptForBark(plaintext, encryption, iv), iv })
    },
    retraction: (tag) => post({ id: tag, delete: '1' }),
    read,
  }
}

function fieldsOf(notice: Notice, { action = 'url', icon, sound, level, group }: ChannelOptions): object {
  const tap = { url: { url: notice.url }, copy: { copy: notice.url, autoCopy: '1' }, none: { action: 'none' } }[action]
  return {
    id: notice.tag,
    title: notice.title,
    body: notice.body,
    group: group || notice.project || 'Beckon',
    icon: icon || notice.icon,
    ...(notice.silent ? { level: 'passive' } : { level, sound: sound || undefined }),
    ...tap,
  }
}

/** The app takes the key and the IV as the bytes of their text, and GCM's tag after the ciphertext. */
export function encryptForBark(plaintext: string, { mode, key }: Encryption, iv: string): string {
  const cipher = createCipheriv(`aes-${Buffer.byteLength(key) * 8}-${mode}`, key, iv)
  const parts: Buffer[] = [cipher.update(plaintext), cipher.final()]
  if (mode === 'gcm' && 'getAuthTag' in cipher && typeof cipher.getAuthTag === 'function') {
    parts.push(cipher.getAuthTag())
  }
  return Buffer.concat(parts).toString('base64')
}

function read(response: OutboundResponse): Rejection | undefined {
  const { code, message } = membersOf(response)
  const status = response.status === 200 && typeof code === 'number' && code >= 400 ? code : response.status
  const rejection = readStatus({ ...response, status }, message)
  if (!rejection) return /^\s*</.test(response.body) ? { code: 'unexpected_reply' } : undefined
  const { detail = '' } = rejection
  if (status === 418) return { code: 'bark_needs_password' }
  // Every failure at Apple comes back as a 500, the lasting ones too.
  if (/failed to get device token|BadDeviceToken|Unregistered/.test(detail)) return { code: 'bark_key_unknown', detail }
  if (/PayloadTooLarge/.test(detail)) return { code: 'too_large', detail }
  return rejection
}
