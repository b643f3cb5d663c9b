// How a stall is named, wherever it shows: in the inbox, in history, and on its run.
import type { Run, StallKind } from '@beckon/contract'
import { Flag, Hourglass, type IconNode, SquareTerminal, TriangleAlert, Unplug, WifiOff } from 'lucide'
import type { VNode } from 'preact'
import { dateTimeText, defineStrings, useApp, useStrings } from '../../app/index.ts'
import { Badge, Notice, RelativeTime, type Tone } from '../../ui/index.ts'

export const stallStrings = defineStrings({
  en: {
    names: {
      turn_ended: 'Turn ended',
      error: 'Error',
      terminal: 'Waiting at the terminal',
      lost: 'Ended in mid-turn',
      offline: 'Offline',
    },
    resets: 'Its usage limit resets ',
    wasReset: 'Its usage limit was reset ',
    help: {
      turn_ended: 'It ended its turn with no words.',
      error: 'Its client gave no reason.',
      terminal: 'Beckon cannot answer this prompt. It needs someone at the terminal.',
      lost: 'Its client closed or was killed before the turn ended.',
      offline: 'Its machine has stopped answering. Notes and controls wait until it is back.',
    },
  },
  'zh-CN': {
    names: {
      turn_ended: '本轮已结束',
      error: '出错',
      terminal: '在终端等待',
      lost: '中途退出',
      offline: '已离线',
    },
    resets: '用量上限将重置：',
    wasReset: '用量上限已重置：',
    help: {
      turn_ended: '它结束了本轮，没有留下任何话。',
      error: '它的客户端没有给出原因。',
      terminal: 'Beckon 无法回答这个提示，需要有人到终端处理。',
      lost: '本轮结束前，它的客户端已关闭或被终止。',
      offline: '它的电脑已无响应。留言和控制会等到它恢复后再送达。',
    },
  },
})

export const stallLooks: Record<StallKind, { tone: Tone; icon: IconNode }> = {
  turn_ended: { tone: 'accent', icon: Flag },
  error: { tone: 'danger', icon: TriangleAlert },
  terminal: { tone: 'warning', icon: SquareTerminal },
  lost: { tone: 'danger', icon: Unplug },
  offline: { tone: 'neutral', icon: WifiOff },
}

export function StallBadge({ kind }: { kind: StallKind }): VNode {
  return <Badge {...stallLooks[kind]}>{useStrings(stallStrings).names[kind]}</Badge>
}

/** When the usage limit that a run has reached resets, by this device's clock and time zone. */
export function LimitReset({ run: { resetsAt } }: { run: Run }): VNode | null {
  const t = useStrings(stallStrings)
  const { clock, language } = useApp()
  if (!resetsAt) return null
  return (
    <Notice icon={Hourglass}>
      <p>
        {resetsAt > clock.tenSeconds.value ? t.resets : t.wasReset}
        <RelativeTime at={resetsAt} />
      </p>
      <p class="muted">{dateTimeText(resetsAt, language.value)}</p>
    </Notice>
  )
}

/** What the stall means, unless its own words say so. */
export function useStallHelp(kind: StallKind, message: string): string | undefined {
  const { help } = useStrings(stallStrings)
  return (kind === 'turn_ended' || kind === 'error') && message.trim() ? undefined : help[kind]
}
