import { isRunning } from '@beckon/client/processes'
import { processLink } from '../../conversation/links.ts'
import { type Adapter, type Hook, readEvent, textOf, toolDenial, withContext } from '../../hook/event.ts'
import * as steering from '../../hook/steering.ts'
import { askBeforeTool, askPermission, askServersForm } from './prompts.ts'
import { checkDecisions, clientPid, followSession, isHeadless, isSinglePrompt, takesMorePrompts } from './session.ts'
import { noticeRefusedEdits, noticeReset, readWords, stepBegan, stepEnded, takePiece } from './story.ts'

/** Claude Code may give up on a call after half an hour. So a longer pause ends the turn, and Resume starts a new one. */
const holdSeconds = 25 * 60

const terminalPrompts = ['permission_prompt', 'elicitation_dialog', 'elicitation_url_dialog']
/** It announces a dialog that has been showing for 6 s, and the hook may start only once that has been answered. */
const announcedAfterMs = 5000
/** A dev server may run for ever, so these do not keep a run from being idle. */
const passiveTasks = ['shell', 'monitor']
const finishedTasks = ['completed', 'failed', 'killed']

export const claudeCodeAdapter: Adapter = {
  // Devin, Cursor, VS Code and Copilot CLI also run the hooks in its settings, and some would wait days for `--wake`.
  // Only Claude Code names the event's own session in a variable, and only it sends events to the shim.
  read: (fields, started) =>
    !started || started.environment.variables.CLAUDE_CODE_SESSION_ID === fields.session_id
      ? readEvent(fields)
      : undefined,

  links(hook) {
    const { event } = hook
    const isOurs = event.name === 'PreToolUse' && /__(interactive_feedback|notify_user)$/.test(event.tool ?? '')
    return [processLink(clientPid(hook)), ...(isOurs ? [`call ${event.toolUseId}`] : [])]
  },

  beforeTool: { event: 'PreToolUse', denial: toolDenial },
  lastEvents: ['Stop', 'StopFailure'],
  pidVariable: 'CLAUDE_PID',
  brakesInShim: true,

  attend: followSession,

  async serve(hook) {
    const { name, fields } = hook.event
    const addContext = (text: string): Promise<void> => hook.output(withContext(name, text))
    if (hook.flags.includes('--wake')) return wakeWhenWanted(hook)
    await checkDecisions(hook.conversation, clientPid(hook))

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
        stepBegan(hook)
        await readWords(hook)
        return beforeTool(hook)
      case 'MessageDisplay':
        return takePiece(hook)
      case 'PostToolUseFailure':
        return String(fields.is_interrupt) === 'true'
          ? undefined
          : steering.toolFailed(hook, textOf(fields.error) ?? '')
      case 'PostToolBatch': {
        stepEnded(hook)
        // The transcript may not have had the words before the tool.
        await readWords(hook)
        await noticeRefusedEdits(hook)
        const stopReason = await steering.afterStep(hook, addContext)
        await checkDecisions(hook.conversation, clientPid(hook))
        return stopReason ? hook.output({ continue: false, stopReason }) : undefined
      }
      case 'PermissionRequest':
        return askPermission(hook)
      case 'Elicitation':
        return askServersForm(hook)
      case 'Notification':
        if (fields.notification_type === 'idle_prompt') return steering.fellIdle(hook)
        if (!terminalPrompts.includes(String(fields.notification_type))) return
        return steering.stuck(hook, 'terminal', textOf(fields.message) ?? '', announcedAfterMs)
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
        await steering.stuck(hook, 'error', [said, kind && `(${kind})`].filter(Boolean).join(' '))
        return noticeReset(hook)
      }
      case 'SessionEnd':
        return steering.closed(
          hook,
          fields.reason !== 'other',
          ['prompt_input_exit', 'clear'].includes(String(fields.reason)),
        )
    }
  },
}

/** `continue: false` ends the turn, but without the denial the tool would run first. */
const denial = (reason: string): object => ({ continue: false, stopReason: reason, ...toolDenial(reason) })

async function beforeTool(hook: Hook): Promise<void> {
  const reason = hook.event.tool && (await steering.beforeTool(hook, holdSeconds))
  if (reason) return hook.output(denial(reason))
  // That tool has a command hook of its own beside the shim's, and only one of them may ask.
  if (hook.event.tool === 'AskUserQuestion' && !hook.flags.includes('--shim') && (await isSinglePrompt(hook)))
    await askBeforeTool(hook, denial(steering.words.stopped))
}

/** This hook runs in the background from each prompt on, since a turn that fails or is stopped fires no Stop. */
async function wakeWhenWanted(hook: Hook): Promise<void> {
  const pid = clientPid(hook)
  // Without a terminal, Claude Code delays its exit by 30 s for this hook. So stay only if it takes more prompts.
  const headless = isHeadless(hook)
  if (headless) {
    if (!(await takesMorePrompts(pid))) return
    await hook.conversation.catchUp()
  }
  const text = await steering.untilWanted(hook, ({ remoteMode }) => !isRunning(pid) || (headless && !remoteMode))
  if (text) await hook.fail?.(text)
}
