import * as z from 'zod'
import { Me, Name, WithCode } from './accounts.ts'
import { limits } from './limits.ts'
import type { Routes } from './route.ts'
import { text } from './text.ts'

const WithPassword = z.object({ password: text(limits.password) })
const ProviderPage = z.object({
  url: z.string().describe("The provider's page, which sends the browser back to `/sso`"),
})

export const oidcRoutes = {
  'GET /oidc': {
    summary: 'Tell whether the relay has single sign-on',
    who: ['anyone'],
    reply: z.object({ provider: z.string().nullable().describe("The provider's host"), signUp: z.boolean() }),
  },
  'POST /oidc/start': { summary: 'Begin single sign-on in this browser', who: ['anyone'], reply: ProviderPage },
  'POST /oidc/finish': {
    summary: 'Check what the provider sent back. If a link was begun, this makes it',
    who: ['anyone'],
    body: z.object({ query: text(8000) }),
    reply: z.discriminatedUnion('outcome', [
      z.object({ outcome: z.literal('linked') }),
      z.object({
        outcome: z.enum(['known', 'unknown']),
        code: z.string().describe('Stands for the person whom the provider named, once'),
        name: z.string().describe("Their account's name, or else a suggestion for one"),
        unlinkedFrom: z
          .string()
          .optional()
          .describe('The account that it opened until a reset. It cannot make another'),
      }),
    ]),
  },
  'POST /oidc/redeem': {
    summary: 'Sign in with that code. With `oidc_sign_up`, an unknown person gets an account named `username`',
    who: ['anyone'],
    body: WithCode.extend({ username: Name.optional() }),
    status: 201,
    reply: Me,
  },
  'POST /invitations/redeem-oidc': {
    summary: 'Make an account with an invitation and the code of `POST /oidc/finish`, and sign in',
    who: ['anyone'],
    body: WithCode.extend({ identity: text(limits.label), username: Name }),
    status: 201,
    reply: Me,
  },
  'GET /me/oidc': {
    summary: "Tell whether the user's account is linked to the provider",
    who: ['user'],
    reply: z.object({
      linked: z.boolean(),
      hasPassword: z.boolean(),
      checked: z.boolean().describe('Whether the relay has a refresh token to check the user with'),
    }),
  },
  'POST /me/oidc': { summary: 'Begin to link the account', who: ['user'], body: WithPassword, reply: ProviderPage },
  'DELETE /me/oidc': { summary: 'Unlink the account', who: ['user'], body: WithPassword },
} as const satisfies Routes
