import type { Context } from 'hono'
import type { Quotas } from '../../common/quotas.ts'
import type { RelayConfig } from '../../config/index.ts'
import { RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { requestOrigin } from '../../platform/request-origin.ts'
import type { OAuth } from '../tokens/index.ts'
import type { Exchange } from './exchange.ts'

/** `/mcp`: the shim's tools over Streamable HTTP, for agents that cannot run it. */
export async function mountMcp(platform: Platform, { quotas, oauth }: { quotas: Quotas; oauth: OAuth }): Promise<void> {
  const { http, router, config } = platform
  let exchange: Promise<Exchange> | undefined

  http.all('/mcp', async (context) => {
    refuseOtherOrigins(context, config)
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

/** Under DNS rebinding a page's origin matches the Host header, so a match counts only on loopback. */
function refuseOtherOrigins(context: Context, config: RelayConfig): void {
  const origin = context.req.header('origin')
  if (origin === undefined || origin === config.publicUrl) return
  const loopback = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(origin)
  if (loopback && origin === requestOrigin(context, config)) return
  throw new RelayError('cross_origin', '/mcp is not open to pages of other origins. Connect from an MCP client.')
}
