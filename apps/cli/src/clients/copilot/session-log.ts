// Copilot CLI's hooks tell nothing of the agent's words, of Esc, of a dialog's closing or of giving up on the model.
// It writes all of those to the session's log, one JSON record to a line.
import { join } from 'node:path'
import type { Environment } from '../../connection/index.ts'
import { transcriptSince } from '../../hook/transcript.ts'

/** `agentId` is set on a subagent's records. */
export type Entry = { type: string; agentId?: string; data: Record<string, unknown> }

export const configFolder = ({ variables, home }: Environment): string =>
  variables.COPILOT_HOME ?? join(home, '.copilot')

export const logFile = (environment: Environment, session: string): string =>
  join(configFolder(environment), 'session-state', session, 'events.jsonl')

export async function entriesSince(log: string | undefined, mark: number): Promise<Entry[]> {
  const lines = String(await transcriptSince(log, mark)).split('\n')
  return lines.flatMap((line) => {
    try {
      const { type, agentId, data } = JSON.parse(line)
      return { type: String(type), agentId, data: Object(data) }
    } catch {
      return []
    }
  })
}

/** The main agent's latest record that says how its turn stands. */
export const latestOfTurn = (entries: Entry[]): Entry | undefined =>
  entries.findLast(
    ({ type, agentId }) => !agentId && ['user.message', 'assistant.message', 'abort', 'session.error'].includes(type),
  )

const count = (entries: Entry[], ...types: string[]): number =>
  entries.filter(({ type }) => types.includes(type)).length

export const hasSubagents = (entries: Entry[]): boolean =>
  count(entries, 'subagent.started') > count(entries, 'subagent.completed', 'subagent.failed')

/** Whether the person has just allowed a tool, and no other dialog shows. */
export function isJustAllowed(entries: Entry[]): boolean {
  const latest = entries.findLast(({ type }) => /^(permission|tool)\./.test(type))
  return (
    latest?.type === 'permission.completed' &&
    String(Object(latest.data.result).kind).startsWith('approved') &&
    count(entries, 'permission.requested') <= count(entries, 'permission.completed')
  )
}
