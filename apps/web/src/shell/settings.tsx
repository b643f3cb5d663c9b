import { Bell, CircleUser, Plug, Shield, SlidersHorizontal, Users } from 'lucide'
import type { VNode } from 'preact'
import { defineStrings, useApp, useMe, useStrings } from '../app/index.ts'
import { AccountPage } from '../features/account/index.ts'
import { AdminPage } from '../features/admin/index.ts'
import { NotificationsPage } from '../features/notifications/index.ts'
import { SettingsPage } from '../features/settings/index.ts'
import { listsTeams, TeamsPage } from '../features/teams/index.ts'
import { TokensPage } from '../features/tokens/index.ts'
import { Icon, List, Page, Row } from '../ui/index.ts'

const strings = defineStrings({
  en: {
    settings: 'Settings',
    general: { title: 'General', holds: 'Theme, language, sound, quick replies' },
    notifications: { title: 'Notifications', holds: 'This device, other apps, quiet hours' },
    agents: { title: 'Connect agents', holds: 'Machines, tokens, remote mode' },
    teams: { title: 'Teams', holds: 'Members, cover while you are away' },
    account: { title: 'Account', holds: 'Add a phone, passkeys, sign out' },
    admin: { title: 'Admin', holds: 'Users, invitations, audit log' },
  },
  'zh-CN': {
    settings: '设置',
    general: { title: '通用', holds: '主题、语言、声音、快捷回复' },
    notifications: { title: '通知', holds: '此设备、通知渠道、免打扰时段' },
    agents: { title: '连接智能体', holds: '电脑、令牌、远程模式' },
    teams: { title: '团队', holds: '成员、离开时的代班人' },
    account: { title: '账户', holds: '添加手机、通行密钥、退出登录' },
    admin: { title: '管理', holds: '用户、邀请、审计日志' },
  },
})

export function Settings({ path: [name, ...rest] }: { path: string[] }): VNode {
  const t = useStrings(strings)
  const me = useMe()
  const wide = useApp().wide.value
  const all = [
    { name: 'general', ...t.general, icon: SlidersHorizontal, page: <SettingsPage /> },
    { name: 'notifications', ...t.notifications, icon: Bell, page: <NotificationsPage /> },
    { name: 'agents', ...t.agents, icon: Plug, page: <TokensPage /> },
    { name: 'teams', ...t.teams, icon: Users, page: <TeamsPage rest={rest} /> },
    { name: 'account', ...t.account, icon: CircleUser, page: <AccountPage /> },
    { name: 'admin', ...t.admin, icon: Shield, page: <AdminPage rest={rest} /> },
  ]
  const pages = all.filter((page) => page.name !== 'admin' || me.admin)
  const current = pages.find((page) => page.name === name) ?? (wide ? pages[0] : undefined)
  const listed = pages.filter((page) => page.name !== 'teams' || listsTeams(me) || page === current)

  if (!current) {
    return (
      <Page title={t.settings}>
        <List>
          {listed.map((page) => (
            <Row
              key={page.name}
              icon={page.icon}
              title={page.title}
              detail={page.holds}
              href={`/settings/${page.name}`}
            />
          ))}
        </List>
      </Page>
    )
  }
  return (
    <>
      {wide && (
        <nav class="settings-navigation" aria-label={t.settings}>
          <p>{t.settings}</p>
          {listed.map((page) => (
            <a key={page.name} href={`/settings/${page.name}`} aria-current={page === current ? 'page' : undefined}>
              <Icon icon={page.icon} size={16} />
              {page.title}
            </a>
          ))}
        </nav>
      )}
      {current.page}
    </>
  )
}
