// For a hook that keeps the terminal from the person for as long as it waits.
import { pause } from '@beckon/client'
import { readPresence } from '../presence.ts'
import type { Hook } from './event.ts'

const lookAgainMs = 500

/** Runs `hold` only on positive evidence that the person is away, and interrupts it at their first key. */
export async function whileAway(hook: Hook, hold: (hook: Hook) => Promise<void>): Promise<void> {
  const { environment, client, presence } = hook.conversation
  const first = await readPresence(environment)
  // With no signal of input, or a coarse one that may just have moved, their first key could go unnoticed.
  if (!first.locked && !(first.idleMs && (await presence.isAway(first)))) return

  const over = new AbortController()
  const interrupted = AbortSignal.any([hook.interrupted, over.signal])
  async function untilBack(): Promise<void> {
    for (let last = first; !interrupted.aborted; ) {
      await pause(client.clock, lookAgainMs, interrupted)
      const now = await readPresence(environment)
      const isTouched = now.idleMs !== null && (now.idleMs === 0 || now.idleMs < (last.idleMs ?? 0))
      if (!now.locked && (isTouched || last.locked)) return
      last = now
    }
  }
  const end = (): void => over.abort()
  untilBack().then(end, end)
  await hold({ ...hook, interrupted }).finally(end)
}
