// Copilot CLI's hooks tell nothing of the agent's words, of Esc, of a dialog's closing or of giving up on the model.
// It writes all of those to the session's log, one JSON record to a line.
import { join } from 'node:path'
import { waitUntil } from '@beckon/client/processes'
import type { Environment } from '../../connection/index.ts'
import { type HookEvent, listOf, textOf } from '../../hook/event.ts'
import { parseRecord, recordsWith, tailOf } from '../../hook/transcript.ts'

/** `agentId` is set on a subagent's records. */
type Entry = { type: string; agentId: unknown; data: Record<string, unknown> }

export const configFolder = ({ variables, home }: Environment): string =>
  variables.COPILOT_HOME ?? join(home, '.copilot')

export const usersHooksFile = (environment: Environment): string => join(configFolder(environment), 'hooks/beckon.json')

export const logFile = (environment: Environment, session: string): string =>
  join(configFolder(environment), 'session-state', session, 'events.jsonl')

/** The records after `mark`, out of the log's last `bytes`. */
export function entriesSince(log: string | undefined, mark: number, bytes = 16 * 1024 * 1024): Entry[] {
  const records = String(tailOf(log, mark, bytes))
    .split('\n')
    .map(parseRecord)
  return records.map(({ type, agentId, data }) => ({ type: String(type), agentId, data: Object(data) }))
}

/**
 * Copilot writes its log about 100 ms late, so a hook may start before what led to it is there. Its record of the hook
 * comes after all that. The record of `preToolUse` has no time to know it by.
 */
export async function untilHookIsLogged({ transcript, fields }: HookEvent): Promise<void> {
  const isThisHook = ({ data }: Record<string, unknown>): boolean => Object(data).input?.timestamp === fields.timestamp
  await waitUntil(() => recordsWith(transcript, 0, '"type":"hook.start"').some(isThisHook), 3_000, 20)
}

/** What the main agent said before each of its tools. */
export function wordsSince(log: string | undefined, mark: number): { text: string; at: number }[] {
  return recordsWith(log, mark, '"type":"assistant.message"').flatMap(({ agentId, data, timestamp }) => {
    const { content, toolRequests } = Object(data)
    const text = !agentId && listOf(toolRequests).length > 0 && textOf(content)
    return text ? { text, at: Date.parse(String(timestamp)) } : []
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
