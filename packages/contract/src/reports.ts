// What waits in the inbox besides questions: an agent's final report, its error, its death, or its prompt at the terminal.
import * as z from 'zod'
import { ChangeCounts } from './changes.ts'
import { items, type Routes } from './route.ts'
import { RunContext } from './run-context.ts'
import { StallKind, Update } from './runs.ts'
import { Id, list, Timestamp } from './text.ts'

/** How many runs' reports the inbox lists. The rest follow as these are dealt with. */
export const mostReports = 500

/** A run has one row in the inbox, for the latest of its reports that wait. */
export const Report = z.object({
  id: z.string().describe("Its update's"),
  kind: StallKind,
  start: z.string().describe('The start of its message. Markdown, and untrusted'),
  run: RunContext,
  changes: ChangeCounts.optional(),
  earlier: z.number().describe("How many of the run's earlier reports wait too"),
  createdAt: Timestamp,
})
export type Report = z.infer<typeof Report>

export const reportRoutes = {
  'GET /reports': {
    summary: "List each run's latest report that waits for the user, oldest first",
    who: ['user'],
    private: true,
    reply: items(Report),
  },
  'GET /reports/:id': {
    summary: 'Read a report, whether or not it still waits',
    who: ['user'],
    private: true,
    reply: z.object({
      report: Update,
      waits: z.boolean(),
      earlier: z.array(Update).describe("The latest of the run's earlier reports that wait, newest first"),
    }),
  },
  'POST /reports/done': {
    summary: 'Take these reports out of the inbox, and no others',
    who: ['user'],
    private: true,
    body: z.object({ ids: list(Id, mostReports) }),
  },
} as const satisfies Routes
