import type { Conversation } from '../conversation/index.ts'

export type HookEvent = {
  name: string
  /** The client's own id for the conversation. */
  session: string
  directory: string | undefined
  /** Set if the event is a subagent's. */
  agent: string | undefined
  transcript: string | undefined
  tool: string | undefined
  toolUseId: string | undefined
  input: unknown
  suggestions: unknown
  /** The event as the client gave it. */
  fields: Record<string, unknown>
}

export type Hook = {
  clientName: string
  event: HookEvent
  conversation: Conversation
  /** The words after `beckon hook CLIENT`. */
  flags: string[]
  interrupted: AbortSignal
  /** Gives the client a decision. Call it once at most. */
  output(decision: object): Promise<void>
  /** For a client that takes a message only as exit code 2 with stderr. Only a hook's own process has it. */
  fail?(message: string): Promise<void>
}

/** All that is particular to one client. It reads the client's events, and answers them with steering.ts. */
export type Adapter = {
  /** Gives undefined for an event that is not this client's. */
  read(fields: Record<string, unknown>): HookEvent | undefined
  /** The names by which the shim can find this event's conversation. `linksOfCall` in mcp/hooked.ts has its half. */
  links(hook: Hook): string[]
  /** The event that comes before each tool, and the output that denies that one tool and lets the turn go on. */
  beforeTool: { event: string; denial(reason: string): object }
  serve(hook: Hook): Promise<void>
  /** Runs in the shim for as long as it serves the conversation, for a client that is steered by other means than hooks. */
  attend?(conversation: Conversation, session: string, signal: AbortSignal): Promise<void>
}

/** The shape that Claude Code, Codex and Gemini CLI share. A schema library would cost more than all the rest of a hook. */
export function readEvent(fields: Record<string, unknown>): HookEvent | undefined {
  const name = textOf(fields.hook_event_name)
  const session = textOf(fields.session_id)
  if (!name || !session) return undefined
  return {
    name,
    session,
    directory: textOf(fields.cwd),
    agent: textOf(fields.agent_id),
    transcript: textOf(fields.transcript_path),
    tool: textOf(fields.tool_name),
    toolUseId: textOf(fields.tool_use_id),
    input: fields.tool_input,
    suggestions: fields.permission_suggestions,
    fields,
  }
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined
}

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

/** The outputs that those clients share. This one gives the model a text. */
export const withContext = (hookEventName: string, additionalContext: string): object => ({
  hookSpecificOutput: { hookEventName, additionalContext },
})

export const toolDenial = (permissionDecisionReason: string): object => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason },
})
