import type { Member, Team } from '@beckon/contract'
import { Ellipsis, History, LogOut, Pencil, Trash2, UserPlus } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useMe, useStrings } from '../../app/index.ts'
import {
  Actions,
  Badge,
  Button,
  Dialog,
  IconButton,
  List,
  Notice,
  Page,
  Row,
  Section,
  SwitchRow,
} from '../../ui/index.ts'
import { TeamInvitations } from '../admin/index.ts'
import { TeamChannels } from '../notifications/index.ts'
import { NameDialog } from './name-dialog.tsx'
import { strings } from './strings.ts'

export function TeamPage({ team, onChange }: { team: Team; onChange(): Promise<unknown> }): VNode {
  const t = useStrings(strings)
  const { api, confirm, router } = useApp()
  const me = useMe()
  const [renaming, setRenaming] = useState(false)
  const { id, name } = team

  async function depart(request: Promise<void>): Promise<void> {
    const go = router.fromHere()
    await request
    go('/settings/teams', { replace: true })
    await onChange()
  }
  const leave = useAction(async () => {
    if (!(await confirm({ title: t.leaveTitle(name), body: t.leaveBody, action: t.leave, danger: true }))) return
    await depart(api.call('DELETE /teams/:id/members/:userId', { params: { id, userId: me.id } }))
  })
  const disband = useAction(async () => {
    if (!(await confirm({ title: t.deleteTitle(name), body: t.deleteBody, action: t.delete, danger: true }))) return
    await depart(api.call('DELETE /teams/:id', { params: { id } }))
  })

  return (
    <Page title={name} description={t.howToAsk(name)} back="/settings/teams">
      <MemberSection team={team} onChange={onChange} />
      {(team.owner || me.admin) && <TeamInvitations team={team} />}
      <TeamChannels team={name} canManage={team.owner} />
      <List>
        <Row icon={History} title={t.history} href={`/history?${new URLSearchParams({ team: name })}`} />
        {team.owner && <Row icon={Pencil} title={t.rename} onClick={() => setRenaming(true)} />}
        {team.members.length > 1 && <Row icon={LogOut} title={t.leave} onClick={leave.run} />}
        {team.owner && <Row icon={Trash2} title={t.delete} onClick={disband.run} />}
      </List>
      {renaming && (
        <NameDialog
          title={t.rename}
          label={t.teamName}
          hint={t.renameHint}
          action={t.rename}
          initial={name}
          onSubmit={(name) => api.call('PATCH /teams/:id', { params: { id }, body: { name } }).then(onChange)}
          onClose={() => setRenaming(false)}
        />
      )}
    </Page>
  )
}

type TeamProps = { team: Team; onChange(): Promise<unknown> }

function MemberSection({ team, onChange }: TeamProps): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const me = useMe()
  const [adding, setAdding] = useState(false)
  const [managedId, setManagedId] = useState<string>()
  const managed = team.owner && team.members.find(({ id }) => id === managedId)

  const add = (name: string): Promise<unknown> =>
    api.call('POST /teams/:id/members', { params: { id: team.id }, body: { name } }).then(onChange)
  const addButton = team.owner && me.admin && (
    <Button icon={UserPlus} onClick={() => setAdding(true)}>
      {t.addMember}
    </Button>
  )
  return (
    <Section title={t.members} actions={addButton}>
      <List>
        {team.members.map(({ id, name, owner, away, disabled }) => (
          <Row key={id} title={id === me.id ? t.you(name) : name}>
            {disabled && <Badge tone="danger">{t.disabled}</Badge>}
            {away && <Badge tone="warning">{t.away}</Badge>}
            {owner && <Badge>{t.owner}</Badge>}
            {team.owner && <IconButton icon={Ellipsis} label={t.manage(name)} onClick={() => setManagedId(id)} />}
          </Row>
        ))}
      </List>
      {managed && <MemberDialog {...{ team, onChange }} member={managed} onClose={() => setManagedId(undefined)} />}
      {adding && (
        <NameDialog
          title={t.addMember}
          label={t.userName}
          hint={t.userNameHint}
          action={t.add}
          onSubmit={add}
          onClose={() => setAdding(false)}
        />
      )}
    </Section>
  )
}

function MemberDialog({ team, member, onChange, onClose }: TeamProps & { member: Member; onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api, confirm } = useApp()
  const me = useMe()
  const params = { id: team.id, userId: member.id }
  const setOwner = useAction(
    (owner: boolean) => api.call('PATCH /teams/:id/members/:userId', { params, body: { owner } }).then(onChange),
    { inline: true },
  )
  const remove = useAction(async () => {
    onClose()
    const question = { title: t.removeTitle(member.name), body: t.removeBody, action: t.remove, danger: true }
    if (await confirm(question)) await api.call('DELETE /teams/:id/members/:userId', { params }).then(onChange)
  })

  return (
    <Dialog title={member.name} onClose={onClose}>
      {setOwner.error && <Notice tone="danger">{setOwner.error}</Notice>}
      <List>
        <SwitchRow label={t.owner} hint={t.isOwnerHint} value={member.owner} onValue={setOwner.run} />
      </List>
      {member.id !== me.id && (
        <Actions>
          <Button variant="danger" onClick={remove.run}>
            {t.remove}
          </Button>
        </Actions>
      )}
    </Dialog>
  )
}
