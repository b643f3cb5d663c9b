import * as z from 'zod'
import { Me, NewAccount, OneTimeLink, WithCode } from './accounts.ts'
import { limits } from './limits.ts'
import { items, page, pageQuery, type Routes } from './route.ts'
import { Timestamp, text } from './text.ts'

export const User = z
  .object({
    id: z.string(),
    name: z.string(),
    admin: z.boolean(),
    disabled: z.boolean(),
    createdAt: Timestamp,
    signedInAt: Timestamp.nullable().describe('The latest sign-in'),
  })
  .meta({ id: 'User' })
export type User = z.infer<typeof User>

export const Invitation = z
  .object({
    id: z.string(),
    label: z.string().nullable().describe('Whom it is meant for'),
    team: z.string().nullable(),
    by: z.string(),
    newAccount: z
      .boolean()
      .describe(
        "Whether it can make an account. An admin's can; a team owner's is for present users, or sign-up by single sign-on",
      ),
    createdAt: Timestamp,
    expiresAt: Timestamp,
  })
  .meta({ id: 'Invitation' })
export type Invitation = z.infer<typeof Invitation>

const auditActions = [
  'session.created',
  'session.refused',
  'session.revoked',
  'session.offered',
  'token.created',
  'token.revoked',
  'token.remote_off',
  'token.logged_out',
  'token.resumed',
  'password.changed',
  'password.reset',
  'passkey.added',
  'passkey.removed',
  'passkey.required',
  'passkey.waived',
  'oidc.linked',
  'oidc.unlinked',
  'oidc.lapsed',
  'oidc.refused',
  'oidc.renewed',
  'user.created',
  'user.disabled',
  'user.enabled',
  'user.promoted',
  'user.demoted',
  'user.exported',
  'user.deleted',
  'invitation.created',
  'invitation.revoked',
  'team.created',
  'team.renamed',
  'team.deleted',
  'member.added',
  'member.removed',
  'member.promoted',
  'member.demoted',
  'question.answered',
  'question.claimed',
  'question.released',
  'question.handed',
  'question.voted',
  'question.unvoted',
  'question.vote_dropped',
  'question.unapproved',
  'launch.allowed',
  'launch.requested',
  'launch.failed',
  'launch.ended',
  'relay.restored',
  'relay.changed',
] as const
export type AuditAction = (typeof auditActions)[number]

export const AuditEntry = z
  .object({
    id: z.string(),
    at: Timestamp,
    action: z.enum(auditActions),
    actor: z
      .string()
      .nullable()
      .describe('Who did it; null for an admin command, the relay itself, or someone not signed in'),
    user: z.string().nullable().describe('Whose account, token, question or dropped vote it concerns'),
    team: z.string().nullable(),
    detail: z.string().nullable().describe("Such as a token's label or a question's. Never the text of a message"),
    address: z.string().nullable(),
  })
  .meta({ id: 'AuditEntry' })
export type AuditEntry = z.infer<typeof AuditEntry>

const auditFilter = {
  about: z
    .enum(['session', 'token', 'password', 'user', 'invitation', 'team', 'member', 'question'])
    .optional()
    .describe('Only actions that begin with this word'),
}

export const adminRoutes = {
  'GET /users': { summary: 'List the users', who: ['admin'], reply: items(User) },
  'PATCH /users/:id': {
    summary: 'Disable or enable a user, or make them an admin or a member',
    who: ['admin'],
    guarded: true,
    body: User.pick({ admin: true, disabled: true }).partial(),
    reply: User,
  },
  'POST /users/:id/reset': {
    summary: "Void a user's password and passkeys, sign their browsers out, and make the link that sets a new one",
    who: ['admin'],
    guarded: true,
    status: 201,
    reply: OneTimeLink,
  },
  'DELETE /users/:id': { summary: 'Delete a user and their data', who: ['admin'], guarded: true },

  'GET /invitations': {
    summary: "List the invitations that can still be used: all for an admin, and a team's for its owners",
    who: ['user'],
    reply: items(Invitation),
  },
  'POST /invitations': {
    summary: "Make an invitation, as an admin or a team's owner. Its link is shown this once",
    who: ['user'],
    guarded: true,
    body: z.object({
      label: text(limits.label).optional(),
      team: text(limits.label).optional().describe('A team that the user owns or, for an admin, belongs to'),
      expiresInDays: z.number().int().min(1).max(30).default(7),
    }),
    status: 201,
    reply: Invitation.extend({ url: z.string() }),
  },
  'DELETE /invitations/:id': { summary: 'Revoke an invitation', who: ['user'] },
  'POST /invitations/preview': {
    summary: 'Read who invites, and into which team, without spending the invitation',
    who: ['anyone'],
    body: WithCode,
    reply: Invitation.pick({ by: true, team: true, newAccount: true }),
  },
  'POST /invitations/redeem': {
    summary: 'Make an account with the code of an invitation, and sign in',
    who: ['anyone'],
    body: NewAccount,
    status: 201,
    reply: Me,
  },
  'POST /invitations/join': {
    summary: "Join an invitation's team with the account that is signed in",
    who: ['user'],
    body: WithCode,
    reply: Me,
  },

  'GET /audit': {
    summary: 'Read the audit log, newest first',
    who: ['admin'],
    query: z.object({ ...auditFilter, ...pageQuery }),
    reply: page(AuditEntry),
  },
  'GET /audit/export': {
    summary: 'Download the audit log, newest first, as CSV or as a line of JSON for each entry',
    who: ['admin'],
    query: z.object({ ...auditFilter, format: z.enum(['csv', 'jsonl']).default('csv') }),
    produces: 'text/csv',
  },
} as const satisfies Routes
