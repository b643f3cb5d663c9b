// The plugin that opencode loads, built as a file of its own. It passes events on and performs actions, and decides nothing.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Action } from './hook-process.ts'
import { type Entry, type HookProcess, launchedUser, openHookProcess } from './hook-process.ts'

type Part = {
  type: string
  text?: string
  synthetic?: boolean
  metadata?: { beckon?: true }
  time?: { start: number; end?: number }
}
type ToolPart = {
  callID?: string
  state?: {
    status: string
    error?: string
    output?: string
    metadata?: { exit?: number | null; interrupted?: boolean }
  }
}
type Call = { sessionID: string; tool: string; callID: string }
type Message = { sessionID: string; agent: string; model: { variant?: string }; system?: string }

/** The fields that we read, of all its events. */
type Properties = {
  sessionID?: string
  id?: string
  requestID?: string
  status?: { type: string }
  error?: unknown
  part?: Part & ToolPart & { sessionID: string }
  info?: { sessionID?: string; error?: unknown }
  tool?: { callID: string }
}

type Reply = Promise<{ data?: { parentID?: string } }>
type Method = (request: { path?: { id: string }; url?: string; body?: object; throwOnError: true }) => Reply

/** The parts of opencode's SDK client that we use. */
type Client = {
  session: Record<'get' | 'abort' | 'prompt' | 'promptAsync', Method>
  tui: { showToast: Method }
  _client: { post: Method }
}

type Session = {
  /** The session that the person sees. It differs for a subagent. */
  root: Promise<string>
  busy?: boolean
  /** A note must go to the same agent and model, or it would take a session out of its plan mode. */
  messageSettings?: Pick<Message, 'agent' | 'model' | 'system'> & { variant?: string }
  /** A message whose turn has not begun. Its prompt is absent unless the person wrote it. */
  next?: { prompt?: string }
  turn: { words?: string; error?: unknown; answer?: string; aborted?: boolean }
  inputs: Map<string, unknown>
  /** The tools and prompts that opencode waits for, by their ids. */
  open: Map<string, AbortController>
}

/** `opencode run` and its automatic approvals answer a prompt at once, and the phone need not hear of those. */
const graceMs = 300

export default async function beckon({ client, directory }: { client: Client; directory: string }): Promise<object> {
  const sessions = new Map<string, Session>()
  const dialogs = new Map<unknown, { root: Promise<string>; dismiss(): Reply }>()
  let hookProcess: HookProcess | undefined
  let mayStartTurns = !process.argv.includes('run')

  /**
   * A plugin's client has no method to answer a question, or to deny a permission with a message. We cannot fetch those
   * routes either, since opencode in a terminal listens on no port. So this one call uses the client's private field.
   */
  const replyToPrompt = (url: string, body: object): Reply => client._client.post({ url, body, throwOnError: true })

  function sessionOf(id: string): Session {
    const findRoot = async (): Promise<string> => {
      const { data } = await client.session.get({ path: { id }, throwOnError: true })
      return data?.parentID ? sessionOf(data.parentID).root : id
    }
    const session = sessions.get(id) ?? {
      root: findRoot().catch(() => id),
      turn: {},
      inputs: new Map(),
      open: new Map(),
    }
    sessions.set(id, session)
    return session
  }

  async function send(
    id: string,
    name: string,
    more: object,
    options?: Parameters<HookProcess['send']>[1],
  ): Promise<boolean> {
    const root = await sessionOf(id).root
    const subagent = { agent_id: id, agent_type: sessionOf(id).messageSettings?.agent }
    const fields = { hook_event_name: name, session_id: root, cwd: directory, ...(root !== id && subagent) }
    return (await hookProcess?.send({ ...fields, ...more }, options)) ?? true
  }

  async function abort(id: string): Promise<unknown> {
    // Between two requests to the model, opencode would report no error.
    sessionOf(id).turn.aborted = true
    // An abort alone leaves their dialogs on the screen.
    for (const { root, dismiss } of [...dialogs.values()]) if ((await root) === id) await dismiss().catch(() => {})
    return client.session.abort({ path: { id }, throwOnError: true })
  }

  async function perform(action: Action, id: string): Promise<unknown> {
    if (action.type === 'abort') return abort(id)
    if (action.type === 'toast')
      return client.tui.showToast({
        body: { message: action.text, variant: 'warning', duration: 30_000 },
        throwOnError: true,
      })
    if (action.type !== 'note' || (action.startsTurn && !mayStartTurns)) throw new Error('This cannot be done now.')
    const body = {
      ...sessionOf(id).messageSettings,
      parts: [{ type: 'text', text: action.text, metadata: { beckon: true } }],
    }
    return action.startsTurn
      ? client.session.promptAsync({ path: { id }, body, throwOnError: true })
      : client.session.prompt({ path: { id }, body: { ...body, noReply: true }, throwOnError: true })
  }

  async function whileOpen(id: string, key: string, work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    const { open } = sessionOf(id)
    const closed = new AbortController()
    open.set(key, closed)
    await work(closed.signal).catch(() => {})
    open.delete(key)
  }

  function ask(id: string, name: string, request: Properties): Promise<void> {
    async function answer(action: Action, root: string): Promise<unknown> {
      if (!dialogs.has(request.id)) throw new Error('The terminal answered first.')
      if (action.type === 'answers') {
        return replyToPrompt(`/question/${request.id}/${action.answers ? 'reply' : 'reject'}`, {
          answers: action.answers,
        })
      }
      if (action.type !== 'permission') return perform(action, root)
      await replyToPrompt(`/permission/${request.id}/reply`, { reply: action.reply, message: action.message })
      return action.abort && perform({ type: 'abort' }, root)
    }
    const route = name === 'question.asked' ? `/question/${request.id}/reject` : `/permission/${request.id}/reply`
    dialogs.set(request.id, { root: sessionOf(id).root, dismiss: () => replyToPrompt(route, { reply: 'reject' }) })
    return whileOpen(id, String(request.id), async (signal) => {
      await sleep(graceMs, undefined, { signal })
      const tool_input = sessionOf(id).inputs.get(String(request.tool?.callID))
      await send(id, name, { request, tool_input }, { perform: answer, signal })
    })
  }

  function onStatus(id: string, session: Session, status: Properties['status']): unknown {
    const { busy, next, turn } = session
    session.busy = status?.type !== 'idle'
    if (status?.type === 'retry') return send(id, 'session.retry', { status })
    if (session.busy) {
      // If opencode works on, it has recovered from any error, for example by compacting the conversation.
      session.turn = busy ? { ...turn, error: undefined } : {}
      session.next = undefined
      return next && send(id, 'chat.message', next)
    }
    for (const waited of session.open.values()) waited.abort()
    session.inputs.clear()
    session.turn = {}
    return busy && send(id, 'session.idle', turn)
  }

  function onPart(id: string, session: Session, { type, text, time, callID, state }: Part & ToolPart): unknown {
    if (type === 'text' && time?.end) {
      session.turn.words = text
      return send(id, 'text.ended', { text, at: time.start })
    }
    const { status, error, output, metadata } = state ?? {}
    const hasFailed = status === 'error' ? !metadata?.interrupted : status === 'completed' && metadata?.exit
    return hasFailed && send(id, 'tool.failed', { tool_use_id: callID, output: error ?? output })
  }

  function onEvent(type: string, properties: Properties): unknown {
    const id = properties.sessionID ?? (properties.part ?? properties.info)?.sessionID
    if (!id) return
    if (type === 'session.status') return onStatus(id, sessionOf(id), properties.status)
    const session = sessions.get(id)
    if (!session) return
    switch (type) {
      case 'session.error':
        session.turn.error = properties.error
        return
      case 'message.updated':
        // An abort that comes before the next request to the model shows only here.
        session.turn.error ??= properties.info?.error
        return
      case 'message.part.updated':
        return properties.part && onPart(id, session, properties.part)
      case 'permission.asked':
      case 'question.asked':
        return ask(id, type, properties)
      case 'permission.replied':
      case 'question.replied':
      case 'question.rejected':
        dialogs.delete(properties.requestID)
        session.open.get(String(properties.requestID))?.abort()
        return send(id, 'prompt.closed', { request: { id: properties.requestID } })
      case 'session.deleted':
        return send(id, type, {}).then(() => sessions.delete(id))
    }
  }

  return {
    async config({ mcp }: { mcp?: { beckon?: Entry } }) {
      if (mcp?.beckon?.command && mcp.beckon.enabled !== false) hookProcess ??= openHookProcess(mcp.beckon, perform)
    },

    async event({ event }: { event: { type: string; properties?: Properties } }) {
      await onEvent(event.type, event.properties ?? {})
    },

    async 'chat.message'(_: unknown, { message, parts }: { message: Message; parts: Part[] }) {
      const { sessionID, agent, model, system } = message
      const session = sessionOf(sessionID)
      const written = parts.filter((part) => part.type === 'text' && !part.synthetic && !part.metadata?.beckon)
      const isAutomatic = parts.every((part) => part.synthetic || part.metadata?.beckon)
      const next = isAutomatic ? {} : { prompt: written.map(({ text }) => text).join(' ') }
      session.messageSettings = { agent, model, variant: model?.variant, system }
      if (!session.busy) session.next = next
      else if (!isAutomatic) void send(sessionID, 'chat.message', next)
    },

    async 'tool.execute.before'({ sessionID, tool, callID }: Call, { args }: { args: unknown }) {
      let refusal: string | undefined
      async function refuse(action: Action, root: string): Promise<unknown> {
        if (action.type === 'abort' || action.type === 'deny') refusal = action.reason
        return action.type === 'deny' || perform(action, root)
      }
      sessionOf(sessionID).inputs.set(callID, args)
      await whileOpen(sessionID, callID, async (signal) => {
        const fields = { tool_name: tool, tool_input: args, tool_use_id: callID }
        const serve = (): Promise<boolean> =>
          send(sessionID, 'tool.execute.before', fields, { perform: refuse, signal })
        // Try again if the hook process was killed, since that must not lift a pause.
        if (!(await serve()) && !signal.aborted) await serve()
        if (signal.aborted) refusal ??= 'The turn has ended.'
      })
      if (refusal) throw new Error(refusal)
    },

    async 'tool.execute.after'({ sessionID, tool, callID }: Call, result: unknown) {
      const { inputs, turn } = sessionOf(sessionID)
      inputs.delete(callID)
      turn.answer = tool.endsWith('interactive_feedback') ? JSON.stringify(result) : undefined
      await send(sessionID, 'tool.execute.after', { tool_name: tool })
    },

    /** With its server's password, an agent could answer its own prompts. */
    async 'shell.env'(_: unknown, { env }: { env: Record<string, string> }) {
      if (process.env.OPENCODE_SERVER_USERNAME === launchedUser) env.OPENCODE_SERVER_PASSWORD = ''
    },

    async dispose() {
      mayStartTurns = false
      await Promise.all([...sessions.values()].map(({ root }) => root))
      await hookProcess?.quit()
    },
  }
}
