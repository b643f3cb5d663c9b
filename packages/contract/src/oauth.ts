import { z } from 'zod'
import { NewToken } from './accounts.ts'
import type { Routes } from './route.ts'
import { text } from './text.ts'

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
