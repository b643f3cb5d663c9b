// How a stall is named, wherever it shows: in the inbox, in history, and on its run.
import type { StallKind } from '@beckon/contract'
import { Flag, type IconNode, SquareTerminal, TriangleAlert, Unplug, WifiOff } from 'lucide'
import type { VNode } from 'preact'
import { defineStrings, useStrings } from '../../app/index.ts'
import { Badge, type Tone } from '../../ui/index.ts'

export const stallStrings = defineStrings({
  en: {
    names: {
      turn_ended: 'Turn ended',
      error: 'Error',
      terminal: 'Waiting at the terminal',
      lost: 'Ended in mid-turn',
      offline: 'Offline',
    },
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

/** What the stall means, unless its own words say so. */
export function useStallHelp(kind: StallKind, message: string): string | undefined {
  const { help } = useStrings(stallStrings)
  return (kind === 'turn_ended' || kind === 'error') && message.trim() ? undefined : help[kind]
}
