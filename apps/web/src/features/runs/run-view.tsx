import type { Run } from '@beckon/contract'
import type { VNode } from 'preact'
import { failedWith, useApp, useStrings } from '../../app/index.ts'
import { BackLink, Badge, Loaded, RelativeTime } from '../../ui/index.ts'
import { RunLine } from '../summaries/index.ts'
import { NoteBox } from './note-box.tsx'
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
        {run && <Badge tone={run.live ? 'success' : 'neutral'}>{run.live ? t.live : t.ended}</Badge>}
      </header>
      <div class="run-thread">
        <Loaded resource={thread}>{(data) => <Entries thread={data} onEarlier={thread.showEarlier} />}</Loaded>
      </div>
      <NoteBox
        runId={runId}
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
