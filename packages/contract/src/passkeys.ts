import * as z from 'zod'
import { Me } from './accounts.ts'
import { limits } from './limits.ts'
import type { Routes } from './route.ts'
import { nonBlankText, Timestamp, text } from './text.ts'

export const Passkey = z
  .object({
    id: z.string(),
    name: z.string(),
    origin: z.string().describe('The address at which it was added. It works at no other'),
    createdAt: Timestamp,
    lastUsedAt: Timestamp.nullable(),
  })
  .meta({ id: 'Passkey' })
export type Passkey = z.infer<typeof Passkey>

const Requirements = z.object({
  passkeyToSignIn: z.boolean(),
  passkeyToApprove: z.boolean().describe('To allow a permission or cast a vote'),
})

const bytes = z.base64url().max(8000)
const Options = z.looseObject({ challenge: z.string() }).describe("WebAuthn's options, as JSON")

function signed<Response extends z.ZodRawShape>(response: Response) {
  return z.object({
    challenge: text(limits.label).describe('From the options. It works once, within 5 minutes'),
    credential: z.object({ id: bytes, rawId: bytes, type: z.literal('public-key'), response: z.object(response) }),
  })
}

const Attestation = signed({ clientDataJSON: bytes, attestationObject: bytes })
export type Attestation = z.infer<typeof Attestation>
const Assertion = signed({ clientDataJSON: bytes, authenticatorData: bytes, signature: bytes })
export type Assertion = z.infer<typeof Assertion>

export const passkeyRoutes = {
  'POST /sessions/passkey/options': { summary: 'Begin to sign in with a passkey', who: ['anyone'], reply: Options },
  'POST /sessions/passkey': {
    summary: 'Sign in with a passkey',
    who: ['anyone'],
    body: Assertion,
    status: 201,
    reply: Me,
  },

  'GET /me/passkeys': {
    summary: "List the user's passkeys, and what they require one for",
    who: ['user'],
    reply: Requirements.extend({
      items: z.array(Passkey),
      needsPassword: z.boolean().describe('Whether adding one takes the password'),
    }),
  },
  'POST /me/passkeys/options': {
    summary: 'Begin to add a passkey. A user who requires one must confirm this',
    who: ['user'],
    body: z.object({ password: text(limits.password).optional() }),
    reply: Options,
  },
  'POST /me/passkeys': {
    summary: 'Add a passkey. Without a name, it is named after the browser',
    who: ['user'],
    body: Attestation.extend({ name: text(limits.label).optional() }),
    status: 201,
    reply: Passkey,
  },
  'PATCH /me/passkeys/:id': {
    summary: 'Rename a passkey',
    who: ['user'],
    body: z.object({ name: nonBlankText(limits.label) }),
  },
  'DELETE /me/passkeys/:id': { summary: 'Remove a passkey', who: ['user'], guarded: true },
  'PATCH /me/requirements': {
    summary: 'Require a passkey, or stop requiring one. Either must be confirmed',
    who: ['user'],
    body: Requirements.partial(),
  },

  'POST /confirmations/options': {
    summary: 'Begin to confirm one request with a passkey',
    who: ['user'],
    body: z.object({
      purpose: text(limits.label).describe(
        'Its method and path, as in `POST /api/v1/pairings`. For an answer, `answer QUESTION_ID CHOICE`',
      ),
    }),
    reply: Options,
  },
  'POST /confirmations': {
    summary: 'Get the code that this browser sends with that request, once, in a `Beckon-Confirmation` header',
    who: ['user'],
    body: Assertion,
    status: 201,
    reply: z.object({ confirmation: z.string() }),
  },
} as const satisfies Routes
