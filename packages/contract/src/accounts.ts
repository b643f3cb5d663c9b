import * as z from 'zod'
import { longerThan } from './characters.ts'
import { limits } from './limits.ts'
import { items, type Routes } from './route.ts'
import { Timestamp, text } from './text.ts'

/** A new user's or team's name. Invisible characters would let one name pass for another. */
export const Name = text(limits.name)
  .trim()
  .regex(/\S/, 'must not be blank')
  .refine(
    (name) => !/[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\uFFFD]/u.test(name),
    'must not hold line breaks or invisible characters',
  )

export const NewPassword = text(limits.password)
  .refine(
    (password) => longerThan(password, limits.passwordMin - 1),
    `must have at least ${limits.passwordMin} characters`,
  )
  .meta({ minLength: limits.passwordMin })

export const Me = z
  .object({
    id: z.string().describe('Unlike the name, it never goes to another user'),
    name: z.string(),
    admin: z.boolean(),
    teams: z.array(z.object({ id: z.string(), name: z.string(), owner: z.boolean() })),
    hasTokens: z.boolean(),
    passkeyToApprove: z.boolean().describe('True if allowing a permission or casting a vote needs a passkey'),
    resets: z
      .array(
        z.object({ at: Timestamp, by: z.string().nullable().describe("An admin, or null for the relay's operator") }),
      )
      .describe("Resets of the user's password in the last 30 days, newest first"),
    signOnUnlinked: z
      .boolean()
      .optional()
      .describe('True from a reset that unlinked single sign-on, until it is linked again'),
  })
  .meta({ id: 'Me' })
export type Me = z.infer<typeof Me>

export const Session = z
  .object({
    id: z.string(),
    label: z.string().describe('The browser and its system, such as "Safari, iPhone"'),
    address: z.string().nullable().describe('Where it signed in from'),
    current: z.boolean(),
    createdAt: Timestamp,
    lastUsedAt: Timestamp,
  })
  .meta({ id: 'Session' })
export type Session = z.infer<typeof Session>

/** A one-time link. Its code is in the fragment, which browsers keep from servers and their logs. */
export const OneTimeLink = z.object({ url: z.string(), expiresAt: Timestamp })
export type OneTimeLink = z.infer<typeof OneTimeLink>

export const WithCode = z.object({ code: text(limits.label) })
export const NewAccount = WithCode.extend({ username: Name, password: NewPassword })

const password = text(limits.password)

export const accountRoutes = {
  'GET /setup': {
    summary: 'Tell whether the relay still needs its first admin',
    who: ['anyone'],
    reply: z.object({ needed: z.boolean() }),
  },
  'POST /setup': {
    summary: 'Make the first admin with the code of the set-up link, and sign in',
    who: ['anyone'],
    body: NewAccount,
    status: 201,
    reply: Me,
  },

  'POST /sessions': {
    summary: 'Sign in',
    who: ['anyone'],
    body: z.object({ username: text(limits.label), password }),
    status: 201,
    reply: Me,
  },
  'GET /sessions': { summary: "List the user's signed-in browsers", who: ['user'], reply: items(Session) },
  'DELETE /sessions': { summary: 'Sign out every other browser', who: ['user'] },
  'DELETE /sessions/current': { summary: 'Sign out', who: ['user'] },
  'DELETE /sessions/:id': { summary: 'Sign a browser out', who: ['user'] },

  'POST /pairings': {
    summary: 'Make a link and a short code, either of which signs one more browser in',
    who: ['user'],
    guarded: true,
    status: 201,
    reply: OneTimeLink.extend({ shortCode: z.string() }),
  },
  'POST /pairings/preview': {
    summary: "Read whose account a pairing's code opens, without spending it",
    who: ['anyone'],
    body: WithCode,
    reply: z.object({ name: z.string() }),
  },
  'POST /pairings/redeem': {
    summary: "Sign in with a pairing's code, long or short",
    who: ['anyone'],
    body: WithCode,
    status: 201,
    reply: Me,
  },

  'POST /resets/preview': {
    summary: 'Read whose password a reset link sets, without spending it',
    who: ['anyone'],
    body: WithCode,
    reply: z.object({ name: z.string() }),
  },
  'POST /resets/redeem': {
    summary: 'Choose a new password with the code of a reset link, and sign in',
    who: ['anyone'],
    body: WithCode.extend({ password: NewPassword }),
    status: 201,
    reply: Me,
  },

  'GET /me': { summary: 'Read the signed-in user', who: ['user'], reply: Me },
  'PUT /me/password': {
    summary: 'Change the password, and sign out every other browser',
    who: ['user'],
    body: z.object({ currentPassword: password, password: NewPassword }),
  },
  'GET /me/export': { summary: "Download all of the user's data", who: ['user'], produces: 'application/json' },
  'DELETE /me': {
    summary:
      'Delete the user and their data. An account with no password needs a single sign-on in the last 10 minutes',
    who: ['user'],
    guarded: true,
    body: z.object({ password: password.optional() }),
  },
} as const satisfies Routes
