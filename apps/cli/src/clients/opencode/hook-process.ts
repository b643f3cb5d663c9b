// The plugin starts `beckon hook opencode --stream` and exchanges lines of JSON with it. All decisions are made in that
// process, so that no fault of ours can harm opencode.
import { type ChildProcess, spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { readEnvironment } from '../../connection/environment.ts'

/** What the plugin is to do in opencode. */
export type Action =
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
  | { type: 'performed'; actionId: number; ok: boolean }
  | { type: 'quit' }

export type ToPlugin =
  /** `id` is that of the event which it answers, if any does. */
  { type: 'action'; actionId: number; id?: number; session: string; action: Action } | { type: 'served'; id: number }

/** Our entry among opencode's MCP servers. */
export type Entry = { command?: string[]; environment?: Record<string, string>; enabled?: boolean }

/** The user name of a server that the launcher has started. */
export const launchedUser = 'beckon-launcher'

type Perform = (action: Action, session: string) => Promise<unknown>

export type HookProcess = {
  /** Resolves once the event has been served, with false if the process died first. It never rejects. */
  send(fields: Record<string, unknown>, options?: { perform: Perform; signal: AbortSignal }): Promise<boolean>
  quit(): Promise<void>
}

/** Time for the process to tell the relay that its runs have ended. */
const quitMs = 2000

/** `perform` is for events that are sent without one of their own. The process starts with the first event. */
export function openHookProcess({ command = [], environment }: Entry, perform: Perform): HookProcess {
  const waiting = new Map<number, { perform: Perform; resolve(served: boolean): void }>()
  let running: ChildProcess | undefined
  let ids = 0
  let hasQuit = false
  const write = (message: FromPlugin): unknown => running?.stdin?.write(`${JSON.stringify(message)}\n`)

  async function receive(line: string): Promise<void> {
    const message: ToPlugin = JSON.parse(line)
    const event = waiting.get(message.id ?? 0)
    if (message.type === 'served') {
      waiting.delete(message.id)
      return event?.resolve(true)
    }
    const [outcome] = await Promise.allSettled([(event?.perform ?? perform)(message.action, message.session)])
    write({ type: 'performed', actionId: message.actionId, ok: outcome.status === 'fulfilled' })
  }

  function start(): ChildProcess {
    const [program = '', ...args] = command.slice(0, command.lastIndexOf('mcp'))
    const child = spawn(program, [...args, 'hook', 'opencode', '--stream'], {
      env: { ...readEnvironment().variables, ...environment },
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
    })
    function onGone(): void {
      if (running !== child) return
      running = undefined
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
        running ??= start()
        write({ type: 'event', id, fields })
        waiting.set(id, { perform: options?.perform ?? perform, resolve })
        options?.signal.addEventListener('abort', () => write({ type: 'cancel', id }))
      }).catch(() => false),

    quit: () =>
      new Promise((resolve) => {
        hasQuit = true
        if (!running) return resolve()
        running.on('close', resolve)
        setTimeout(resolve, quitMs).unref()
        write({ type: 'quit' })
      }),
  }
}
