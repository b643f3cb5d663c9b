import * as z from 'zod'
import { limits } from './limits.ts'
import { Id, list, text } from './text.ts'

const field = text(limits.runField).optional()

export const Missing = z
  .enum(['shim', 'trusted_hooks', 'wake'])
  .describe(
    "`shim` if Beckon's MCP server is not running, `trusted_hooks` if the client skips hooks as untrusted, and `wake` if a note cannot start its next turn",
  )
export type Missing = z.infer<typeof Missing>

const context = {
  client: field.describe("The MCP client's name"),
  host: field,
  directory: field,
  project: text(limits.project).optional(),
  branch: field,
  icon: Id.optional().describe("The attachment that holds the agent's icon"),
  missing: list(Missing, Missing.options.length).optional().describe('What its machine lacks in order to steer it'),
}

export const RunContext = z
  .object({
    id: z.string(),
    ...context,
    task: z.string().nullish().describe('In a question, the task that it came from'),
  })
  .meta({ id: 'RunContext' })
export type RunContext = z.infer<typeof RunContext>

export const RunReport = z
  .object({
    id: Id.describe('Hard to guess, and the same for all that report one conversation'),
    ...context,
    aliveSeconds: z
      .number()
      .positive()
      .max(limits.questionLifeMaxSeconds)
      .optional()
      .describe('How long the run counts as live, for a caller that sends no heartbeats'),
  })
  .meta({ id: 'RunReport' })
export type RunReport = z.infer<typeof RunReport>
