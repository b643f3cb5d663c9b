import type { WithdrawalCause } from './questions.ts'

const endings: Record<WithdrawalCause, string> = {
  agent: 'by the agent that asked it',
  owner: "by the token's user, in the app",
  too_few_voters: 'because too few of those who may decide it remain',
  token_ended: 'because its token was revoked or expired',
  owner_disabled: "because its token's user was disabled or deleted",
  remote_off: 'because remote mode was turned off',
  terminal: 'because its user typed at the terminal',
  stopped: 'because its agent was stopped',
}

/** Ends a sentence about a question, for a script or an agent. */
export const wasWithdrawn = (cause: WithdrawalCause | null): string =>
  cause ? `was withdrawn ${endings[cause]}` : 'was withdrawn'
