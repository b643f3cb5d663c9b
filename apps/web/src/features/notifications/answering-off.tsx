import type { Channel } from '@beckon/contract'
import type { VNode } from 'preact'
import { defineStrings, useAction, useApp, useStrings } from '../../app/index.ts'
import { Button, LinkButton, Notice } from '../../ui/index.ts'

const strings = defineStrings({
  en: {
    off: (labels: string): string => `Answering from ${labels} is off`,
    why: {
      signed_out: 'A sign-out or a change of password turned it off. Turn it on only for a phone that you still have.',
      unencrypted: 'It is no longer encrypted. If you turn it on, whoever reads a notification can answer.',
      upgrade: 'It is now off unless you choose it, since whoever reads a notification could answer.',
    },
    turnOn: 'Turn on again',
    turnOnNamed: (label: string): string => `Turn on again for ${label}`,
    keepOff: 'Keep it off',
    keepOffNamed: (label: string): string => `Keep it off for ${label}`,
    turnedOn: (label: string): string => `New notifications to ${label} can be answered again.`,
    review: 'See the channels',
  },
  'zh-CN': {
    off: (labels) => `${labels} 的免登录回答已关闭`,
    why: {
      signed_out: '因退出登录或密码变更而关闭。请只为仍在你手中的手机开启。',
      unencrypted: '此渠道已不再加密。开启后，能读到通知的人都可以回答。',
      upgrade: '此功能现在默认关闭，因为能读到通知的人都可以回答。',
    },
    turnOn: '重新开启',
    turnOnNamed: (label) => `为 ${label} 重新开启`,
    keepOff: '保持关闭',
    keepOffNamed: (label) => `为 ${label} 保持关闭`,
    turnedOn: (label) => `发往 ${label} 的新通知可以直接回答了。`,
    review: '查看渠道',
  },
})

type Props = { channel: Channel; onChange(): Promise<void> }

/** Says why the relay turned a channel's answering off, until the user has chosen for themselves. */
export function AnsweringOff({ channel: { id, label, answeringOff }, onChange }: Props): VNode | null {
  const t = useStrings(strings)
  const { api, toast } = useApp()
  const choose = useAction(async (answerLinks: boolean) => {
    await api.call('PATCH /channels/:id', { params: { id }, body: { answerLinks } })
    await onChange()
    if (answerLinks) toast(t.turnedOn(label))
  })
  if (!answeringOff) return null
  const actions = (
    <>
      <Button aria-label={t.turnOnNamed(label)} disabled={choose.busy} decides onClick={() => choose.run(true)}>
        {t.turnOn}
      </Button>
      <Button
        variant="ghost"
        aria-label={t.keepOffNamed(label)}
        disabled={choose.busy}
        decides
        onClick={() => choose.run(false)}
      >
        {t.keepOff}
      </Button>
    </>
  )
  return (
    <Notice tone="warning" title={t.off(label)} actions={actions}>
      {t.why[answeringOff]}
    </Notice>
  )
}

/** For the inbox. Several channels are never turned on together, since one of them may be on the lost phone. */
export function SignedOutChannels({
  channels,
  onChange,
}: {
  channels: Channel[]
  onChange(): Promise<void>
}): VNode | null {
  const t = useStrings(strings)
  const off = channels.filter(({ answeringOff }) => answeringOff === 'signed_out')
  if (!off[0]) return null
  if (off.length === 1) return <AnsweringOff channel={off[0]} onChange={onChange} />
  const review = <LinkButton href="/settings/notifications">{t.review}</LinkButton>
  return (
    <Notice tone="warning" title={t.off(off.map(({ label }) => label).join(', '))} actions={review}>
      {t.why.signed_out}
    </Notice>
  )
}
