import { type Adapter, type Hook, readEvent, textOf, toolDenial, withContext } from '../../hook/event.ts'
import * as steering from '../../hook/steering.ts'
import { longestWaitSeconds } from '../client.ts'
import { answerInHook } from './approvals.ts'
import { followPrompts, keepLoaded } from './follow.ts'
import { endWithPlan, proposedPlan } from './plan.ts'
import { answerInPlaceOfTool, answerLater } from './questions.ts'
import { noticeQuit } from './quit.ts'
import { followTranscript, noticeResets } from './story.ts'
import { checkTrust, followTrust } from './trust.ts'
import { interrupt, isOurPrompt, wakeWhenWanted } from './turns.ts'

export const codexAdapter: Adapter = {
  read(fields) {
    const event = readEvent(fields)
    // The events of a request to the model name no agent, but a subagent's have a thread of their own.
    const thread = textOf(fields.thread_id)
    return event && thread && thread !== event.session ? { ...event, agent: event.agent ?? thread } : event
  },

  // Its hooks and servers are children of one daemon, so a process says nothing of the conversation.
  links: ({ event }) => [`session ${event.session}`],

  beforeTool: { event: 'PreToolUse', denial: toolDenial },
  lastEvents: ['Stop', 'PostModelRequest'],
  brakesInShim: true,

  async attend(conversation, session, signal) {
    await Promise.all(
      [wakeWhenWanted, followPrompts, keepLoaded, followTrust, noticeResets, noticeQuit].map((work) =>
        work(conversation, session, signal),
      ),
    )
  },

  async serve(hook) {
    const { name, fields, agent } = hook.event
    const { store } = hook.conversation
    if (['PreToolUse', 'PostToolUse', 'Stop'].includes(name) || fields.status === 'failed') await followTranscript(hook)
    switch (name) {
      case 'SessionStart':
        return fields.source === 'compact' ? undefined : steering.opened(hook)
      case 'UserPromptSubmit':
        return agent ? undefined : turnStarted(hook)
      case 'PreModelRequest':
        return beforeRequest(hook)
      case 'PostModelRequest':
        // A subagent's failure goes to the main agent, if that still works.
        if (agent && store.read().phase === 'working') return
        if (fields.status === 'failed') return steering.stuck(hook, 'error', errorText(fields.error))
        if (fields.status === 'completed' && store.read().stall?.kind === 'error') store.apply({ type: 'stepEnded' })
        return
      case 'PreToolUse':
        return beforeTool(hook)
      case 'PostToolUse': {
        const addContext = (text: string): Promise<void> => hook.output(withContext(name, text))
        const stopReason = await steering.afterStep(hook, addContext)
        return stopReason ? addContext(withOrderToEnd(stopReason)) : undefined
      }
      case 'PermissionRequest':
        return answerInHook(hook)
      case 'Stop':
        return turnEnding(hook)
      case 'SubagentStop':
        return subagentEnded(hook)
      case 'Interrupt':
        // The person who interrupted it needs no notification.
        return agent || store.read().turn.over ? undefined : steering.halted(hook)
      case 'SessionEnd':
        return agent ? undefined : steering.closed(hook, false, await steering.isQuitAtTerminal(hook))
    }
  },
}

/** No output of a hook ends its turn, so the model is asked to. */
const withOrderToEnd = (reason: string): string => `${reason} Until then, run no more tools, and end your turn.`

const errorText = (error: unknown): string =>
  textOf(error) ?? textOf(Object(error).message) ?? 'The request to the model failed.'

async function turnStarted(hook: Hook): Promise<void> {
  const prompt = textOf(hook.event.fields.prompt) ?? ''
  await checkTrust(hook.conversation, hook.event.session)
  const systemMessage = await steering.turnStarted(hook, isOurPrompt(prompt) ? undefined : prompt)
  if (systemMessage) return hook.output({ systemMessage })
  await hook.conversation.deliverNotes((text) => hook.output(withContext('UserPromptSubmit', text)))
}

/** The default model goes on by itself when a tool is held for half a minute, so a pause holds its requests too. */
async function beforeRequest(hook: Hook): Promise<void> {
  const { conversation, event, interrupted } = hook
  if (event.fields.kind !== 'sampling') return
  const deadline = Date.now() + longestWaitSeconds * 1000
  const { brake } = await conversation.store.until(
    (state) => state.brake !== 'pause' || Date.now() > deadline,
    interrupted,
  )
  if (!brake) return
  steering.halted(hook, brake === 'pause')
  await interrupt(hook)
}

async function beforeTool(hook: Hook): Promise<void> {
  const { tool } = hook.event
  if (!tool) return
  // That tool has a hook in the shim beside this one, since its question outlives a hook's process.
  if (hook.flags.includes('--shim')) return void answerLater(hook).catch(() => {})
  const reason = await steering.beforeTool(hook, longestWaitSeconds)
  // With `continue: false` beside it, Codex would run the tool.
  if (reason) return hook.output(toolDenial(withOrderToEnd(reason)))
  if (tool === 'request_user_input') await answerInPlaceOfTool(hook)
}

async function turnEnding(hook: Hook): Promise<void> {
  const { fields } = hook.event
  const { store } = hook.conversation
  const { prompts } = store.read()
  const plan = await proposedPlan(hook)
  if (plan && !steering.isStopped(hook)) return endWithPlan(hook, plan)
  const end = {
    lastWords: textOf(fields.last_assistant_message),
    delegating: prompts.some(({ agent }) => agent),
  }
  // Keep the last words for the notification that is sent when the last subagent ends.
  if (end.delegating) store.apply({ type: 'said', words: await steering.masked(end.lastWords ?? '') })
  await steering.turnEnding(hook, end, (reason) => hook.output({ decision: 'block', reason }))
}

/** Codex does not wake the main agent when a subagent ends, so the last one to end also ends the turn. */
async function subagentEnded(hook: Hook): Promise<void> {
  const { conversation, event } = hook
  const { phase, prompts } = conversation.store.read()
  if (phase !== 'delegating' || prompts.some(({ agent }) => agent !== event.agent)) return
  const words = await steering.masked(textOf(event.fields.last_assistant_message) ?? '')
  await steering.reportAndCount(hook, { type: 'turnEnded', words })
}
