// Codex's terminals share one app server, which takes other clients too. Its makers call that experimental, and
// `codex exec` and `--no-daemon` have none, so whatever uses it must also work when it is not there.
import { EventEmitter, once } from 'node:events'
import { existsSync } from 'node:fs'
import { createConnection } from 'node:net'
import { join } from 'node:path'
import { version } from '@beckon/contract/version'
import type { Environment } from '../../connection/index.ts'

type Fields = Record<string, unknown>

/** A request of the server's has an `id`, and a notification has none. */
export type Message = { id?: string | number; method: string; params: Fields }

export type Thread = {
  /** Calls a method of the server's on this thread. */
  call(method: string, params?: Fields): Promise<Fields>
  respond(id: Message['id'], result: object): void
  /** Aborts when the connection ends. */
  closed: AbortSignal
}

type Use = { environment: Environment; threadId: string; onMessage?(message: Message, thread: Thread): void }

const replyMs = 5_000

export const codexHome = ({ home, variables }: Environment): string => variables.CODEX_HOME ?? join(home, '.codex')

/** Does some work on a thread that the app server is running, and says whether that went well. It never throws. */
export async function withThread(use: Use, work: (thread: Thread) => Promise<unknown>): Promise<boolean> {
  const socketPath = join(codexHome(use.environment), 'app-server-control/app-server-control.sock')
  if (!existsSync(socketPath)) return false
  const done = new AbortController()
  try {
    const thread = await connect(socketPath, use, done)
    const { status } = Object((await thread.call('thread/read')).thread)
    // Another process runs it. Calling on it here would start a second agent on the same conversation.
    if (!['idle', 'active', 'systemError'].includes(status?.type)) return false
    await work(thread)
    return true
  } catch {
    return false
  } finally {
    done.abort()
  }
}

/** Codex takes it as typed by the user. If a turn is under way, it joins that. */
export const asInput = (text: string): Fields => ({ input: [{ type: 'text', text }] })

async function connect(socketPath: string, { threadId, onMessage }: Use, done: AbortController): Promise<Thread> {
  const { WebSocket } = await import('ws')
  const socket = new WebSocket('ws://localhost', {
    createConnection: () => createConnection(socketPath),
    perMessageDeflate: false,
  })
  const closed = done.signal
  const inTime = (): { signal: AbortSignal } => ({ signal: AbortSignal.any([closed, AbortSignal.timeout(replyMs)]) })
  const send = (message: object): void => socket.send(JSON.stringify(message))
  const replies = new EventEmitter()
  let lastId = 0

  async function request(method: string, params: Fields): Promise<Fields> {
    const id = ++lastId
    send({ id, method, params })
    const [reply] = await once(replies, String(id), inTime())
    if (reply.error) throw new Error(`Codex refused ${method}: ${reply.error.message}`)
    return Object(reply.result)
  }
  const thread: Thread = {
    call: (method, params) => request(method, { threadId, ...params }),
    respond: (id, result) => send({ id, result }),
    closed,
  }

  closed.addEventListener('abort', () => socket.close())
  for (const ending of ['close', 'error']) socket.on(ending, () => done.abort())
  socket.on('message', (data) => {
    try {
      const message = JSON.parse(String(data))
      if (!message.method) replies.emit(String(message.id), message)
      else if (message.params?.threadId === threadId) onMessage?.(message, thread)
    } catch {
      // The terminal gets the same message, and will handle one that we cannot read.
    }
  })
  await once(socket, 'open', inTime())
  await request('initialize', { clientInfo: { name: 'beckon', version }, capabilities: { experimentalApi: true } })
  send({ method: 'initialized' })
  return thread
}
