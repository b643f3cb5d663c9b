// The shim hears the prompts that the daemon gives Codex's terminal, and asks them in the app too. The first answer wins.
import { existsSync } from 'node:fs'
import { pause } from '@beckon/client'
import { type Conversation, isReported, type State } from '../../conversation/index.ts'
import { type Hook, listOf, textOf } from '../../hook/event.ts'
import { agentFile } from '../../launcher/files.ts'
import { answerApproval, readApproval } from './approvals.ts'
import { type Daemon, type Fields, type Message, withDaemon, withThread } from './daemon.ts'
import { answerPlan, latestPlan } from './plan.ts'
import { answerForm, answerQuestions } from './questions.ts'
import { isKeeper } from './turns.ts'

const reconnectMs = 1000

export async function followPrompts(conversation: Conversation, session: string, signal: AbortSignal): Promise<void> {
  const { store, environment, client } = conversation
  const isWanted = (state: State): boolean => isKeeper(state) && isReported(state)
  for (;;) {
    await store.until(isWanted, signal)
    await withDaemon(environment, async (daemon) => {
      await follow(daemon, conversation, session)
      await store.until((state) => !isWanted(state), AbortSignal.any([signal, daemon.closed]))
    }).catch(() => {})
    await pause(client.clock, reconnectMs, signal)
  }
}

/** The daemon unloads an idle thread that no client has joined, and a launched one has no terminal to do that. */
export async function keepLoaded(conversation: Conversation, session: string, signal: AbortSignal): Promise<void> {
  const { store, environment, client, runId } = conversation
  const isUnfinished = ({ phase, paused, prompts, questions }: State): boolean =>
    phase !== 'ended' && (phase === 'delegating' || paused || prompts.length + questions.length > 0)
  const isWanted = (state: State): boolean =>
    isKeeper(state) && isUnfinished(state) && existsSync(agentFile(environment, runId))
  for (;;) {
    await store.until(isWanted, signal)
    await withThread(environment, session, async (call) => {
      await call('thread/resume', { excludeTurns: true })
      await store.until((state) => !isWanted(state), signal)
    })
    await pause(client.clock, reconnectMs, signal)
  }
}

/**
 * The daemon tells every client when any thread waits, and gives one that then joins it the requests that are open.
 * A joined thread stays loaded after its terminal has quit, so each is left when its turn ends.
 */
async function follow(daemon: Daemon, conversation: Conversation, session: string): Promise<void> {
  const { store } = conversation
  const requests = new Map<unknown, { threadId: string; closed: AbortController }>()
  let plan: AbortController | undefined

  /** Gives the thread if it is this conversation's, or one of its subagents'. */
  async function readOurs(threadId: string): Promise<Fields | undefined> {
    const thread: Fields = Object((await daemon.call('thread/read', { threadId })).thread)
    return threadId === session || (thread.parentThreadId && thread.sessionId === session) ? thread : undefined
  }

  function hookFor(thread: Fields, closed: AbortSignal, output: Hook['output']): Hook {
    const agent = thread.id === session ? undefined : String(thread.id)
    const event = {
      name: 'prompt',
      session,
      directory: textOf(thread.cwd),
      agent,
      agentName: agent && textOf(Object(thread.source).subAgent?.thread_spawn?.agent_path),
      transcript: undefined,
      tool: undefined,
      toolUseId: undefined,
      input: undefined,
      fields: thread,
    }
    const interrupted = AbortSignal.any([closed, daemon.closed])
    const dialog = { isBesideDialog: true, hearsClosing: true }
    return { clientName: 'codex', event, conversation, flags: [], interrupted, output, ...dialog }
  }

  async function onStatus(threadId: string, { type, activeFlags }: Fields): Promise<void> {
    if (threadId === session) plan?.abort()
    if (type === 'active') {
      const isWaiting = listOf(activeFlags).length > 0 && (await readOurs(threadId))
      if (isWaiting) await daemon.call('thread/resume', { threadId, excludeTurns: true })
      return
    }
    for (const [id, request] of requests) if (request.threadId === threadId) close(id)
    await Promise.all([
      daemon.call('thread/unsubscribe', { threadId }),
      threadId === session && type === 'idle' && offerPlan(),
    ])
  }

  async function offerPlan(): Promise<void> {
    plan = new AbortController()
    const { signal } = plan
    const text = await latestPlan(daemon, session)
    const thread = text && (await readOurs(session))
    if (!text || !thread) return
    const startTurn = async (turn: object): Promise<void> => {
      signal.throwIfAborted()
      await daemon.call('turn/start', { threadId: session, ...turn })
    }
    await answerPlan(hookFor(thread, signal, startTurn), text)
  }

  async function onRequest(request: Message): Promise<void> {
    const { id, params } = request
    const threadId = String(params.threadId)
    // Each time a thread is joined, its open requests come again.
    if (requests.has(id)) return
    const closed = new AbortController()
    requests.set(id, { threadId, closed })
    const thread = await readOurs(threadId)
    if (!thread) return
    async function respond(result: object): Promise<void> {
      closed.signal.throwIfAborted()
      daemon.respond(id, result)
      await daemon.next(({ method, params }) => method === 'serverRequest/resolved' && params.requestId === id)
    }
    const hook = hookFor(thread, closed.signal, respond)
    if (!(await answer(hook, daemon, request))) return

    // No hook runs while the prompt is open, so a stop has to end the turn from here.
    const stopped = store.until(({ brake }) => brake === 'stop', hook.interrupted)
    await stopped.then(
      () => daemon.call('turn/interrupt', { threadId, turnId: params.turnId }),
      () => {},
    )
    // It was left to the terminal and answered there. The next hook may be a long command away.
    const isOver = closed.signal.aborted && ![...requests.values()].some((other) => other.threadId === threadId)
    if (isOver && store.read().stall?.kind === 'terminal') store.apply({ type: 'stepEnded', agent: hook.event.agent })
  }

  function close(id: unknown): void {
    requests.get(id)?.closed.abort()
    requests.delete(id)
  }

  // Whatever fails here, the terminal still has the prompt.
  const leave = (): void => {}
  daemon.listen((message) => {
    const { id, method, params } = message
    if (id !== undefined) onRequest(message).catch(leave)
    else if (method === 'serverRequest/resolved') close(params.requestId)
    else if (method === 'thread/status/changed') onStatus(String(params.threadId), Object(params.status)).catch(leave)
  })
  for (const threadId of listOf((await daemon.call('thread/loaded/list')).data).map(String)) {
    readOurs(threadId)
      .then((thread) => thread && onStatus(threadId, Object(thread.status)))
      .catch(leave)
  }
}

/** Says whether the request is a prompt. The daemon also asks its clients for things that no person answers. */
async function answer(hook: Hook, daemon: Daemon, request: Message): Promise<boolean> {
  const { method, params } = request
  if (method.endsWith('/requestApproval') || Object(params._meta).codex_approval_kind) {
    await answerApproval(hook, daemon, request, await readApproval(daemon, request, hook.event.directory))
  } else if (method === 'item/tool/requestUserInput') await answerQuestions(hook, params)
  else if (method === 'mcpServer/elicitation/request') await answerForm(hook, params)
  else return false
  return true
}
