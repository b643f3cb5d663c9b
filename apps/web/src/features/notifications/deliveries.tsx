import type { Delivery, Question } from '@beckon/contract'
import type { VNode } from 'preact'
import { defineStrings, useMe, useResource, useStrings } from '../../app/index.ts'
import { Badge, List, Loaded, RelativeTime, Row, Section, type Tone } from '../../ui/index.ts'

const strings = defineStrings({
  en: {
    title: 'Notifications',
    none: 'No notification was sent, since no channel was set up.',
    setUp: 'Set one up',
    reminder: 'Reminder',
    nextTry: 'Next try',
    states: {
      queued: 'Queued',
      accepted: 'Accepted by the service',
      failed: 'Failed',
      skipped: 'Not sent',
      seen: 'Question seen',
    },
    reasons: {
      at_desk: 'Held until you have left the desk',
      desktop: 'Held for 30 s while the desktop app is in use',
      quiet_hours: 'Held for quiet hours',
      burst: 'Part of a burst, so without a sound of its own',
      claimed: 'Held while someone else is on it',
      agent_gone: 'Held while the agent is not waiting',
      paused: 'Notifications are paused',
      muted: 'Turned off',
      seen: 'It was seen first',
      closed: 'The question closed first',
      no_access: 'The question was handed on, or access to it ended',
      not_needed: 'No longer needed',
    },
  },
  'zh-CN': {
    title: '通知',
    none: '没有发送通知：当时还没有设置通知渠道。',
    setUp: '去设置',
    reminder: '提醒',
    nextTry: '下次尝试',
    states: { queued: '排队中', accepted: '服务已接收', failed: '失败', skipped: '未发送', seen: '问题已查看' },
    reasons: {
      at_desk: '等你离开电脑后再发送',
      desktop: '正在使用桌面应用，延后 30 秒',
      quiet_hours: '因免打扰时段而延后',
      burst: '属于连续通知，不单独响铃',
      claimed: '其他人正在处理，暂缓',
      agent_gone: '智能体未在等待，暂缓',
      paused: '通知已暂停',
      muted: '已关闭',
      seen: '发送前已被查看',
      closed: '发送前问题已关闭',
      no_access: '问题已转交，或访问权限已终止',
      not_needed: '已不再需要',
    },
  },
})

const kindNames = { webpush: 'Web Push', bark: 'Bark', ntfy: 'ntfy', webhook: 'Webhook', telegram: 'Telegram' }
const tones: Record<Delivery['state'], Tone> = {
  queued: 'neutral',
  accepted: 'accent',
  failed: 'danger',
  skipped: 'neutral',
}

export function Deliveries({ question: { id } }: { question: Question }): VNode {
  const t = useStrings(strings)
  const deliveries = useResource((api) => api.call('GET /questions/:id/deliveries', { params: { id } }), {
    keys: [id],
    reloadOn: (event) => (event.type === 'deliveries' || event.type === 'question') && event.id === id,
  })
  return (
    <Section title={t.title}>
      <Loaded resource={deliveries}>
        {({ items }) =>
          items.length > 0 ? (
            <List>
              {items.map((delivery) => (
                <DeliveryRow key={delivery.id} delivery={delivery} />
              ))}
            </List>
          ) : (
            <p class="muted small">
              {t.none} <a href="/settings/notifications">{t.setUp}</a>
            </p>
          )
        }
      </Loaded>
    </Section>
  )
}

function DeliveryRow({ delivery }: { delivery: Delivery }): VNode {
  const t = useStrings(strings)
  const { to, toId, kind, label, reminder, state, reason, problem, dueAt, settledAt, seenAt } = delivery
  const title = [toId !== useMe().id && to, label ?? kindNames[kind], reminder && t.reminder]
    .filter(Boolean)
    .join(' · ')
  const at = settledAt ?? dueAt
  const detail = (
    <>
      {problem && <p>{problem.message}</p>}
      {reason && <p>{t.reasons[reason]}</p>}
      {problem && state === 'queued' && `${t.nextTry} `}
      {at !== null && <RelativeTime at={at} />}
    </>
  )
  const heading = (
    <span class="cluster">
      {title}
      <Badge tone={problem && state === 'queued' ? 'warning' : tones[state]}>{t.states[state]}</Badge>
      {/* Beside a failure, it would read as if this channel had worked after all. */}
      {seenAt !== null && state === 'accepted' && <Badge tone="success">{t.states.seen}</Badge>}
    </span>
  )
  return <Row title={heading} detail={detail} />
}
