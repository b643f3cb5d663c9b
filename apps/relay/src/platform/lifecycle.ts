import type { Clock } from './clock.ts'
import type { Log } from './log.ts'

export type Lifecycle = {
  /** Runs a job now and then every `ms`, never two at once. Every replica runs it. Returns a way to run it sooner. */
  every(name: string, ms: number, job: () => Promise<unknown>): () => void
  /** Calls back when the relay begins to stop. Returns the function that cancels that. */
  onStop(callback: () => unknown): () => void
  readonly stopping: boolean
  /** Releases held requests, and waits for running jobs. */
  stop(): Promise<void>
}

export function createLifecycle({ clock, log }: { clock: Clock; log: Log }): Lifecycle {
  const callbacks = new Set<() => unknown>()
  let stopping = false

  return {
    get stopping() {
      return stopping
    },
    onStop(callback) {
      callbacks.add(callback)
      return () => void callbacks.delete(callback)
    },
    every(name, ms, job) {
      let running: Promise<void> | undefined
      let again = false
      let failing = false
      let cancel = clock.after(0, start)

      async function runOnce(): Promise<void> {
        try {
          await job()
          failing = false
        } catch (err) {
          // One line for an outage, not one for each tick of it.
          if (!failing) log.error({ err, job: name }, 'background job failed')
          failing = true
        }
      }
      function start(): void {
        again = running !== undefined
        if (again || stopping) return
        cancel()
        const due = clock.monotonic() + ms
        running = runOnce().then(() => {
          running = undefined
          if (again) start()
          else if (!stopping) cancel = clock.after(Math.max(0, due - clock.monotonic()), start)
        })
      }
      callbacks.add(() => {
        cancel()
        return running
      })
      return start
    },
    async stop() {
      stopping = true
      await Promise.all([...callbacks].map((callback) => callback()))
    },
  }
}
