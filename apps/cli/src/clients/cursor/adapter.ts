import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { quickly } from '@beckon/client'
import type { Environment } from '../../connection/index.ts'
import { hasShim } from '../../conversation/index.ts'
import { argumentsLink } from '../../conversation/links.ts'
import { type Adapter, type Hook, listOf, parseField, textOf } from '../../hook/event.ts'
import { isInteractive, setWakeable, waitForNextTask } from '../../hook/next-task.ts'
import { isSecondHook } from '../../hook/scopes.ts'
import * as steering from '../../hook/steering.ts'
import { entryName, longestWaitSeconds } from '../client.ts'

/** The editor's own process. Its terminals do not pass this on. */
const pidVariable = 'VSCODE_PID'

const usersHooksFile = ({ home }: Environment): string => join(home, '.cursor/hooks.json')

export const cursorAdapter: Adapter = {
  read(fields, started) {
    const name = textOf(fields.hook_event_name)
    const session = textOf(fields.conversation_id)
    if (!name || !session) return undefined
    if (started && isSecondHook('cursor', started.flags, usersHooksFile(started.environment))) return undefined
    return {
      name,
      session,
      // On Windows it writes `/c:/…`.
      directory: textOf(listOf(fields.workspace_roots)[0])?.replace(/^\/(?=[a-z]:)/i, ''),
      agent: undefined,
      agentName: undefined,
      transcript: textOf(fields.transcript_path),
      tool: textOf(fields.tool_name),
      toolUseId: undefined,
      input: parseField(fields.tool_input),
      fields,
    }
  },

  links: (hook) => (isOurCall(hook) ? [argumentsLink(Object(hook.event.input))] : []),
  lastEvents: ['stop'],
  pidVariable,

  async serve(hook) {
    const { store } = hook.conversation
    const { name, fields } = hook.event
    switch (name) {
      case 'beforeSubmitPrompt': {
        const prompt = textOf(fields.prompt) ?? ''
        return begin(hook, steering.isNote(prompt) ? undefined : prompt)
      }
      case 'beforeMCPExecution':
        if (store.read().phase !== 'working') await begin(hook)
        // It prints nothing, since "allow" could stand in for the user's approval.
        return isOurCall(hook) ? holdUntilNews(hook) : undefined
      case 'afterAgentResponse':
        return void store.apply({ type: 'said', words: await steering.masked(textOf(fields.text) ?? '') })
      case 'stop':
        return stop(hook)
      case 'sessionEnd':
        return store.read().phase === 'ended' ? undefined : steering.closed(hook, fields.reason !== 'error')
    }
  },
}

/** Not every version names the server, and some put it before the tool's name. */
function isOurCall({ event: { tool = '', fields } }: Hook): boolean {
  return (
    /(interactive_feedback|notify_user)$/.test(tool) && String(fields.mcp_server_name ?? entryName).endsWith(entryName)
  )
}

async function begin(hook: Hook, prompt?: string): Promise<void> {
  if (hook.conversation.store.read().phase === 'ended') await steering.opened(hook)
  setWakeable(hook, false)
  await steering.turnStarted(hook, prompt)
}

/**
 * Cursor cuts a call off after a minute, but starts it only when this hook has ended. So the hook does the waiting for a
 * call that resumes a question. It takes nothing from the call, which checks in as usual if the hook is cut off.
 */
async function holdUntilNews({ conversation, event, interrupted }: Hook): Promise<void> {
  const { client, link, store } = conversation
  const { message, resume } = Object(event.input)
  // A call with a message may be a new question.
  if (textOf(message) || !textOf(resume)) return
  const id = (await import('@beckon/tools/open-question')).readHandle(resume)
  if (!id) return

  const { checkInSeconds } = await client.call('GET /agent', {}, quickly)
  const call = { id: randomUUID(), waitSeconds: Math.min(longestWaitSeconds, checkInSeconds ?? Infinity) }
  conversation.introduce()
  const body = { run: await conversation.describe(), call }
  const question = await client.call('POST /questions/:id/calls', { params: { id }, body }, quickly)

  const over = new AbortController()
  const end = (): void => over.abort()
  const signal = AbortSignal.any([interrupted, over.signal])
  // The person may stop the turn in the editor, which need not end this process.
  store.until(({ phase }) => phase !== 'working', signal).then(end, end)
  const stepDown = conversation.keep({ lasting: false })
  try {
    const at = client.clock.now() + call.waitSeconds * 1000
    const { notes } = await link.wait(question, { at, signal, takesNotes: true })
    for (const note of notes) link.release(note)
  } finally {
    link.queue({
      callEnded: { id, callId: call.id, reason: store.read().phase === 'working' ? 'check_in' : 'cancelled' },
    })
    end()
    await stepDown()
  }
}

async function stop(hook: Hook): Promise<void> {
  const { store, environment } = hook.conversation
  const { status } = hook.event.fields
  let goesOn = false
  function goOn(followup_message: string): Promise<void> {
    goesOn = true
    return hook.output({ followup_message })
  }

  if (status === 'aborted') steering.halted(hook)
  else if (status === 'error') await steering.stuck(hook, 'error', 'Cursor ended the turn with an error.')
  else await steering.turnEnding(hook, { lastWords: undefined }, goOn)
  if (goesOn) return

  const editorPid = Number(environment.variables[pidVariable])
  const mayWait = status === 'completed' && steering.isListening(store.read())
  if (mayWait && (editorPid || (await isInteractive(process.ppid)))) {
    await waitForNextTask(hook, { clientPid: editorPid || process.ppid, goOn })
  }
  if (goesOn) return begin(hook)
  // An editor holds many old chats, and keeping them live would take a process for each.
  if (!hasShim(store.read())) await steering.closed(hook, status !== 'error')
}
