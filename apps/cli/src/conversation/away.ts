// Tells the relay whether anyone is at this machine, so that a stall's notification waits until they have left.
import { type Client, pause, quickly } from '@beckon/client'
import type { Reply } from '@beckon/contract'
import { awayAt } from '@beckon/contract/away'
import type { Presence } from '../presence.ts'
import { isReported, type State } from './state.ts'
import type { Store } from './store.ts'

type Parts = { client: Client; runId: string; store: Store; read(): Promise<Presence> }

export type PresenceReports = {
  /** For just before a stall or a prompt is sent, so that the relay knows if the person is back at the keyboard. */
  send(): Promise<void>
  /** Only the relay knows `awaySeconds`, and whether the person's latest act was from a phone. */
  isAway(presence: Presence): Promise<boolean>
  /** Reports through each stall, for as long as `isKeeper` holds. It ends only by being stopped. */
  keepSending(isKeeper: (state: State) => boolean, signal: AbortSignal): Promise<never>
}

/** How soon a locked screen is noticed. */
const longestPauseMs = 5_000
const shortestPauseMs = 300
/** The relay counts from a moment later than this machine does, and a report takes time to reach it. */
const marginMs = 2_000

/** Changes with each new stall, and is empty while the agent works. */
function stallOf(state: State): string {
  const { phase, turn, prompts, sequence } = state
  const waits = prompts.length > 0 || phase === 'stuck' || (phase === 'idle' && turn.over)
  return waits && isReported(state) ? [sequence, ...prompts.map(({ key }) => key)].join() : ''
}

export function reportPresence({ client, runId, store, read }: Parts): PresenceReports {
  const { clock } = client

  /** Gives undefined if the relay was not told. */
  function tell(presence: Presence, signal?: AbortSignal): Promise<Reply<'PUT /agent/presence'> | undefined> {
    const body = { runId, ...presence }
    return client.call('PUT /agent/presence', { body }, { ...quickly, signal }).catch(() => undefined)
  }

  /** Returns once the notification has gone, or the stall is over. The relay sends it without another report. */
  async function sendUntilAway(goesOn: () => boolean, signal: AbortSignal): Promise<void> {
    const stalledAt = clock.now()
    let told: { awaySeconds: number; dueAt: number; locked: boolean } | undefined
    while (goesOn()) {
      const presence = await read()
      const { idleMs, lagMs, locked } = presence
      const inputAt = idleMs === null ? null : clock.now() - idleMs
      const dueWith = (awaySeconds: number): number => awayAt(stalledAt, { awaySeconds, inputAt, lagMs, locked })
      const leftMs = (): number => (told?.dueAt ?? Infinity) - clock.now()
      const isOver = leftMs() < -marginMs
      // Someone who types all day costs two requests in each `awaySeconds`.
      const needsRenewing =
        told && dueWith(told.awaySeconds) > told.dueAt + shortestPauseMs && leftMs() < told.awaySeconds * 500 + marginMs
      if (!told || locked !== told.locked || needsRenewing || isOver) {
        const reply = await tell(presence, signal)
        told = reply && { awaySeconds: reply.awaySeconds, dueAt: dueWith(reply.awaySeconds), locked }
      }
      if (leftMs() < -marginMs) return
      const ms = leftMs() > 0 ? leftMs() / 2 : marginMs
      await pause(clock, Math.min(longestPauseMs, Math.max(shortestPauseMs, ms)), signal)
    }
  }

  return {
    send: async () => void (await tell(await read())),
    isAway: async (presence) => (await tell(presence))?.isAway ?? false,

    async keepSending(isKeeper, signal) {
      for (let latest = ''; ; ) {
        const isNew = (state: State): boolean => isKeeper(state) && ![latest, ''].includes(stallOf(state))
        const stall = stallOf(await store.until(isNew, signal))
        await sendUntilAway(() => isKeeper(store.read()) && stallOf(store.read()) === stall, signal)
        latest = isKeeper(store.read()) ? stall : ''
      }
    },
  }
}
