import type { Question, Run, StallKind } from '@beckon/contract'
import { CircleHelp, CirclePause, CircleStop, type IconNode, TriangleAlert } from 'lucide'
import type { VNode } from 'preact'
import { useStrings } from '../../app/index.ts'
import { Badge, type Tone } from '../../ui/index.ts'
import { stallLooks, stallStrings } from '../summaries/index.ts'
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
export const needsUser = ({ stall, waiting }: Run, open: Question[]): boolean =>
  open.some(({ forMe }) => forMe) || (waiting !== null && (waiting.kind !== 'offline' || stall === 'terminal'))

const looks: Partial<Record<Status, { tone: Tone; icon?: IconNode }>> = {
  ...stallLooks,
  asking: { tone: 'accent', icon: CircleHelp },
  stuck: { tone: 'warning', icon: TriangleAlert },
  working: { tone: 'success' },
  paused: { tone: 'warning', icon: CirclePause },
  stopping: { tone: 'warning', icon: CircleStop },
  stopped: { tone: 'neutral', icon: CircleStop },
}

export function RunState({ run }: { run: Run }): VNode {
  const status = statusOf(run)
  const names = { ...useStrings(strings).status, ...useStrings(stallStrings).names }
  return <Badge {...looks[status]}>{names[status]}</Badge>
}
