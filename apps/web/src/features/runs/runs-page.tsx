import './runs.css'
import type { Note, Question, Report, Run, ThreadEntry } from '@beckon/contract'
import { Bot, Check, MessagesSquare } from 'lucide'
import type { VNode } from 'preact'
import { failedWith, useAction, useApp, useStrings } from '../../app/index.ts'
import { BackLink, EmptyState, IconButton, LinkButton, Loaded, RelativeTime } from '../../ui/index.ts'
import {
  type Continue,
  LaunchedAgent,
  LaunchPage,
  LaunchRows,
  NewTask,
  NewTaskLink,
  newTaskId,
  useContinue,
} from '../launches/index.ts'
import { ChangesLink, clientName, RunLine } from '../summaries/index.ts'
import { Controls } from './controls.tsx'
import { NoteBox } from './note-box.tsx'
import { RemoteSwitch } from './remote-switch.tsx'
import { RunGroups, UnlistedNotes } from './run-list.tsx'
import { RunState } from './state.tsx'
import { strings } from './strings.ts'
import { Entries } from './thread.tsx'
import { useRuns, useRunThread } from './use-runs.ts'

type RunsPageProps = { runId: string | undefined; open: Question[]; waiting: (Question | Report)[] }

/** The runs and one run's thread: side by side on a desktop, and one at a time on a phone. */
export function RunsPage({ runId, ...inbox }: RunsPageProps): VNode {
  const t = useStrings(strings)
  const wide = useApp().wide.value
  const launchId = useApp().router.address.value.query.get('launch')
  const runs = useRuns()
  const hasRuns = Boolean(runs.data?.length)
  return (
    <>
      {(wide || !runId) && (
        <div class={wide && (hasRuns || runId) ? 'runs beside' : 'runs'}>
          <header>
            <h1>{t.pageTitle}</h1>
            <NewTaskLink />
            <RemoteSwitch />
          </header>
          <LaunchRows runs={runs.data ?? []} currentId={launchId} />
          <Loaded resource={runs}>
            {(items) =>
              hasRuns ? <RunGroups runs={items} {...inbox} currentId={runId} onChange={runs.reload} /> : <NoRuns />
            }
          </Loaded>
          {Boolean(runs.data || runs.error) && <UnlistedNotes runs={runs.data ?? []} currentId={runId} />}
        </div>
      )}
      {runId === newTaskId && (launchId ? <LaunchPage id={launchId} /> : <NewTask />)}
      {runId && runId !== newTaskId && <RunView key={runId} runId={runId} />}
      {!runId && wide && hasRuns && (
        <EmptyState icon={MessagesSquare} title={t.chooseRun}>
          {t.chooseRunHint}
        </EmptyState>
      )}
    </>
  )
}

function NoRuns(): VNode {
  const t = useStrings(strings)
  const connect = (
    <LinkButton variant="primary" href="/settings/agents">
      {t.connect}
    </LinkButton>
  )
  return (
    <EmptyState icon={Bot} title={t.noRuns} actions={connect}>
      {t.noRunsFix}
    </EmptyState>
  )
}

function RunView({ runId }: { runId: string }): VNode {
  const t = useStrings(strings)
  const wide = useApp().wide.value
  const thread = useRunThread(runId)
  const run = thread.data?.run
  const continued = useContinue(run)
  const note = thread.data?.entries.find((entry) => entry.type === 'note')?.note
  const unread = note?.receivedAt === null && !note.passedOnAt && !note.byLink ? note : undefined
  const Heading = wide ? 'h2' : 'h1'
  return (
    <div class="run-view">
      <header>
        {!wide && <BackLink href="/agents" />}
        <div>
          <Heading>
            <RunLine run={run ? { ...run, client: undefined } : null} fallback={t.agent} />
          </Heading>
          {run && <RunOrigin run={run} />}
        </div>
        {run && <RunState run={run} />}
        {thread.data?.run.waiting && <MarkDone entries={thread.data.entries} />}
      </header>
      <LaunchedAgent {...continued} />
      {run && (run.title || run.since !== null) && (
        <div class="run-summary">
          <p class="run-task" dir="auto">
            {run.title && (
              <>
                <span class="muted">{t.task}</span> {run.title}
              </>
            )}
          </p>
          <ChangesLink run={run} />
        </div>
      )}
      <div class="run-thread">
        <Loaded resource={thread}>{(data) => <Entries thread={data} onEarlier={thread.showEarlier} />}</Loaded>
      </div>
      {run?.live && <Controls run={run} onChange={thread.reload} />}
      <Notes
        runId={runId}
        continued={continued}
        unread={unread}
        readUntil={run?.waiting?.at ?? 0}
        gone={failedWith(thread.error, 'not_found')}
        onSettled={thread.reload}
      />
    </div>
  )
}

type NotesProps = {
  runId: string
  continued: Continue
  unread?: Note
  readUntil: number
  gone?: boolean
  onSettled(): void
}

function Notes({ gone = false, ...props }: NotesProps): VNode {
  const { run } = props.continued
  return <NoteBox {...props} hint={useStrings(strings).noteHint[hintFor(run)]} ended={run?.live === false || gone} />
}

/** A run's page and its reports share one draft. */
export function RunNoteBox({
  run,
  ...props
}: Pick<NotesProps, 'runId' | 'readUntil' | 'onSettled'> & { run: Run }): VNode {
  return <Notes {...props} continued={useContinue(run)} />
}

/** Takes the reports that the thread shows out of the inbox. */
function MarkDone({ entries }: { entries: ThreadEntry[] }): VNode | null {
  const t = useStrings(strings)
  const { api } = useApp()
  const ids = entries.flatMap((entry) => (entry.type === 'update' && entry.update.stall ? entry.update.id : []))
  const done = useAction(() => api.call('POST /reports/done', { body: { ids } }))
  if (ids.length === 0) return null
  return <IconButton icon={Check} label={t.markDone} busy={done.busy} decides={ids.join()} onClick={done.run} />
}

function hintFor(run: Run | undefined): keyof typeof strings.en.noteHint {
  if (run?.offlineAt) return 'offline'
  if (run?.missing?.includes('shim')) return 'noShim'
  return run?.since ? run.state : 'unknown'
}

function RunOrigin({ run }: { run: Run }): VNode {
  const place = [run.host, run.directory].filter(Boolean).join(':')
  return (
    <p class="truncate" title={place}>
      {run.client && `${clientName(run.client)} · `}
      {useStrings(strings).started}
      <RelativeTime at={run.startedAt} />
      {place && ` · ${place}`}
    </p>
  )
}
