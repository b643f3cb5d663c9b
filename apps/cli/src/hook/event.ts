import type { Environment } from '../connection/index.ts'
import type { Conversation } from '../conversation/index.ts'

export type HookEvent = {
  name: string
  /** The client's own id for the conversation. */
  session: string
  directory: string | undefined
  /** Set if the event is a subagent's. */
  agent: string | undefined
  /** What the client calls that subagent. */
  agentName: string | undefined
  transcript: string | undefined
  tool: string | undefined
  toolUseId: string | undefined
  input: unknown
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
  /** Set while the client shows its own dialog beside the hook, so that waiting costs the person nothing. */
  isBesideDialog?: boolean
  /** Set if `interrupted` aborts exactly when that dialog closes. */
  hearsClosing?: boolean
  /** For a client that may ignore a decision in silence. It is called in place of the answer's receipt. */
  awaitConfirmation?(answered: { questionId: string; callId: string }, decision: object): void
  /** For a client that takes a message only as exit code 2 with stderr. Only a hook's own process has it. */
  fail?(message: string): Promise<void>
}

/** Reads one client's events, and answers them with steering.ts. Each is in its client's folder under `clients`. */
export type Adapter = {
  /** Gives undefined for an event that is not this client's. `started` is for an event that has a process of its own. */
  read(fields: Record<string, unknown>, started?: { environment: Environment; flags: string[] }): HookEvent | undefined
  /** The names under which to file this event's conversation, so that the shim finds it. See conversation/links.ts. */
  links(hook: Hook): string[]
  /**
   * The event that comes before each tool, and the output that denies that one tool and lets the turn go on.
   * A client without it cannot be paused or stopped.
   */
  beforeTool?: { event: string; denial(reason: string): object }
  /** The events after which the client may exit at once and end its shim, so the hook itself must tell the relay. */
  lastEvents?: string[]
  /** The variable in which the client gives its hooks its process id, if it does. */
  pidVariable?: string
  /** Set if the events that a pause or a stop holds go to the shim alone. */
  brakesInShim?: true
  serve(hook: Hook): Promise<void>
  /** `beckon hook CLIENT --stream`, for a client that sends all its events to one process. */
  serveStream?(): Promise<never>
  /** Runs in the shim for as long as it serves the conversation, for a client that is steered by other means than hooks. */
  attend?(conversation: Conversation, session: string, signal: AbortSignal): Promise<void>
}

/** The shape that Claude Code, Codex and Gemini CLI share. It is read by hand, since loading zod would slow every step. */
export function readEvent(fields: Record<string, unknown>): HookEvent | undefined {
  const name = textOf(fields.hook_event_name)
  const session = textOf(fields.session_id)
  if (!name || !session) return undefined
  return {
    name,
    session,
    directory: textOf(fields.cwd),
    agent: textOf(fields.agent_id),
    agentName: textOf(fields.agent_type),
    transcript: textOf(fields.transcript_path),
    tool: textOf(fields.tool_name),
    toolUseId: textOf(fields.tool_use_id),
    input: fields.tool_input,
    fields,
  }
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined
}

/** For a client that gives a tool's input as JSON inside a string. */
export function parseField(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value
  } catch {
    return value
  }
}

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

/** The output with which those clients give the model a text. */
export const withContext = (hookEventName: string, additionalContext: string): object => ({
  hookSpecificOutput: { hookEventName, additionalContext },
})

export const toolDenial = (permissionDecisionReason: string): object => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason },
})
