import * as z from 'zod'
import { Attachment, AttachmentIds } from './attachments.ts'
import { ChangeCounts } from './changes.ts'
import { limits } from './limits.ts'
import { Question, Warnings } from './questions.ts'
import { items, page, pageQuery, type Routes } from './route.ts'
import { RunContext, RunReport } from './run-context.ts'
import { Id, list, nonBlankText, Timestamp, text } from './text.ts'

export const StallKind = z
  .enum(['turn_ended', 'error', 'terminal', 'lost', 'offline'])
  .describe(
    '`terminal` is a prompt that only the terminal can answer, `lost` a run that ended in mid-turn, and `offline` a machine that stopped answering',
  )
export type StallKind = z.infer<typeof StallKind>

export const ControlAction = z.enum(['pause', 'resume', 'stop'])
export type ControlAction = z.infer<typeof ControlAction>

export const Control = z.object({ action: ControlAction, confirmed: z.boolean() })
export type Control = z.infer<typeof Control>

export const Update = z
  .object({
    id: z.string(),
    runId: z.string(),
    title: z.string().nullable(),
    message: z.string().describe('Markdown, and untrusted'),
    attachments: z.array(Attachment),
    warnings: z.array(z.string()),
    stall: StallKind.nullable().describe('Set if it tells that the agent has stopped, and not from the agent itself'),
    changes: ChangeCounts.optional().describe('In a final report, the files and lines that its turn changed'),
    createdAt: Timestamp,
  })
  .meta({ id: 'Update' })
export type Update = z.infer<typeof Update>

export const Note = z
  .object({
    id: z.string(),
    runId: z.string(),
    text: z.string(),
    attachments: z.array(Attachment),
    about: z.string().nullable().describe('The start of the question that the note was written for'),
    by: z.string(),
    byLink: z.boolean().describe('Sent with an answer link, so no hook delivers it and it starts no turn'),
    createdAt: Timestamp,
    receivedAt: Timestamp.nullable(),
    passedOnAt: Timestamp.nullable().describe('When it went to another run'),
  })
  .meta({ id: 'Note' })
export type Note = z.infer<typeof Note>

export const Run = z
  .object({
    ...RunContext.shape,
    live: z.boolean().describe('It has not ended, so it takes notes and controls. It may be offline'),
    offlineAt: Timestamp.nullable().describe('When its machine stopped answering. `state` is then the last one heard'),
    state: z
      .enum(['working', 'asking', 'idle', 'stuck', 'paused', 'ended', 'unknown'])
      .describe('`unknown` without hooks, or with remote mode off'),
    since: Timestamp.nullable().describe('When it last began to work, became idle or got stuck'),
    title: z.string().nullable().describe("The start of the user's first prompt"),
    task: z.string().nullable().describe("The start of the user's latest prompt"),
    activity: z.string().nullable().describe('One line on its latest step'),
    stall: StallKind.nullable().describe('Why it is not working, if it said so. `lastUpdate` has the words'),
    resetsAt: Timestamp.nullable().describe('When the usage limit that it has reached resets, if its client said'),
    waiting: z
      .object({ kind: StallKind, at: Timestamp })
      .nullable()
      .describe("Its latest stall that waits in the user's inbox"),
    controls: z.array(ControlAction).describe('Those that its machine has shown that it can obey'),
    control: Control.nullable(),
    startedAt: Timestamp,
    activeAt: Timestamp.describe('When it last asked, or reported anything'),
    lastUpdate: z.string().nullable().describe('The start of its latest update'),
  })
  .meta({ id: 'Run' })
export type Run = z.infer<typeof Run>

export const ThreadEntry = z.discriminatedUnion('type', [
  z.object({ type: z.literal('question'), question: Question }),
  z.object({ type: z.literal('update'), update: Update }),
  z.object({ type: z.literal('note'), note: Note }),
])
export type ThreadEntry = z.infer<typeof ThreadEntry>

export const NewUpdate = z.object({
  message: nonBlankText(limits.message),
  title: text(limits.title).optional(),
  attachments: AttachmentIds.default([]),
  warnings: Warnings.default([]),
  run: RunReport,
})
export type NewUpdate = z.infer<typeof NewUpdate>

export const NewNote = z.object({
  text: text(limits.answerText).default(''),
  attachments: AttachmentIds.default([]),
  questionId: Id.optional().describe('The question that the text was written for; the agent sees its start'),
  passOn: Id.optional().describe(
    'The unreceived note that this one carries on, or `questionId` again for its answer. Each is passed on once',
  ),
  readUntil: Timestamp.int()
    .optional()
    .describe("The note takes the run's reports out of the inbox, except for those that were created after this time"),
})
export type NewNote = z.infer<typeof NewNote>

export const Pending = z.object({
  notes: z.array(Note),
  questions: z.array(Question).describe('Answered, not received, and with no call waiting'),
})
export type Pending = z.infer<typeof Pending>

export const runRoutes = {
  'POST /updates': {
    summary: "Tell the token's user something that needs no answer",
    who: ['token'],
    body: NewUpdate,
    bodyBytes: limits.questionBodyBytes,
    idempotent: true,
    status: 201,
    reply: Update,
  },
  'GET /runs': { summary: "List the user's live and recent runs, latest first", who: ['user'], reply: items(Run) },
  'GET /runs/:id': { summary: 'Read a run', who: ['user'], reply: Run },
  'GET /runs/:id/thread': {
    summary: "List a run's questions, updates and notes, newest first",
    who: ['user'],
    query: z.object(pageQuery),
    reply: page(ThreadEntry),
  },
  'POST /runs/:id/notes': {
    summary: "Send a note, which ends a waiting call or rides along with the run's next result",
    who: ['user', 'link'],
    body: NewNote,
    bodyBytes: limits.answerBodyBytes,
    idempotent: true,
    status: 201,
    reply: Note,
  },
  'POST /runs/:id/end': {
    summary: 'Report that a run has ended',
    who: ['token'],
    private: true,
    query: z.object({
      sequence: z.coerce.number().default(0).describe('Only a watch with a higher `sequence` revives the run'),
    }),
  },
  'GET /runs/:id/pending': {
    summary: 'List the notes and late answers that the run has not received',
    who: ['token'],
    private: true,
    reply: Pending,
  },
  'POST /runs/:id/received': {
    summary: 'Report that notes were written to a call that was not cancelled',
    who: ['token'],
    private: true,
    body: z.object({ notes: list(Id, limits.page) }),
  },
} as const satisfies Routes
