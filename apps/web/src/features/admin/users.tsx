import type { User } from '@beckon/contract'
import { CircleUser } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { type Resource, useAction, useApp, useMe, useStrings } from '../../app/index.ts'
import {
  Actions,
  Badge,
  Button,
  Dialog,
  LinkButton,
  List,
  Loaded,
  Notice,
  RelativeTime,
  Row,
  Section,
  SwitchRow,
} from '../../ui/index.ts'
import { OneTimeLink } from './one-time-link.tsx'
import { strings } from './strings.ts'

export function Users({ users, alone }: { users: Resource<User[]>; alone: boolean }): VNode {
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
                {name === me.name && <Badge>{t.you}</Badge>}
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
  const isMe = name === useMe().name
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
