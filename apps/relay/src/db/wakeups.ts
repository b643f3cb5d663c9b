/** The payload is undefined when wake-ups may have been lost, and the subscriber should read everything again. */
type WakeupListener = (payload: string | undefined) => void

export type Wakeup = [topic: string, payload: string]

/** A wake-up only shortens a wait. Whoever subscribes must still be correct if none ever comes. */
export type Wakeups = {
  subscribe(topic: string, listener: WakeupListener): () => void
  /** Knows only of this replica's subscribers. */
  isHeard(topic: string): boolean
  deliver(wakeups: Wakeup[]): void
  wakeEveryone(): void
  /** True while the wake-ups of other replicas are known not to arrive. */
  deaf: boolean
}

export function createWakeups(): Wakeups {
  const topics = new Map<string, Set<WakeupListener>>()
  return {
    deaf: false,
    subscribe(topic, listener) {
      const listeners = topics.get(topic) ?? new Set()
      topics.set(topic, listeners.add(listener))
      return () => {
        if (listeners.delete(listener) && listeners.size === 0) topics.delete(topic)
      }
    },
    isHeard: (topic) => topics.has(topic),
    deliver(wakeups) {
      for (const [topic, payload] of wakeups) for (const listener of topics.get(topic) ?? []) listener(payload)
    },
    wakeEveryone() {
      for (const listeners of topics.values()) for (const listener of listeners) listener(undefined)
    },
  }
}
