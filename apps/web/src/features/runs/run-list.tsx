import type { Question, Run } from '@beckon/contract'
import { PenLine } from 'lucide'
import type { VNode } from 'preact'
import { type Draft, isWorthKeeping, notePrefix, useApp, useStrings } from '../../app/index.ts'
import { Badge, RelativeTime } from '../../ui/index.ts'
import { excerpt, RunLine } from '../summaries/index.ts'
import { strings } from './strings.ts'

type ListProps = { runs: Run[]; currentId: string | undefined }

export function RunGroups({ runs, open, currentId }: ListProps & { open: Question[] }): VNode {
  const t = useStrings(strings)
  const notes = useUnsentNotes()
  // Live runs stand in the order they began, so that an update does not move a row from under a finger.
  const live = runs.filter((run) => run.live).sort((first, second) => first.startedAt - second.startedAt)
  const ended = runs.filter((run) => !run.live)
  const rows = (group: Run[]): VNode => (
    <ul>
      {group.map((run) => (
        <RunRow
          key={run.id}
          run={run}
          current={run.id === currentId}
          asking={open.filter((question) => question.run?.id === run.id)}
          note={run.id === currentId ? undefined : notes.get(run.id)}
        />
      ))}
    </ul>
  )
  return (
    <>
      <h2>{t.live}</h2>
      {live.length > 0 ? rows(live) : <p class="muted small">{t.noneLive}</p>}
      {ended.length > 0 && <h2>{t.ended}</h2>}
      {ended.length > 0 && rows(ended)}
    </>
  )
}

type RunRowProps = { run: Run; current: boolean; asking: Question[]; note: Draft | undefined }

function RunRow({ run, current, asking, note }: RunRowProps): VNode {
  const t = useStrings(strings)
  const said = asking[0]?.title || asking[0]?.message || run.lastUpdate
  return (
    <li>
      <a class="run-row" href={`/agents/${run.id}`} aria-current={current ? 'page' : undefined}>
        <RunLine run={run} fallback={t.agent} />
        <RelativeTime at={run.activeAt} brief />
        <span class={said ? 'run-latest' : 'run-latest muted'} dir="auto">
          {said ? excerpt(said) : (run.directory ?? run.host)}
        </span>
        <span class="cluster">
          {asking.length > 0 && <Badge tone="accent">{t.openQuestions(asking.length)}</Badge>}
          {note && <Badge icon={PenLine}>{note.outgoing ? t.queuedNote : t.unsentNote}</Badge>}
        </span>
      </a>
    </li>
  )
}

/** Unsent notes that no run's row leads to: the relay is out of reach, or lists their run no longer. */
export function UnlistedNotes({ runs, currentId }: ListProps): VNode | null {
  const t = useStrings(strings)
  const notes = [...useUnsentNotes()].filter(([id]) => !runs.some((run) => run.id === id))
  if (notes.length === 0) return null
  return (
    <>
      <h2>{t.unsentNotes}</h2>
      <ul aria-label={t.unsentNotes}>
        {notes.map(([id, { text }]) => (
          <li key={id}>
            <a class="run-row" href={`/agents/${id}`} aria-current={id === currentId ? 'page' : undefined}>
              <span class="run-latest" dir="auto">
                {excerpt(text) || t.note}
              </span>
            </a>
          </li>
        ))}
      </ul>
    </>
  )
}

/** Each note that was written and has not reached the relay, by its run's id. */
function useUnsentNotes(): Map<string, Draft> {
  const { drafts } = useApp()
  const keys = [...drafts.phases.value.keys()].filter((key) => key.startsWith(notePrefix))
  const notes = keys.map((key) => [key.slice(notePrefix.length), drafts.get(key)] as const)
  return new Map(notes.filter(([, draft]) => isWorthKeeping(draft)))
}
