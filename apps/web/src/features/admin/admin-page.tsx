import type { User } from '@beckon/contract'
import { CircleUser } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { type Resource, useAction, useApp, useMe, useResource, useStrings } from '../../app/index.ts'
import {
  Actions,
  Badge,
  Button,
  Dialog,
  LinkButton,
  List,
  Loaded,
  Notice,
  Page,
  RelativeTime,
  Row,
  Section,
  SwitchRow,
  Tabs,
} from '../../ui/index.ts'
import { AuditLog, adminViewIsStale } from './audit-log.tsx'
import { Invitations, OneTimeLink } from './invitations.tsx'
import { strings } from './strings.ts'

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

function Users({ users, alone }: { users: Resource<User[]>; alone: boolean }): VNode {
  const t = useStrings(strings)
  const me = useMe()
  const [openId, setOpenId] = useState<string | null>(null)
  const open = users.data?.find(({ id }) => id === openId)
  const signedIn = (at: number | null) =>
    at === null ? (
      t.neverSignedIn
    ) : (
      <>
        {t.signedIn} <RelativeTime at={at} />
      </>
    )

  return (
    <Section title={t.users} actions={!alone && <LinkButton href="/settings/teams">{t.createTeam}</LinkButton>}>
      <Loaded resource={users}>
        {(items) => (
          <List>
            {items.map(({ id, name, admin, disabled, signedInAt }) => (
              <Row key={id} icon={CircleUser} title={name} detail={signedIn(signedInAt)} onClick={() => setOpenId(id)}>
                {id === me.id && <Badge>{t.you}</Badge>}
                {admin && <Badge tone="accent">{t.adminRole}</Badge>}
                {disabled && <Badge tone="warning">{t.disabled}</Badge>}
              </Row>
            ))}
          </List>
        )}
      </Loaded>
      {open && <UserDialog user={open} onChanged={users.reload} onClose={() => setOpenId(null)} />}
    </Section>
  )
}

type UserDialogProps = { user: User; onChanged(): Promise<void>; onClose(): void }

function UserDialog({ user: { id, name, admin, disabled }, onChanged, onClose }: UserDialogProps): VNode {
  const t = useStrings(strings)
  const { api, confirm } = useApp()
  const isMe = id === useMe().id
  const [resetUrl, setResetUrl] = useState<string | null>(null)
  const params = { id }
  const act = useAction((change: () => Promise<unknown>) => change().then(onChanged), { inline: true })
  const patch = (body: Partial<User>) => act.run(() => api.call('PATCH /users/:id', { params, body }))

  async function reset(): Promise<void> {
    if (!(await confirm({ title: t.resetNamed(name), body: t.resetHelp, action: t.reset, danger: true }))) return
    setResetUrl((await api.call('POST /users/:id/reset', { params })).url)
  }
  async function remove(): Promise<void> {
    if (!(await confirm({ title: t.deleteNamed(name), body: t.deleteHelp, action: t.delete, danger: true }))) return
    await api.call('DELETE /users/:id', { params })
  }

  return (
    <Dialog title={name} onClose={onClose}>
      {resetUrl ? (
        <OneTimeLink url={resetUrl} help={t.sendLink(name)} onDone={onClose} />
      ) : (
        <>
          {act.error && <Notice tone="danger">{act.error}</Notice>}
          <List>
            <SwitchRow label={t.adminRole} hint={t.adminHint} value={admin} onValue={(on) => patch({ admin: on })} />
            {!isMe && (
              <SwitchRow
                label={t.disabled}
                hint={t.disabledHint}
                value={disabled}
                onValue={(on) => patch({ disabled: on })}
              />
            )}
          </List>
          {!isMe && (
            <Actions>
              <Button variant="danger" onClick={() => act.run(remove)}>
                {t.delete}
              </Button>
              <Button disabled={disabled} decides onClick={() => act.run(reset)}>
                {t.reset}
              </Button>
            </Actions>
          )}
        </>
      )}
    </Dialog>
  )
}
