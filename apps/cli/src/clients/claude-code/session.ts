// Claude Code fires no hook when a dialog is answered at the terminal. It does note that at once, in a file for its process.

import { join } from 'node:path'
import { pause } from '@beckon/client'
import { readRecord } from '@beckon/client/whole-file'
import type { Environment } from '../../connection/index.ts'
import type { Conversation, State, Unconfirmed } from '../../conversation/index.ts'
import { type Hook, textOf } from '../../hook/event.ts'
import { transcriptSince } from '../../hook/transcript.ts'

/** `status` is `waiting` while a dialog shows, and otherwise `busy` or `idle`. `kind` is `bg` after `claude --bg`. */
export type Session = { kind: string; status: string; statusUpdatedAt: number }

export const lookAgainMs = 200
/** Claude Code writes its transcript and that file a moment after its events. */
const lagMs = 3000

export const configFolder = ({ variables, home }: Environment): string =>
  variables.CLAUDE_CONFIG_DIR ?? join(home, '.claude')

/** The variable comes first, since a hook's parent may be a shell. A shim could have inherited another client's. */
export const clientPid = ({ conversation, flags }: Hook): number =>
  flags.includes('--shim') ? process.ppid : Number(conversation.environment.variables.CLAUDE_PID ?? process.ppid)

/** Gives undefined if there is no such file, or it is being written. */
function readSession(environment: Environment, pid: number): Session | undefined {
  const { kind, status, statusUpdatedAt } = readRecord(join(configFolder(environment), 'sessions', `${pid}.json`))
  return textOf(status)
    ? { kind: String(kind), status: String(status), statusUpdatedAt: Number(statusUpdatedAt) }
    : undefined
}

export const sessionOf = (hook: Hook): Session | undefined =>
  readSession(hook.conversation.environment, clientPid(hook))

/** A background session is unattended too, but it has a terminal to attach to, and takes more prompts. */
export function isHeadless(hook: Hook): boolean {
  const { CLAUDE_CODE_SESSION_ATTENDED, CLAUDE_CODE_ENTRYPOINT, CLAUDE_JOB_DIR } =
    hook.conversation.environment.variables
  if (CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk')) return true
  return CLAUDE_CODE_SESSION_ATTENDED === '0' && !CLAUDE_JOB_DIR
}

/** Only its arguments tell a session that a program drives from a single `claude -p`. */
export async function takesMorePrompts(pid: number): Promise<boolean> {
  const { execFileSync } = await import('node:child_process')
  const line = execFileSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8', stdio: 'pipe' })
  return /--input-format[ =]stream-json/.test(line)
}

/** As with `claude -p`, which neither shows a dialog nor has a program that shows one for it. */
export async function isSinglePrompt(hook: Hook): Promise<boolean> {
  const { CLAUDE_CODE_SESSION_ATTENDED, CLAUDE_JOB_DIR } = hook.conversation.environment.variables
  return CLAUDE_CODE_SESSION_ATTENDED !== '1' && !CLAUDE_JOB_DIR && !(await takesMorePrompts(clientPid(hook)))
}

async function isApplied({ effect, at, overAt, transcript, mark }: Unconfirmed, session?: Session): Promise<boolean> {
  const status = session && session.statusUpdatedAt >= at ? session.status : undefined
  if (effect === 'interrupt') return status === 'idle'
  // The transcript gets its record only when the tool has ended, which may take minutes.
  if (effect === 'allow' && (overAt || status === 'busy')) return true
  const record = `"type":"hook_permission_decision","decision":"${effect === 'deny' ? 'deny' : 'allow'}"`
  return (await transcriptSince(transcript, mark)).includes(record)
}

/** Tells the relay of each answer that Claude Code has shown that it took, or has gone on without. */
export async function checkDecisions({ store, environment }: Conversation, pid: number): Promise<void> {
  for (const decision of store.read().unconfirmed) {
    const applied = await isApplied(decision, readSession(environment, pid))
    if (applied || Date.now() > (decision.overAt ?? Infinity) + lagMs)
      store.apply({ type: 'decisionChecked', questionId: decision.questionId, isApplied: applied })
  }
}

/** Runs in the shim, and reports what no hook does: an answer that was taken, and a dialog that was closed. */
export async function followSession(conversation: Conversation, _session: string, signal: AbortSignal): Promise<void> {
  const { store, environment, client } = conversation
  const isAtTerminal = ({ stall }: State): boolean => stall?.kind === 'terminal'
  const isFollowed = (state: State): boolean =>
    state.unconfirmed.length > 0 || state.prompts.length > 0 || isAtTerminal(state)
  for (let hadDialog = false; ; await pause(client.clock, lookAgainMs, signal)) {
    if (!hadDialog) await store.until(isFollowed, signal)
    await checkDecisions(conversation, process.ppid)
    const state = store.read()
    const status = readSession(environment, process.ppid)?.status
    if (!status) continue
    // A No or Esc at a dialog ends the turn, and fires no Stop.
    if (hadDialog && status === 'idle' && !state.turn.over) store.apply({ type: 'turnEnded' })
    else if (hadDialog && status === 'busy' && isAtTerminal(state)) store.apply({ type: 'stepEnded', agent: 'dialog' })
    hadDialog = status === 'waiting'
  }
}
