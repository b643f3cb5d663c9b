import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { defineStrings, isLoopback, useApp, useMe, useResource, useStrings } from '../app/index.ts'
import { QuotaNotice } from '../features/history/index.ts'
import { NotificationNotices } from '../features/notifications/index.ts'
import { Button, Flags, Notice } from '../ui/index.ts'

const strings = defineStrings({
  en: {
    outdated: 'A new version is ready. Your drafts are kept.',
    reload: 'Reload',
    insecure: 'This address has no HTTPS',
    insecureHelp:
      'Answering works. Web Push, installing, opening offline and screen capture need HTTPS, which Tailscale Serve or Caddy can add. Bark and ntfy notify without it.',
    missing: 'The relay has no public URL',
    missingHelp: (origin: string): string =>
      `Links in notifications need one. Start the relay with --public-url ${origin}`,
    local: 'Phones cannot reach this address',
    localHelp:
      'With Tailscale, run beckon-relay up --phone. Or put the relay behind HTTPS yourself, and set --public-url.',
    mismatch: 'This is not the relay’s public URL',
    mismatchHelp: (url: string): string => `Notifications open ${url}. Use the app there, or correct --public-url.`,
  },
  'zh-CN': {
    outdated: '新版本已就绪，草稿会保留。',
    reload: '刷新',
    insecure: '此地址没有 HTTPS',
    insecureHelp:
      '可以正常回答。Web 推送、安装、离线打开和截屏需要 HTTPS，可用 Tailscale Serve 或 Caddy 提供。Bark 和 ntfy 通知不受影响。',
    missing: '中继没有设置公开网址',
    missingHelp: (origin) => `通知中的链接需要它。请用 --public-url ${origin} 启动中继。`,
    local: '手机无法访问此地址',
    localHelp: '装有 Tailscale 时，运行 beckon-relay up --phone。也可以自行配置 HTTPS，并设置 --public-url。',
    mismatch: '这不是中继的公开网址',
    mismatchHelp: (url) => `通知会打开 ${url}。请在该地址使用应用，或更正 --public-url。`,
  },
})

export { AccountNotices } from '../features/account/index.ts'

/** What the inbox says besides its questions. */
export function Notices({ outdated }: { outdated: boolean }): VNode {
  const t = useStrings(strings)
  const me = useMe()
  const nearQuota = useResource((api) => api.call('GET /storage')).data?.nearQuota
  return (
    <>
      {outdated && (
        <Notice tone="accent" actions={<Button onClick={() => location.reload()}>{t.reload}</Button>}>
          {t.outdated}
        </Notice>
      )}
      {nearQuota && <QuotaNotice {...nearQuota} />}
      <AddressNotice admin={me.admin} />
      <NotificationNotices />
    </>
  )
}

function AddressNotice({ admin }: { admin: boolean }): VNode | null {
  const t = useStrings(strings)
  const { small } = useApp().storage
  const relay = useResource((api) => api.call('GET /relay')).data
  const [closed, setClosed] = useState(() => small.get<string>('device.closedAddressNotice'))
  if (!relay) return null

  const { publicUrl } = relay
  const { origin } = location
  const problem = addressProblem({ origin, secure: isSecureContext, publicUrl, admin })
  const mark = `${problem} ${publicUrl}`
  if (!problem || closed === mark) return null

  function close(): void {
    small.set('device.closedAddressNotice', mark)
    setClosed(mark)
  }
  const help = {
    insecure: t.insecureHelp,
    missing: t.missingHelp(origin),
    local: t.localHelp,
    mismatch: t.mismatchHelp(publicUrl ?? ''),
  }
  return (
    <Notice tone={problem === 'local' ? 'neutral' : 'warning'} title={t[problem]} onClose={close}>
      <p>
        <Flags text={help[problem]} />
      </p>
      {problem === 'insecure' && publicUrl && publicUrl !== origin && (
        <p>
          <Flags text={help.mismatch} />
        </p>
      )}
    </Notice>
  )
}

type Address = { origin: string; secure: boolean; publicUrl: string | null; admin: boolean }

/** What keeps phones and notifications from working at this address. Only an admin is told to set the public URL. */
export function addressProblem({
  origin,
  secure,
  publicUrl,
  admin,
}: Address): 'insecure' | 'mismatch' | 'missing' | 'local' | null {
  if (!secure) return 'insecure'
  if (publicUrl) return new URL(publicUrl).origin === origin ? null : 'mismatch'
  if (!admin) return null
  return isLoopback(origin) ? 'local' : 'missing'
}
