import { Smartphone } from 'lucide'
import type { VNode } from 'preact'
import { defineStrings, useAction, useApp, useStrings } from '../../app/index.ts'
import { Button, Notice } from '../../ui/index.ts'

const strings = defineStrings({
  en: {
    title: 'Remote mode can now stay on',
    text: 'It notifies you only once you have left the desk. Your agents send this relay the start of each prompt, a line for each step, their permission prompts and their last words.',
    turnOn: 'Turn on',
    decline: 'Keep it off',
  },
  'zh-CN': {
    title: '远程模式现在可以一直开着',
    text: '只有在你离开电脑后才会通知你。智能体会向此中继发送每条提示词的开头、每个步骤的一行摘要、授权请求和最后的回复。',
    turnOn: '开启',
    decline: '保持关闭',
  },
})

/** For a user from before remote mode was on by default, until they choose on any device. */
export function RemoteOffer(): VNode {
  const t = useStrings(strings)
  const { session } = useApp()
  const turnOn = useAction(() => session.saveSettings({ remoteMode: true }))
  const decline = useAction(() => session.saveSettings({ remoteModeOffered: true }))
  const actions = (
    <>
      <Button decides busy={turnOn.busy} onClick={turnOn.run}>
        {t.turnOn}
      </Button>
      <Button busy={decline.busy} onClick={decline.run}>
        {t.decline}
      </Button>
    </>
  )
  return (
    <Notice icon={Smartphone} title={t.title} actions={actions}>
      {t.text}
    </Notice>
  )
}
