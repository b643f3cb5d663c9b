import * as z from 'zod'
import { Name } from './accounts.ts'
import { limits } from './limits.ts'
import { Question } from './questions.ts'
import { items, type Routes } from './route.ts'
import { nonBlankText, Timestamp, text } from './text.ts'

/** A user who is in this many teams can make no more. Each adds to the cost of listing their questions. */
export const maxTeamsPerUser = 50

export const claimMinutes = 15

export const Member = z.object({
  id: z.string(),
  name: z.string(),
  owner: z.boolean(),
  away: z.boolean(),
  disabled: z.boolean(),
  joinedAt: Timestamp,
})
export type Member = z.infer<typeof Member>

export const Team = z
  .object({
    id: z.string(),
    name: z.string(),
    owner: z.boolean().describe('Whether the caller is one of its owners'),
    members: z.array(Member),
  })
  .meta({ id: 'Team' })
export type Team = z.infer<typeof Team>

export const Addressee = z.object({ name: z.string(), kind: z.enum(['user', 'team']), away: z.boolean() })
export type Addressee = z.infer<typeof Addressee>

const existingName = nonBlankText(limits.label)

export const Escalation = z
  .object({
    cover: existingName.nullable().describe("The teammate or team that the user's unanswered questions go on to"),
    afterMinutes: z
      .number()
      .positive()
      .max(limits.questionLifeMaxSeconds / 60)
      .nullable()
      .describe('How long a question waits for the user first. If null, it goes on only while they are away'),
    away: z.boolean().describe('If so, questions go to the cover at once'),
  })
  .meta({ id: 'Escalation' })
export type Escalation = z.infer<typeof Escalation>

export const StayReason = z.enum(['cover_disabled', 'cover_stranger', 'claimed', 'permission', 'vote'])
export type StayReason = z.infer<typeof StayReason>

export const Staying = z.object({
  coverDisabled: z.boolean(),
  count: z.number(),
  items: z
    .array(z.object({ id: z.string(), label: z.string(), owner: z.string(), reason: StayReason }))
    .describe('The oldest 20'),
})
export type Staying = z.infer<typeof Staying>

export const teamRoutes = {
  'GET /teams': { summary: "List the user's teams, with their members", who: ['user'], reply: items(Team) },
  'POST /teams': {
    summary: 'Make a team, with the user as its owner',
    who: ['user'],
    body: z.object({ name: Name }),
    status: 201,
    reply: Team,
  },
  'PATCH /teams/:id': {
    summary: 'Rename a team, as its owner',
    who: ['user'],
    guarded: true,
    body: z.object({ name: Name }),
    reply: Team,
  },
  'DELETE /teams/:id': {
    summary: 'Delete a team, as its owner. Its questions stay with their askers',
    who: ['user'],
    guarded: true,
  },
  'POST /teams/:id/members': {
    summary: 'Add a user to a team, as an admin who owns it. Other owners send an invitation',
    who: ['admin'],
    guarded: true,
    body: z.object({ name: existingName }),
    status: 201,
    reply: Team,
  },
  'PATCH /teams/:id/members/:userId': {
    summary: 'Make a member an owner, or an owner a member',
    who: ['user'],
    guarded: true,
    body: z.object({ owner: z.boolean() }),
    reply: Team,
  },
  'DELETE /teams/:id/members/:userId': { summary: 'Leave a team, or remove a member as its owner', who: ['user'] },

  'GET /escalation': { summary: "Read the user's cover, and whether they are away", who: ['user'], reply: Escalation },
  'GET /escalation/staying': {
    summary: 'List the questions that do not go to the cover although the user is away',
    who: ['user'],
    reply: Staying,
  },
  'PATCH /escalation': {
    summary: 'Change the fields that are named. It applies to open questions too',
    who: ['user'],
    body: Escalation.partial(),
    reply: Escalation,
  },
  'PUT /questions/:id/claim': {
    summary: 'Claim an open question, or renew the claim',
    who: ['user'],
    reply: Question,
  },
  'DELETE /questions/:id/claim': { summary: "Release the user's own claim", who: ['user'], reply: Question },
  'GET /questions/:id/hand-over': {
    summary: 'List the teammates and teams that a question can be handed to',
    who: ['user'],
    reply: items(Addressee),
  },
  'POST /questions/:id/hand-over': {
    summary: 'Hand an open question to a teammate or a team',
    who: ['user'],
    body: z.object({ to: existingName, comment: text(limits.comment).optional() }),
    reply: Question,
  },
} as const satisfies Routes
