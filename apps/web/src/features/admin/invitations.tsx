import { limits } from '@beckon/contract/limits'
import { Link, UserPlus } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { isLoopback, useAction, useApp, useMe, useResource, useStrings } from '../../app/index.ts'
import {
  Actions,
  Button,
  Copyable,
  Dialog,
  Form,
  List,
  Loaded,
  Notice,
  RelativeTime,
  Row,
  Section,
  Select,
  TextField,
} from '../../ui/index.ts'
import { adminViewIsStale } from './audit-log.tsx'
import { strings } from './strings.ts'

type Scope = { team?: { name: string } }

/** The open invitations into one team, or with no team all of the relay's. */
export function Invitations({ team }: Scope): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const [making, setMaking] = useState(false)
  const invitations = useResource(
    async () => (await api.call('GET /invitations')).items.filter((each) => !team || each.team === team.name),
    { keys: [team?.name], reloadOn: adminViewIsStale },
  )
  const revoke = useAction((id: string) =>
    api.call('DELETE /invitations/:id', { params: { id } }).finally(invitations.reload),
  )
  const make = (
    <Button icon={UserPlus} onClick={() => setMaking(true)}>
      {t.makeInvitation}
    </Button>
  )

  return (
    <Section title={t.invitations} description={t.invitationsHelp} actions={make}>
      <Loaded resource={invitations}>
        {(items) =>
          items.length > 0 && (
            <List>
              {items.map(({ id, label, by, expiresAt, team: into }) => (
                <Row
                  key={id}
                  icon={Link}
                  title={[label ?? t.invitation, !team && into].filter(Boolean).join(' · ')}
                  detail={
                    <>
                      {t.madeBy(by)} · {t.expires} <RelativeTime at={expiresAt} />
                    </>
                  }
                >
                  <Button decides onClick={() => revoke.run(id)}>
                    {t.revoke}
                  </Button>
                </Row>
              ))}
            </List>
          )
        }
      </Loaded>
      {making && <NewInvitationDialog team={team} onMade={invitations.reload} onClose={() => setMaking(false)} />}
    </Section>
  )
}

function NewInvitationDialog({ team: fixed, onMade, onClose }: Scope & { onMade(): void; onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const me = useMe()
  const [label, setLabel] = useState('')
  const [team, setTeam] = useState(fixed?.name ?? '')
  const [days, setDays] = useState('7')
  const [url, setUrl] = useState<string | null>(null)
  const make = useAction(
    async () => {
      setUrl((await api.call('POST /invitations', { body: { label, team, expiresInDays: Number(days) } })).url)
      onMade()
    },
    { inline: true },
  )
  const signOn = useResource(() => api.call('GET /oidc')).data
  const onlyUsers = !me.admin && signOn && !(signOn.provider && signOn.signUp)
  const teams = [{ value: '', label: t.noTeam }, ...me.teams.map(({ name }) => ({ value: name, label: name }))]
  const lives = [1, 7, 30].map((count) => ({ value: String(count), label: t.inDays(count) }))

  return (
    <Dialog title={t.newInvitation} onClose={onClose}>
      {onlyUsers && <p class="muted">{t.onlyUsers}</p>}
      {url ? (
        <OneTimeLink url={url} help={t.sendInvitation} onDone={onClose} />
      ) : (
        <Form onSubmit={make.run} error={make.error}>
          <TextField
            label={t.forWhom}
            hint={t.forWhomHint}
            maxLength={limits.label}
            autocomplete="off"
            value={label}
            onValue={setLabel}
          />
          {!fixed && me.teams.length > 0 && <Select label={t.team} options={teams} value={team} onValue={setTeam} />}
          <Select label={t.expires} options={lives} value={days} onValue={setDays} />
          <Actions>
            <Button type="submit" variant="primary" busy={make.busy}>
              {t.makeLink}
            </Button>
          </Actions>
        </Form>
      )}
    </Dialog>
  )
}

export function OneTimeLink({ url, help, onDone }: { url: string; help: string; onDone(): void }): VNode {
  const t = useStrings(strings)
  return (
    <>
      <p>{help}</p>
      <Copyable text={url} label={t.copyLink} />
      {isLoopback(url) && <Notice tone="warning">{t.loopback}</Notice>}
      <Actions>
        <Button variant="primary" decides onClick={onDone}>
          {t.done}
        </Button>
      </Actions>
    </>
  )
}
