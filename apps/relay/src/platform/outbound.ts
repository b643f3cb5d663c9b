import type { LookupAddress } from 'node:dns'
import { lookup } from 'node:dns/promises'
import { type IncomingHttpHeaders, request as plainRequest } from 'node:http'
import { request as secureRequest } from 'node:https'
import { isIP } from 'node:net'
import type { Readable } from 'node:stream'
import { urlToHttpOptions } from 'node:url'
import ipaddr from 'ipaddr.js'
import type { ProxyAgent } from 'undici'

export type OutboundRequest = {
  url: string
  method: string
  headers: Record<string, string>
  body?: Uint8Array | string
  /** For a long poll: how long the service may hold it, on top of the usual deadline. */
  holdMs?: number
  /** How much of the reply is read, where the default is too little. */
  maxReplyBytes?: number
}
export type OutboundResponse = { status: number; headers: IncomingHttpHeaders; body: string }

export type Outbound = {
  /** Follows no redirect. Rejects only with an `OutboundError`. */
  send(request: OutboundRequest, signal?: AbortSignal): Promise<OutboundResponse>
  /** Rejects if `send` would refuse the URL. A name that does not resolve just now passes. */
  check(url: string): Promise<void>
  /** Whether the operator named this URL's host in `BECKON_OUTBOUND_ALLOW`. */
  allows(url: URL): boolean
}

type OutboundOptions = {
  /** Each is `host` or `host:port`. */
  allow: string[]
  /** The URL of a proxy that carries every request, except to an allowed host on a private address. */
  proxy?: string | null
  resolve?: (hostname: string) => Promise<LookupAddress[]>
  deadlineMs?: number
}

type Reply = { status: number; headers: IncomingHttpHeaders; body: Readable }

export const outboundDeadlineMs = 10_000
const checkDeadlineMs = 2_000
const defaultReplyBytes = 16 * 1024
/** Names that only a private network can resolve. */
const privateName = /^[^.]+\.?$|\.(localhost|localdomain|local|internal|intranet|lan|home|corp|home\.arpa)\.?$/

/** Holds no part of the URL but its host, since the rest is often the secret. */
export class OutboundError extends Error {
  readonly code: 'private_address' | 'plain_http' | 'timeout' | 'unreachable'
  /** For a refusal, the entry that would allow the host. For `unreachable`, the system's code. */
  readonly detail: string

  constructor(code: OutboundError['code'], detail: string) {
    super(`${code}: ${detail}`)
    this.code = code
    this.detail = detail
  }
}

/** The relay's one way out. Users name the destinations, so it must not become their way into its network. */
export function createOutbound({
  allow,
  proxy,
  resolve = (hostname) => lookup(hostname, { all: true }),
  deadlineMs = outboundDeadlineMs,
}: OutboundOptions): Outbound {
  const allowed = new Set(allow.map(normalizeEntry))
  const allows = (url: URL): boolean => allowed.has(url.hostname) || allowed.has(`${url.hostname}:${portOf(url)}`)

  /** The addresses to connect to, or the proxy to hand the name to. */
  async function admit(url: URL, signal: AbortSignal): Promise<{ addresses: LookupAddress[] } | { proxy: string }> {
    const trusted = allows(url)
    if (!trusted && url.protocol !== 'https:') throw new OutboundError('plain_http', url.host)
    const name = url.hostname.replace(/^\[|\]$/g, '')
    const family = isIP(name)
    const addresses = family ? [{ address: name, family }] : await addressesOf(name, signal)
    const isPrivate =
      addresses.length > 0 ? addresses.some(({ address }) => !isPublic(address)) : privateName.test(name)
    if (isPrivate && !trusted) throw new OutboundError('private_address', url.host)
    return proxy && !(isPrivate && addresses.length > 0) ? { proxy } : { addresses }
  }

  function addressesOf(name: string, signal: AbortSignal): Promise<LookupAddress[]> {
    const found = Promise.race([resolve(name), rejectOnAbort(signal)])
    if (!proxy) return found
    // Where a service is blocked, often only the proxy can resolve its name.
    return Promise.race([found, rejectOnAbort(AbortSignal.timeout(deadlineMs / 5))]).catch(() => [])
  }

  return {
    allows,
    async check(url) {
      await admit(new URL(url), AbortSignal.timeout(checkDeadlineMs)).catch((error) => {
        if (error instanceof OutboundError) throw error
      })
    },
    async send({ headers, ...given }, outerSignal) {
      const request = { ...given, headers: { 'user-agent': 'Beckon', ...headers } }
      const abort = new AbortController()
      const stop = (): void => abort.abort()
      const timer = setTimeout(stop, deadlineMs + (request.holdMs ?? 0))
      outerSignal?.addEventListener('abort', stop)
      if (outerSignal?.aborted) stop()
      const url = new URL(request.url)
      let way = ''
      try {
        const route = await admit(url, abort.signal)
        if ('addresses' in route)
          return await readCapped(await exchange(request, route.addresses, abort.signal), request)
        // Users see this error, so it names the setting and not the proxy's address.
        way = ', through outbound_proxy'
        return await exchangeThrough(route.proxy, request, abort.signal)
      } catch (error) {
        if (error instanceof OutboundError) throw error
        if (abort.signal.aborted) throw new OutboundError('timeout', url.host + way)
        throw new OutboundError('unreachable', codeOf(error) + way)
      } finally {
        clearTimeout(timer)
        outerSignal?.removeEventListener('abort', stop)
      }
    },
  }
}

function exchange(request: OutboundRequest, addresses: LookupAddress[], signal: AbortSignal): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const open = request.url.startsWith('https:') ? secureRequest : plainRequest
    open(request.url, {
      method: request.method,
      headers: request.headers,
      signal,
      agent: false,
      // Connects to the addresses that were checked. A second look-up could be answered differently.
      lookup: (_hostname, { all }, callback) => {
        const [{ address, family } = { address: '', family: 4 }] = addresses
        setImmediate(() => (all ? callback(null, addresses) : callback(null, address, family)))
      },
    })
      .on('response', (body) => resolve({ status: body.statusCode ?? 0, headers: body.headers, body }))
      .on('error', reject)
      .end(request.body)
  })
}

async function exchangeThrough(
  proxy: string,
  request: OutboundRequest,
  signal: AbortSignal,
): Promise<OutboundResponse> {
  const agent = await openProxy(proxy)
  const { origin, pathname, search } = new URL(request.url)
  // Node's own client sends a URL's user and password like this.
  const { auth } = urlToHttpOptions(new URL(request.url))
  const headers = {
    ...(auth && { authorization: `Basic ${Buffer.from(auth).toString('base64')}` }),
    ...request.headers,
  }
  try {
    const sent = agent.request({
      origin,
      path: pathname + search,
      method: request.method,
      headers,
      body: request.body,
      signal,
    })
    // The library heeds the signal only once it is connected.
    const { statusCode, ...reply } = await Promise.race([sent, rejectOnAbort(signal)])
    return await readCapped({ status: statusCode, ...reply }, request)
  } finally {
    void agent.destroy()
  }
}

async function openProxy(proxy: string): Promise<ProxyAgent> {
  // Most relays have no proxy, and never load the library.
  const { default: undici } = await import('undici')
  const { username, password } = new URL(proxy)
  return new undici.ProxyAgent({
    // undici does not know the scheme socks5h, but already lets a SOCKS proxy resolve names.
    uri: proxy.replace(/^socks5h:/i, 'socks5:'),
    // It decodes these for an HTTP proxy, but not for SOCKS.
    ...{ username: decodeURIComponent(username), password: decodeURIComponent(password) },
    // Many proxies allow CONNECT to port 443 only, so plain HTTP is forwarded and not tunnelled.
    proxyTunnel: false,
  })
}

function codeOf(error: unknown): string {
  if (!(error instanceof Error)) return 'error'
  const refusal = /^Proxy .*\((\d{3})\)/.exec(error.message)
  if (refusal) return `HTTP ${refusal[1]}`
  return 'code' in error ? String(error.code) : 'error'
}

async function readCapped(
  { status, headers, body }: Reply,
  { maxReplyBytes = defaultReplyBytes }: OutboundRequest,
): Promise<OutboundResponse> {
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of body) {
    chunks.push(chunk)
    bytes += chunk.length
    if (bytes >= maxReplyBytes) break
  }
  return { status, headers, body: Buffer.concat(chunks).toString('utf8', 0, maxReplyBytes) }
}

function rejectOnAbort(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    signal.throwIfAborted()
    signal.addEventListener('abort', () => reject(signal.reason))
  })
}

function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address)
  if (!(parsed instanceof ipaddr.IPv6)) return parsed.range() === 'unicast'
  // An IPv6-only network reaches IPv4 hosts through NAT64, with their address in the last four bytes.
  if (parsed.range() === 'rfc6052') return isPublic(parsed.toByteArray().slice(12).join('.'))
  return parsed.range() === 'unicast' && parsed.match(ipaddr.IPv6.parseCIDR('2000::/3'))
}

function portOf(url: URL): string {
  return url.port || (url.protocol === 'https:' ? '443' : '80')
}

/** Spells an entry as `URL` spells a host, whatever its case, and with or without a scheme or IPv6's brackets. */
function normalizeEntry(entry: string): string {
  const [host = ''] = entry
    .trim()
    .replace(/^https?:\/\//i, '')
    .split('/')
  const url = `http://${isIP(host) === 6 ? `[${host}]` : host}`
  if (!URL.canParse(url)) return host
  return new URL(url).hostname + (url.match(/:\d+$/)?.[0] ?? '')
}
