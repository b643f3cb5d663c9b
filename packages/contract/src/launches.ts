import * as z from 'zod'
import { ChangesRequest } from './changes.ts'
import { limits } from './limits.ts'
import { items, type Routes, waitQuery } from './route.ts'
import { Id, list, nonBlankText, Timestamp, text } from './text.ts'

export const Machine = z
  .object({
    id: z.string(),
    name: z.string(),
    online: z.boolean(),
    folders: z.array(z.string()).describe('Those that its user has allowed there. Each includes the folders inside it'),
    clients: z.array(z.string()).describe('Those that it can start, by the names that `beckon setup` takes'),
  })
  .meta({ id: 'Machine' })
export type Machine = z.infer<typeof Machine>

export const LaunchCause = z.enum([
  'expired',
  'cancelled',
  'remote_mode_off',
  'folder_not_allowed',
  'no_repository',
  'no_client',
  'no_hooks',
  'untrusted_hooks',
  'untrusted_folder',
  'unknown_conversation',
  'still_open',
  'interrupted',
  'client_failed',
])
export type LaunchCause = z.infer<typeof LaunchCause>

export const Launch = z
  .object({
    id: z.string(),
    state: z.enum(['requested', 'started', 'failed']).describe('The last two are final'),
    runId: z.string().nullable().describe('For a new task, null until it has started'),
    error: z.string().nullable().describe('Why it failed, and what to do'),
    cause: LaunchCause.nullable().describe('The same, as a code'),
    machineId: z.string(),
    folder: z.string().nullable().describe('Null if it continues a run'),
    client: z.string().nullable(),
    worktree: z.boolean(),
    prompt: z.string().nullable().describe('Kept until it has started, or has been deleted'),
    createdAt: Timestamp,
  })
  .meta({ id: 'Launch' })
export type Launch = z.infer<typeof Launch>

const ofNewTask = ['machineId', 'folder', 'client'] as const

export const NewLaunch = z
  .strictObject({
    machineId: Id.optional(),
    folder: nonBlankText(limits.path).optional().describe("One of the machine's folders, or a folder inside one"),
    client: nonBlankText(limits.name).optional(),
    worktree: z.boolean().optional().describe('Work in a new git worktree'),
    runId: Id.optional().describe('The run to continue, in place of all the fields above'),
    prompt: nonBlankText(limits.launchPrompt),
  })
  .superRefine((launch, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message })
    for (const key of launch.runId ? ([...ofNewTask, 'worktree'] as const) : []) {
      if (launch[key]) refuse(key, 'does not go with runId, since a run continues where it was')
    }
    for (const key of launch.runId ? [] : ofNewTask) {
      if (!launch[key]) refuse(key, 'is required, unless runId names a run to continue')
    }
  })
export type NewLaunch = z.infer<typeof NewLaunch>

export const RunLauncher = z.object({
  machine: Machine.nullable().describe("Null if the run's machine has no launcher"),
  launched: z.boolean().describe('A launcher has started or continued it, and so can end it'),
  terminal: z.string().nullable().describe('The command that opens it in a terminal on that machine'),
  launch: Launch.nullable().describe('The latest request to continue it, while that is requested or has failed'),
  ending: Launch.pick({ state: true, error: true, cause: true })
    .nullable()
    .describe('The latest request to end it, likewise'),
})
export type RunLauncher = z.infer<typeof RunLauncher>

/** What a launcher is asked to do. Nothing here names a program, a flag or a variable. */
export const MachineRequest = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('start'),
    id: Id,
    folder: z.string(),
    client: z.string(),
    worktree: z.boolean(),
    prompt: z.string(),
  }),
  z.object({ kind: z.literal('continue'), id: Id, runId: Id, prompt: z.string() }),
  z.object({ kind: z.literal('end'), id: Id, runId: Id }),
  ChangesRequest.extend({ kind: z.literal('changes'), runId: Id }),
])
export type MachineRequest = z.infer<typeof MachineRequest>

export const MachineReport = z.object({
  name: nonBlankText(limits.runField),
  folders: list(nonBlankText(limits.path), limits.folders),
  clients: list(nonBlankText(limits.name), limits.page),
  known: list(Id, limits.page).default([]).describe('The requests that it has in hand, which are not sent again'),
})
export type MachineReport = z.infer<typeof MachineReport>

export const Outcome = z.object({
  runId: Id.optional(),
  terminal: text(limits.url)
    .regex(/^[^\p{Cc}\p{Cf}]+$/u, 'must be one line')
    .optional(),
  failure: z.object({ cause: LaunchCause, error: nonBlankText(limits.comment) }).optional(),
})
export type Outcome = z.infer<typeof Outcome>

export const launchRoutes = {
  'GET /machines': { summary: "List the user's launchers", who: ['user'], reply: items(Machine) },
  'DELETE /machines/:id': {
    summary: 'Forget a launcher. One that still runs is listed again',
    who: ['user', 'token'],
  },
  'POST /launches': {
    summary: 'Start an agent, or continue a run. A user who requires a passkey to approve must confirm it',
    who: ['user'],
    body: NewLaunch,
    bodyBytes: limits.launchBodyBytes,
    idempotent: true,
    status: 201,
    reply: Launch,
  },
  'GET /launches': {
    summary: "List the user's launches that are requested or have failed, latest first",
    who: ['user'],
    reply: items(Launch),
  },
  'GET /launches/:id': { summary: 'Read a launch', who: ['user'], reply: Launch },
  'DELETE /launches/:id': {
    summary: 'Cancel a launch that its machine has not taken, or dismiss one that failed. Its text is erased',
    who: ['user'],
  },
  'GET /runs/:id/launcher': { summary: 'Read what a launcher can do for a run', who: ['user'], reply: RunLauncher },
  'POST /runs/:id/launcher/end': {
    summary: 'End an agent that a launcher started. It stays requested until its machine has done it',
    who: ['user'],
    reply: RunLauncher,
  },

  'POST /machines/:id/watch': {
    summary: 'Keep a launcher online, and wait for what it is asked to do',
    who: ['token'],
    private: true,
    query: waitQuery,
    body: MachineReport,
    bodyBytes: limits.launchBodyBytes,
    reply: z.object({ requests: z.array(MachineRequest) }),
  },
  'POST /launches/:id/take': {
    summary: 'Ask to start a launch. Only one taker ever may',
    who: ['token'],
    private: true,
    body: z.object({ taker: Id }),
    reply: z.object({ seconds: z.number().describe('How long it has left to start. 0 means that it must not') }),
  },
  'POST /launches/:id/outcome': {
    summary: 'Report what became of a request. A launch stays requested until its run has reported too',
    who: ['token'],
    private: true,
    body: Outcome,
    reply: Launch.pick({ state: true }),
  },
} as const satisfies Routes
