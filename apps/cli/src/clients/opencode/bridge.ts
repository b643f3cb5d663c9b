// The lines of JSON between the plugin, inside opencode, and the `beckon hook opencode --stream` that it starts.
import { type ChildProcess, spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { readEnvironment } from '../../connection/environment.ts'

/** What the plugin is to do in opencode. */
export type Order =
  /** Without `startsTurn`, it only joins the messages of the turn that is under way. */
  | { type: 'note'; text: string; startsTurn: boolean }
  | { type: 'toast'; text: string }
  /** Refuses the event's tool, and the turn goes on. */
  | { type: 'deny'; reason: string }
  /** Ends the turn. With a `reason`, the event's tool is refused too. */
  | { type: 'abort'; reason?: string }
  | { type: 'permission'; reply: 'once' | 'always' | 'reject'; message?: string; abort?: boolean }
  /** Without `answers`, the questions are dismissed. */
  | { type: 'answers'; answers?: string[][] }

export type FromPlugin =
  | { type: 'event'; id: number; fields: Record<string, unknown> }
  /** opencode no longer waits for what that event may decide. */
  | { type: 'cancel'; id: number }
  | { type: 'obeyed'; orderId: number; ok: boolean }
  | { type: 'quit' }

export type ToPlugin =
  /** `id` is that of the event which it answers, if any does. */
  { type: 'order'; orderId: number; id?: number; session: string; order: Order } | { type: 'served'; id: number }

// The plugin's end of the pipe. The engine runs in a process of its own, so that no fault of ours can harm opencode.

/** Our entry among opencode's MCP servers. */
export type Entry = { command?: string[]; environment?: Record<string, string>; enabled?: boolean }

type Obey = (order: Order, session: string) => Promise<unknown>

export type Bridge = {
  /** Resolves once the event has been served, with false if the engine died first. It never rejects. */
  send(fields: Record<string, unknown>, options?: { obey: Obey; signal: AbortSignal }): Promise<boolean>
  quit(): Promise<void>
}

/** Time for the last words to reach the relay. */
const farewellMs = 2000

/** `obey` takes the orders of events that bring none of their own. The engine starts with the first event. */
export function openBridge({ command = [], environment }: Entry, obey: Obey): Bridge {
  const waiting = new Map<number, { obey: Obey; resolve(served: boolean): void }>()
  let engine: ChildProcess | undefined
  let ids = 0
  let hasQuit = false
  const write = (message: FromPlugin): unknown => engine?.stdin?.write(`${JSON.stringify(message)}\n`)

  async function receive(line: string): Promise<void> {
    const message: ToPlugin = JSON.parse(line)
    const event = waiting.get(message.id ?? 0)
    if (message.type === 'served') {
      waiting.delete(message.id)
      return event?.resolve(true)
    }
    const [outcome] = await Promise.allSettled([(event?.obey ?? obey)(message.order, message.session)])
    write({ type: 'obeyed', orderId: message.orderId, ok: outcome.status === 'fulfilled' })
  }

  function start(): ChildProcess {
    const [program = '', ...args] = command.slice(0, command.lastIndexOf('mcp'))
    const child = spawn(program, [...args, 'hook', 'opencode', '--stream'], {
      env: { ...readEnvironment().variables, ...environment },
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
    })
    function onGone(): void {
      if (engine !== child) return
      engine = undefined
      for (const { resolve } of waiting.values()) resolve(false)
      waiting.clear()
    }
    child.on('error', onGone).on('close', onGone)
    child.stdin.on('error', () => {})
    createInterface(child.stdout).on('line', (line) => receive(line).catch(() => {}))
    return child
  }

  return {
    send: (fields, options) =>
      new Promise<boolean>((resolve) => {
        if (hasQuit) return resolve(false)
        const id = ++ids
        engine ??= start()
        write({ type: 'event', id, fields })
        waiting.set(id, { obey: options?.obey ?? obey, resolve })
        options?.signal.addEventListener('abort', () => write({ type: 'cancel', id }))
      }).catch(() => false),

    quit: () =>
      new Promise((resolve) => {
        hasQuit = true
        if (!engine) return resolve()
        engine.on('close', resolve)
        setTimeout(resolve, farewellMs).unref()
        write({ type: 'quit' })
      }),
  }
}
