import { isIP } from 'node:net'
import type { Context } from 'hono'
import type { Quotas } from '../../common/quotas.ts'
import type { RelayConfig } from '../../config/index.ts'
import { anyOrigin } from '../../platform/any-origin.ts'
import { RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import type { OAuth } from '../tokens/index.ts'
import type { Exchange } from './exchange.ts'

/** `/mcp`: the shim's tools over Streamable HTTP, for agents that cannot run it. */
export async function mountMcp(platform: Platform, { quotas, oauth }: { quotas: Quotas; oauth: OAuth }): Promise<void> {
  const { http, router, config } = platform
  let exchange: Promise<Exchange> | undefined

  http.all('/mcp', anyOrigin, async (context) => {
    refuseRebinding(context, config)
    const caller = await oauth
      .accept(context)
      .then(() => router.authenticate(context, ['token']))
      .catch((error: unknown) => {
        context.header('WWW-Authenticate', oauth.challenge(context))
        throw error
      })
    router.admit(context, caller)
    // Most relays never serve this route, and the SDK is a good part of an idle one's memory.
    exchange ??= import('./exchange.ts').then(({ createExchange }) => createExchange(platform, quotas))
    return (await exchange)(context, caller)
  })
}

/**
 * Under DNS rebinding a page reaches the relay by the page's own name, which its Origin gives or hides as `null`.
 * Such a page can set forwarded headers, so only Host is read.
 */
function refuseRebinding(context: Context, { publicUrl }: RelayConfig): void {
  const origin = context.req.header('origin')
  if (origin === undefined || origin === publicUrl) return
  const { hostname } = new URL(context.req.url)
  if (hostname === 'localhost' || isIP(hostname.replace(/^\[|\]$/g, ''))) return
  if ((URL.parse(origin)?.hostname ?? hostname) !== hostname) return
  throw new RelayError(
    'cross_origin',
    `A page reached /mcp as ${hostname}, which this relay does not know. If that is its own address, set it as --public-url.`,
  )
}
