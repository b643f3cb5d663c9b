export type Clock = {
  /** The time of day, for what is stored or shown. It can be set back. */
  now(): number
  /** Milliseconds that only ever run forward, for rates and timeouts. They mean nothing outside this process. */
  monotonic(): number
  /** Calls back once after `ms`. Returns the function that cancels it. */
  after(ms: number, callback: () => void): () => void
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, ms)
    return () => clearTimeout(timer)
  },
}
