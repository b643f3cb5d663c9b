import type { ControlAction, Run } from '@beckon/contract'
import { CircleStop, Pause, Play } from 'lucide'
import type { VNode } from 'preact'
import { failedWith, useAction, useApp, useStrings } from '../../app/index.ts'
import { Button, Flags } from '../../ui/index.ts'
import { cannotWake } from './state.tsx'
import { strings } from './strings.ts'

const isStopping = ({ control }: Run): boolean => control?.action === 'stop' && !control.confirmed

/** An idle run has no turn to stop, and a stop holds until the next turn. */
const canStop = (run: Run): boolean =>
  run.controls.includes('stop') &&
  run.state !== 'idle' &&
  (run.control?.action !== 'stop' || (run.state === 'asking' && !isStopping(run)))

/** Pause, Resume and Stop, as far as the run's client has them, under a line that says what holds or what is missing. */
export function Controls({ run, onChange }: { run: Run; onChange(): Promise<void> }): VNode {
  const t = useStrings(strings)
  const { api, session } = useApp()
  const request = useAction(async (action: ControlAction) => {
    await api.call('POST /runs/:id/control', { params: { id: run.id }, body: { action } }).finally(onChange)
  })
  const { control, controls } = run
  const paused = control?.action === 'pause'

  function remark(): string | undefined {
    if (run.offlineAt) return control?.confirmed === false ? t.queuedControl[control.action] : t.offlineHelp
    const lacks = run.missing?.flatMap((what) => (what === 'wake' ? [] : t.missing[what])).join(' ')
    if (lacks) return lacks
    if (run.since === null && !paused) return session.settings.value?.remoteMode ? t.noHooks : t.remoteOff
    if (control && !control.confirmed) return t.requested[control.action]
    if (control?.action === 'stop' && run.state === 'idle') return cannotWake(run) ? undefined : t.stoppedHelp
    if (control && control.action !== 'resume') return t.confirmed[control.action]
    const missing = (['pause', 'stop'] as const).filter((action) => !controls.includes(action))
    return missing.length > 0 ? t.cannot(missing) : undefined
  }

  const text = remark()
  return (
    <div class="run-controls">
      <p class="muted" role="status">
        {text && <Flags text={text} />}
      </p>
      {(paused || controls.includes('pause')) && (
        <Button
          icon={paused ? Play : Pause}
          disabled={request.busy || isStopping(run)}
          decides={paused ? 'resume' : 'pause'}
          onClick={() => request.run(paused ? 'resume' : 'pause')}
        >
          {paused ? t.resume : t.pause}
        </Button>
      )}
      {controls.includes('stop') && (
        <Button
          icon={CircleStop}
          disabled={request.busy || !canStop(run)}
          decides={run.id}
          onClick={() => request.run('stop')}
        >
          {t.stop}
        </Button>
      )}
    </div>
  )
}

export function StopAll({ runs, onChange }: { runs: Run[]; onChange(): Promise<void> }): VNode | null {
  const t = useStrings(strings)
  const { api, confirm } = useApp()
  const stoppable = runs.filter(canStop)
  const beyondReach = runs.filter((run) => run.live && run.state !== 'idle' && !run.controls.includes('stop'))
  const stopAll = useAction(async () => {
    const body = t.stopAllBody(beyondReach.length)
    if (!(await confirm({ title: t.stopAllTitle(stoppable.length), body, action: t.stopAll, danger: true }))) return
    const outcomes = await Promise.allSettled(
      stoppable.map(({ id }) => api.call('POST /runs/:id/control', { params: { id }, body: { action: 'stop' } })),
    )
    await onChange()
    for (const outcome of outcomes) {
      if (outcome.status === 'rejected' && !failedWith(outcome.reason, 'run_ended')) throw outcome.reason
    }
  })
  if (stoppable.length === 0) return null
  return (
    <Button variant="ghost" icon={CircleStop} disabled={stopAll.busy} onClick={() => stopAll.run()}>
      {t.stopAll}
    </Button>
  )
}
