import type { MiddlewareHandler } from 'hono'
import { cors } from 'hono/cors'

/** Opens a route that takes no cookie to pages of every origin. A browser shows them no reply to a request with one. */
export const anyOrigin: MiddlewareHandler = cors({
  allowMethods: ['GET', 'POST', 'DELETE'],
  exposeHeaders: ['WWW-Authenticate', 'Mcp-Session-Id', 'Retry-After'],
  maxAge: 7200,
})
