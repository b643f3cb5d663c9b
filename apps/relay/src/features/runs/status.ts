// What is known of a run from its hooks, and the control that its user has asked for: the states and their transitions.
import { type ControlAction, limits, type Progress, type Run } from '@beckon/contract'
import { stepOf } from '@beckon/contract/steps'
import type { Row } from '../../db/index.ts'

export type Status = Pick<Row<'runs'>, 'progress' | 'control'>

type Report = Omit<Progress, 'run'>

/** False for a report that arrives after a later one. It may still confirm a control, which it names by id. */
export const isFresh = ({ progress }: Status, { sequence }: Report): boolean =>
  !progress || sequence > progress.sequence

/**
 * The control as the app shows it. A lifted one is hidden but stays stored, so that the machine still receives it
 * whatever a token reports.
 */
export const activeControl = ({ control }: Status): Status['control'] => (control?.lifted ? null : control)

export const titleOf = ({ progress }: Status): string | null => progress?.title ?? progress?.task ?? null

/** Whether its user still expects something of it, and so must be told if it dies or goes offline. */
export const isMidTurn = ({ progress }: Status): boolean =>
  progress?.state === 'working' || progress?.stall === 'terminal'

/** An agent in error reaches no further tool, so its client never says that a stop has ended its turn. */
export function isStoppedInError(status: Status): boolean {
  const control = activeControl(status)
  return status.progress?.stall === 'error' && control?.action === 'stop' && control.confirmed
}

/** What a report says of the brake. `id` is for a pause that the machine holds and the relay has no record of. */
export function controlAfter({ control }: Status, report: Report, id: string): Status['control'] {
  if (control && control.id === report.lifts) return { ...control, confirmed: true, lifted: true }
  if (control && control.id === report.confirms) {
    return { ...control, confirmed: true, lifted: control.action === 'resume' ? control.lifted : undefined }
  }
  const isOver = !control || (control.confirmed && (control.lifted || control.action === 'resume'))
  return report.paused && isOver ? { id, action: 'pause', confirmed: true } : control
}

export function afterReport(status: Status, report: Report, now: number, id: string): Status {
  const before = status.progress
  let control = controlAfter(status, report, id)
  if (!isFresh(status, report)) return { progress: before, control }

  const state = report.state ?? before?.state ?? 'idle'
  const startsTurn = state === 'working' && before?.state === 'idle'
  // A stop or a resume is over once the next turn starts. A pause lasts until it is lifted.
  if (startsTurn && status.control?.confirmed && control && control.action !== 'pause')
    control = { ...control, lifted: true }
  const tool = report.steps.map((step) => stepOf(step, now)).findLast(({ kind }) => !kind)
  const progress = {
    sequence: report.sequence,
    state,
    since: state === before?.state ? before.since : now,
    title: titleOf(status) ?? (report.task || null),
    task: (report.task ?? before?.task) || null,
    activity: tool?.text.slice(0, limits.step).toWellFormed() ?? (startsTurn ? null : (before?.activity ?? null)),
    stall: state === 'working' ? null : (report.stall?.kind ?? (state === before?.state ? before.stall : null)),
    resetsAt: report.stall ? report.stall.resetsAt : state === before?.state ? before.resetsAt : undefined,
    controls: report.controls ?? before?.controls ?? [],
  }
  return { progress, control }
}

/** The status after the request, which is the same one if it asks for what already holds, or why it is refused. */
export function afterRequest(status: Status, action: ControlAction, id: string): Status | { refusal: string } {
  const { progress } = status
  const control = activeControl(status)
  // A pause outlasts remote mode, and so does the way to lift it.
  if (action === 'resume' && control?.action === 'pause') return { progress, control: { id, action, confirmed: false } }
  if (!progress) {
    return {
      refusal: 'This run has no hooks that report to Beckon. Turn remote mode on, and run `beckon setup --hooks`.',
    }
  }
  if (!progress.controls.includes(action)) return { refusal: `This run's client has no way to ${action} it.` }
  const stopping = control?.action === 'stop' && !control.confirmed
  if (stopping && action !== 'stop') return { refusal: 'This run is being stopped. Send it a note to start it again.' }
  const holds = { pause: control?.action === 'pause', resume: true, stop: stopping }
  return holds[action] ? status : { progress, control: { id, action, confirmed: false } }
}

export function stateOf(status: Status, run: { live: boolean; asking: boolean }): Run['state'] {
  const control = activeControl(status)
  if (!run.live) return 'ended'
  if (run.asking) return 'asking'
  if (control?.action === 'pause' && control.confirmed) return 'paused'
  // Until the machine has heard of the resume, it still holds the agent.
  if (control?.action === 'resume' && !control.confirmed) return 'paused'
  return isStoppedInError(status) ? 'idle' : (status.progress?.state ?? 'unknown')
}
