import { isKnownToRelay, isReported, type State } from './state.ts'

/** For keeping the machine awake: undefined unless the run works, or waits where the app shows it. */
export function activityOf(state: State): unknown {
  const { phase, turn, prompts, lastTool, sequence } = state
  const isBusy = phase === 'idle' ? turn.over && isReported(state) : phase !== 'ended'
  if (!isBusy || !isKnownToRelay(state)) return undefined
  // A check-in is a step too, but shows only that the agent still waits.
  return [phase, turn.mark, prompts.map(({ key }) => key), turn.workedSinceAsking && [lastTool, sequence]]
}
