// What a launcher adds to a run's page: continuing it, opening it in a terminal, and ending it.
import './launches.css'
import type { Note, Run, RunLauncher } from '@beckon/contract'
import { ArrowUp, Power, SquareTerminal } from 'lucide'
import type { VNode } from 'preact'
import { useEffect } from 'preact/hooks'
import { type Action, type Resource, useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Button, Copyable, Icon, Notice } from '../../ui/index.ts'
import { enableCommand, Failure, LaunchState } from './launch-page.tsx'
import { draftKeyOf, promptOf, sendLaunch, unansweredKey } from './sending.ts'
import { strings } from './strings.ts'

export type Continue = {
  run: Run | undefined
  launcher: Resource<RunLauncher | null>
  /** Its machine has a launcher that can start its client. Until that is known it is true, so that the box stays. */
  isPossible: boolean
  /** Whether the draft can go now. */
  isReady: boolean
  hint: string
  send: Action<[]>
}

/** Starts a turn, whose hooks then bring the note with its attachments and its receipt. */
const noteWaits = 'I sent you a note through Beckon. Act on it.'
/** A note that wakes an agent is received well within this time. */
const wakingMs = 10_000
const launchable = ['claude-code', 'codex', 'opencode']

export function useContinue(run: Run | undefined): Continue {
  const t = useStrings(strings)
  const app = useApp()
  const id = run?.id
  const launcher = useResource(
    async (api) => (id && !api.byLink ? api.call('GET /runs/:id/launcher', { params: { id } }) : null),
    { keys: [id], reloadOn: (event) => event.type === 'machines' || (event.type === 'run' && event.id === id) },
  )
  const send = useAction(() => sendLaunch(app, { runId: id }).finally(launcher.reload))
  // Once it runs again, the same words are a new request and no retry.
  useEffect(() => void (run?.live && app.storage.small.set(unansweredKey(id), null)), [run?.live])
  const { machine, launch } = launcher.data ?? {}
  const draft = app.drafts.get(draftKeyOf(id))
  const { images } = draft
  const hasClient = Boolean(machine?.clients.includes(run?.client ?? ''))
  const isPossible = hasClient || (launcher.data === undefined && !launcher.error)
  const isReady = hasClient && promptOf(draft).trim() !== '' && images.length === 0 && launch?.state !== 'requested'
  const hint = images.length > 0 ? t.textOnly : machine?.online === false ? t.offline(machine.name) : t.continueHint
  return { run, launcher, isPossible, isReady, hint, send }
}

export function ContinueButton({ run, isReady, send }: Continue): VNode {
  return (
    <Button variant="primary" icon={ArrowUp} busy={send.busy} disabled={!isReady} decides={run?.id} onClick={send.run}>
      {useStrings(strings).continue}
    </Button>
  )
}

/** What stands above the box for notes. `unread` is the latest note, if the agent has not received it. */
export function Continuing({ run, launcher, isPossible, unread }: Continue & { unread?: Note }): VNode | null {
  const t = useStrings(strings)
  const app = useApp()
  const wake = useAction(() => sendLaunch(app, { runId: run?.id }, noteWaits).finally(launcher.reload))
  if (!run || !launcher.data) return null
  const { machine, launch } = launcher.data
  if (launch) return <LaunchState launch={launch} machine={machine} onChange={launcher.reload} />

  const isIdle = run.state === 'idle' && !run.offlineAt
  const isAsleep = unread && (!run.live || (isIdle && app.clock.tenSeconds.value > unread.createdAt + wakingMs))
  if (!machine && (isAsleep || !run.live) && launchable.includes(run.client ?? '')) {
    return (
      <div class="launch-enable">
        <p class="muted small">{t.enableContinue}</p>
        <Copyable text={enableCommand} />
      </div>
    )
  }
  if (!isAsleep || !isPossible) return null
  const button = (
    <Button busy={wake.busy} decides={unread.id} onClick={wake.run}>
      {t.continueWithNote}
    </Button>
  )
  return <Notice actions={button}>{t.notWoken}</Notice>
}

/** For an agent that a launcher started, and which so has no terminal to close. */
export function LaunchedAgent({ run, launcher }: Continue): VNode | null {
  const t = useStrings(strings)
  const { api, confirm } = useApp()
  const end = useAction(async (id: string) => {
    if (!(await confirm({ title: t.endTitle, body: t.endBody, action: t.end, danger: true }))) return
    await api.call('POST /runs/:id/launcher/end', { params: { id } }).finally(launcher.reload)
  })
  if (!run || !launcher.data?.launched) return null
  const { terminal, ending, machine } = launcher.data
  const isEnding = ending?.state === 'requested'
  return (
    <section class="launched" aria-label={t.inTerminal}>
      {terminal && <Icon icon={SquareTerminal} />}
      {terminal && <Copyable text={terminal} label={t.copyCommand} />}
      {run.live && machine && (
        <Button icon={Power} busy={end.busy || isEnding} onClick={() => end.run(run.id)}>
          {t.end}
        </Button>
      )}
      {run.live && isEnding && <Notice>{machine?.online ? t.ending : t.endingOffline}</Notice>}
      {run.live && ending?.state === 'failed' && (
        <Notice tone="danger" title={t.notEnded}>
          <Failure {...ending} />
        </Notice>
      )}
    </section>
  )
}
