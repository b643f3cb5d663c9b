import './changes-page.css'
import type { Changes, Since } from '@beckon/contract'
import { CloudOff, FileDiff, RefreshCw } from 'lucide'
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { dateTimeText, notePrefix, type Resource, useApp, useResource, useStrings } from '../../app/index.ts'
import { BackLink, Button, EmptyState, Flags, IconButton, Loaded, Tabs } from '../../ui/index.ts'
import { Patch } from '../files/index.ts'
import { RunNoteBox } from '../runs/index.ts'
import { RunLine } from '../summaries/index.ts'
import { strings } from './strings.ts'

type Diff = Extract<Changes, { diff: unknown }>['diff']
type Problem = Extract<Changes, { problem: unknown }>

/** Comments on lines join the draft of the run's next note. */
export function ChangesPage({ runId }: { runId: string }): VNode {
  const t = useStrings(strings)
  const { router } = useApp()
  const { path, query } = router.address.value
  const since: Since = query.get('since') === 'turn' ? 'turn' : 'run'
  const reportId = query.get('report')?.match(/^[\w-]+$/)?.[0]
  const [readings, setReadings] = useState(0)
  const readAgain = (): void => setReadings(readings + 1)
  const run = useResource((api) => api.call('GET /runs/:id', { params: { id: runId } }), {
    reloadOn: (event) => event.type === 'run' && event.id === runId,
  })
  // A note from here replies to the report that led here, and not to one that has come since.
  const readUntil = useRef<number>(undefined)
  if (reportId && run.data) readUntil.current ??= run.data.waiting?.at ?? 0
  const changes = useChanges(runId, since, readings)

  function choose(chosen: Since): void {
    router.go(`${path}?${new URLSearchParams({ ...Object.fromEntries(query), since: chosen })}`, { replace: true })
  }
  return (
    <div class="changes-page">
      <header>
        <BackLink href={reportId ? `/r/${reportId}` : `/agents/${runId}`} />
        <div>
          <h1>{t.title}</h1>
          <RunLine run={run.data ?? null} fallback={t.agent} />
        </div>
        <IconButton icon={RefreshCw} label={t.readAgain} disabled={!changes.data} onClick={readAgain} />
      </header>
      <div class="changes-body">
        <div class="changes-column">
          <Tabs
            label={t.scope}
            value={since}
            onValue={choose}
            options={(['run', 'turn'] as const).map((value) => ({ value, label: t.since[value] }))}
          />
          <Loaded resource={changes}>
            {(read) =>
              'diff' in read ? (
                <Shown key={`${since} ${readings}`} diff={read.diff} since={since} runId={runId} />
              ) : (
                <NotShown read={read} onRetry={readAgain} />
              )
            }
          </Loaded>
        </div>
      </div>
      {run.data && (
        <RunNoteBox readUntil={readUntil.current ?? 0} runId={runId} run={run.data} onSettled={run.reload} />
      )}
    </div>
  )
}

/** A diff is read again only when the person asks, since its lines must not move while they read and comment. */
function useChanges(id: string, since: Since, readings: number): Resource<Changes> {
  const shown = useRef<Changes>(undefined)
  const changes: Resource<Changes> = useResource(
    async (api) =>
      shown.current && 'diff' in shown.current
        ? shown.current
        : api.call('GET /runs/:id/changes', { params: { id }, query: { since } }),
    {
      keys: [since, readings],
      reloadOn({ type, ...event }) {
        const problem = shown.current && 'problem' in shown.current ? shown.current.problem : ''
        const isNews = type === 'machines' || (type === 'run' && 'id' in event && event.id === id)
        return isNews && ['offline', 'ended', 'not_allowed', 'remote_off', 'no_hooks'].includes(problem)
      },
    },
  )
  shown.current = changes.data
  return changes
}

function Shown({ diff, since, runId }: { diff: Diff; since: Since; runId: string }): VNode {
  const t = useStrings(strings)
  const language = useApp().language.value
  const at = new Date(diff.from)
  const isToday = at.toDateString() === new Date().toDateString()
  const from = t.from(
    isToday ? at.toLocaleTimeString(language, { timeStyle: 'short' }) : dateTimeText(diff.from, language),
  )
  const { patch, warnings } = diff
  return (
    <>
      {patch ? (
        <p class="muted small">{t.withHint(from)}</p>
      ) : (
        <EmptyState icon={FileDiff} title={t.none[since]}>
          {from}
        </EmptyState>
      )}
      {(['late', 'shared', 'olderCommits'] as const).map(
        (caveat) =>
          diff[caveat] &&
          (patch || caveat === 'late') && (
            <p key={caveat} class="changes-caveat small">
              {t[caveat]}
            </p>
          ),
      )}
      {warnings.length > 0 && (
        <details class="changes-caveat small" open={!patch}>
          <summary>{t.warnings(warnings.length)}</summary>
          {warnings.map(t.warning).map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </details>
      )}
      {patch && <Patch text={patch} name="changes.diff" draftKey={notePrefix + runId} />}
    </>
  )
}

function NotShown({ read, onRetry }: { read: Problem; onRetry(): void }): VNode {
  const t = useStrings(strings)
  const [title = '', help = ''] = t.problems[read.problem]
  const retry = ['no_answer', 'failed'].includes(read.problem) && <Button onClick={onRetry}>{t.retry}</Button>
  return (
    <EmptyState
      icon={['offline', 'no_answer'].includes(read.problem) ? CloudOff : FileDiff}
      title={title}
      actions={retry}
    >
      <Flags text={help} /> {'detail' in read && read.detail}
    </EmptyState>
  )
}
