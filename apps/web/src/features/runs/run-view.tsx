import type { Run } from '@beckon/contract'
import type { VNode } from 'preact'
import { failedWith, useApp, useStrings } from '../../app/index.ts'
import { BackLink, Loaded, RelativeTime } from '../../ui/index.ts'
import { RunLine } from '../summaries/index.ts'
import { Controls } from './controls.tsx'
import { NoteBox } from './note-box.tsx'
import { RunState } from './state.tsx'
import { strings } from './strings.ts'
import { Entries } from './thread.tsx'
import { useRunThread } from './use-runs.ts'

export function RunView({ runId }: { runId: string }): VNode {
  const t = useStrings(strings)
  const wide = useApp().wide.value
  const thread = useRunThread(runId)
  const run = thread.data?.run
  const Heading = wide ? 'h2' : 'h1'
  return (
    <div class="run-view">
      <header>
        {!wide && <BackLink href="/agents" />}
        <div>
          <Heading>
            <RunLine run={run ?? null} fallback={t.agent} />
          </Heading>
          {run && <Whereabouts run={run} />}
        </div>
        {run && <RunState run={run} />}
      </header>
      {run?.task && (
        <p class="run-task" dir="auto">
          <span class="muted">{t.task}</span> {run.task}
        </p>
      )}
      <div class="run-thread">
        <Loaded resource={thread}>{(data) => <Entries thread={data} onEarlier={thread.showEarlier} />}</Loaded>
      </div>
      {run?.live && <Controls run={run} onChange={thread.reload} />}
      <NoteBox
        runId={runId}
        hint={t.noteHint[run?.since ? run.state : 'unknown']}
        ended={run?.live === false || failedWith(thread.error, 'not_found')}
        onSettled={thread.reload}
      />
    </div>
  )
}

function Whereabouts({ run }: { run: Run }): VNode {
  const place = [run.host, run.directory].filter(Boolean).join(':')
  return (
    <p class="truncate" title={place}>
      {useStrings(strings).started}
      <RelativeTime at={run.startedAt} />
      {place && ` · ${place}`}
    </p>
  )
}
