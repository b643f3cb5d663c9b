import { isIP } from 'node:net'
import type { Context } from 'hono'
import type { RelayConfig } from '../config/index.ts'
import { networkMatcher } from './networks.ts'

/** The other end of the connection, which may be a proxy. A request made in this process counts as loopback. */
export function peerAddress(context: Context): string {
  const socket = context.env?.incoming?.socket
  return socket ? unmapped(socket.remoteAddress ?? '') : '127.0.0.1'
}

export function isFromTrustedProxy(context: Context, config: RelayConfig): boolean {
  return networkMatcher(config.trustedProxies)(peerAddress(context))
}

/** The address that a request came from. Forwarded headers count only from a trusted proxy. */
export function clientAddress(context: Context, config: RelayConfig): string {
  let address = peerAddress(context)
  const forwarded = context.req.header('x-forwarded-for')
  if (!forwarded) return address
  const isTrusted = networkMatcher(config.trustedProxies)
  // Each proxy appends the address of its peer. Anything to the left of the first untrusted address may be forged.
  for (const hop of forwarded.split(',').reverse()) {
    if (!isTrusted(address)) break
    const next = unmapped(withoutPort(hop.trim()))
    address = isIP(next) ? next : 'unknown'
  }
  return address
}

/** The origin that the browser used, such as `https://beckon.example`. */
export function requestOrigin(context: Context, config: RelayConfig): string {
  const { publicUrl } = config
  // This holds behind a proxy that passes on neither the host nor the scheme, as nginx does by default.
  if (publicUrl && context.req.header('origin') === publicUrl) return publicUrl

  const direct = new URL(context.req.url)
  const forwarded = (name: string) => {
    const value = context.req.header(name)?.split(',')[0]?.trim()
    return value && isFromTrustedProxy(context, config) ? value : undefined
  }
  const scheme = forwarded('x-forwarded-proto')?.toLowerCase()
  const host = forwarded('x-forwarded-host') ?? direct.host
  if (publicUrl && !scheme && new URL(publicUrl).host === host) return publicUrl
  const origin = `${scheme === 'https' ? 'https:' : direct.protocol}//${host}`
  return URL.canParse(origin) ? new URL(origin).origin : direct.origin
}

function unmapped(address: string): string {
  return address.startsWith('::ffff:') && address.includes('.') ? address.slice('::ffff:'.length) : address
}

function withoutPort(hop: string): string {
  return /^\[(.+)\](?::\d+)?$/.exec(hop)?.[1] ?? /^([\d.]+):\d+$/.exec(hop)?.[1] ?? hop
}
