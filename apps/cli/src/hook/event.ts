import { createHash } from 'node:crypto'
import type { Client } from '@beckon/client'
import type { Environment } from '../connection/index.ts'

export type HookClient = 'claude-code' | 'codex'

export type HookEvent = {
  name: string
  /** The client's session, as an id that is safe in a URL and as a file's name. */
  conversation: string
  directory: string | undefined
  transcript: string | undefined
  tool: string | undefined
  input: unknown
  suggestions: unknown
  /** Whether the agent is at work only because a Stop hook told it to go on. */
  continued: boolean
}

export type Hook = {
  environment: Environment
  client: Client
  clientName: HookClient
  event: HookEvent
  /** The same for all of a conversation's prompts, so that the app lists one agent and not one for each. */
  runId: string
  interrupted: AbortSignal
  /** Gives the client a decision. */
  output(decision: object): Promise<void>
}

/** A person may be sitting at the prompt that this request holds up. */
export const quickly = { timeoutSeconds: 3 }

/** Read by hand, since loading a schema library would cost more than all the rest of a hook. */
export function readEvent(text: string, clientName: HookClient): HookEvent {
  const fields: Record<string, unknown> = Object(JSON.parse(text))
  const name = textOf(fields.hook_event_name)
  const session = textOf(fields.session_id)
  if (!name || !session) throw new Error('This is not a hook event.')
  // VS Code and Cursor also run the hooks in Claude Code's settings. Each adds a field that Claude Code never sends.
  if (clientName === 'claude-code' && ('timestamp' in fields || 'cursor_version' in fields)) {
    throw new Error("This event is not Claude Code's.")
  }
  return {
    name,
    conversation: shortHash(`${clientName} ${session}`),
    directory: textOf(fields.cwd),
    transcript: textOf(fields.transcript_path),
    tool: textOf(fields.tool_name),
    input: fields.tool_input,
    suggestions: fields.permission_suggestions,
    continued: fields.stop_hook_active === true,
  }
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32)
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined
}
