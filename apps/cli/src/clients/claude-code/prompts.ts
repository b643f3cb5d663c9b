// Claude Code's permissions, questions and other servers' forms, which the terminal and the app may both answer.

import { join } from 'node:path'
import { pause } from '@beckon/client'
import { isRunning } from '@beckon/client/processes'
import { readRecord } from '@beckon/client/whole-file'
import type { Unconfirmed } from '../../conversation/index.ts'
import { askOwner } from '../../hook/ask-owner.ts'
import { answerChoices } from '../../hook/choices.ts'
import { answerElicitation } from '../../hook/elicitation.ts'
import { type Hook, listOf, textOf } from '../../hook/event.ts'
import { permissionOutput, permissionPrompt } from '../../hook/permission.ts'
import * as steering from '../../hook/steering.ts'
import { transcriptBytes } from '../../hook/transcript.ts'
import { whileAway } from '../../hook/while-away.ts'
import { clientPid, configFolder, isHeadless, lookAgainMs, type Session, sessionOf } from './session.ts'

type Answering = (hook: Hook) => Promise<void>

/** A dialog that does not show within this time is held back until the hook has ended. */
const dialogMs = 1000

export async function askPermission(hook: Hook): Promise<void> {
  const { tool, input, fields } = hook.event
  if (!tool) return
  const { questions } = Object(input)

  function answer(held: Hook): Promise<void> {
    // That tool takes the answers as part of its input.
    if (tool === 'AskUserQuestion') {
      return answerChoices(held, listOf(questions), (answers) =>
        permissionOutput({ behavior: 'allow', updatedInput: { ...Object(input), answers } }),
      )
    }
    const request = { tool: String(tool), input, suggestions: fields.permission_suggestions }
    const abilities = { echoesPlan: true, stops: true, autoMode: offersAutoMode(hook) }
    const { prompt, decide } = permissionPrompt(request, abilities)
    return askOwner(held, prompt, (reply) => permissionOutput(decide(reply)))
  }

  const transcript = transcriptOf(hook)
  let given = { at: 0, mark: 0 }
  async function output(decision: object): Promise<void> {
    given = { at: Date.now(), mark: await transcriptBytes(transcript) }
    if (effectOf(decision) === 'interrupt') steering.halted(hook)
    return hook.output(decision)
  }
  const awaitConfirmation: Hook['awaitConfirmation'] = (answered, decided) => {
    const decision = { ...answered, ...given, agent: hook.event.agent, effect: effectOf(decided), transcript }
    hook.conversation.store.apply({ type: 'decided', decision })
  }
  await prompted({ ...hook, output, awaitConfirmation: isHeadless(hook) ? undefined : awaitConfirmation }, answer, {
    refusal: permissionOutput({ behavior: 'deny', message: steering.words.stopped, interrupt: true }),
    label: tool === 'AskUserQuestion' ? textOf(questions?.[0]?.question) : undefined,
  })
}

/** With nobody to show them to, Claude Code refuses its own questions without waiting for a permission's hook. */
export async function askBeforeTool(hook: Hook, refusal: object): Promise<void> {
  const input = Object(hook.event.input)
  const allow = (answers: object): object => ({
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'allow',
      updatedInput: { ...input, answers },
    },
  })
  const answer: Answering = (held) => answerChoices(held, listOf(input.questions), allow)
  await prompted(hook, answer, { refusal, label: textOf(input.questions?.[0]?.question) })
  if (steering.isStopped(hook)) steering.halted(hook)
}

export function askServersForm(hook: Hook): Promise<void> {
  const { mcp_server_name, message, requested_schema: schema } = hook.event.fields
  const asked = { server: textOf(mcp_server_name) ?? 'An MCP server', message: textOf(message), schema }
  const wrap = (result: object): object => ({ hookSpecificOutput: { hookEventName: 'Elicitation', ...result } })
  return prompted(hook, (held) => answerElicitation(held, asked, wrap), {
    refusal: wrap({ action: 'decline' }),
    label: `${asked.server}: ${asked.message ?? ''}`,
  })
}

function effectOf(output: object): Unconfirmed['effect'] {
  const { behavior, interrupt, updatedInput, updatedPermissions } = Object(output).hookSpecificOutput.decision
  if (behavior === 'deny') return interrupt ? 'interrupt' : 'deny'
  return updatedInput || updatedPermissions ? 'amend' : 'allow'
}

const transcriptOf = ({ event: { transcript, agent } }: Hook): string | undefined =>
  transcript && agent ? join(transcript.replace(/\.jsonl$/, ''), 'subagents', `agent-${agent}.jsonl`) : transcript

/** If the run is stopped meanwhile, the client gets `refusal`. Otherwise its dialog would keep the turn open. */
async function prompted(
  hook: Hook,
  answer: Answering,
  { refusal, label }: { refusal: object; label?: string },
): Promise<void> {
  const session = isHeadless(hook) ? undefined : await untilDialog(hook)
  const isBesideDialog = session?.status === 'waiting'
  const mayBeHeldBack = hook.event.agent !== undefined || hook.event.name === 'Elicitation'
  // It was answered before this process had started.
  if (session && !isBesideDialog && !mayBeHeldBack && session.statusUpdatedAt > performance.timeOrigin) return

  const closed = new AbortController()
  function look(): void {
    const hasMovedOn = isBesideDialog && (sessionOf(hook) ?? session).statusUpdatedAt !== session.statusUpdatedAt
    if (hasMovedOn || !isRunning(clientPid(hook))) closed.abort()
  }
  function output(decision: object): Promise<void> {
    look()
    closed.signal.throwIfAborted()
    return hook.output(decision)
  }
  const looking = setInterval(look, lookAgainMs)
  const watched = { ...hook, isBesideDialog, output, interrupted: AbortSignal.any([hook.interrupted, closed.signal]) }
  const hidesDialog = session !== undefined && !isBesideDialog && session.kind !== 'bg'
  const decided = await steering
    .prompted(watched, hidesDialog ? (held) => whileAway(held, answer) : answer, label)
    .finally(() => clearInterval(looking))
  if (!decided && steering.isStopped(hook)) await hook.output(refusal)
}

/** Gives the session once it shows a dialog, or has had time to. */
async function untilDialog(hook: Hook): Promise<Session | undefined> {
  let session = sessionOf(hook)
  for (let waited = 0; session && session.status !== 'waiting' && waited < dialogMs; waited += 50) {
    await pause(hook.conversation.client.clock, 50, hook.interrupted)
    session = sessionOf(hook) ?? session
  }
  return session
}

const managedFolders: Record<string, string> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
}

/** The event does not say, and Claude Code takes that mode from a hook even where its settings forbid it. */
function offersAutoMode({ event: { tool, fields }, conversation: { environment } }: Hook): boolean {
  const { variables, platform } = environment
  const project = join(variables.CLAUDE_PROJECT_DIR ?? environment.directory, '.claude')
  const isForbidden = [
    ...['settings.json', 'remote-settings.json'].map((name) => join(configFolder(environment), name)),
    ...['settings.json', 'settings.local.json'].map((name) => join(project, name)),
    join(managedFolders[platform] ?? '/etc/claude-code', 'managed-settings.json'),
  ]
    .map(readRecord)
    .some((settings) => settings.disableAutoMode || Object(settings.permissions).disableAutoMode)
  // The models that are too old or too small for auto mode have no effort level either.
  const isAvailable = fields.effort !== undefined && !isForbidden
  const isWider = ['default', 'acceptEdits', 'plan'].includes(String(fields.permission_mode))
  const isPlanning = fields.permission_mode === 'plan'
  return isAvailable && isWider && tool === (isPlanning ? 'ExitPlanMode' : 'Bash')
}
