// A client of the daemon that Codex's terminals share. Its makers call that experimental, and `codex exec` and
// `--no-daemon` have none, so whatever uses it must also work when it is not there.
import { EventEmitter, once, setMaxListeners } from 'node:events'
import { existsSync } from 'node:fs'
import { createConnection } from 'node:net'
import { join } from 'node:path'
import { systemClock as clock, within } from '@beckon/client'
import { version } from '@beckon/contract/version'
import type { Environment } from '../../connection/index.ts'

export type Fields = Record<string, unknown>

/** A request of the daemon's has an `id`, and a notification has none. */
export type Message = { id?: string | number; method: string; params: Fields }

export type Call = (method: string, params?: Fields, ms?: number) => Promise<Fields>

export type Daemon = {
  call: Call
  /** There is no way to reply with an error, since Codex takes one for a denial. An ignored request does no harm. */
  respond(id: Message['id'], result: object): void
  /** Hears requests and notifications. Apart from its status, a thread's own come only after `thread/resume`. */
  listen(listener: (message: Message) => void): void
  /** Gives the next of those that passes the test. Rejects if none comes in time. */
  next(test: (message: Message) => boolean, ms?: number): Promise<Message>
  /** Aborts when the connection ends. */
  closed: AbortSignal
}

const replyMs = 5_000

export const codexHome = ({ home, variables }: Environment): string => variables.CODEX_HOME ?? join(home, '.codex')

/** Stays connected while `work` runs. Throws if no daemon answers. */
export async function withDaemon<Result>(
  environment: Environment,
  work: (daemon: Daemon) => Promise<Result>,
): Promise<Result> {
  const socketPath = join(codexHome(environment), 'app-server-control/app-server-control.sock')
  if (!existsSync(socketPath)) throw new Error("Codex's daemon is not running.")
  const done = new AbortController()
  try {
    return await work(await connect(socketPath, done))
  } finally {
    done.abort()
  }
}

/** Does some work on a thread that the daemon is running, and says whether that went well. It never throws. */
export function withThread(
  environment: Environment,
  threadId: string,
  work?: (call: Call) => Promise<unknown>,
): Promise<boolean> {
  return withDaemon(environment, async (daemon) => {
    const call: Call = (method, params) => daemon.call(method, { threadId, ...params })
    const { status } = Object((await call('thread/read')).thread)
    // Another process runs it. Calling on it here would start a second agent on the same conversation.
    if (!['idle', 'active', 'systemError'].includes(status?.type)) return false
    await work?.(call)
    return true
  }).catch(() => false)
}

/** Codex takes it as typed by the user. If a turn is under way, it joins that. */
export const asInput = (text: string): Fields => ({ input: [{ type: 'text', text }] })

async function connect(socketPath: string, done: AbortController): Promise<Daemon> {
  const { WebSocket } = await import('ws')
  const socket = new WebSocket('ws://localhost', {
    createConnection: () => createConnection(socketPath),
    perMessageDeflate: false,
  })
  const closed = done.signal
  setMaxListeners(0, closed)
  const inTime = (emitter: EventEmitter, name: string, ms = replyMs): ReturnType<typeof once> =>
    within({ clock, ms, signal: closed }, (signal) => once(emitter, name, { signal }))
  const send = (message: object): void => socket.send(JSON.stringify(message))
  const replies = new EventEmitter()
  const listeners = new Set<(message: Message) => void>()
  let lastId = 0

  async function call(method: string, params: Fields = {}, ms?: number): Promise<Fields> {
    const id = ++lastId
    send({ id, method, params })
    const [reply] = await inTime(replies, String(id), ms)
    if (reply.error) throw new Error(`Codex refused ${method}: ${reply.error.message}`)
    return Object(reply.result)
  }

  async function next(test: (message: Message) => boolean, ms?: number): Promise<Message> {
    const found = new EventEmitter()
    const listener = (message: Message): void => void (test(message) && found.emit('message', message))
    listeners.add(listener)
    const [message] = await inTime(found, 'message', ms).finally(() => listeners.delete(listener))
    return message
  }

  closed.addEventListener('abort', () => socket.close())
  for (const ending of ['close', 'error']) socket.on(ending, () => done.abort())
  socket.on('message', (data) => {
    try {
      const message = JSON.parse(String(data))
      if (!message.method) replies.emit(String(message.id), message)
      else for (const listener of [...listeners]) listener({ ...message, params: Object(message.params) })
    } catch {
      // The terminal gets the same message, and will handle one that we cannot read.
    }
  })
  await inTime(socket, 'open')
  await call('initialize', { clientInfo: { name: 'beckon', version }, capabilities: { experimentalApi: true } })
  send({ method: 'initialized' })
  return {
    call,
    respond: (id, result) => send({ id, result }),
    listen: (listener) => void listeners.add(listener),
    next,
    closed,
  }
}
