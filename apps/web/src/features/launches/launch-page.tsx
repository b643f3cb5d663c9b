// A launch that has not become a run: it is requested, or it has failed.
import './launches.css'
import type { Launch, Machine, Run } from '@beckon/contract'
import { Clock, LoaderCircle, Plus, TriangleAlert } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useEffect } from 'preact/hooks'
import { type Resource, useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { BackLink, Badge, Button, LinkButton, Loaded, Notice, RelativeTime } from '../../ui/index.ts'
import { clientName, RunLine } from '../summaries/index.ts'
import { takeBack } from './sending.ts'
import { strings } from './strings.ts'

export const enableCommand = 'beckon launcher allow'

export const folderName = (folder: string): string => folder.split(/[\\/]/).findLast(Boolean) ?? folder

export const useMachines = (): Resource<Machine[]> =>
  useResource(async (api) => (await api.call('GET /machines')).items, { reloadOn: ({ type }) => type === 'machines' })

export function NewTaskLink(): VNode {
  return (
    <LinkButton variant="ghost" class="new-task-link" icon={Plus} href="/agents/new">
      {useStrings(strings).newTask}
    </LinkButton>
  )
}

export function LaunchFrame({ title, children }: { title: string; children: ComponentChildren }): VNode {
  const wide = useApp().wide.value
  const Heading = wide ? 'h2' : 'h1'
  return (
    <div class="launch-view">
      <header>
        {!wide && <BackLink href="/agents" />}
        <Heading>{title}</Heading>
      </header>
      {children}
    </div>
  )
}

/** Gives way to the run's page once the agent has reported. */
export function LaunchPage({ id }: { id: string }): VNode {
  const t = useStrings(strings)
  const { router } = useApp()
  const machines = useMachines()
  const resource = useResource((api) => api.call('GET /launches/:id', { params: { id } }), {
    keys: [id],
    reloadOn: (event) => event.type === 'launch' && event.id === id,
  })
  const { runId, machineId, prompt } = resource.data ?? {}
  const machine = machines.data?.find((one) => one.id === machineId)
  // The relay erases the text of one that has started or been dismissed.
  const isOver = prompt === null
  useEffect(() => {
    if (isOver) router.go(`/agents/${runId ?? 'new'}`, { replace: true })
  }, [isOver])
  return (
    <LaunchFrame title={runId && !resource.data?.folder ? t.continue : t.newTask}>
      <div class="launch-body">
        <Loaded resource={resource}>
          {(launch) => (
            <>
              <p class="muted small launch-place">
                {[
                  [machine?.name, launch.folder].filter(Boolean).join(':'),
                  clientName(launch.client ?? undefined),
                  launch.worktree && t.inWorktree,
                ]
                  .filter(Boolean)
                  .join(' · ')}
              </p>
              <LaunchState launch={launch} machine={machine} onChange={resource.reload} />
            </>
          )}
        </Loaded>
      </div>
    </LaunchFrame>
  )
}

type LaunchStateProps = { launch: Launch; machine: Machine | null | undefined; onChange(): Promise<void> }

/** What was sent, how it stands, and the way to take it back. */
export function LaunchState({ launch, machine, onChange }: LaunchStateProps): VNode | null {
  const t = useStrings(strings)
  const app = useApp()
  const edit = useAction(() => takeBack(app, launch).finally(onChange))
  const discard = useAction(async () => {
    if (!(await app.confirm({ title: t.discardTitle, action: t.discard, danger: true }))) return
    await app.api.call('DELETE /launches/:id', { params: { id: launch.id } }).finally(onChange)
  })
  if (launch.prompt === null) return null
  const isFailed = launch.state === 'failed'
  const isOffline = machine?.online === false
  const actions = (
    <>
      <Button busy={edit.busy} decides={launch.id + launch.state} onClick={edit.run}>
        {isFailed ? t.edit : t.cancel}
      </Button>
      {isFailed && (
        <Button variant="ghost" busy={discard.busy} onClick={discard.run}>
          {t.discard}
        </Button>
      )}
    </>
  )
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard can only scroll what it can focus */}
      <p class="launch-text" dir="auto" tabIndex={0}>
        {launch.prompt}
      </p>
      {isFailed ? (
        <Notice tone="danger" title={t.failed} actions={actions}>
          <Failure {...launch} />
        </Notice>
      ) : (
        <Notice icon={isOffline ? Clock : LoaderCircle} title={t.requested} actions={actions}>
          {isOffline ? t.offline(machine.name) : t.waitingFor(machine?.name)}
        </Notice>
      )}
    </>
  )
}

/** The machine words its errors in English, with the folder or the client's own words in them. */
export function Failure({ cause, error }: Pick<Launch, 'cause' | 'error'>): VNode {
  const t = useStrings(strings)
  const translated = cause && t.causes[cause]
  return (
    <>
      {translated && <p>{translated}</p>}
      <p class={translated ? 'launch-error muted small' : 'launch-error'} lang="en">
        {error?.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
      </p>
    </>
  )
}

/** For the top of Agents, so that a launch which nobody watched is not lost. Its rows are drawn as a run's are. */
export function LaunchRows({ runs, currentId }: { runs: Run[]; currentId: string | null }): VNode | null {
  const t = useStrings(strings)
  const { data = [] } = useResource(async (api) => (await api.call('GET /launches')).items, {
    reloadOn: ({ type }) => type === 'launch',
  })
  if (data.length === 0) return null
  return (
    <>
      <h2>{t.notStarted}</h2>
      <ul aria-label={t.notStarted}>
        {data.map(({ id, runId, folder, client, prompt, state, createdAt }) => (
          <li key={id}>
            <a class="run-row" href={`/agents/new?launch=${id}`} aria-current={id === currentId ? 'page' : undefined}>
              <RunLine
                run={
                  runs.find((run) => run.id === runId) ?? {
                    id,
                    project: folderName(folder ?? ''),
                    client: client ?? undefined,
                  }
                }
                fallback={t.continue}
              />
              <RelativeTime at={createdAt} brief />
              <span class="run-latest truncate" dir="auto">
                {prompt?.slice(0, 200)}
              </span>
              {state === 'failed' ? (
                <Badge tone="danger" icon={TriangleAlert}>
                  {t.failed}
                </Badge>
              ) : (
                <Badge>{t.requested}</Badge>
              )}
            </a>
          </li>
        ))}
      </ul>
    </>
  )
}
