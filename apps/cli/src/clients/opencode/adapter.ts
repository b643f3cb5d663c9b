// The events are those that plugin.ts sends, and each output is an action for it to perform.
import { outcomeMarks } from '@beckon/tools/definitions'
import { processLink } from '../../conversation/links.ts'
import { type Adapter, type Hook, readEvent, textOf } from '../../hook/event.ts'
import * as steering from '../../hook/steering.ts'
import { longestWaitSeconds } from '../client.ts'
import type { Action } from './hook-process.ts'

/** A retry is reported as a stall once it is this far off, or this many attempts have failed. */
const briefRetry = { ms: 15_000, attempts: 3 }
/** opencode waits longer only if the provider has said when its limit resets. */
const longestBackoffMs = 60_000
const withZone = { weekday: 'short', hour: 'numeric', minute: '2-digit', timeZoneName: 'short' } as const

const request = (hook: Hook, given: Action): Promise<void> => hook.output(given)
const noteFor = (hook: Hook, startsTurn: boolean) => (text: string) => request(hook, { type: 'note', text, startsTurn })

export const opencodeAdapter: Adapter = {
  read(fields) {
    const event = readEvent(fields)
    return event && { ...event, tool: event.tool?.replace(/^beckon_/, 'beckon ') }
  },
  // One shim serves all its sessions, so it is told whose call comes next.
  links: ({ event }) =>
    event.name === 'tool.execute.before' && event.tool?.startsWith('beckon ') ? [processLink(process.ppid)] : [],
  beforeTool: { event: 'tool.execute.before', denial: (reason): Action => ({ type: 'deny', reason }) },

  serveStream: async () => (await import('./stream.ts')).serveStream(opencodeAdapter),

  async serve(hook) {
    const { name, fields, agent, tool } = hook.event
    switch (name) {
      case 'chat.message':
        if (!agent) await steering.turnStarted(hook, typeof fields.prompt === 'string' ? fields.prompt : undefined)
        return
      case 'tool.execute.before':
        return tool ? beforeTool(hook) : undefined
      case 'tool.execute.after':
        if (await steering.afterStep(hook, noteFor(hook, false))) await request(hook, { type: 'abort' })
        return
      case 'tool.failed':
        return steering.toolFailed(hook, textOf(fields.output) ?? '')
      case 'text.ended':
        return steering.spoke(hook, [{ text: textOf(fields.text) ?? '', at: Number(fields.at) }])
      case 'permission.asked':
      case 'question.asked':
        return ask({ ...asPrompt(hook), isBesideDialog: true })
      case 'prompt.closed':
        return void hook.conversation.store.apply({ type: 'stepEnded', agent: asPrompt(hook).event.agent })
      case 'session.retry':
        return retrying(hook)
      case 'session.idle':
        return agent ? undefined : turnEnded(hook)
    }
  },
}

async function retrying(hook: Hook): Promise<void> {
  const { attempt, next, message } = Object(hook.event.fields.status)
  if (attempt < briefRetry.attempts && next < Date.now() + briefRetry.ms) return
  const isLimit = next > Date.now() + longestBackoffMs
  const plan = isLimit ? `tries again on ${new Date(next).toLocaleString('en', withZone)}` : 'keeps trying'
  await steering.stuck(hook, 'error', `${textOf(message) ?? 'The request failed'} (opencode ${plan})`)
  if (isLimit) hook.conversation.store.apply({ type: 'resetKnown', resetsAt: next })
}

async function beforeTool(hook: Hook): Promise<void> {
  const isPaused = hook.conversation.store.read().brake === 'pause'
  if (isPaused) void request(hook, { type: 'toast', text: steering.words.paused }).catch(() => {})
  const reason = await steering.beforeTool(hook, longestWaitSeconds)
  if (!reason || hook.interrupted.aborted) return
  // An abort ends the main agent's turn, also from a subagent's tool.
  const { brake } = hook.conversation.store.read()
  if (hook.event.agent) steering.halted({ ...hook, event: { ...hook.event, agent: undefined } }, brake === 'pause')
  await request(hook, { type: 'abort', reason })
  await request(hook, { type: 'toast', text: reason })
}

/** Tools run side by side, and the end of one closes its agent's prompts. So each prompt is given an agent of its own. */
function asPrompt(hook: Hook): Hook {
  return { ...hook, event: { ...hook.event, agent: `prompt ${Object(hook.event.fields.request).id}` } }
}

async function ask(hook: Hook): Promise<void> {
  const { answerPermission, answerQuestions, permissionOf } = await import('./prompts.ts')
  const { name, fields, directory = '' } = hook.event
  if (name === 'question.asked') {
    const question = textOf(Object(fields.request).questions?.[0]?.question)
    if (question) await steering.prompted(hook, answerQuestions, question)
    return
  }
  const permission = permissionOf(hook)
  if (permission)
    await steering.prompted(
      hook,
      answerPermission,
      await steering.stepLine(permission.tool, permission.input, directory),
    )
}

async function turnEnded(hook: Hook): Promise<void> {
  const { words, error, answer, aborted } = hook.event.fields
  const { name, data } = Object(error)
  const { phase } = hook.conversation.store.read()
  if (phase === 'idle' || phase === 'ended') return
  const wasFinished = [outcomeMarks.finish, outcomeMarks.decline].some((mark) => textOf(answer)?.includes(mark))
  if (aborted || name === 'MessageAbortedError' || (wasFinished && !error)) return steering.halted(hook)
  if (error) return steering.stuck(hook, 'error', textOf(data?.message) ?? textOf(name) ?? '')
  const end = { lastWords: textOf(words) }
  await steering
    .turnEnding(hook, end, noteFor(hook, true))
    .catch(() => steering.turnEnding(hook, { ...end, isLast: true }, async () => {}))
}
