import type { Escalation, Team } from '@beckon/contract'
import { Plus, Users } from 'lucide'
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { useApp, useErrorText, useMe, useResource, useStrings } from '../../app/index.ts'
import { Badge, Button, EmptyState, List, Loaded, Page, Row, Section, Select, SwitchRow } from '../../ui/index.ts'
import { NameDialog } from './name-dialog.tsx'
import { strings } from './strings.ts'
import { TeamPage } from './team-page.tsx'

export function TeamsPage({ rest: [teamId] }: { rest: string[] }): VNode {
  const t = useStrings(strings)
  const { api, router, session } = useApp()
  const teams = useResource(async (api) => (await api.call('GET /teams')).items)
  const [creating, setCreating] = useState(false)
  const refresh = (): Promise<unknown> => Promise.all([teams.reload(), session.refresh()])

  async function create(name: string): Promise<void> {
    const go = router.fromHere()
    const { id } = await api.call('POST /teams', { body: { name } })
    await refresh()
    setCreating(false)
    go(`/settings/teams/${id}`)
  }

  const shown = teams.data?.find(({ id }) => id === teamId)
  if (shown) return <TeamPage team={shown} onChange={refresh} />

  const newTeam = (
    <Button icon={Plus} onClick={() => setCreating(true)}>
      {t.newTeam}
    </Button>
  )
  return (
    <Page title={t.teams} description={t.about} back={teamId ? '/settings/teams' : '/settings'}>
      <Loaded resource={teams}>
        {(items) =>
          teamId || items.length === 0 ? (
            <EmptyState icon={Users} title={teamId ? t.gone : t.noTeams} actions={!teamId && newTeam}>
              {teamId ? t.goneFix : t.noTeamsFix}
            </EmptyState>
          ) : (
            <>
              <TeamList teams={items} actions={newTeam} />
              <EscalationSection teams={items} />
            </>
          )
        }
      </Loaded>
      {creating && (
        <NameDialog
          title={t.newTeam}
          label={t.teamName}
          hint={t.teamNameHint}
          action={t.create}
          onSubmit={create}
          onClose={() => setCreating(false)}
        />
      )}
    </Page>
  )
}

function TeamList({ teams, actions }: { teams: Team[]; actions: VNode }): VNode {
  const t = useStrings(strings)
  return (
    <Section title={t.yourTeams} actions={actions}>
      <List>
        {teams.map(({ id, name, owner, members }) => (
          <Row key={id} icon={Users} title={name} detail={t.memberCount(members.length)} href={`/settings/teams/${id}`}>
            {owner && <Badge>{t.owner}</Badge>}
          </Row>
        ))}
      </List>
    </Section>
  )
}

const usualMinutes = [1, 2, 5, 10, 15, 30, 60, 120, 240, 480]

function EscalationSection({ teams }: { teams: Team[] }): VNode {
  const t = useStrings(strings)
  const { api, toast } = useApp()
  const me = useMe()
  const errorText = useErrorText()
  const escalation = useResource((api) => api.call('GET /escalation'))
  const saving = useRef(Promise.resolve())

  /** Each control saves by itself. Changes queue up, so that a quick second one is neither dropped nor overtaken. */
  function save(body: Partial<Escalation>): void {
    saving.current = saving.current
      .then(() => api.call('PATCH /escalation', { body }))
      .then(escalation.set, (error) => {
        toast(errorText(error), { tone: 'danger' })
        return escalation.reload()
      })
  }

  const members = teams.flatMap((team) => team.members)
  const isDisabled = (name: string): boolean => members.some((member) => member.name === name && member.disabled)

  function coverOptions(cover: string | null): { value: string; label: string }[] {
    const able = members.filter(({ id, name, disabled }) => id !== me.id && (!disabled || name === cover))
    return [
      { value: '', label: t.nobody },
      ...[...new Set(able.map(({ name }) => name))]
        .sort()
        .map((name) => ({ value: name, label: isDisabled(name) ? t.isDisabled(name) : name })),
      ...teams.map(({ name }) => ({ value: name, label: t.team(name) })),
    ]
  }

  function delayOptions(current: number | null): { value: string; label: string }[] {
    const minutes = [...new Set([...usualMinutes, ...(current ? [current] : [])])].sort((a, b) => a - b)
    return [{ value: '', label: t.onlyAway }, ...minutes.map((n) => ({ value: String(n), label: t.afterMinutes(n) }))]
  }

  return (
    <Section title={t.escalation} description={t.escalationAbout}>
      <Loaded resource={escalation}>
        {({ cover, afterMinutes, away }) => (
          <>
            <Select
              label={t.cover}
              value={cover ?? ''}
              options={coverOptions(cover)}
              onValue={(name) => save({ cover: name || null })}
            />
            <Select
              label={t.after}
              value={String(afterMinutes ?? '')}
              options={delayOptions(afterMinutes)}
              disabled={!cover}
              onValue={(minutes) => save({ afterMinutes: Number(minutes) || null })}
            />
            <List>
              <SwitchRow
                label={t.iAmAway}
                hint={cover ? (isDisabled(cover) ? t.coverDisabled : t.awayHint)(cover) : t.awayNeedsCover}
                value={away}
                disabled={!cover}
                onValue={(on) => save({ away: on })}
              />
            </List>
          </>
        )}
      </Loaded>
    </Section>
  )
}
