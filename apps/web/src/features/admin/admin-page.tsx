import type { VNode } from 'preact'
import { useApp, useResource, useStrings } from '../../app/index.ts'
import { Page, Tabs } from '../../ui/index.ts'
import { AuditLog } from './audit-log.tsx'
import { Invitations } from './invitations.tsx'
import { adminViewIsStale } from './stale.ts'
import { strings } from './strings.ts'
import { Users } from './users.tsx'

export function AdminPage({ rest }: { rest: string[] }): VNode {
  const t = useStrings(strings)
  const { router } = useApp()
  const users = useResource(async (api) => (await api.call('GET /users')).items, { reloadOn: adminViewIsStale })
  const alone = (users.data?.length ?? 0) < 2
  const view = rest[0] === 'audit' ? 'audit' : 'users'
  const views = [
    { value: 'users', label: t.users },
    { value: 'audit', label: t.audit },
  ]
  return (
    <Page title={t.admin} description={t.adminHelp} back="/settings">
      <Tabs
        label={t.view}
        options={views}
        value={view}
        onValue={(next) => router.go(`/settings/admin/${next}`, { replace: true })}
      />
      {view === 'audit' ? (
        <AuditLog alone={alone} />
      ) : (
        <>
          <Invitations />
          <Users users={users} alone={alone} />
        </>
      )}
    </Page>
  )
}
