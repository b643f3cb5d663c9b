import type { Question, Report, Run } from '@beckon/contract'
import { PenLine } from 'lucide'
import type { VNode } from 'preact'
import { useRef } from 'preact/hooks'
import { type Draft, isWorthKeeping, notePrefix, useApp, useSteady, useStrings } from '../../app/index.ts'
import { Badge, RelativeTime } from '../../ui/index.ts'
import { newTaskId } from '../launches/index.ts'
import { useSummary } from '../permission/index.ts'
import { excerpt, needsHostAmong, RunLine } from '../summaries/index.ts'
import { StopAll } from './controls.tsx'
import { RunState } from './state.tsx'
import { strings } from './strings.ts'

type ListProps = { runs: Run[]; currentId: string | undefined }

type GroupsProps = ListProps & { open: Question[]; waiting: (Question | Report)[]; onChange(): Promise<void> }

/** A machine that is offline has a group of its own. */
const needsUser = (run: Run, item: Question | Report): boolean =>
  item.run?.id === run.id && (item.kind !== 'offline' || run.stall === 'terminal')

/** Who needs the user, longest wait first, and then what the others are doing. */
export function RunGroups({ runs: latest, open, waiting: inbox, currentId, onChange }: GroupsProps): VNode {
  const t = useStrings(strings)
  const notes = useUnsentNotes()
  const list = useRef<HTMLDivElement>(null)
  const { runs, waiting } = useSteady({ runs: latest, waiting: inbox }, list)
  const needsHost = needsHostAmong(runs)
  const oldestFirst = [...open].sort((first, second) => first.createdAt - second.createdAt)
  const questionsOf = (run: Run): Question[] => oldestFirst.filter((question) => question.run?.id === run.id)
  const waitingSince = (run: Run): number =>
    questionsOf(run)[0]?.createdAt ?? run.waiting?.at ?? run.since ?? run.activeAt
  const needy = runs
    .filter((run) => waiting.some((item) => needsUser(run, item)))
    .sort((first, second) => waitingSince(first) - waitingSince(second))
  const unlisted = waiting.filter((item) => !needy.some((run) => run.id === item.run?.id)).length
  // These stand in the order they began, so that a step does not move a row.
  const others = runs.filter((run) => run.live && !needy.includes(run))
  others.sort((first, second) => first.startedAt - second.startedAt)
  const offline = others.filter((run) => run.offlineAt)
  const machines = [...new Set(offline.map((run) => run.host))]
  const groups = [
    { title: t.needsYou, runs: needy },
    { title: t.live, runs: others.filter((run) => !run.offlineAt) },
    ...machines.map((host) => ({ title: t.isOffline(host), runs: offline.filter((run) => run.host === host) })),
    { title: t.ended, runs: runs.filter((run) => !run.live && !needy.includes(run)) },
  ]
    // "Needs you" counts as the inbox does, where a run may have several questions, and a question no run.
    .map((group) => ({ ...group, count: group.runs === needy ? waiting.length : group.runs.length }))
    .filter(({ count }) => count > 0)

  return (
    <div class="run-groups" ref={list}>
      {!runs.some((run) => run.live) && <p class="muted small">{t.noneLive}</p>}
      {groups.map((group, index) => (
        <section key={group.title} aria-label={group.title}>
          <div class="run-group-title">
            <h2>
              {group.title} · {group.count}
            </h2>
            {index === 0 && <StopAll runs={latest} onChange={onChange} />}
          </div>
          <ul>
            {group.runs.map((run) => (
              <RunRow
                key={run.id}
                run={run}
                at={group.runs === needy ? waitingSince(run) : run.activeAt}
                current={run.id === currentId}
                withHost={needsHost(run)}
                asking={questionsOf(run)}
                note={run.id === currentId ? undefined : notes.get(run.id)}
              />
            ))}
            {group.runs === needy && unlisted > 0 && (
              <li>
                <a class="run-row" href="/">
                  <span class="run-latest muted">{t.inInbox(unlisted)}</span>
                </a>
              </li>
            )}
          </ul>
        </section>
      ))}
    </div>
  )
}

type RunRowProps = {
  run: Run
  at: number
  current: boolean
  withHost: boolean
  asking: Question[]
  note: Draft | undefined
}

function RunRow({ run, at, current, withHost, asking, note }: RunRowProps): VNode {
  const t = useStrings(strings)
  const [question] = asking
  // A step is plain text, and what an agent says is Markdown.
  const step = run.live && !question && !run.stall ? run.activity : null
  const { title, message, command } = useSummary(question ?? { kind: 'question', title: null, message: '' })
  const said = title || message || run.lastUpdate
  const latest = step ?? command ?? (said ? excerpt(said) : run.title ? null : (run.directory ?? run.host))
  return (
    <li>
      <a class="run-row" href={`/agents/${run.id}`} aria-current={current ? 'page' : undefined}>
        <RunLine run={run} fallback={t.agent} withHost={withHost} />
        <RelativeTime at={at} brief />
        <span class="run-latest truncate" dir="auto">
          {run.title ?? latest}
        </span>
        <RunState run={run} />
        <span class="run-step truncate" dir="auto">
          {run.title ? latest : null}
        </span>
        <span class="cluster">
          {asking.length > (run.state === 'asking' ? 1 : 0) && (
            <Badge tone="accent">{t.openQuestions(asking.length)}</Badge>
          )}
          {note && <Badge icon={PenLine}>{note.outgoing ? t.queuedNote : t.unsentNote}</Badge>}
        </span>
      </a>
    </li>
  )
}

/** Unsent notes that no run's row leads to: the relay is out of reach, or lists their run no longer. */
export function UnlistedNotes({ runs, currentId }: ListProps): VNode | null {
  const t = useStrings(strings)
  const notes = [...useUnsentNotes()].filter(([id]) => id !== newTaskId && !runs.some((run) => run.id === id))
  if (notes.length === 0) return null
  return (
    <>
      <h2>{t.unsentNotes}</h2>
      <ul aria-label={t.unsentNotes}>
        {notes.map(([id, { text }]) => (
          <li key={id}>
            <a class="run-row" href={`/agents/${id}`} aria-current={id === currentId ? 'page' : undefined}>
              <span class="run-latest truncate" dir="auto">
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
