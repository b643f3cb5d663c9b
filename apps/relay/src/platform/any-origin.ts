import type { MiddlewareHandler } from 'hono'
import { cors } from 'hono/cors'

/** Opens a route that takes no cookie to pages of every origin. A browser shows them no reply to a request with one. */
export const anyOrigin: MiddlewareHandler = cors({
  allowMethods: ['GET', 'POST', 'DELETE'],
  // With any header allowed, a page could send X-Forwarded-For to loopback, where it is believed.
  allowHeaders: [
    'Authorization',
    'Content-Type',
    'Last-Event-ID',
    'Mcp-Method',
    'Mcp-Name',
    'Mcp-Protocol-Version',
    'Mcp-Session-Id',
  ],
  exposeHeaders: ['WWW-Authenticate', 'Mcp-Session-Id', 'Retry-After'],
  maxAge: 7200,
})
