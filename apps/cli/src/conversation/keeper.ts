import { randomUUID } from 'node:crypto'
import { pause } from '@beckon/client'
import { isKnownToRelay, openQuestions, type Place, type RelayLink } from './relay-link.ts'
import { isReported, type State } from './state.ts'

const heldSeconds = 50
/** A process id may be used again, so a keeper also has to show now and then that it is there. */
const leaseMs = 90_000
/** Steps that come faster than this share a report. It also spaces the requests to a relay that holds none. */
const gapMs = 250
const longestRetryMs = 5_000

export const hasKeeper = ({ keeper }: State): boolean => keeper !== null && keeper.until > Date.now()

/**
 * Makes this process the conversation's keeper whenever no other is: it holds the one request to the relay, and runs
 * the errands. Returns the function that steps down, which never throws.
 */
export function keep({ client: { clock }, store }: Place, link: RelayLink, lasting: boolean): () => Promise<void> {
  const id = randomUUID()
  const stopped = new AbortController()
  const dropped = new AbortController()
  const { signal } = stopped
  const isMine = (state: State): boolean => state.keeper?.id === id
  const mayKeep = (state: State): boolean => isMine(state) || !hasKeeper(state) || (lasting && !state.keeper?.lasting)
  const news = ({ remoteMode, control, notes, questions }: State): string =>
    JSON.stringify([remoteMode, control, notes, questions])

  /** Holds one request, until it returns or no longer asks for the right things. The next one makes it return. */
  async function holdOnce(from: State): Promise<'replied' | 'failed' | 'outdated'> {
    const over = new AbortController()
    const asked = openQuestions(from)
    const isUnheard = (state: State): boolean =>
      openQuestions(state).some((question) => !asked.includes(question) && !link.alsoHeard(state).includes(question))
    const isOutdated = (state: State): boolean =>
      signal.aborted || !isMine(state) || (isKnownToRelay(state) && !isKnownToRelay(from)) || isUnheard(state)
    try {
      return await Promise.race([
        link.look(heldSeconds, dropped.signal).then((replied) => (replied ? 'replied' : 'failed')),
        store.until(isOutdated, over.signal).then(() => 'outdated' as const),
      ])
    } finally {
      over.abort()
    }
  }

  async function listen(): Promise<void> {
    for (let failures = 0, fruitless = 0; ; ) {
      const seen = (await store.until(mayKeep, signal)).keeper?.id
      signal.throwIfAborted()
      const keeper = { id, pid: process.pid, lasting, until: Date.now() + leaseMs }
      const { state } = store.apply({ type: 'kept', keeper, seen })
      if (!isMine(state)) continue
      const startedAt = clock.now()
      const outcome = await holdOnce(state)
      failures = outcome === 'failed' && clock.now() - startedAt < longestRetryMs ? failures + 1 : 0
      const latest = store.read()
      fruitless = outcome === 'replied' && news(latest) === news(state) ? fruitless + 1 : 0
      if (outcome === 'failed') {
        await pause(clock, Math.min(longestRetryMs, 100 * 2 ** failures) * (0.5 + Math.random() / 2), signal)
      } else if (fruitless > 1) {
        await pause(clock, Math.max(0, startedAt + gapMs - clock.now()), signal)
      }
    }
  }

  async function tell(): Promise<void> {
    for (;;) {
      await store.until((state) => isMine(state) && !state.outageSince && state.errands.length > 0, signal)
      if (!(await link.flush())) await pause(clock, longestRetryMs / 2, signal)
    }
  }

  async function gatherSteps(): Promise<void> {
    for (;;) {
      await store.until((state) => isMine(state) && state.steps.length > 0 && state.errands.length === 0, signal)
      store.apply({ type: 'sealed' })
      await pause(clock, gapMs, signal)
    }
  }

  /** A disk that is full now may not be later. */
  async function persist(loop: () => Promise<void>): Promise<void> {
    while (!signal.aborted) await loop().catch(() => pause(clock, longestRetryMs, signal).catch(() => {}))
  }
  for (const loop of [listen, tell, gatherSteps]) void persist(loop)

  async function stepDown(): Promise<void> {
    const state = store.read()
    if (!isMine(state)) return
    // A broken request would tell the relay that the agent has died, and it lives on after its hook.
    const goesOn = !lasting && isReported(state) && state.phase !== 'ended'
    if (goesOn && !state.outageSince) await link.look(0)
    store.apply({ type: goesOn ? 'touched' : 'sealed' })
    await link.flush()
    if (!goesOn && isKnownToRelay(state)) await link.end()
    store.apply({ type: 'kept', keeper: null, seen: id })
  }

  return async () => {
    stopped.abort()
    await stepDown().catch(() => {})
    dropped.abort()
  }
}
