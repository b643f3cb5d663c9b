export type Clock = {
  /** For deadlines and durations. It starts at the time of day, and takes no notice when that is changed. */
  now(): number
  /** Calls back once after `ms`. Returns the function that cancels it. */
  after(ms: number, callback: () => void): () => void
}

/** Node fires a longer timer at once. */
const longestTimerMs = 2 ** 31 - 1

export const systemClock: Clock = {
  now: () => Math.floor(performance.timeOrigin + performance.now()),
  after(ms, callback) {
    let timer: NodeJS.Timeout
    function arm(left: number): void {
      const next = left > longestTimerMs ? () => arm(left - longestTimerMs) : callback
      timer = setTimeout(next, Math.min(left, longestTimerMs))
    }
    arm(ms)
    return () => clearTimeout(timer)
  },
}

/** Resolves after `ms`, or rejects with the signal's reason. */
export function pause(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted()
    const cancel = clock.after(ms, () => {
      signal?.removeEventListener('abort', onAbort)
      resolve()
    })
    function onAbort(): void {
      cancel()
      reject(signal?.reason)
    }
    signal?.addEventListener('abort', onAbort, { once: true })
  })
}

/**
 * Runs `work` with a signal that aborts after `ms`, or when `outer` does. `restart` gives it a new time.
 * `AbortSignal.any` would do, but on Node 20 it leaks on a long-lived signal and loses a timeout to the collector.
 */
export async function within<Result>(
  { clock, ms, signal: outer }: { clock: Clock; ms: number; signal?: AbortSignal },
  work: (signal: AbortSignal, restart: (ms: number) => void) => Promise<Result>,
): Promise<Result> {
  outer?.throwIfAborted()
  const inner = new AbortController()
  const forward = (): void => inner.abort(outer?.reason)
  const abortAfter = (waitMs: number): (() => void) =>
    clock.after(waitMs, () => inner.abort(new Error(`no reply within ${Math.round(waitMs / 100) / 10} s`)))
  let cancel: (() => void) | undefined = abortAfter(ms)
  function restart(waitMs: number): void {
    cancel?.()
    // A body may still be sent after its reply has come, and that must not leave a timer behind.
    cancel &&= abortAfter(waitMs)
  }
  outer?.addEventListener('abort', forward)
  try {
    return await work(inner.signal, restart)
  } finally {
    cancel?.()
    cancel = undefined
    outer?.removeEventListener('abort', forward)
  }
}
