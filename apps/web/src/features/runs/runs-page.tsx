import './runs.css'
import type { Question } from '@beckon/contract'
import { Bot, MessagesSquare } from 'lucide'
import type { VNode } from 'preact'
import { useApp, useStrings } from '../../app/index.ts'
import { EmptyState, LinkButton, Loaded } from '../../ui/index.ts'
import { RemoteSwitch } from './remote-switch.tsx'
import { RunGroups, UnlistedNotes } from './run-list.tsx'
import { RunView } from './run-view.tsx'
import { strings } from './strings.ts'
import { useRuns } from './use-runs.ts'

/** The runs and one run's thread: side by side on a desktop, and one at a time on a phone. */
export function RunsPage({ runId, open }: { runId: string | undefined; open: Question[] }): VNode {
  const t = useStrings(strings)
  const wide = useApp().wide.value
  const runs = useRuns()
  const hasRuns = Boolean(runs.data?.length)
  return (
    <>
      {(wide || !runId) && (
        <div class={wide && (hasRuns || runId) ? 'runs beside' : 'runs'}>
          <header>
            <h1>{t.pageTitle}</h1>
            <RemoteSwitch />
          </header>
          <Loaded resource={runs}>
            {(items) =>
              hasRuns ? <RunGroups runs={items} open={open} currentId={runId} onChange={runs.reload} /> : <NoRuns />
            }
          </Loaded>
          {Boolean(runs.data || runs.error) && <UnlistedNotes runs={runs.data ?? []} currentId={runId} />}
        </div>
      )}
      {runId && <RunView key={runId} runId={runId} />}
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
