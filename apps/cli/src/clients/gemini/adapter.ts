import { spawnSync } from 'node:child_process'
import type { Conversation, State } from '../../conversation/index.ts'
import { processLink } from '../../conversation/links.ts'
import { type Adapter, type Hook, type HookEvent, listOf, readEvent, textOf, withContext } from '../../hook/event.ts'
import { isInteractive, setWakeable, waitForNextTask } from '../../hook/next-task.ts'
import * as steering from '../../hook/steering.ts'
import { longestWaitSeconds } from '../client.ts'
import { type Ending, latestEnding, latestWords } from './chat-log.ts'
import { noticeYes } from './prompt.ts'

/** Its events do not say whose they are, so every tool counts as a subagent's while this one runs. */
const subagentTool = 'invoke_agent'

const endingOf = ({ turn }: State): Ending | undefined => latestEnding(turn.transcript, turn.mark)

export const geminiAdapter: Adapter = {
  read(fields) {
    const event = readEvent(fields)
    return event && { ...event, tool: event.tool?.replace(/^mcp_([^_]+)_/, '$1 ') }
  },
  links,
  beforeTool: { event: 'BeforeTool', denial: (reason) => ({ decision: 'deny', reason }) },
  lastEvents: ['AfterAgent'],

  async serve(hook) {
    const { name, fields } = hook.event
    if (name === 'SessionStart' || name === 'BeforeAgent') setWakeable(hook, false)
    switch (name) {
      case 'SessionStart':
        return steering.opened(hook)
      case 'BeforeAgent': {
        const prompt = textOf(fields.prompt) ?? ''
        const systemMessage = await steering.turnStarted(hook, steering.isNote(prompt) ? undefined : prompt)
        return systemMessage ? hook.output({ systemMessage }) : undefined
      }
      case 'BeforeTool':
        return beforeTool(hook)
      case 'AfterTool':
        return afterTool(hook)
      case 'Notification': {
        if (fields.notification_type !== 'ToolPermission') return
        const { title, command } = Object(fields.details)
        const words = [textOf(title) ?? textOf(fields.message), textOf(command)?.split('\n')[0]]
        return steering.stuck(hook, 'terminal', words.filter(Boolean).join(': '))
      }
      case 'AfterAgent':
        return afterAgent(hook)
      case 'SessionEnd': {
        // Without a terminal, an API error shows only as an exit in mid-turn.
        const cancelled = endingOf(hook.conversation.store.read())?.kind === 'cancelled'
        return steering.closed(hook, cancelled || fields.reason !== 'exit', await steering.isQuitAtTerminal(hook))
      }
    }
  },

  async attend(conversation, _session, signal) {
    await Promise.all([noticeCancels(conversation, signal), noticeYes(conversation, signal)])
  },
}

/** On Windows a hook's parent is a PowerShell. Asking for that one's parent is slow, so it is done once in each turn. */
function links({ event, conversation: { environment } }: Hook): string[] {
  if (environment.platform !== 'win32') return [processLink(process.ppid)]
  if (!['SessionStart', 'BeforeAgent'].includes(event.name)) return []
  const query = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${process.ppid}').ParentProcessId`
  const options = { env: environment.variables, encoding: 'utf8', timeout: 10_000, windowsHide: true } as const
  const client = Number(spawnSync('powershell.exe', ['-NoProfile', '-Command', query], options).stdout)
  return client ? [processLink(client)] : []
}

function asAgent(hook: Hook): Hook {
  const agent = hook.conversation.store.read().turn.subagents ? 'subagent' : undefined
  return { ...hook, event: { ...hook.event, agent } }
}

async function beforeTool(hook: Hook): Promise<void> {
  if (!hook.event.tool) return
  const { turn, sendsWords } = hook.conversation.store.read()
  if (sendsWords) await steering.spoke(hook, latestWords(turn.transcript, turn.mark))
  const stopReason = await steering.beforeTool(asAgent(hook), longestWaitSeconds)
  if (stopReason) return hook.output({ continue: false, stopReason })
  if (hook.event.tool === subagentTool) hook.conversation.store.apply({ type: 'subagents', change: 1 })
}

async function afterTool(hook: Hook): Promise<void> {
  if (!hook.event.tool) return
  if (hook.event.tool === subagentTool) hook.conversation.store.apply({ type: 'subagents', change: -1 })
  const failure = failureOf(hook.event)
  if (failure !== undefined) await steering.toolFailed(hook, failure)
  const stopReason = await steering.afterStep(asAgent(hook), (text) => hook.output(withContext('AfterTool', text)))
  if (stopReason) await hook.output({ continue: false, stopReason })
}

/** The output of a tool that failed. A command's failure shows only in a line that Gemini adds to its output. */
export function failureOf({ tool, fields }: Pick<HookEvent, 'tool' | 'fields'>): string | undefined {
  const { error, llmContent, returnDisplay } = Object(fields.tool_response)
  if (error) return textOf(error.message) ?? ''
  if (tool !== 'run_shell_command') return undefined
  // In a terminal, the output is rows of coloured pieces.
  const rows = listOf(returnDisplay).map((row) =>
    listOf(row)
      .map((piece) => Object(piece).text)
      .join('')
      .trimEnd(),
  )
  const output = textOf(returnDisplay) ?? rows.join('\n')
  const ending =
    /\n(Exit Code: -?[1-9]\d*)(\nSignal: .*)?(\nBackground PIDs: .*)?\nProcess Group PGID: \d+(\n<\/untrusted_context>)?$/
  const exit = ending.exec(String(llmContent).slice(-1000))?.[1]
  // A command that succeeded may have printed that line itself.
  return exit && !output.slice(-1000).includes(exit) ? output : undefined
}

/** Nothing can start a turn once this hook has returned. So it waits for the next task of a person who is away. */
async function afterAgent(hook: Hook): Promise<void> {
  const { conversation, event } = hook
  const { store } = conversation
  let goesOn = false
  function goOn(reason: string): Promise<void> {
    goesOn = true
    // The model gets the reason as the user's own message.
    return hook.output({ decision: 'deny', reason })
  }

  const ending = endingOf(store.read())
  if (ending?.kind === 'cancelled') return steering.halted(hook)
  if (ending?.kind === 'error') await steering.stuck(hook, 'error', ending.text)
  else await steering.turnEnding(hook, { lastWords: ending?.text ?? textOf(event.fields.prompt_response) }, goOn)
  if (goesOn || !steering.isListening(store.read()) || !(await isInteractive(process.ppid))) return
  // Esc gives the terminal its prompt back and leaves this hook running.
  const isAbandoned = (state: State): boolean => endingOf(state)?.kind === 'cancelled'
  await waitForNextTask(hook, { clientPid: process.ppid, goOn, isAbandoned })
}

/** After Esc, or a "No" at a prompt, the run would seem to be at work or waiting until the next turn. */
async function noticeCancels({ store }: Conversation, signal: AbortSignal): Promise<void> {
  const isCancelled = (state: State): boolean =>
    (state.phase === 'working' || state.stall?.kind === 'terminal') && endingOf(state)?.kind === 'cancelled'
  for (;;) {
    await store.until(isCancelled, signal)
    store.apply({ type: 'turnEnded' })
  }
}
