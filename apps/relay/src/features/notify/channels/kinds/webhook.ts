import { createHmac } from 'node:crypto'
import { type NewWebhookChannel, parseWebUrl, WebhookFormat } from '@beckon/contract'
import type { OutboundRequest, OutboundResponse } from '../../../../platform/outbound.ts'
import {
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

/** `url` is the format's own copy, to change as it needs. */
type Hook = { url: URL; secret: string | undefined; chatId: string | undefined; now: number }

type Format = {
  service: string
  host?: RegExp
  canBeSilent: boolean
  request(notice: Notice, hook: Hook): OutboundRequest
  read(response: OutboundResponse): Rejection | undefined
}

/** Discord's 2,000 characters are the least that any of these services takes, and no character is under a byte. */
const maxChatBytes = 2_000
const maxJsonTextBytes = 4_000
const zeroWidthSpace = '\u200B'

const hmac = (key: string | Buffer, message: string): string =>
  createHmac('sha256', key).update(message).digest('base64')

/** The agent's words are escaped and their mentions broken up. The last line holds a bot's keyword, and the link. */
function chatText({ title, body, url }: Notice, disarm: (text: string) => string = String): string {
  const render = (text: string): string => disarm(text.replace(/@(?=\S)/g, `@${zeroWidthSpace}`))
  return shorten(`${title}\n${body}`, maxChatBytes, (text) => `${render(text)}\nBeckon: ${url}`)
}

/** For services that report most failures inside an HTTP 200. */
function readCode(
  response: OutboundResponse,
  code: unknown,
  said: unknown,
  known: Record<number, Rejection>,
): Rejection | undefined {
  if (typeof code !== 'number') return readStatus(response) ?? { code: 'unexpected_reply' }
  if (code === 0) return readStatus(response)
  return { ...(known[code] ?? readStatus(response) ?? { code: 'rejected' }), detail: `${code} ${said ?? ''}` }
}

function withWait(rejection: Rejection | undefined, seconds: unknown): Rejection | undefined {
  return rejection && typeof seconds === 'number' ? { ...rejection, retryAfterSeconds: seconds } : rejection
}

export const formats: Record<WebhookFormat, Format> = {
  /** Signed as the Standard Webhooks specification says. */
  json: {
    service: 'Webhook',
    canBeSilent: true,
    request({ id, type, title, body, url, silent, questionId, project }, hook) {
      const payload = JSON.stringify({
        type,
        title,
        body: shorten(body, maxJsonTextBytes),
        url,
        silent,
        questionId,
        project,
      })
      const timestamp = String(Math.floor(hook.now / 1000))
      const { secret = hook.url.href } = hook
      const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : secret
      return postJson(hook.url, payload, {
        'webhook-id': id,
        'webhook-timestamp': timestamp,
        'webhook-signature': `v1,${hmac(key, `${id}.${timestamp}.${payload}`)}`,
      })
    },
    read: readStatus,
  },

  slack: {
    service: 'Slack',
    host: /^hooks\.slack(-gov)?\.com$/,
    canBeSilent: false,
    request(notice, { url }) {
      const text = chatText(notice, (raw) => raw.replace(/&/g, '&amp;').replace(/</g, '&lt;').replace(/>/g, '&gt;'))
      return postJson(url, JSON.stringify({ text, mrkdwn: false, unfurl_links: false, unfurl_media: false }))
    },
    read: (response) =>
      readStatus(response) ??
      (/^(ok)?$|"ok":\s*true/.test(response.body.trim()) ? undefined : { code: 'rejected', detail: response.body }),
  },

  discord: {
    service: 'Discord',
    host: /(^|\.)discord(app)?\.com$/,
    canBeSilent: true,
    request(notice, { url }) {
      // Without this, Discord answers before it knows whether the message was posted.
      url.searchParams.set('wait', 'true')
      const content = chatText(notice, (raw) => raw.replace(/[\\*_~`|<>[\]#]/g, '\\$&'))
      const [noEmbeds, noSound] = [1 << 2, 1 << 12]
      const flags = noEmbeds | (notice.silent ? noSound : 0)
      return postJson(url, JSON.stringify({ content, allowed_mentions: { parse: [] }, flags }))
    },
    read(response) {
      const { message, retry_after } = membersOf(response)
      return withWait(readStatus(response, message), retry_after)
    },
  },

  telegram: {
    service: 'Telegram',
    host: /^api\.telegram\.org$/,
    canBeSilent: true,
    request(notice, { url, chatId }) {
      url.pathname = url.pathname.replace(/(\/sendMessage)?\/?$/i, '/sendMessage')
      url.searchParams.delete('text')
      url.searchParams.delete('parse_mode')
      const quiet = { disable_notification: notice.silent, link_preview_options: { is_disabled: true } }
      return postJson(url, JSON.stringify({ chat_id: chatId, text: chatText(notice), ...quiet }))
    },
    read(response) {
      const { ok, description, error_code, parameters } = membersOf(response)
      if (ok === true) return undefined
      const status = typeof error_code === 'number' ? error_code : response.status
      const rejection = readStatus({ ...response, status }, description)
      const fallback: Rejection =
        ok === false ? { code: 'rejected', detail: String(description) } : { code: 'unexpected_reply' }
      return withWait(rejection ?? fallback, Object(parameters).retry_after)
    },
  },

  feishu: {
    service: 'Feishu',
    host: /^open\.(feishu\.cn|larksuite\.com)$/,
    canBeSilent: false,
    request(notice, { url, secret, now }) {
      const timestamp = String(Math.floor(now / 1000))
      const signature = secret && { timestamp, sign: hmac(`${timestamp}\n${secret}`, '') }
      const text = chatText(notice, (raw) => raw.replace(/<(?=\s*\/?at?\b)/gi, `<${zeroWidthSpace}`))
      return postJson(url, JSON.stringify({ ...signature, msg_type: 'text', content: { text } }))
    },
    read(response) {
      const { code, StatusCode, msg } = membersOf(response)
      return readCode(response, code ?? StatusCode, msg, {
        11232: { code: 'throttled', retry: true },
        19021: { code: 'bot_security' },
        19022: { code: 'bot_security' },
        19024: { code: 'bot_security' },
      })
    },
  },

  dingtalk: {
    service: 'DingTalk',
    host: /^oapi\.dingtalk\.com$/,
    canBeSilent: false,
    request(notice, { url, secret, now }) {
      if (secret) {
        url.searchParams.set('timestamp', String(now))
        url.searchParams.set('sign', hmac(secret, `${now}\n${secret}`))
      }
      return postJson(url, JSON.stringify({ msgtype: 'text', text: { content: chatText(notice) } }))
    },
    read(response) {
      const { errcode, errmsg } = membersOf(response)
      return readCode(response, errcode, errmsg, {
        [-1]: { code: 'service_error', retry: true },
        // Past 20 messages a minute, the bot is blocked for ten minutes.
        130101: { code: 'throttled', retry: true, retryAfterSeconds: 600 },
        410100: { code: 'throttled', retry: true, retryAfterSeconds: 600 },
        310000: { code: 'bot_security' },
      })
    },
  },
}
