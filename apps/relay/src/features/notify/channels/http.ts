import { unescape as decodeLeniently } from 'node:querystring'
import type { OutboundRequest, OutboundResponse } from '../../../platform/outbound.ts'
import type { Rejection } from './destination.ts'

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
