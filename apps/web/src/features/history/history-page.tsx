import './history.css'
import type { HistoryFilter } from '@beckon/contract'
import { History, SearchX } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useApp, useErrorText, useStrings } from '../../app/index.ts'
import { Button, EmptyState, List, Notice, Page, Spinner, useKeptPlace } from '../../ui/index.ts'
import { needsHostAmong } from '../summaries/index.ts'
import { EntryRow } from './entry-row.tsx'
import { Filters } from './filters.tsx'
import { ManageDialog } from './manage-dialog.tsx'
import { strings } from './strings.ts'
import { type Entries, useEntries } from './use-entries.ts'

/** The filter lives in the address, so that it survives a reload and a look at a question. */
function readFilter(query: URLSearchParams): Record<string, string> {
  return Object.fromEntries([...query].filter(([name, value]) => value && ['search', 'project', 'team'].includes(name)))
}

/** A `question` that was opened from the list takes its place, and the list keeps what it has read meanwhile. */
export function HistoryPage({ question }: { question: VNode | null }): VNode {
  const t = useStrings(strings)
  const { router } = useApp()
  const filter = readFilter(router.place.value.query)
  const entries = useEntries(filter)
  const [managing, setManaging] = useState(false)
  const scroller = useKeptPlace()
  if (question) return question
  const needsHost = needsHostAmong(entries.items.map(({ run }) => run))

  function setFilter(next: HistoryFilter): void {
    const query = new URLSearchParams(readFilter(new URLSearchParams(next))).toString()
    router.go(query ? `/history?${query}` : '/history', { replace: true })
  }

  return (
    <Page title={t.history} scroller={scroller} actions={<Button onClick={() => setManaging(true)}>{t.manage}</Button>}>
      <div class="stack">
        <Filters filter={filter} onChange={setFilter} />
        {entries.items.length > 0 && (
          <List>
            {entries.items.map((entry) => (
              <EntryRow
                key={entry.id}
                entry={entry}
                href={`/q/${entry.id}?${new URLSearchParams({ from: 'history', ...filter })}`}
                withHost={needsHost(entry.run)}
                onDeleted={() => entries.drop(entry.id)}
              />
            ))}
          </List>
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
