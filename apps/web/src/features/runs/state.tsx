import type { Run, StallKind } from '@beckon/contract'
import {
  CircleHelp,
  CirclePause,
  CircleStop,
  Flag,
  type IconNode,
  SquareTerminal,
  TriangleAlert,
  Unplug,
  WifiOff,
} from 'lucide'
import type { VNode } from 'preact'
import { useStrings } from '../../app/index.ts'
import { Badge, type Tone } from '../../ui/index.ts'
import { strings } from './strings.ts'

/** The one word for a run: its state, why it has stalled, or the control that its machine has yet to confirm. */
type Status = Run['state'] | StallKind | 'stopping' | 'stopped' | `${NonNullable<Run['control']>['action']}Requested`

function statusOf({ state, stall, control, live, offlineAt }: Run): Status {
  if (offlineAt) return 'offline'
  if (live && control && !control.confirmed) return `${control.action}Requested`
  // Resume would not get it going, so its trouble goes before its pause.
  if (state === 'paused') return stall === 'error' || stall === 'terminal' ? stall : state
  if (state === 'asking') return state
  if (state === 'ended') return stall === 'lost' ? stall : state
  if (state === 'idle' && control?.action === 'stop') return 'stopped'
  if (state === 'working' && control?.action === 'stop') return 'stopping'
  return stall ?? state
}

/** What the inbox holds, except that a machine which is offline has a group of its own. */
export const needsUser = ({ state, stall, waiting }: Run): boolean =>
  state === 'asking' || (waiting !== null && (waiting.kind !== 'offline' || stall === 'terminal'))

export const stallIcons: Record<StallKind, IconNode> = {
  turn_ended: Flag,
  error: TriangleAlert,
  terminal: SquareTerminal,
  lost: Unplug,
  offline: WifiOff,
}

const looks: Partial<Record<Status, [Tone, IconNode?]>> = {
  asking: ['accent', CircleHelp],
  turn_ended: ['accent', stallIcons.turn_ended],
  error: ['danger', stallIcons.error],
  lost: ['danger', stallIcons.lost],
  terminal: ['warning', stallIcons.terminal],
  stuck: ['warning', TriangleAlert],
  working: ['success'],
  paused: ['warning', CirclePause],
  offline: ['neutral', stallIcons.offline],
  stopping: ['warning', CircleStop],
  stopped: ['neutral', CircleStop],
}

export function RunState({ run }: { run: Run }): VNode {
  const status = statusOf(run)
  const [tone, icon] = looks[status] ?? []
  return (
    <Badge tone={tone} icon={icon}>
      {useStrings(strings).status[status]}
    </Badge>
  )
}
