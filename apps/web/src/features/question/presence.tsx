import type { AgentPresence } from '@beckon/contract'
import { computed } from '@preact/signals'
import { CirclePause } from 'lucide'
import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { spanText, useApp, useStrings } from '../../app/index.ts'
import { Icon } from '../../ui/index.ts'
import { strings } from './strings.ts'

const steps = 40

/** Empties towards the agent's next check-in. It writes to its own attribute, so hundreds cost no rendering. */
export function CountdownRing({ agent: { state, since, checkInAt } }: { agent: AgentPresence }): VNode | null {
  const { clock } = useApp()
  const dashes = useMemo(
    () =>
      computed(() => {
        // A hook or `beckon ask` waits without ever checking in, so its ring stays full.
        const still = state === 'waiting' ? 1 : 0
        const left = since && checkInAt ? (checkInAt - clock.second.value) / (checkInAt - since) : still
        return `${Math.ceil(Math.min(Math.max(left, 0), 1) * steps)} ${steps}`
      }),
    [clock, state, since, checkInAt],
  )
  if (state === 'unknown') return null
  if (state === 'gone') return <Icon icon={CirclePause} size={16} />
  return (
    <svg class="icon ring" width="16" height="16" viewBox="0 0 16 16" aria-hidden="true">
      <circle cx="8" cy="8" r="6" />
      <circle cx="8" cy="8" r="6" pathLength={steps} stroke-dasharray={dashes} />
    </svg>
  )
}

export function Presence({ agent }: { agent: AgentPresence }): VNode | null {
  const t = useStrings(strings)
  const { clock, language } = useApp()
  const { state, checkInAt } = agent
  if (state === 'unknown') return null

  /** Only a countdown reads the clock, since a component that reads it is drawn again every second. */
  function text(): string {
    if (state === 'gone') return agent.offline ? t.machineOffline : t.notWaiting
    if (checkInAt === null) return state === 'waiting' ? t.waiting : t.checkingIn
    const left = checkInAt - clock.second.value
    return left > 0 ? t.checksIn(spanText(left, language.value)) : t.checkingIn
  }

  return (
    <span class="presence" title={checkInAt === null ? undefined : t.checkInHelp}>
      <CountdownRing agent={agent} />
      {text()}
    </span>
  )
}
