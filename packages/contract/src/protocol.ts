import type { RouteKey } from './api.ts'

/**
 * The version of what the command, the app and the relay say to each other. Raise it whenever one of them needs
 * something new of another. The relay then refuses the older programs, and the command refuses the older relay.
 */
export const protocol = 1

/** Each of our programs sends its `protocol` in this header. Other callers need not. */
export const protocolHeader = 'beckon-protocol'

/**
 * What a program of any protocol may still call: all that it takes to get the answer to a question that already waits,
 * to update, and to log out. So these routes only ever gain optional fields.
 */
export const routesOfEveryProtocol: ReadonlySet<RouteKey> = new Set<RouteKey>([
  'GET /relay',
  'GET /agent',
  'GET /questions/:id',
  'GET /questions/:id/reach',
  'POST /questions/:id/answer',
  'POST /questions/:id/calls',
  'POST /questions/:id/calls/:callId/end',
  'POST /questions/:id/received',
  'POST /questions/:id/withdraw',
  'GET /attachments/:id',
  'GET /runs/:id/pending',
  'POST /runs/:id/received',
  'POST /runs/:id/end',
  'DELETE /tokens/current',
])
