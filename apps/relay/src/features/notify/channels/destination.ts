import { unescape as decodeLeniently } from 'node:querystring'
import type { Channel, ChannelOptions } from '@beckon/contract'
import type { OutboundRequest, OutboundResponse } from '../../../platform/outbound.ts'
import type { Failure, Language } from './failures.ts'

/** One notification, before any service's format. Its title and body are plain text, and may hold an agent's words. */
export type Notice = {
  /** Stays the same across the attempts of one delivery. */
  id: string
  /** Notices with one tag replace each other, where the service can. */
  tag: string
  type:
    | 'question'
    | 'reminder'
    | 'update'
    | 'stall'
    | 'summary'
    | 'test'
    | 'drop_notice'
    | 'account'
    | 'receipt'
    | 'gap'
  title: string
  body: string
  /** Follows the body, and stays whole if that is cut. Only for a kind that can take answers with no sign-in. */
  footer?: string
  url: string
  language: Language
  silent: boolean
  /** When it is no longer worth showing. */
  expiresAt: number
  questionId?: string
  project?: string
  icon?: string
  /** How many questions wait for the user. */
  badge?: number
  /** What became of the question or report, once it no longer waits. */
  outcome?: string
  /** Whether a reply to it in a chat goes to its run as a note. */
  takesNote?: boolean
  /** Present only if the title and body hold the whole question, and it may be answered from a notification. */
  answer?: {
    /** Every option, or none if they do not suit buttons. */
    buttons: string[]
    /** Whether several may be chosen. Only a chat gets buttons for that. */
    multiple?: boolean
    reply: string
    failed: string
    /** How an app with no sign-in posts the answer. */
    request?: { url: string; authorization: string }
  }
}

export type Vapid = {
  publicKey: string
  /** The `Authorization` header for one push service. `appUrl` is any address of the app. */
  authorization(audience: string, appUrl: string, now: number): Promise<string>
}

type Sending = { now: number; vapid: Vapid }

/** A failure with `retry` may pass by itself. Any other needs a person. */
export type Rejection = Failure & { retry?: boolean; retryAfterSeconds?: number }

/** A service that the relay makes requests of. */
export type Endpoint = {
  /** Where requests go. */
  url: URL
  /** Removed from the service's error messages before they are stored. */
  secrets: (string | undefined)[]
  /** False if the host must be named in `BECKON_OUTBOUND_ALLOW` even though it is public. */
  hostKnown?: boolean
  /** Gives undefined if the service accepted the request. */
  read(response: OutboundResponse): Rejection | undefined
}

/** What every kind of channel is, once its settings have been read. It does no input or output of its own. */
export type Destination = Endpoint & {
  /** The service's name, as people know it. */
  service: string
  /** Tells this destination from any other. */
  identity: string
  options: ChannelOptions
  /** What the form of its address can show again, since it is no secret. */
  form?: Channel['form']
  /** Whether a notification can arrive without a sound. */
  canBeSilent: boolean
  /** True if a notice makes no sound while another with its tag is showing. */
  replacesSilently?: boolean
  /**
   * Only for a kind that can take answers with no sign-in, by an answer link or in a chat. True if reading what the
   * service is sent is not enough to answer.
   */
  answersByDefault?: boolean
  /** Only for a chat in which the user answers: the id that it gave an accepted message, which is then its tag. */
  messageIdOf?(response: OutboundResponse): string | undefined
  request(notice: Notice, sending: Sending): OutboundRequest | Promise<OutboundRequest>
  /** Takes the notice with that tag off the device. A chat changes it instead, to `reworded` if there is one. */
  retraction?(tag: string, reworded?: Notice): OutboundRequest
}

export function postJson(url: URL, body: string, headers: Record<string, string> = {}): OutboundRequest {
  return {
    url: withoutCredentials(url),
    method: 'POST',
    headers: { 'content-type': 'application/json', ...credentialsOf(url), ...headers },
    body,
  }
}

/** Bark's and ntfy's servers write a payload again with Go's escapes, and that is the size that APNs sees. */
export function asGoWrites(value: unknown): string {
  return JSON.stringify(value).replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`)
}

export function withoutCredentials({ origin, pathname, search }: URL): string {
  return origin + pathname + search
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`
}

export function credentialsOf({ username, password }: URL): { authorization?: string } {
  if (!username && !password) return {}
  return { authorization: basicAuthorization(decodeLeniently(username), decodeLeniently(password)) }
}

/** The parts of a URL that may be a credential. Short ones are left out, or every "v2" would be struck from errors. */
export function secretsOf(url: URL): string[] {
  const parts = [...url.pathname.split('/'), ...url.searchParams.values()].filter((part) => part.length >= 8)
  return [...parts, url.password, decodeLeniently(url.password)]
}

/** The members of a JSON object, and none for any other body. */
export function membersOf({ body }: OutboundResponse): Record<string, unknown> {
  try {
    return { ...JSON.parse(body) }
  } catch {
    return {}
  }
}

/** What an HTTP status means at any service. `said` is the service's own account, where its body holds one. */
export function readStatus({ status, body }: OutboundResponse, said: unknown = body): Rejection | undefined {
  if (status >= 200 && status < 300) return undefined
  const detail = `HTTP ${status} ${typeof said === 'string' && !said.trimStart().startsWith('<') ? said : ''}`
  if (status < 400) return { code: 'redirected', detail: `HTTP ${status}` }
  if (status === 401 || status === 403) return { code: 'unauthorized', detail }
  if (status === 404 || status === 410) return { code: 'unknown_destination', detail }
  if (status === 413) return { code: 'too_large', detail }
  if (status === 429) return { code: 'throttled', detail, retry: true }
  if (status >= 500 || status === 408) return { code: 'service_error', detail, retry: true }
  return { code: 'rejected', detail }
}

export function retryAfterSeconds({ headers }: OutboundResponse, now: number): number | undefined {
  const value = headers['retry-after']?.trim() ?? ''
  const seconds = /^\d+(\.\d+)?$/.test(value) ? Number(value) : (Date.parse(value) - now) / 1000
  return Number.isFinite(seconds) ? seconds : undefined
}

/**
 * Renders `text`, cut between two characters and ended with an ellipsis if the result would pass `maxBytes`.
 * The rendering is what is measured, since escapes and the rest of a payload count against a service's limit.
 */
export function shorten(text: string, maxBytes: number, render: (text: string) => string = String): string {
  const whole = render(text)
  if (Buffer.byteLength(whole) <= maxBytes) return whole

  const starts = Array.from(new Intl.Segmenter().segment(text.slice(0, maxBytes)), ({ index }) => index)
  const cutAt = (position: number): string => render(`${text.slice(0, starts[position] ?? 0).trimEnd()}…`)
  let low = 0
  let high = starts.length - 1
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    if (Buffer.byteLength(cutAt(middle)) <= maxBytes) low = middle
    else high = middle - 1
  }
  return cutAt(low)
}
