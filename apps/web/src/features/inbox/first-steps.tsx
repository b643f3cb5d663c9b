import './first-steps.css'
import type { Channel } from '@beckon/contract'
import { ChevronDown, Circle, CircleCheck, X } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import {
  type Api,
  defineStrings,
  isLoopback,
  useAction,
  useApp,
  useMe,
  useResource,
  useStrings,
} from '../../app/index.ts'
import { Button, Copyable, Flags, Icon, IconButton, LinkButton, Notice, Section } from '../../ui/index.ts'
import { PairingDialog } from '../account/index.ts'
import { PushSwitch } from '../notifications/index.ts'
import { PasskeyOffer } from '../passkeys/index.ts'
import { ConnectPanel } from '../tokens/index.ts'

export const strings = defineStrings({
  en: {
    title: 'First steps',
    hide: 'Hide the first steps',
    done: 'Done',
    agent: 'Connect an agent',
    agentHere: 'On the relay’s own machine, say yes in the terminal where npm start runs, or run:',
    agentElsewhere: 'For Docker, or an agent on another machine',
    device: 'Turn on notifications here',
    testHelp: 'Notifications are on. Send one, to see that it arrives.',
    test: 'Send a test',
    testSent: 'The test is on its way. Check that it arrived.',
    otherWays: 'Other ways to be notified',
    phone: 'Add a phone',
    phoneHere:
      'Run this on the relay’s machine. It serves Beckon to your phone through Tailscale, asks for your password, and shows a code to scan.',
    phoneHelp: 'Scan a code with your phone to sign it in.',
    showCode: 'Show the code',
    noAddress: 'Or use Telegram, Bark or ntfy',
  },
  'zh-CN': {
    title: '上手步骤',
    hide: '隐藏上手步骤',
    done: '已完成',
    agent: '连接智能体',
    agentHere: '在中继所在的电脑上，到运行 npm start 的终端里确认，或者运行：',
    agentElsewhere: '使用 Docker，或智能体在另一台电脑上',
    device: '让本设备通知你',
    testHelp: '通知已开启。发一条测试，看看能否送达。',
    test: '发送测试',
    testSent: '测试通知已发出，请确认是否送达。',
    otherWays: '其他通知方式',
    phone: '添加手机',
    phoneHere: '在中继所在的电脑上运行这条命令。它会通过 Tailscale 让手机访问 Beckon，并在你输入密码后显示二维码。',
    phoneHelp: '用手机扫码即可登录。',
    showCode: '显示二维码',
    noAddress: '或使用 Telegram、Bark、ntfy',
  },
})

const hiddenKey = 'firstStepsHidden'
const notificationsPath = '/settings/notifications'

async function readFacts(api: Api) {
  const calls = [api.call('GET /channels'), api.call('GET /sessions'), api.call('GET /relay')] as const
  const [{ items: channels, pushKey }, sessions, { publicUrl }] = await Promise.all(calls)
  return { channels, pushKey, browsers: sessions.items, local: isLoopback(publicUrl ?? location.origin) }
}

export function FirstSteps({ connecting }: { connecting: boolean }): VNode | null {
  const { small } = useApp().storage
  const { id } = useMe()
  const { data, reload } = useResource(readFacts, { reloadOn: ({ type }) => type === 'channels' })
  if (!data) return null
  return (
    <>
      <Steps connecting={connecting} facts={data} onChange={reload} />
      {small.get('offerPasskey') === id && <PasskeyOffer />}
    </>
  )
}

type StepsProps = { connecting: boolean; facts: Awaited<ReturnType<typeof readFacts>>; onChange(): Promise<void> }

/**
 * What is left to do before a question reaches a phone. Each step ticks itself, and the first one left is open.
 * While `connecting` nothing else says how to get a question, so it cannot be hidden.
 */
function Steps({ connecting, facts, onChange }: StepsProps): VNode | null {
  const t = useStrings(strings)
  const { storage, touch } = useApp()
  const { hasTokens } = useMe()
  const [hidden, setHidden] = useState(() => storage.small.get<boolean>(hiddenKey))

  const { channels, pushKey, browsers, local } = facts
  const own = channels.findLast(({ current, dropped }) => current && !dropped)
  const notifies = own?.state === 'working'
  const hasPhone =
    touch.value ||
    browsers.some(({ label }) => /iPhone|iPad|iOS|Android/.test(label)) ||
    channels.some(({ kind, state }) => kind !== 'webpush' && state === 'working')
  if (!connecting && (hidden || (hasTokens && notifies && hasPhone))) return null

  const next = [hasTokens, notifies, hasPhone].indexOf(false)
  function hide(): void {
    storage.small.set(hiddenKey, true)
    setHidden(true)
  }
  return (
    <Section title={t.title} actions={!connecting && <IconButton icon={X} label={t.hide} onClick={hide} />}>
      <ol class="list first-steps">
        <Step title={t.agent} done={hasTokens} open={next === 0}>
          <ConnectAgent />
        </Step>
        <Step title={t.device} done={notifies} open={next === 1}>
          {own ? (
            <TestPush channel={own} onTested={onChange} />
          ) : (
            <PushSwitch channels={channels} pushKey={pushKey} onChange={onChange} />
          )}
          <LinkButton href={notificationsPath}>{t.otherWays}</LinkButton>
        </Step>
        <Step title={t.phone} done={hasPhone} open={next === 2}>
          <AddPhone local={local} />
        </Step>
      </ol>
    </Section>
  )
}

type StepProps = { title: string; done: boolean; open: boolean; children: ComponentChildren }

function Step({ title, done, open, children }: StepProps): VNode {
  const t = useStrings(strings)
  const details = useRef<HTMLDetailsElement>(null)
  // Closing it would hide a dialog that it opened, which may be showing a new token's secret.
  const inUse = Boolean(details.current?.querySelector('dialog[open]'))
  return (
    <li>
      <details ref={details} open={open || inUse}>
        <summary class={done ? 'row done' : 'row'}>
          <Icon icon={done ? CircleCheck : Circle} />
          <span class="row-text">{title}</span>
          {done && <span class="small">{t.done}</span>}
          <Icon icon={ChevronDown} size={16} />
        </summary>
        <div class="stack">{children}</div>
      </details>
    </li>
  )
}

/** One command is enough for an admin at the relay's own machine, so the longer way is folded. */
function ConnectAgent(): VNode {
  const t = useStrings(strings)
  const { admin } = useMe()
  if (!admin || !isLoopback(location.origin)) return <ConnectPanel />
  return (
    <>
      <p class="muted small">
        <Flags text={t.agentHere} />
      </p>
      <Copyable text="beckon-relay up" />
      <details class="connect-elsewhere">
        <summary class="small">{t.agentElsewhere}</summary>
        <ConnectPanel />
      </details>
    </>
  )
}

function TestPush({ channel, onTested }: { channel: Channel; onTested(): Promise<void> }): VNode {
  const t = useStrings(strings)
  const { api, toast } = useApp()
  const test = useAction(async () => {
    const { problem } = await api.call('POST /channels/:id/test', { params: { id: channel.id } })
    if (!problem) toast(t.testSent)
    await onTested()
  })
  return (
    <>
      {channel.problem ? (
        <Notice tone="warning">{channel.problem.message}</Notice>
      ) : (
        <p class="muted small">{t.testHelp}</p>
      )}
      <Button variant="primary" busy={test.busy} onClick={test.run}>
        {t.test}
      </Button>
    </>
  )
}

function AddPhone({ local }: { local: boolean }): VNode {
  const t = useStrings(strings)
  const [pairing, setPairing] = useState(false)
  return (
    <>
      <p class="muted small">{local ? t.phoneHere : t.phoneHelp}</p>
      {local ? (
        <Copyable text="beckon-relay up --phone" />
      ) : (
        <Button variant="primary" onClick={() => setPairing(true)}>
          {t.showCode}
        </Button>
      )}
      <LinkButton href={notificationsPath}>{t.noAddress}</LinkButton>
      {pairing && <PairingDialog onClose={() => setPairing(false)} />}
    </>
  )
}
