import './remote-switch.css'
import type { VNode } from 'preact'
import { defineStrings, useAction, useApp, useStrings } from '../../app/index.ts'

const strings = defineStrings({
  en: { label: 'Remote mode', on: 'Prompts and stalls now come here.', off: 'Prompts stay at the terminal.' },
  'zh-CN': { label: '远程模式', on: '提示和停顿会发到这里。', off: '提示将留在终端。' },
})

/** For the header of the inbox and of Agents. */
export function RemoteSwitch(): VNode {
  const t = useStrings(strings)
  const { session, toast } = useApp()
  const on = session.settings.value?.remoteMode ?? false
  const change = useAction(async (remoteMode: boolean) => {
    await session.saveSettings({ remoteMode })
    toast(remoteMode ? t.on : t.off)
  })
  return (
    <label class="remote-switch">
      {t.label}
      <input
        class="switch"
        type="checkbox"
        data-decides
        role="switch"
        checked={on}
        aria-checked={on}
        disabled={!session.settings.value}
        onChange={(event) => change.run(event.currentTarget.checked)}
      />
    </label>
  )
}
