// After a Yes at its prompt, Gemini CLI runs no hook and logs nothing until the tool has ended. For a command, the shell
// that it starts shows the Yes sooner.
import { pause } from '@beckon/client'
import type { Environment } from '../../connection/index.ts'
import { type Conversation, isReported, type State } from '../../conversation/index.ts'
import { listOwnProcesses } from '../../presence.ts'

const lookAgainMs = 2000

/** The start of the command that a prompt is about, up to anything that was masked. */
const commandOf = ({ stall }: State): string | undefined =>
  stall?.kind === 'terminal' ? /^Confirm Shell Command: ([^•]+)/.exec(stall.message)?.[1]?.trim() : undefined

/** Runs in the shim, whose parent is Gemini CLI. */
export async function noticeYes(conversation: Conversation, signal: AbortSignal): Promise<void> {
  const { store, environment, client } = conversation
  if (environment.platform === 'win32') return
  for (;;) {
    const state = await store.until((one) => isReported(one) && commandOf(one), signal)
    const command = String(commandOf(state))
    const isWaiting = (): boolean => store.read().stall?.id === state.stall?.id
    // The same command may still run in the background.
    const before = await shellsOf(environment, command)
    while (isWaiting()) {
      await pause(client.clock, lookAgainMs, signal)
      const hasBegun = (await shellsOf(environment, command)).some((pid) => !before.includes(pid))
      // As a subagent's step, it ends only the wait at the terminal.
      if (hasBegun && isWaiting()) store.apply({ type: 'stepEnded', agent: 'dialog' })
      if (hasBegun) break
    }
  }
}

async function shellsOf(environment: Environment, command: string): Promise<string[]> {
  const listed = await listOwnProcesses(environment, 'pid=,ppid=,args=')
  return [...listed.matchAll(/^\s*(\d+)\s+(\d+)\s.*?gemini-shell-(.*)/gm)].flatMap(([, pid = '', parent, script]) =>
    Number(parent) === process.ppid && script?.includes(command) ? [pid] : [],
  )
}
