import * as z from 'zod'
import { ChangeCounts, ChangesRequest } from './changes.ts'
import { limits } from './limits.ts'
import { items, type Routes, waitQuery } from './route.ts'
import { RunReport } from './run-context.ts'
import { Control, ControlAction, Run, StallKind } from './runs.ts'
import { Id, list, nonBlankText, Timestamp, text } from './text.ts'

const count = z.number().int().min(0)
const LeftOut = z.object({ steps: count, failed: count, messages: count })

export const Step = z.object({
  kind: z
    .enum(['prompt', 'words', 'gap'])
    .optional()
    .describe("Absent for a tool's use. `words` are the agent's, and a `gap` stands for what was left out"),
  text: z.string().describe('Untrusted. One line of plain text, or Markdown for `words`'),
  at: Timestamp,
  failed: z.literal(true).optional(),
  output: z.string().optional().describe("The last lines of a failed step's output"),
  leftOut: LeftOut.optional(),
})
export type Step = z.infer<typeof Step>

/** A step as its machine reports it, dated by that machine's clock. A `failure` names an earlier step by its text. */
export const NewStep = z.object({
  kind: z.enum(['prompt', 'words', 'gap', 'failure']).optional(),
  text: text(limits.stepWords),
  at: Timestamp,
  output: text(limits.stepWords).optional(),
  leftOut: LeftOut.optional(),
  precedes: count.optional().describe('How many of the latest tools began after these words did'),
})
export type NewStep = z.infer<typeof NewStep>

/** What a run's hooks have seen since its last report. A field that is left out stays as it was. */
export const Progress = z.object({
  run: RunReport,
  sequence: z
    .number()
    .describe("Grows with each report, as the machine's clock does. One that comes late or twice changes no state"),
  state: z.enum(['working', 'idle', 'stuck']).optional(),
  task: text(limits.task).optional(),
  steps: list(z.union([nonBlankText(limits.step), NewStep]), limits.steps)
    .default([])
    .describe('Oldest first'),
  sentAt: Timestamp.optional().describe("By the machine's clock, which tells how old each step is"),
  controls: list(ControlAction, 3).optional(),
  stall: z
    .object({
      id: Id.describe('Each id makes one notification'),
      kind: StallKind.exclude(['lost', 'offline']),
      message: text(limits.stall).describe("Markdown: the agent's last words, the error or the prompt"),
      changes: ChangeCounts.optional(),
      resetsAt: Timestamp.min(0).max(8.64e15).optional(),
    })
    .optional(),
  typed: z
    .boolean()
    .optional()
    .describe("The person typed a prompt, which clears the run's reports and withdraws its questions to them alone"),
  confirms: Id.optional().describe('The control that has taken effect'),
  lifts: Id.optional().describe('The pause or stop that has ended on the machine itself'),
  paused: z.boolean().optional().describe('The machine holds a pause that the relay does not show'),
})
export type Progress = z.infer<typeof Progress>

export const Watching = z.object({
  watcher: z
    .object({
      id: Id,
      sequence: z.number(),
      renews: z.boolean().optional().describe('Its earlier requests have all returned'),
    })
    .optional()
    .describe(
      "A higher `sequence` makes the same watcher's earlier requests return. Without a watcher, the request neither keeps the run live nor ends it",
    ),
  run: RunReport.optional().describe('Starts the run. Without it, a run that has not started stays unknown'),
  questions: list(Id, limits.page).default([]).describe('The questions that the caller waits on'),
  known: z
    .object({
      remoteMode: z.boolean().optional(),
      sendsWords: z.boolean().optional(),
      control: Id.nullable().default(null),
      notes: list(Id, limits.page).default([]),
      changes: list(Id, limits.page).default([]),
    })
    .prefault({})
    .describe('What the caller has heard already'),
})
export type Watching = z.infer<typeof Watching>

export const Watched = z.object({
  remoteMode: z.boolean(),
  sendsWords: z.boolean().optional(),
  control: Control.extend({
    id: z.string(),
    lifted: z.boolean().optional().describe("The run's token has reported that it is over"),
  }).nullable(),
  notes: z.array(z.string()).describe('The ids of notes that it has not received. `GET /runs/:id/pending` has them'),
  closed: z.array(z.string()).describe('Those of `questions` that are not open, or do not exist'),
  changes: z.array(ChangesRequest).optional().describe('The requests for its changes that wait for a reply'),
  forgotten: z.boolean().optional().describe('Remote mode has been off since its last report, so it must report again'),
})
export type Watched = z.infer<typeof Watched>

export const steeringRoutes = {
  'POST /runs/:id/progress': {
    summary: "Report what a run's hooks have seen. With remote mode off, only a brake's news is stored",
    who: ['token'],
    private: true,
    body: Progress,
    bodyBytes: limits.progressBodyBytes,
    reply: z.object({ remoteMode: z.boolean() }),
  },
  'POST /runs/:id/watch': {
    summary: 'Keep a run live, and wait for a note, a control, a change of remote mode or a question that closes',
    who: ['token'],
    private: true,
    query: waitQuery,
    body: Watching,
    reply: Watched,
  },
  'GET /runs/:id/steps': {
    summary: "List a run's recent steps, oldest first",
    who: ['user'],
    query: z.object({
      all: z.enum(['true', 'false']).optional().describe('All that are kept, with the prompts and words between them'),
    }),
    reply: items(Step),
  },
  'POST /runs/:id/control': {
    summary: 'Ask a run to pause, resume or stop. It stays requested until its machine confirms it',
    who: ['user'],
    body: z.object({ action: ControlAction }),
    reply: Run,
  },
} as const satisfies Routes
