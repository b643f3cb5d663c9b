import type { Run, StallKind } from '@beckon/contract'
import { CircleHelp, CirclePause, CircleStop, type IconNode, TriangleAlert } from 'lucide'
import type { VNode } from 'preact'
import { defineStrings, useStrings } from '../../app/index.ts'
import { Badge, type Tone } from '../../ui/index.ts'
import { stallLooks, stallStrings } from '../summaries/index.ts'

const strings = defineStrings({
  en: {
    working: 'Working',
    asking: 'Asking',
    idle: 'Idle',
    stuck: 'Stuck',
    paused: 'Paused',
    ended: 'Ended',
    unknown: 'Connected',
    stopping: 'Stopping',
    stopped: 'Stopped',
    pauseRequested: 'Pause requested',
    resumeRequested: 'Resume requested',
    stopRequested: 'Stop requested',
  },
  'zh-CN': {
    working: '工作中',
    asking: '提问中',
    idle: '空闲',
    stuck: '卡住了',
    paused: '已暂停',
    ended: '已结束',
    unknown: '已连接',
    stopping: '正在停止',
    stopped: '已停止',
    pauseRequested: '已请求暂停',
    resumeRequested: '已请求继续',
    stopRequested: '已请求停止',
  },
})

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

/** Its turn is over, and its client gives a note no way to start the next. */
export const cannotWake = ({ live, missing, state, stall }: Run): boolean =>
  live && Boolean(missing?.includes('wake')) && (state === 'idle' || stall === 'turn_ended' || stall === 'error')

const looks: Partial<Record<Status, { tone: Tone; icon?: IconNode }>> = {
  ...stallLooks,
  asking: { tone: 'accent', icon: CircleHelp },
  stuck: { tone: 'warning', icon: TriangleAlert },
  working: { tone: 'success' },
  paused: { tone: 'warning', icon: CirclePause },
  stopping: { tone: 'warning', icon: CircleStop },
  stopped: { tone: 'neutral', icon: CircleStop },
}

export function useStateName(): (run: Run) => string {
  const names = { ...useStrings(strings), ...useStrings(stallStrings).names }
  return (run) => names[statusOf(run)]
}

export function RunState({ run }: { run: Run }): VNode {
  const nameOf = useStateName()
  return <Badge {...looks[statusOf(run)]}>{nameOf(run)}</Badge>
}
