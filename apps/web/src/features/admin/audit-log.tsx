import type { AuditEntry, RelayEvent, Reply } from '@beckon/contract'
import { Download } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { dateTimeText, type Resource, useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Button, ExportButton, List, Loaded, Row, Section, Select } from '../../ui/index.ts'
import { auditStrings } from './audit-strings.ts'

type Page = Reply<'GET /audit'>

const subjects = ['all', 'session', 'token', 'password', 'user', 'invitation', 'team', 'member', 'question'] as const

export function AuditLog({ alone }: { alone: boolean }): VNode {
  const t = useStrings(auditStrings)
  const { api } = useApp()
  const [subject, setSubject] = useState<(typeof subjects)[number]>('all')
  const offered = alone ? subjects.filter((value) => value !== 'team' && value !== 'member') : subjects
  const query = { about: subject === 'all' ? undefined : subject }
  const log: Resource<Page> = useResource(async () => withOlder(await api.call('GET /audit', { query }), log.data), {
    keys: [subject],
    reloadOn: adminViewIsStale,
  })
  const more = useAction(async ({ items, next }: Page) => {
    const older = await api.call('GET /audit', { query: { ...query, cursor: next ?? undefined } })
    log.set({ items: [...items, ...older.items], next: older.next })
  })
  const download = (
    <ExportButton icon={Download} route="GET /audit/export" input={{ query }}>
      {t.export}
    </ExportButton>
  )

  return (
    <Section title={t.title} description={t.help} actions={download}>
      <Select
        label={t.show}
        hideLabel
        options={offered.map((value) => ({ value, label: t.about[value] }))}
        value={subject}
        onValue={(next) => setSubject(next)}
      />
      <Loaded resource={log}>
        {(page) => (
          <>
            {page.items.length === 0 ? (
              <p class="muted">{t.empty}</p>
            ) : (
              <List>
                {page.items.map((entry) => (
                  <EntryRow key={entry.id} {...entry} />
                ))}
              </List>
            )}
            {page.next && (
              <Button busy={more.busy} onClick={() => more.run(page)}>
                {t.more}
              </Button>
            )}
          </>
        )}
      </Loaded>
    </Section>
  )
}

/** Keeps the older entries that are on screen, so that a new one does not take them away from their reader. */
function withOlder(newest: Page, shown: Page | undefined): Page {
  const joint = shown?.items.findIndex(({ id }) => id === newest.items.at(-1)?.id) ?? -1
  return shown && joint >= 0 ? { items: [...newest.items, ...shown.items.slice(joint + 1)], next: shown.next } : newest
}

/** The relay ends some details with a term of its own, alone or in brackets. The other details are a person's label. */
function detailParts(action: AuditEntry['action'], detail: string | null, t: typeof auditStrings.en): string[] {
  if (detail === null) return []
  if (action === 'team.renamed') return [t.formerly(detail)]
  if (/^(token|invitation)\./.test(action) || action === 'question.handed') return [detail]
  const [, label = '', term = detail] = /^(.*) \(([^()]+)\)$/s.exec(detail) ?? []
  const words = Object.entries(t.terms).find(([known]) => known === term)?.[1]
  return words ? [label, words] : [detail]
}

const byTheRelay: AuditEntry['action'][] = ['question.vote_dropped', 'oidc.refused', 'oidc.lapsed']

function EntryRow({ at, action, actor, user, team, detail, address }: AuditEntry): VNode {
  const t = useStrings(auditStrings)
  const when = dateTimeText(at, useApp().language.value)
  // An entry about a question is headed by who acted on it, and any other by whose account it concerns.
  const ofQuestion = action.startsWith('question.') && action !== 'question.vote_dropped'
  const [subject, other, role] = ofQuestion ? [actor, user, t.askedBy] : [user, actor, t.by]
  const by =
    other === null ? address === null && !byTheRelay.includes(action) && t.command : other !== subject && role(other)
  const heading = action === 'member.removed' && actor !== user ? t.removed : (t.actions[action] ?? action)
  // Each part is isolated, so that a label with a right-to-left mark cannot reorder its neighbours.
  const line = (...parts: (string | false | null)[]) =>
    parts.filter(Boolean).flatMap((part, index) => [index > 0 && ' · ', <bdi key={index}>{part}</bdi>])
  return (
    <Row title={line(heading, subject, team)} detail={line(when, by, ...detailParts(action, detail, t), address)} />
  )
}

/** Whatever an admin sees changes with an entry in the audit log. An admin command announces none, so a ping counts too. */
export const adminViewIsStale = ({ type }: RelayEvent): boolean => type === 'audit' || type === 'ping'
