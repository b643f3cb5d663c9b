import type { Channel } from '@beckon/contract'
import { Bell, BellOff } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { defineStrings, useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Button, Copyable, LinkButton, Notice } from '../../ui/index.ts'
import { SignedOutChannels } from './answering-off.tsx'
import { useChannels, useNotificationSettings } from './resources.ts'
import { pushObstacle } from './subscription.ts'

const strings = defineStrings({
  en: {
    paused: 'Notifications are paused.',
    resume: 'Resume',
    failing: (labels: string): string => `Notifications are not getting through to ${labels}.`,
    denied: 'This browser is blocking notifications.',
    install: 'Add Beckon to your Home Screen to be notified.',
    none: 'Nothing notifies you of a question yet.',
    fix: 'See how to fix it',
    setUp: 'Set up notifications',
    unsent: 'Your reply from a notification was not sent',
    open: 'Open the question',
  },
  'zh-CN': {
    paused: '通知已暂停。',
    resume: '恢复',
    failing: (labels) => `通知无法送达 ${labels}。`,
    denied: '此浏览器屏蔽了通知。',
    install: '将 Beckon 添加到主屏幕后才能收到通知。',
    none: '有新问题时，你还不会收到通知。',
    fix: '查看解决办法',
    setUp: '设置通知',
    unsent: '你在通知中写的回复未能发送',
    open: '打开问题',
  },
})

const settingsPath = '/settings/notifications'
const dismissedKey = 'notificationsOfferDismissed'

export function NotificationNotices(): VNode {
  const { data, reload } = useChannels()
  return (
    <>
      <UnsentReplies />
      <SignedOutChannels channels={data?.items ?? []} onChange={reload} />
      <Health channels={data?.items} />
    </>
  )
}

function Health({ channels }: { channels: Channel[] | undefined }): VNode | null {
  const t = useStrings(strings)
  const { api, storage } = useApp()
  const settings = useNotificationSettings()
  const [dismissed, setDismissed] = useState(() => storage.small.get<boolean>(dismissedKey))
  const resume = useAction(() =>
    api.call('PATCH /notifications/settings', { body: { paused: false } }).then(settings.reload),
  )

  if (settings.data?.paused) {
    return (
      <Notice icon={BellOff} actions={<Button onClick={resume.run}>{t.resume}</Button>}>
        {t.paused}
      </Notice>
    )
  }
  if (!channels) return null

  const obstacle = pushObstacle()
  const failing = channels.filter(({ state }) => state === 'failing').map(({ label }) => label)
  if (failing.length > 0 || (obstacle === 'denied' && channels.some(({ current }) => current))) {
    return (
      <Notice tone="warning" actions={<LinkButton href={settingsPath}>{t.fix}</LinkButton>}>
        {failing.length > 0 ? t.failing(failing.join(', ')) : t.denied}
      </Notice>
    )
  }
  if (dismissed || (channels.length > 0 && obstacle !== 'install') || channels.some(({ kind }) => kind !== 'webpush'))
    return null

  function dismiss(): void {
    storage.small.set(dismissedKey, true)
    setDismissed(true)
  }
  return (
    <div class="notifications-offer">
      <Notice icon={Bell} actions={<LinkButton href={settingsPath}>{t.setUp}</LinkButton>} onClose={dismiss}>
        {obstacle === 'install' || obstacle === 'denied' ? t[obstacle] : t.none}
      </Notice>
    </div>
  )
}

type UnsentReply = { questionId: string; text: string }

/** The service worker keeps these when it cannot post what was typed into a notification. */
function UnsentReplies(): VNode {
  const t = useStrings(strings)
  const { large } = useApp().storage
  const replies = useResource(async () => (await large.get<UnsentReply[]>('unsentReplies')) ?? [])

  function dismiss(reply: UnsentReply): void {
    const rest = replies.data?.filter((other) => other !== reply) ?? []
    replies.set(rest)
    void large.set('unsentReplies', rest)
  }
  return (
    <>
      {replies.data?.map((reply) => (
        <Notice
          key={reply.questionId + reply.text}
          tone="warning"
          title={t.unsent}
          actions={<LinkButton href={`/q/${reply.questionId}`}>{t.open}</LinkButton>}
          onClose={() => dismiss(reply)}
        >
          <Copyable text={reply.text} />
        </Notice>
      ))}
    </>
  )
}
