import type { ServerResponse } from 'node:http'
import type { Context } from 'hono'
import type { Platform } from './platform.ts'

type Ending = 'timeout' | 'stopping' | 'disconnected'

type Deps = Pick<Platform, 'db' | 'clock' | 'lifecycle'>

/**
 * The waiting half of a held request. It holds no database connection. It is a class because a relay holds
 * thousands, and a closure for each method of each would add up.
 */
export class Watch {
  /** Why waiting is over, once it is. */
  ended: Ending | undefined
  #woken = false
  #resume: (() => void) | undefined
  readonly #cancels: (() => void)[]

  constructor(
    { db, clock, lifecycle }: Deps,
    { context, topics, seconds }: { context: Context; topics: string[]; seconds: number },
  ) {
    const wake = () => this.#wake(undefined)
    this.ended = lifecycle.stopping ? 'stopping' : undefined
    this.#cancels = topics
      .map((topic) => db.wakeups.subscribe(topic, wake))
      .concat(
        clock.after(seconds * 1000, () => this.#wake('timeout')),
        lifecycle.onStop(() => this.#wake('stopping')),
        onDisconnect(context, () => this.#wake('disconnected')),
      )
  }

  /** Resolves at the next wake-up or the end, and at once if one came since the last call. */
  next(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#woken || this.ended) resolve()
      else this.#resume = resolve
      this.#woken = false
    })
  }

  wake(): void {
    this.#wake(undefined)
  }

  close(): void {
    for (const cancel of this.#cancels) cancel()
  }

  #wake(ending: Ending | undefined): void {
    this.ended ??= ending
    this.#woken = this.#resume === undefined
    this.#resume?.()
    this.#resume = undefined
  }
}

/** Calls back if the caller goes away before it is answered. Returns the function that cancels that. */
export function onDisconnect(context: Context, callback: () => void): () => void {
  // Asking for the request's signal would build a whole web Request, which costs kilobytes for each held poll.
  const outgoing: ServerResponse | undefined = context.env?.outgoing
  if (outgoing) {
    if (outgoing.destroyed) queueMicrotask(callback)
    outgoing.on('close', callback)
    return () => void outgoing.off('close', callback)
  }
  const { signal } = context.req.raw
  if (signal.aborted) queueMicrotask(callback)
  signal.addEventListener('abort', callback)
  return () => signal.removeEventListener('abort', callback)
}
