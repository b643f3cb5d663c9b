import { randomUUID } from 'node:crypto'
import { pause } from '@beckon/client'
import type { Conversation, State } from '../../conversation/index.ts'
import { linkFile, readLink, sessionLink } from '../../conversation/links.ts'
import { type Adapter, type Hook, parseField, textOf } from '../../hook/event.ts'
import { isInteractive, setWakeable, waitForNextTask } from '../../hook/next-task.ts'
import { isSecondHook } from '../../hook/scopes.ts'
import * as steering from '../../hook/steering.ts'
import { transcriptBytes } from '../../hook/transcript.ts'
import { longestWaitSeconds } from '../client.ts'
import {
  entriesSince,
  hasSubagents,
  isJustAllowed,
  latestOfTurn,
  logFile,
  untilHookIsLogged,
  usersHooksFile,
  wordsSince,
} from './session-log.ts'

const dialogs = ['permission_prompt', 'elicitation_dialog']
/** Each of these meets `permissionRequest` before it runs, whatever has been allowed. No other hook can end a turn. */
const askingTools = ['bash', 'powershell', 'create', 'edit', 'apply_patch']
/** How many times in a row Copilot lets a hook keep a turn going. */
const mostContinuations = 8
const lookAgainMs = 300
const recentBytes = 256 * 1024

const denial = (reason: string): object => ({ permissionDecision: 'deny', permissionDecisionReason: reason })

const subagentLink = (id: string): string => `subagent ${id}`

export const copilotAdapter: Adapter = {
  read(fields, started) {
    const name = started?.flags[0]
    const own = textOf(fields.sessionId)
    // VS Code runs the hooks in the same folder. It gives the time as text, and sets no such variable.
    const isCopilot = typeof fields.timestamp === 'number' && started?.environment.variables.COPILOT_CLI === '1'
    if (!isCopilot || !name || !own) return undefined
    if (isSecondHook('copilot', started.flags, usersHooksFile(started.environment))) return undefined
    const parent = textOf(fields.parentAgentId)
    // The parent may be a subagent too.
    const session = parent ? (readLink(linkFile(subagentLink(parent)))?.session ?? parent) : own
    const tool = textOf(fields.toolName)
    return {
      name,
      session,
      directory: textOf(fields.cwd),
      agent: parent && textOf(fields.agentId),
      agentName: textOf(fields.agentType),
      transcript: logFile(started.environment, session),
      tool: tool?.replace(/^beckon-/, 'beckon '),
      toolUseId: undefined,
      input: parseField(fields.toolArgs),
      fields,
    }
  },

  links: (hook) => [
    sessionLink(clientPid(hook), hook.event.session),
    ...(hook.event.agent ? [subagentLink(hook.event.agent)] : []),
  ],
  beforeTool: { event: 'preToolUse', denial },
  lastEvents: ['agentStop'],
  attend: followLog,

  async serve(hook) {
    const { conversation, event } = hook
    const { name, fields, agent } = event
    switch (name) {
      case 'userPromptSubmitted':
        return agent ? undefined : prompted(hook)
      case 'preToolUse':
        return beforeTool(hook)
      case 'permissionRequest':
        // It hides the dialog, and also fires for calls that would not ask. So it decides nothing but a stop.
        if (!steering.isStopped(hook)) return
        steering.halted(hook)
        return hook.output({ behavior: 'deny', message: steering.words.stopped, interrupt: true })
      case 'postToolUse':
      case 'postToolUseFailure':
        return afterTool(hook)
      case 'notification':
        if (dialogs.includes(String(fields.notification_type))) return dialogShown(hook)
        // Work in the background has ended, and a hook that waits for a note would keep that from the model.
        return void conversation.store.apply({ type: 'wakeHookStarted', id: randomUUID() })
      case 'agentStop':
        return agent ? undefined : agentStop(hook)
      case 'sessionEnd':
        // With `-p` it exits before the shim has read of an error. Before the first prompt it has no log to wait for.
        if (isUnderWay(conversation.store.read())) await untilHookIsLogged(event)
        await reportFromLog(conversation)
        return steering.closed(hook, fields.reason !== 'error', fields.reason === 'user_exit')
    }
  },
}

/** PowerShell stays between the client and its hook. */
function clientPid({ conversation: { environment } }: Hook): number {
  return environment.platform === 'win32' ? Number(environment.variables.COPILOT_LOADER_PID) : process.ppid
}

/** A line that the terminal shows while the hook runs. It is no decision. */
const show = (hook: Hook, message: string): Promise<void> => hook.output({ type: 'progress', message, temporary: true })

async function prompted(hook: Hook): Promise<void> {
  const prompt = textOf(hook.event.fields.prompt) ?? ''
  const isAutomatic = steering.isNote(prompt) || prompt.trimStart().startsWith('<system_notification>')
  if (hook.conversation.store.read().phase === 'ended') await steering.opened(hook)
  setWakeable(hook, false)
  await steering.turnStarted(hook, isAutomatic ? undefined : prompt)
}

/** What is not in the log yet is sent at the next tool, or at the turn's end. */
async function sendWords(hook: Hook): Promise<void> {
  const { turn, sendsWords } = hook.conversation.store.read()
  if (sendsWords) await steering.spoke(hook, wordsSince(hook.event.transcript, turn.mark))
}

async function beforeTool(hook: Hook): Promise<void> {
  const { tool } = hook.event
  if (!tool) return
  await sendWords(hook)
  if (hook.conversation.store.read().brake === 'pause') await show(hook, steering.words.paused)
  const reason = await steering.beforeTool(hook, longestWaitSeconds)
  const endsTurnNext = steering.isStopped(hook) && askingTools.includes(tool)
  if (reason && !endsTurnNext) await hook.output(denial(reason))
}

async function afterTool(hook: Hook): Promise<void> {
  const { name, fields } = hook.event
  // A command that fails counts as a success, and only its last line says otherwise.
  const [, output] =
    /^(.*)<[^<]* with exit code (?!0>)-?\d+>\s*$/s.exec(Object(fields.toolResult).textResultForLlm) ?? []
  if (name === 'postToolUseFailure') await steering.toolFailed(hook, textOf(fields.error) ?? '')
  else if (output !== undefined) await steering.toolFailed(hook, output)
  const addContext = (additionalContext: string): Promise<void> => hook.output({ additionalContext })
  const stopReason = await steering.afterStep(hook, addContext)
  if (stopReason) await addContext(stopReason)
}

/** This hook runs beside the dialog, which may have been answered by now. */
async function dialogShown(hook: Hook): Promise<void> {
  await untilHookIsLogged(hook.event)
  const { turn } = hook.conversation.store.read()
  const entries = entriesSince(hook.event.transcript, turn.mark, recentBytes)
  // For its own question, the event says only "Information requested".
  const tool = entries.findLast(({ type }) => type === 'tool.execution_start')?.data
  const question = tool?.toolName === 'ask_user' ? Object(tool.arguments) : {}
  const words = [question.message, question.question, hook.event.fields.message].map(textOf).find(Boolean)
  await steering.stuck(hook, 'terminal', words ?? '')
}

async function agentStop(hook: Hook): Promise<void> {
  const { store } = hook.conversation
  const { transcript, fields } = hook.event
  // A stop has ended the turn already.
  if (store.read().turn.over) return
  let goesOn = false
  function goOn(reason: string): Promise<void> {
    goesOn = true
    // The model gets the reason as the user's own message.
    return hook.output({ decision: 'block', reason })
  }

  await untilHookIsLogged(hook.event)
  await sendWords(hook)
  const entries = entriesSince(transcript, store.read().turn.mark)
  const latest = latestOfTurn(entries)
  const end = {
    lastWords: latest?.type === 'assistant.message' ? textOf(latest.data.content) : undefined,
    delegating: hasSubagents(entries),
    isLast: fields.stop_hook_active === true && notesInARow(transcript) >= mostContinuations,
  }
  await steering.turnEnding(hook, end, goOn)
  if (goesOn || end.delegating || end.isLast || !steering.isListening(store.read())) return
  if (!(await isInteractive(clientPid(hook)))) return
  const announce = (): Promise<void> => show(hook, 'Beckon waits for a note while you are away. Any key ends that.')
  await waitForNextTask(hook, { clientPid: clientPid(hook), goOn, announce })
}

function notesInARow(log: string | undefined): number {
  const prompts = entriesSince(log, 0).filter(({ type, agentId }) => type === 'user.message' && !agentId)
  return prompts.length - 1 - prompts.findLastIndex(({ data }) => !steering.isNote(String(data.content)))
}

const isUnderWay = ({ phase, stall }: State): boolean => phase === 'working' || stall?.kind === 'terminal'

async function reportFromLog({ store }: Conversation): Promise<void> {
  const { transcript, mark } = store.read().turn
  const entries = entriesSince(transcript, mark, recentBytes)
  const latest = latestOfTurn(entries)
  const message = latest?.type === 'session.error' ? await steering.masked(String(latest.data.message)) : undefined
  const state = store.read()
  if (!isUnderWay(state) || state.turn.mark !== mark) return
  if (message !== undefined) store.apply({ type: 'stuck', kind: 'error', message })
  else if (latest?.type === 'abort') store.apply({ type: 'turnEnded' })
  else if (state.stall && isJustAllowed(entries)) store.apply({ type: 'stepEnded', agent: 'dialog' })
}

/** Runs in the shim. It reads the log again only if that has grown, or the run has stalled. */
async function followLog(conversation: Conversation, _session: string, signal: AbortSignal): Promise<void> {
  const { store, client } = conversation
  for (let seen = ''; ; await pause(client.clock, lookAgainMs, signal)) {
    const { turn, stall } = await store.until(isUnderWay, signal)
    const now = `${await transcriptBytes(turn.transcript)} ${stall?.id}`
    if (now !== seen) await reportFromLog(conversation)
    seen = now
  }
}
