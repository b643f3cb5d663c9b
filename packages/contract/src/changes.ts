// What a run has changed in its working tree. Its machine reads that when its user asks, and the relay only passes it on.
import * as z from 'zod'
import { limits } from './limits.ts'
import type { Routes } from './route.ts'
import { Id, list, Timestamp, text } from './text.ts'

/** Since the run began, or since its latest turn did. */
export const Since = z.enum(['run', 'turn'])
export type Since = z.infer<typeof Since>

export const ChangesRequest = z.object({ id: Id, since: Since })
export type ChangesRequest = z.infer<typeof ChangesRequest>

const Count = z
  .number()
  .int()
  .min(0)
  .max(2 ** 31)

export const ChangeCounts = z.object({ files: Count, added: Count, removed: Count })
export type ChangeCounts = z.infer<typeof ChangeCounts>

/** What a patch does not show, and why. The app puts it into its own language. */
export const DiffWarning = z.object({
  reason: z.enum([
    ...(['credential', 'filtered', 'ignored', 'binary', 'room', 'repository', 'unreadable'] as const),
    ...(['not_utf8', 'keys', 'too_many', 'submodule', 'removed', 'new_repository', 'failed'] as const),
  ]),
  paths: list(z.object({ path: text(limits.step), files: Count.optional().describe('Set for a folder') }), 10),
  more: Count.describe('How many further paths there are'),
  count: Count.optional().describe('How many keys were hidden, or how many files a diff takes'),
  detail: text(limits.comment).optional().describe('What failed'),
})
export type DiffWarning = z.infer<typeof DiffWarning>

const Diff = z.object({
  patch: text(limits.previewBytes).describe('Empty if nothing has changed'),
  warnings: list(DiffWarning, limits.options),
  from: Timestamp.describe("When the snapshot was taken, by the machine's clock"),
  late: z.boolean().describe('The run had begun before its first snapshot'),
  shared: z.boolean().describe('Another run has used the same working tree since'),
  olderCommits: z.boolean().describe('The checkout has gained or lost commits from before the snapshot'),
})

/** What a machine replies. */
export const ChangesRead = z.union([
  z.object({ diff: Diff }),
  z.object({
    problem: z.enum(['no_repository', 'no_snapshot', 'not_allowed', 'failed']),
    detail: text(limits.comment).optional().describe('The directory that is in no repository, or what failed'),
  }),
])
export type ChangesRead = z.infer<typeof ChangesRead>

export const Changes = z.union([
  ...ChangesRead.options,
  z.object({ problem: z.enum(['remote_off', 'no_hooks', 'offline', 'ended', 'no_answer']) }),
])
export type Changes = z.infer<typeof Changes>

export const changesRoutes = {
  'GET /runs/:id/changes': {
    summary: "Ask a run's machine what the run has changed, and wait for its reply",
    who: ['user'],
    private: true,
    query: z.object({ since: Since.default('run') }),
    reply: Changes,
  },
  'PUT /changes/:id': {
    summary: 'Reply to a request for changes. The first reply counts',
    who: ['token'],
    private: true,
    body: ChangesRead,
    bodyBytes: limits.questionBodyBytes,
  },
} as const satisfies Routes
