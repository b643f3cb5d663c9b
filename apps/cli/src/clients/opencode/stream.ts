// `beckon hook opencode --stream`: one process serves all the events of one opencode, and keeps its conversations.
import { createInterface } from 'node:readline'
import { readEnvironment } from '../../connection/index.ts'
import { type Conversation, connectFor, openConversation } from '../../conversation/index.ts'
import type { Hook, HookEvent } from '../../hook/event.ts'
import { denialOf, identityOf, serveEvent, tellShim } from '../../hook/serve.ts'
import * as steering from '../../hook/steering.ts'
import { watchInterrupts } from '../../terminal.ts'
import { obeyPhone, opencode, waitingEvents } from './adapter.ts'
import type { FromPlugin, Order, ToPlugin } from './bridge.ts'

type Kept = { conversation: Conversation; close(onPurpose: boolean): Promise<void> }

const clientName = 'opencode'

export async function serveStream(): Promise<never> {
  const environment = readEnvironment()
  const kept = new Map<string, Kept>()
  const cancels = new Map<number, AbortController>()
  const receipts = new Map<number, (ok: boolean) => void>()
  const waiting = new Set<Promise<void>>()
  let queue = Promise.resolve()
  let orders = 0
  let isGone = false
  const write = (message: ToPlugin): unknown => process.stdout.write(`${JSON.stringify(message)}\n`)

  /** A note or an answer counts as received only once opencode has taken it. */
  function outputFor({ session }: HookEvent, id?: number): Hook['output'] {
    return (order: Order): Promise<void> =>
      new Promise((resolve, reject) => {
        const settle = (ok: boolean): void => (ok ? resolve() : reject(new Error('opencode did not take it.')))
        if (isGone) return settle(false)
        receipts.set(++orders, settle)
        write({ type: 'order', orderId: orders, id, session, order })
      })
  }

  function hookOf(event: HookEvent, conversation: Conversation, interrupted: AbortSignal, id?: number): Hook {
    return { clientName, event, conversation, flags: [], interrupted, output: outputFor(event, id) }
  }

  /** It keeps the conversation before the shim can, since the shim may be ended before the turn's last event is served. */
  async function take(event: HookEvent): Promise<Kept> {
    const identity = identityOf(environment, clientName, event)
    const conversation = openConversation(environment, await connectFor(environment, identity), identity)
    const left = new AbortController()
    const hook = hookOf({ ...event, agent: undefined }, conversation, left.signal)
    await conversation.catchUp()
    const stepDown = conversation.keep({ lasting: true })
    // Not until this event has been served, or a note from before would seem to have come to an idle run.
    void queue.then(() => obeyPhone(hook)).catch(() => {})
    async function close(onPurpose: boolean): Promise<void> {
      kept.delete(event.session)
      left.abort()
      await steering.closed(hook, onPurpose).finally(stepDown)
    }
    kept.set(event.session, { conversation, close })
    return { conversation, close }
  }

  async function serve(
    { conversation, close }: Kept,
    event: HookEvent,
    id: number,
    signal: AbortSignal,
  ): Promise<void> {
    if (event.name === 'session.deleted' && !event.agent) return close(true)
    const hook = hookOf(event, conversation, signal, id)
    tellShim(opencode, hook, identityOf(environment, clientName, event))
    await serveEvent(opencode, hook)
  }

  /** Events are served in order, but one that may wait for a person holds up no other. */
  function enqueue(id: number, fields: Record<string, unknown>): void {
    const event = opencode.read(fields)
    const cancelled = new AbortController()
    cancels.set(id, cancelled)
    function finish(): void {
      cancels.delete(id)
      write({ type: 'served', id })
    }
    queue = queue.then(async () => {
      const denial = event && (await denialOf(opencode, environment, event))
      if (denial) return outputFor(event, id)(denial).then(finish, finish)
      // With no login there is no conversation.
      const found = event && (kept.get(event.session) ?? (await take(event).catch(() => undefined)))
      if (!event || !found) return finish()
      const served = serve(found, event, id, cancelled.signal).then(finish, finish)
      waiting.add(served)
      void served.then(() => waiting.delete(served))
      if (!waitingEvents.includes(event.name)) await served
    })
  }

  const onPurpose = await new Promise<boolean>((resolve) => {
    function receive(message: FromPlugin): void {
      if (message.type === 'event') enqueue(message.id, Object(message.fields))
      else if (message.type === 'cancel') cancels.get(message.id)?.abort()
      else if (message.type === 'quit') resolve(true)
      else if (message.type === 'obeyed') {
        receipts.get(message.orderId)?.(message.ok)
        receipts.delete(message.orderId)
      }
    }
    process.stdout.on('error', () => {})
    watchInterrupts().addEventListener('abort', () => resolve(false))
    createInterface(process.stdin)
      .on('close', () => resolve(false))
      .on('line', (line) => {
        try {
          receive(JSON.parse(line))
        } catch {
          // Not a line of the plugin's.
        }
      })
  })

  isGone = true
  for (const settle of receipts.values()) settle(false)
  for (const cancelled of cancels.values()) cancelled.abort()
  await queue
  await Promise.all(waiting)
  await Promise.allSettled([...kept.values()].map(({ close }) => close(onPurpose)))
  process.exit(0)
}
