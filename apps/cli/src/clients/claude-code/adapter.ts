import { isRunning } from '../../conversation/index.ts'
import { processLink } from '../../conversation/links.ts'
import { askOwner } from '../../hook/ask-owner.ts'
import { answerChoices } from '../../hook/choices.ts'
import { answerElicitation } from '../../hook/elicitation.ts'
import { type Adapter, type Hook, listOf, readEvent, textOf, toolDenial, withContext } from '../../hook/event.ts'
import { permissionOutput, permissionPrompt } from '../../hook/permission.ts'
import * as steering from '../../hook/steering.ts'

/** Claude Code may give up on a call after half an hour. So a longer pause ends the turn, and Resume starts a new one. */
const holdSeconds = 25 * 60

const terminalPrompts = ['permission_prompt', 'elicitation_dialog', 'elicitation_url_dialog']
/** A dev server may run for ever, so these do not keep a run from being idle. */
const passiveTasks = ['shell', 'monitor']
const finishedTasks = ['completed', 'failed', 'killed']

/** The variable comes first, since our parent may be a shell that Claude Code started. */
const clientPid = ({ conversation }: Hook): number =>
  Number(conversation.environment.variables.CLAUDE_PID ?? process.ppid)

export const claudeCodeAdapter: Adapter = {
  // VS Code and Cursor also run the hooks in Claude Code's settings. Each adds a field that Claude Code never sends.
  read: (fields) => ('timestamp' in fields || 'cursor_version' in fields ? undefined : readEvent(fields)),

  links(hook) {
    const { event } = hook
    const isOurs = event.name === 'PreToolUse' && /__(interactive_feedback|notify_user)$/.test(event.tool ?? '')
    return [processLink(clientPid(hook)), ...(isOurs ? [`call ${event.toolUseId}`] : [])]
  },

  beforeTool: { event: 'PreToolUse', denial: toolDenial },
  lastEvents: ['Stop', 'StopFailure'],

  async serve(hook) {
    const { name, fields } = hook.event
    const addContext = (text: string): Promise<void> => hook.output(withContext(name, text))
    if (hook.flags.includes('--wake')) return wakeWhenWanted(hook)

    switch (name) {
      case 'SessionStart':
        // A compaction may come in the middle of a turn.
        return fields.source === 'compact' ? undefined : steering.opened(hook)
      case 'UserPromptSubmit': {
        const prompt = textOf(fields.prompt) ?? ''
        const automatic = /^\s*(<task-notification>|<system-reminder>|\[SYSTEM NOTIFICATION)/.test(prompt)
        const systemMessage = await steering.turnStarted(hook, automatic ? undefined : prompt)
        return systemMessage ? hook.output({ systemMessage }) : undefined
      }
      case 'PreToolUse':
        return beforeTool(hook)
      case 'PostToolBatch': {
        const stopReason = await steering.afterStep(hook, addContext)
        return stopReason ? hook.output({ continue: false, stopReason }) : undefined
      }
      case 'PermissionRequest':
        return askPermission(hook)
      case 'Elicitation':
        return askServersForm(hook)
      case 'Notification':
        if (fields.notification_type === 'idle_prompt') return steering.fellIdle(hook)
        if (!terminalPrompts.includes(String(fields.notification_type))) return
        return steering.stuck(hook, 'terminal', textOf(fields.message) ?? '')
      case 'Stop': {
        const tasks = Array.isArray(fields.background_tasks) ? fields.background_tasks : []
        const end = {
          lastWords: textOf(fields.last_assistant_message),
          delegating: tasks.some((task) => !passiveTasks.includes(task?.type) && !finishedTasks.includes(task?.status)),
        }
        // A block would do too, but the terminal shows that as a problem.
        return steering.turnEnding(hook, end, addContext)
      }
      case 'StopFailure': {
        const said = [fields.last_assistant_message, fields.error_details].map(textOf).find(Boolean)
        const kind = textOf(fields.error)?.replace(/^unknown$/, '')
        // A subagent's failure goes to the main agent, which works on.
        if (hook.event.agent) return
        return steering.stuck(hook, 'error', [said, kind && `(${kind})`].filter(Boolean).join(' '))
      }
      case 'SessionEnd':
        return steering.closed(hook, fields.reason !== 'other')
    }
  },
}

/** `continue: false` ends the turn, but without the denial the tool would run first. */
const denial = (reason: string): object => ({ continue: false, stopReason: reason, ...toolDenial(reason) })

/** If the run is stopped meanwhile, the client gets `refusal`. Otherwise its dialog would keep the turn open. */
async function promptedUnlessStopped(
  hook: Hook,
  answer: (hook: Hook) => Promise<void>,
  { refusal, label }: { refusal: () => object; label?: string },
): Promise<void> {
  const decided = await steering.prompted(hook, answer, label)
  if (!decided && steering.isStopped(hook)) await hook.output(refusal())
}

async function beforeTool(hook: Hook): Promise<void> {
  if (!hook.event.tool) return
  const reason = await steering.beforeTool(hook, holdSeconds)
  if (reason) return hook.output(denial(reason))
  // That tool has a command hook of its own beside the shim's, and only one of them may ask.
  if (hook.event.tool !== 'AskUserQuestion' || hook.flags.includes('--shim')) return
  function refusal(): object {
    steering.halted(hook)
    return denial(steering.words.stopped)
  }
  const label = textOf(Object(hook.event.input).questions?.[0]?.question)
  await promptedUnlessStopped(hook, answerQuestions, { refusal, label })
}

/** Its `AskUserQuestion` tool takes the answers as part of its input. */
function answerQuestions(hook: Hook): Promise<void> {
  const input: Record<string, unknown> = Object(hook.event.input)
  return answerChoices(hook, listOf(input.questions), (answers) => ({
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'allow',
      updatedInput: { ...input, answers },
    },
  }))
}

async function askPermission(hook: Hook): Promise<void> {
  const { tool, input, fields } = hook.event
  if (!tool || tool === 'AskUserQuestion') return
  const request = { tool, input, suggestions: fields.permission_suggestions }
  function answer(held: Hook): Promise<void> {
    const { prompt, decide } = permissionPrompt(request, { echoesPlan: true, stops: true })
    return askOwner(held, prompt, (reply) => permissionOutput(decide(reply)))
  }
  function output(decision: object): Promise<void> {
    if (Object(decision).hookSpecificOutput?.decision?.interrupt) steering.halted(hook)
    return hook.output(decision)
  }
  const refusal = (): object => permissionOutput({ behavior: 'deny', message: steering.words.stopped, interrupt: true })
  await promptedUnlessStopped({ ...hook, output }, answer, { refusal })
}

function askServersForm(hook: Hook): Promise<void> {
  const { mcp_server_name, message, requested_schema: schema } = hook.event.fields
  const asked = { server: textOf(mcp_server_name) ?? 'An MCP server', message: textOf(message), schema }
  const wrap = (result: object): object => ({ hookSpecificOutput: { hookEventName: 'Elicitation', ...result } })
  return promptedUnlessStopped(hook, (held) => answerElicitation(held, asked, wrap), {
    refusal: () => wrap({ action: 'decline' }),
    label: `${asked.server}: ${asked.message ?? ''}`,
  })
}

/** This hook runs in the background from each prompt on, since a turn that fails or is stopped fires no Stop. */
async function wakeWhenWanted(hook: Hook): Promise<void> {
  const { CLAUDE_CODE_SESSION_ATTENDED, CLAUDE_CODE_ENTRYPOINT } = hook.conversation.environment.variables
  const pid = clientPid(hook)
  // Without a terminal, Claude Code delays its exit by 30 s for this hook. So stay only if it takes more prompts.
  const headless = CLAUDE_CODE_SESSION_ATTENDED === '0' || CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk') === true
  if (headless) {
    if (!(await takesMorePrompts(pid))) return
    await hook.conversation.catchUp()
  }
  const text = await steering.untilWanted(hook, ({ remoteMode }) => !isRunning(pid) || (headless && !remoteMode))
  if (text) await hook.fail?.(text)
}

/** Only its arguments tell a session that a program drives from a single `claude -p`. */
async function takesMorePrompts(pid: number): Promise<boolean> {
  const { execFileSync } = await import('node:child_process')
  const line = execFileSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8', stdio: 'pipe' })
  return /--input-format[ =]stream-json/.test(line)
}
