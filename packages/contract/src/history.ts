import * as z from 'zod'
import { limits } from './limits.ts'
import { AnswerKind, Gate, QuestionKind, QuestionState, UserId } from './questions.ts'
import { items, page, pageQuery, type Routes } from './route.ts'
import { RunContext } from './run-context.ts'
import { Timestamp, text } from './text.ts'

export const HistoryEntry = z
  .object({
    id: z.string(),
    label: z.string(),
    state: z.enum([...QuestionState.options, 'reported']),
    gate: Gate.nullable(),
    kind: z
      .enum([...QuestionKind.options, 'report'])
      .describe("A `report` is an agent's last words in a turn, and no question. Its state is `reported`"),
    title: z.string().nullable(),
    excerpt: z.string().describe('The start of the message, or the part that a search matched. Untrusted'),
    run: RunContext.nullable(),
    owner: z.string(),
    ownerId: UserId,
    answer: z.object({ kind: AnswerKind, by: z.string(), byId: UserId, excerpt: z.string() }).nullable(),
    createdAt: Timestamp,
  })
  .meta({ id: 'HistoryEntry' })
export type HistoryEntry = z.infer<typeof HistoryEntry>

const team = text(limits.label).optional().describe("Only what was routed to this team of the user's, by name")

export const HistoryFilter = z.object({
  search: text(limits.search)
    .optional()
    .describe(
      'Words that must all occur in the question and its answer, or in the report, in any case. Quotes keep a phrase together',
    ),
  project: text(limits.runField).optional().describe('One of `GET /history/projects`'),
  team,
})
export type HistoryFilter = z.infer<typeof HistoryFilter>

export const OldAttachments = z.object({ olderThanDays: z.number(), count: z.number(), bytes: z.number() })
export type OldAttachments = z.infer<typeof OldAttachments>

export const historyRoutes = {
  'GET /history': {
    summary:
      'List the questions and final reports that the user may see, newest first. A page may be short or empty before the last',
    who: ['user'],
    query: HistoryFilter.extend(pageQuery),
    reply: page(HistoryEntry),
  },
  'GET /history/projects': {
    summary: "List the projects in the user's history",
    who: ['user'],
    query: z.object({ team }),
    reply: items(z.string()),
  },
  'GET /history/export.json': {
    summary: 'Download the history as an array of whole questions',
    who: ['user'],
    query: HistoryFilter,
    produces: 'application/json',
  },
  'GET /history/export.csv': {
    summary: 'Download the history for a spreadsheet',
    who: ['user'],
    query: HistoryFilter,
    produces: 'text/csv',
  },
  'DELETE /history': {
    summary: "Delete the closed questions of the user's own agents, for everyone",
    who: ['user'],
    reply: z.object({
      deleted: z.number(),
      kept: z.number().describe('Questions that are open, or whose agent is still to collect the outcome'),
    }),
  },
  'DELETE /history/:id': {
    summary: "Delete a closed question or a report of the user's own agent, for everyone",
    who: ['user'],
  },
  'GET /storage': {
    summary: 'Tell whether the user is near the quota of stored bytes',
    who: ['user'],
    reply: z.object({
      nearQuota: z.object({ bytes: z.number(), limit: z.number() }).nullable().describe('Null below 80% of it'),
    }),
  },
  'GET /storage/attachments': {
    summary: "Measure the user's old attachments, for several ages, oldest first",
    who: ['user'],
    reply: items(OldAttachments),
  },
  'DELETE /storage/attachments': {
    summary: 'Delete what the user and their agents attached to questions and runs that ended long ago, for everyone',
    who: ['user'],
    query: z.object({ olderThanDays: z.coerce.number().int().min(1).max(36_500) }),
    reply: z.object({ deleted: z.number() }),
  },
} as const satisfies Routes
