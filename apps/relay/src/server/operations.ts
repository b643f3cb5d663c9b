import { randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import { apiBase, type ErrorBody } from '@beckon/contract'
import type { Context } from 'hono'
import { routePath } from 'hono/route'
import { probeRoom, StorageError, touchDatabase } from '../db/index.ts'
import { RelayError } from '../platform/errors.ts'
import { networkMatcher } from '../platform/networks.ts'
import type { Platform } from '../platform/platform.ts'
import { clientAddress, isFromTrustedProxy, peerAddress } from '../platform/request-origin.ts'

/** Whatever is switched off adds no middleware, and so costs a request nothing. */
export async function mountOperations(platform: Platform): Promise<Health> {
  const { config, http } = platform
  mountRequestLog(platform)
  // Before the network rules, since a container's or a balancer's check comes from an address that nobody lists.
  const health = mountHealth(platform)
  mountNetworkRules(platform)
  if (config.metricsToken) (await import('./metrics.ts')).mountMetrics(platform, config.metricsToken)
  else http.get('/metrics', closedMetrics)
  mountProxyWarnings(platform)
  return health
}

function closedMetrics(): never {
  throw new RelayError('not_found', 'Metrics are closed. Set metrics_token (BECKON_METRICS_TOKEN) to open them.')
}

type Health = { noteFailure(error: unknown): void }

const isFull = (error: unknown): boolean => error instanceof StorageError && error.reason === 'full'

/** Anyone may ask, so a check writes only after a request has met a full disk, and until there is room again. */
function mountHealth({ http, db, lifecycle }: Platform): Health {
  let full = false
  let probing: Promise<void> | undefined

  async function probe(): Promise<void> {
    try {
      await db.write(probeRoom)
      full = false
    } catch (error) {
      if (!isFull(error)) throw error
    }
  }

  http.get('/healthz', async (context) => {
    context.header('Cache-Control', 'no-store')
    if (lifecycle.stopping) throw new RelayError('unavailable', 'The relay is stopping.', { retryAfterSeconds: 1 })
    await db.read(touchDatabase)
    if (full) {
      probing ??= probe().finally(() => (probing = undefined))
      await probing
    }
    if (!full) return context.json({ status: 'ok' })
    const message = "The relay's disk is full, so it stores nothing. Make room; it needs no restart."
    return context.json({ error: { code: 'storage_full', message } } satisfies ErrorBody, 503)
  })

  return {
    noteFailure(error) {
      full ||= isFull(error)
    },
  }
}

function mountNetworkRules({ http, config }: Platform): void {
  const { accessControl, allowedNetworks, blockedIps } = config
  if (!accessControl || allowedNetworks.length + blockedIps.length === 0) return
  const isAllowed = allowedNetworks.length > 0 ? networkMatcher(allowedNetworks) : () => true
  const isBlocked = networkMatcher(blockedIps)

  http.use((context, next) => {
    const address = clientAddress(context, config)
    const rule = isBlocked(address) ? 'is in blocked_ips' : !isAllowed(address) && 'is not in allowed_networks'
    if (!rule) return next()
    throw new RelayError('address_blocked', `Your address, ${address}, ${rule}. Ask whoever runs this relay.`)
  })
}

/** A sign-in shows how people really reach the relay. Each warning is given once, and no stranger can cause one. */
function mountProxyWarnings({ http, config, log }: Platform): void {
  const given = new Set<string>()
  function warnOnce(details: object, message: string): void {
    if (!given.has(message)) log.warn(details, message)
    given.add(message)
  }

  http.on('POST', [`${apiBase}/sessions`, `${apiBase}/setup`], async (context, next) => {
    await next()
    if (!context.res.ok) return
    const { publicUrl } = config
    const origin = context.req.header('origin')
    if (publicUrl && origin && origin !== publicUrl) {
      warnOnce(
        { origin, publicUrl },
        'someone signed in at an address other than public_url, which notifications link to',
      )
    }
    if (context.req.header('x-forwarded-for') && !isFromTrustedProxy(context, config)) {
      const message = 'a proxy is not in trusted_proxies, so all who come through it share its address and its limits'
      warnOnce({ proxy: peerAddress(context) }, message)
    }
  })
}

function mountRequestLog({ http, log, config }: Platform): void {
  if (!log.isLevelEnabled('debug')) return

  http.use(async (context, next) => {
    const started = performance.now()
    const address = clientAddress(context, config)
    await next()
    // The pattern that served it, since the path itself may hold a code, and the query a search.
    const request = { requestId: requestIdOf(context), method: context.req.method, route: routePath(context) }
    const code = context.error instanceof RelayError ? context.error.code : undefined
    const ms = Math.round(performance.now() - started)
    log.debug({ ...request, status: context.res.status, code, ms, address }, 'request')
  })
}

const requestIdHeader = 'X-Request-Id'

/** On Node's own response, since a header set through the context costs each reply a Headers object. */
export function assignRequestId(outgoing: ServerResponse): void {
  outgoing.setHeader(requestIdHeader, randomUUID())
}

export function requestIdOf(context: Context): unknown {
  const outgoing: ServerResponse | undefined = context.env?.outgoing
  return outgoing?.getHeader(requestIdHeader)
}
