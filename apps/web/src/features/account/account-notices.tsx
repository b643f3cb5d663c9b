import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { dateTimeText, defineStrings, useApp, useMe, useStrings } from '../../app/index.ts'
import { Notice } from '../../ui/index.ts'

const strings = defineStrings({
  en: {
    title: 'Your password was reset',
    by: (by: string | null, when: string): string => `By ${by ?? 'the relay’s operator'}, on ${when}.`,
    advice:
      'Whoever resets a password can enter the account. If you did not ask for it, check your tokens and notification channels.',
    unlinked: 'Single sign-on was unlinked too. To use it, link it again under Settings, Account.',
  },
  'zh-CN': {
    title: '你的密码曾被重置',
    by: (by, when) => `操作者：${by ?? '中继的运维人员'}，时间：${when}。`,
    advice: '重置密码的人可以进入你的账户。如果不是你要求的，请检查你的令牌和通知渠道。',
    unlinked: '单点登录也已取消关联。如需使用，请到“设置”“账户”中重新关联。',
  },
})

export function ResetNotice({ onClose }: { onClose?(): void }): VNode | null {
  const t = useStrings(strings)
  const language = useApp().language.value
  const { resets, signOnUnlinked } = useMe()
  if (resets.length === 0) return null
  return (
    <Notice tone="warning" title={t.title} onClose={onClose}>
      {resets.map(({ at, by }) => (
        <p key={at}>{t.by(by, dateTimeText(at, language))}</p>
      ))}
      <p>{t.advice}</p>
      {signOnUnlinked && <p>{t.unlinked}</p>}
    </Notice>
  )
}

/** Closing it holds for this browser only, so that whoever used the reset link cannot hide it from the user. */
export function AccountNotices(): VNode | null {
  const { small } = useApp().storage
  const latest = useMe().resets[0]?.at
  const [closed, setClosed] = useState(small.get<number>('resetSeen'))
  if (latest === undefined || latest === closed) return null
  const close = (): void => {
    small.set('resetSeen', latest)
    setClosed(latest)
  }
  return <ResetNotice onClose={close} />
}
