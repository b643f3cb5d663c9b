import * as z from 'zod'
import { WithCode } from './accounts.ts'
import { limits } from './limits.ts'
import { items, type Routes } from './route.ts'
import { Timestamp, text } from './text.ts'

export const Token = z
  .object({
    id: z.string(),
    label: z.string(),
    team: z.string().nullable(),
    createdAt: Timestamp,
    lastUsedAt: Timestamp.nullable().describe('To within a minute'),
    expiresAt: Timestamp.nullable(),
    agentVersion: z.string().nullable().describe('Of the `beckon` command that last used it, if that gave one'),
  })
  .meta({ id: 'Token' })
export type Token = z.infer<typeof Token>

export const NewToken = z.object({
  label: text(limits.label).optional(),
  team: text(limits.label).optional().describe("A team of the user's, which gets the questions that name no `to`"),
  expiresInDays: z.number().int().min(1).max(3650).optional().describe('Without it, the token never expires'),
})
export type NewToken = z.infer<typeof NewToken>

export const tokenRoutes = {
  'GET /tokens': { summary: "List the user's tokens", who: ['user'], reply: items(Token) },
  'POST /tokens': {
    summary: 'Make a token. Its secret is shown this once',
    who: ['user'],
    body: NewToken,
    status: 201,
    reply: Token.extend({ token: z.string() }),
  },
  'DELETE /tokens/current': { summary: 'Revoke the calling token', who: ['token'] },
  'DELETE /tokens/:id': { summary: 'Revoke a token', who: ['user'] },
} as const satisfies Routes

/** The device flow of RFC 8628, with its field names. */
export const deviceFlowRoutes = {
  'POST /device/code': {
    summary: 'Begin `beckon login`',
    who: ['anyone'],
    body: z.object({ label: text(limits.label).optional() }),
    reply: z.object({
      device_code: z.string(),
      user_code: z.string(),
      verification_uri: z.string(),
      verification_uri_complete: z.string(),
      expires_in: z.number(),
      interval: z.number(),
    }),
  },
  'POST /device/token': {
    summary: 'Poll for the token: authorization_pending, slow_down, access_denied or expired_token until approved',
    who: ['anyone'],
    body: z.object({ device_code: text(limits.label) }),
    reply: z.object({ access_token: z.string(), token_type: z.literal('Bearer') }),
  },
  'POST /device/preview': {
    summary: 'Read what asks for a token, by the code that it shows',
    who: ['user'],
    body: WithCode,
    reply: z.object({
      label: z.string(),
      address: z.string(),
      sameAddress: z.boolean().describe("Whether it asked from the browser's own address"),
      createdAt: Timestamp,
    }),
  },
  'POST /device/approve': {
    summary: "Let it have a token of the user's",
    who: ['user'],
    body: WithCode.extend(NewToken.shape),
  },
  'POST /device/deny': { summary: 'Refuse it a token', who: ['user'], body: WithCode },
} as const satisfies Routes

const WithRequest = z.object({ request: text(8000).describe('The query that the client sent the browser with') })
const Redirect = z.object({ redirect: z.string().describe('Where to send the browser') })

/** The consent screen's side of OAuth. Clients find their own endpoints in `/.well-known/oauth-authorization-server`. */
export const oauthRoutes = {
  'POST /oauth/preview': {
    summary: 'Read which MCP client asks to connect, and where its code would go',
    who: ['user'],
    body: WithRequest,
    reply: z.object({
      name: z.string().describe('What the client calls itself, which nobody has checked'),
      redirectUri: z.string(),
      local: z.boolean().describe("Whether the code goes to a program on the browser's own device"),
    }),
  },
  'POST /oauth/approve': {
    summary: "Let it have a token of the user's, for `/mcp` alone",
    who: ['user'],
    body: WithRequest.extend(NewToken.shape),
    reply: Redirect,
  },
  'POST /oauth/deny': { summary: 'Refuse it a token', who: ['user'], body: WithRequest, reply: Redirect },
} as const satisfies Routes
