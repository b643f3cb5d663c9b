// A conversation has several processes and one watch. The keeper is the process that holds it and sends the outbox.
import { randomUUID } from 'node:crypto'
import { pause, quickly, type RunLink } from '@beckon/client'
import { isKnownToRelay, isReported, type State } from './state.ts'
import type { Store } from './store.ts'

/** A process id may be used again, so a keeper also has to show now and then that it is there. */
const leaseMs = 90_000
/** Steps that come faster than this share a report. */
const stepsMs = 250

export const hasKeeper = ({ keeper }: State): boolean => keeper !== null && keeper.until > Date.now()

export const hasShim = (state: State): boolean => hasKeeper(state) && state.keeper?.lasting === true

/** Makes this process the keeper whenever no other is. Returns the function that steps down, which never throws. */
export function keep(store: Store, link: RunLink, lasting: boolean): () => Promise<void> {
  const id = randomUUID()
  const stopped = new AbortController()
  const disconnected = new AbortController()
  const { signal } = stopped
  let stopLink: (() => void) | undefined
  const isMine = (state: State): boolean => state.keeper?.id === id
  const mayKeep = (state: State): boolean => isMine(state) || !hasKeeper(state) || (lasting && !state.keeper?.lasting)
  const isLeaseHalfOver = ({ keeper }: State): boolean => (keeper?.until ?? 0) - Date.now() < leaseMs / 2

  function takeLease({ keeper: seen }: State): State {
    signal.throwIfAborted()
    const keeper = { id, pid: process.pid, lasting, until: Date.now() + leaseMs }
    return store.apply({ type: 'kept', keeper, seen: seen?.id }).state
  }

  async function keepWhenFree(): Promise<void> {
    for (;;) {
      const first = takeLease(await store.until(mayKeep, signal))
      if (!isMine(first)) continue
      // Once the relay may know of the run, a new watch has to describe it.
      const goesOn = (state: State): boolean => isMine(state) && isKnownToRelay(state) === isKnownToRelay(first)
      stopLink = link.start(disconnected.signal)
      for (;;) {
        const state = await store.until((one) => !goesOn(one) || isLeaseHalfOver(one), signal)
        if (!goesOn(state)) break
        takeLease(state)
      }
      stopLink()
    }
  }

  async function queueSteps(): Promise<void> {
    for (;;) {
      await store.until((state) => isMine(state) && state.steps.length > 0 && state.outbox.length === 0, signal)
      store.apply({ type: 'stepsQueued' })
      await pause(link.client.clock, stepsMs, signal)
    }
  }

  // Each ends only by being stopped.
  for (const loop of [keepWhenFree, queueSteps]) loop().catch(() => {})

  async function stepDown(): Promise<void> {
    const state = store.read()
    if (!isMine(state)) return
    // The agent lives on after its hook. So the watch is replaced first, or the relay would take its break for an outage.
    const livesOn = !lasting && isReported(state) && state.phase !== 'ended'
    if (livesOn && !state.outageSince) await link.refresh()
    const { outageSince } = store.apply({ type: livesOn ? 'reported' : 'stepsQueued' }).state
    if (lasting || !outageSince) await link.flush(quickly).catch(() => {})
    if (!livesOn && isKnownToRelay(state)) await link.end()
    store.apply({ type: 'kept', keeper: null, seen: id })
  }

  return async () => {
    stopped.abort()
    stopLink?.()
    await stepDown()
    disconnected.abort()
  }
}
