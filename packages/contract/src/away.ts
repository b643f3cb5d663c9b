/** What is known of a person. All times are by one clock, so a machine sends the relay durations. */
type Whereabouts = {
  awaySeconds: number
  /** When they last touched the agent's machine, if it gives a signal of that. */
  inputAt?: number | null
  /** How much earlier than `inputAt` that may have been, where the signal is coarse. */
  lagMs?: number
  locked?: boolean
  /** When they last answered or sent a note from a phone. */
  phoneAt?: number | null
}

/** When the person counts as away from an agent that stalled at `stalledAt`, unless they touch its machine first. */
export function awayAt(stalledAt: number, { awaySeconds, inputAt, lagMs = 0, locked, phoneAt }: Whereabouts): number {
  const lastInput = inputAt ?? -Infinity
  const hasLeft = locked || (phoneAt ?? -Infinity) > lastInput - lagMs
  return hasLeft || awaySeconds === 0 ? stalledAt : Math.max(stalledAt, lastInput) + awaySeconds * 1000
}

/** Said by `beckon setup --hooks`, and by `beckon-relay up` before it asks. */
export const whatHooksSend =
  "In remote mode, which is on for new users, hooks send your relay the start of each prompt, a line for each step, permission prompts, the agent's words, and the last lines of a failed step's output."
