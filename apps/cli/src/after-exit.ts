// A broken connection tells the relay only that the machine is offline. So something must outlive a killed process.
import { spawn } from 'node:child_process'
import type { PendingUpdate } from '@beckon/tools/attachments'
import type { Identity } from './conversation/links.ts'

/**
 * What hook/stand-in.ts takes over: a run that ends with its process, an update that is left to post, or a conversation
 * that lasts as long as its client.
 */
export type Handover = { loginFile?: string } & (
  | { runId: string }
  | { update: PendingUpdate }
  | { identity: Identity; clientPid: number; standIn: string | null }
)

export const standInFlag = '--stand-in'

/** Time for a shim that is just starting to take the conversation, so that a stand-in is not needed. */
const shimStartSeconds = 3

/**
 * Starts a stand-in once this process has exited, even by SIGKILL. Until then it costs one shell that waits on a pipe.
 * The returned function decides sooner: it starts the stand-in now, or never.
 */
export function afterExit(handover: Handover): (isNeeded: boolean) => void {
  const delay = String('identity' in handover ? shimStartSeconds : 0)
  const command = [process.execPath, ...process.argv.slice(1, 2), 'hook', standInFlag, JSON.stringify(handover)]
  const shell = spawn('/bin/sh', ['-c', 'read -r _; sleep "$0"; exec "$@"', delay, ...command], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  // With no such shell, as on Windows, a killed run reads as offline.
  shell.on('error', () => {}).unref()
  return (isNeeded) => void (isNeeded ? shell.stdin.destroy() : shell.kill())
}
