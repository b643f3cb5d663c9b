import { Bell, CircleUser, Plug, Shield, SlidersHorizontal, Users } from 'lucide'
import type { VNode } from 'preact'
import { useApp, useMe, useStrings } from '../app/index.ts'
import { AccountPage } from '../features/account/index.ts'
import { AdminPage } from '../features/admin/index.ts'
import { NotificationsPage } from '../features/notifications/index.ts'
import { SettingsPage } from '../features/settings/index.ts'
import { listsTeams, TeamsPage } from '../features/teams/index.ts'
import { TokensPage } from '../features/tokens/index.ts'
import { Icon, List, Page, Row } from '../ui/index.ts'
import { strings } from './strings.ts'

export function Settings({ path: [name, ...rest] }: { path: string[] }): VNode {
  const t = useStrings(strings)
  const me = useMe()
  const wide = useApp().wide.value
  const pages = [
    { name: 'general', title: t.general, icon: SlidersHorizontal, page: <SettingsPage /> },
    { name: 'notifications', title: t.notifications, icon: Bell, page: <NotificationsPage /> },
    { name: 'agents', title: t.tokens, icon: Plug, page: <TokensPage /> },
    { name: 'teams', title: t.teams, icon: Users, page: <TeamsPage rest={rest} />, hidden: !listsTeams(me) },
    { name: 'account', title: t.account, icon: CircleUser, page: <AccountPage /> },
    ...(me.admin ? [{ name: 'admin', title: t.admin, icon: Shield, page: <AdminPage rest={rest} /> }] : []),
  ]
  const current = pages.find((page) => page.name === name) ?? (wide ? pages[0] : undefined)
  const listed = pages.filter((page) => !page.hidden || page === current)

  if (!current) {
    return (
      <Page title={t.settings}>
        <List>
          {listed.map((page) => (
            <Row key={page.name} icon={page.icon} title={page.title} href={`/settings/${page.name}`} />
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
