import './history.css'
import type { HistoryEntry, HistoryFilter } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { ChevronRight, CornerDownRight, Download, Flag, History, SearchX, Trash2 } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import { useAction, useApp, useErrorText, useMe, useResource, useStrings } from '../../app/index.ts'
import {
  Badge,
  Button,
  Dialog,
  EmptyState,
  ExportButton,
  Icon,
  IconButton,
  List,
  Notice,
  Page,
  RelativeTime,
  Section,
  Select,
  Spinner,
  TextField,
  useKeptScroll,
} from '../../ui/index.ts'
import { useSummary, VerdictLabel } from '../permission/index.ts'
import { excerpt, needsHostAmong, RunLine, StateBadge } from '../summaries/index.ts'
import { strings } from './strings.ts'
import { type Entries, rowsOf, useEntries } from './use-entries.ts'

/** The filter lives in the address, so that it survives a reload and a look at a question. */
function readFilter(query: URLSearchParams): Record<string, string> {
  return Object.fromEntries([...query].filter(([name, value]) => value && ['search', 'project', 'team'].includes(name)))
}

/** A `question`, or a report, that was opened from the list takes its place, and the list keeps what it has read meanwhile. */
export function HistoryPage({ question }: { question: VNode | null }): VNode {
  const t = useStrings(strings)
  const { router } = useApp()
  const filter = readFilter(router.address.value.query)
  const entries = useEntries(filter)
  const [managing, setManaging] = useState(false)
  const [unfolded, setUnfolded] = useState<string[]>([])
  const scroller = useKeptScroll()
  if (question) return question
  const needsHost = needsHostAmong(entries.items.map(({ run }) => run))

  function setFilter(next: HistoryFilter): void {
    const query = new URLSearchParams(readFilter(new URLSearchParams(next))).toString()
    router.go(query ? `/history?${query}` : '/history', { replace: true })
  }

  const row = (entry: HistoryEntry): VNode => (
    <EntryRow
      key={entry.id}
      entry={entry}
      href={`/${entry.kind === 'report' ? 'r' : 'q'}/${entry.id}?${new URLSearchParams({ from: 'history', ...filter })}`}
      withHost={needsHost(entry.run)}
      onDeleted={() => entries.drop(entry.id)}
    />
  )

  /** A fold grows at both ends, so it is known by any of its entries. */
  function fold(folded: HistoryEntry[]): VNode {
    const ids = folded.map(({ id }) => id)
    const open = ids.some((id) => unfolded.includes(id))
    const toggle = (): void => setUnfolded(open ? unfolded.filter((id) => !ids.includes(id)) : [...unfolded, ...ids])
    return (
      <Fold key={ids.at(-1)} entries={folded} open={open} onToggle={toggle}>
        {open && folded.map(row)}
      </Fold>
    )
  }

  return (
    <Page title={t.history} scroller={scroller} actions={<Button onClick={() => setManaging(true)}>{t.manage}</Button>}>
      <div class="stack">
        <Filters filter={filter} onChange={setFilter} />
        {entries.items.length > 0 && (
          <List>{rowsOf(entries.items, filter).map((each) => (Array.isArray(each) ? fold(each) : row(each)))}</List>
        )}
        <ListEnd entries={entries} onClear={Object.keys(filter).length > 0 ? () => setFilter({}) : undefined} />
      </div>
      {managing && <ManageDialog filter={filter} onDeleted={entries.restart} onClose={() => setManaging(false)} />}
    </Page>
  )
}

function ListEnd({ entries, onClear }: { entries: Entries; onClear?(): void }): VNode | null {
  const t = useStrings(strings)
  const errorText = useErrorText()
  const { items, next, loading, error, more } = entries
  if (loading) return <Spinner />
  if (error) {
    return (
      <Notice tone="danger" actions={<Button onClick={more}>{t.retry}</Button>}>
        {errorText(error)}
      </Notice>
    )
  }
  if (next) return <Button onClick={more}>{t.more}</Button>
  if (items.length > 0) return null
  return onClear ? (
    <EmptyState icon={SearchX} title={t.noMatch} actions={<Button onClick={onClear}>{t.clear}</Button>}>
      {t.noMatchFix}
    </EmptyState>
  ) : (
    <EmptyState icon={History} title={t.empty}>
      {t.emptyFix}
    </EmptyState>
  )
}

const typingPauseMs = 250

type FiltersProps = { filter: HistoryFilter; onChange(filter: HistoryFilter): void }

function Filters({ filter, onChange }: FiltersProps): VNode {
  const t = useStrings(strings)
  const { teams } = useMe()
  const { search = '', project = '', team = '' } = filter
  const projects = useResource((api) => api.call('GET /history/projects', { query: { team: filter.team } }), {
    keys: [team],
  })
  const [typed, setTyped] = useState(search)

  // These run before the paint: a key pressed after it would be overwritten by the older text.
  useLayoutEffect(() => setTyped(search), [search])
  useLayoutEffect(() => {
    if (typed === search) return
    const timer = setTimeout(() => onChange({ ...filter, search: typed }), typingPauseMs)
    return () => clearTimeout(timer)
  }, [typed, search, project, team])

  // The chosen one stays listed even if it has gone, or the control would show a filter that is not in force.
  const choices = (all: string, names: string[], chosen: string): { value: string; label: string }[] =>
    [...new Set(['', ...names, chosen])].map((value) => ({ value, label: value || all }))
  const teamNames = teams.map(({ name }) => name)

  return (
    <search class="history-filters">
      <TextField
        type="search"
        label={t.search}
        hideLabel
        placeholder={t.search}
        maxLength={limits.search}
        value={typed}
        onValue={setTyped}
      />
      <Select
        label={t.project}
        hideLabel
        value={project}
        options={choices(t.allProjects, projects.data?.items ?? [], project)}
        onValue={(project) => onChange({ ...filter, project })}
      />
      {(teams.length > 0 || team) && (
        <Select
          label={t.team}
          hideLabel
          value={team}
          options={choices(t.everyone, teamNames, team)}
          onValue={(team) => onChange({ ...filter, team })}
        />
      )}
    </search>
  )
}

type FoldProps = { entries: HistoryEntry[]; open: boolean; onToggle(): void; children: ComponentChildren }

function Fold({ entries, open, onToggle, children }: FoldProps): VNode {
  const projects = new Set(entries.flatMap(({ run }) => run?.project || []))
  return (
    <li class="history-fold">
      <details open={open} onToggle={({ currentTarget }) => currentTarget.open !== open && onToggle()}>
        <summary class="small muted">
          <Icon icon={ChevronRight} size={14} />
          <span>{useStrings(strings).permissions(entries.length)}</span>
          <span class="truncate">{[...projects].join(', ')}</span>
          {entries[0] && <RelativeTime at={entries[0].createdAt} />}
        </summary>
        <ul>{children}</ul>
      </details>
    </li>
  )
}

type EntryRowProps = { entry: HistoryEntry; href: string; withHost: boolean; onDeleted(): void }

function EntryRow({ entry, href, withHost, onDeleted }: EntryRowProps): VNode {
  const t = useStrings(strings)
  const { api, confirm } = useApp()
  const me = useMe()
  const { id, label, answer, owner, ownerId } = entry
  const { state } = entry
  const isReport = state === 'reported'
  const { title, message, command } = useSummary({ ...entry, message: entry.excerpt })
  const remove = useAction(async () => {
    const [title, body] = isReport ? [t.deleteReportTitle, t.deleteReportBody] : [t.deleteOneTitle, t.deleteOneBody]
    if (!(await confirm({ title, body, action: t.delete, danger: true }))) return
    await api.call('DELETE /history/:id', { params: { id } })
    onDeleted()
  })
  const said = answer && [answer.byId !== me.id && answer.by, answer.excerpt].filter(Boolean).join(': ')

  return (
    <li class="history-entry">
      <a href={href}>
        <div class="history-context small muted">
          <RunLine run={entry.run} fallback={label || t.report} withHost={withHost} />
          <RelativeTime at={entry.createdAt} />
        </div>
        <p class="history-excerpt clamp" dir="auto">
          {title && <strong>{title} </strong>}
          {command ? <code>{command}</code> : excerpt(message)}
        </p>
        <div class="history-outcome small muted">
          {isReport ? <Badge icon={Flag}>{t.report}</Badge> : <StateBadge question={{ ...entry, state }} />}
          {said && (
            <span class="truncate">
              <Icon icon={CornerDownRight} size={12} />{' '}
              {entry.kind === 'permission' ? <VerdictLabel label={said} /> : said}
            </span>
          )}
          {ownerId !== me.id && <span class="history-owner">{t.askedBy(owner)}</span>}
        </div>
      </a>
      {ownerId === me.id && state !== 'open' && (
        <IconButton icon={Trash2} label={isReport ? t.deleteReport : t.deleteOne(label)} onClick={remove.run} />
      )}
    </li>
  )
}

type ManageDialogProps = { filter: HistoryFilter; onDeleted(): void; onClose(): void }

function ManageDialog({ filter, onDeleted, onClose }: ManageDialogProps): VNode {
  const t = useStrings(strings)
  const { api, confirm, toast } = useApp()
  const deleteAll = useAction(
    async () => {
      const { deleted, kept } = await api.call('DELETE /history')
      toast(t.deleted(deleted, kept))
      onDeleted()
    },
    { inline: true, onDone: onClose },
  )
  async function askAndDelete(): Promise<void> {
    if (await confirm({ title: t.deleteAllTitle, body: t.deleteAllBody, action: t.delete, danger: true }))
      await deleteAll.run()
  }

  return (
    <Dialog title={t.manage} onClose={onClose}>
      <Section title={t.export} description={Object.keys(filter).length > 0 ? t.exportFiltered : t.exportAll}>
        <div class="cluster">
          {(['json', 'csv'] as const).map((format) => (
            <ExportButton
              key={format}
              icon={Download}
              route={`GET /history/export.${format}`}
              input={{ query: filter }}
            >
              {format.toUpperCase()}
            </ExportButton>
          ))}
        </div>
      </Section>
      <Section title={t.delete} description={t.deleteAllBody}>
        {deleteAll.error && <Notice tone="danger">{deleteAll.error}</Notice>}
        <div class="cluster">
          <Button variant="danger" icon={Trash2} busy={deleteAll.busy} onClick={askAndDelete}>
            {t.deleteAll}
          </Button>
        </div>
      </Section>
    </Dialog>
  )
}
