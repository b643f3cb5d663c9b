import { readFileSync } from 'node:fs'
import { pause, systemClock } from './clock.ts'

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0) && !isZombie(pid)
  } catch (error) {
    return Object(error).code === 'EPERM'
  }
}

/** A process that has died takes signals until its parent collects it, which tmux or a container may never do. */
function isZombie(pid: number): boolean {
  if (process.platform !== 'linux' || pid === process.pid) return false
  try {
    return /^State:\tZ.*^Threads:\t1$/ms.test(readFileSync(`/proc/${pid}/status`, 'utf8'))
  } catch {
    return false
  }
}

/** For what another process does, and tells nobody. Says whether it happened in time. */
export async function waitUntil(check: () => unknown, ms = 10_000, everyMs = 50): Promise<boolean> {
  for (const end = systemClock.now() + ms; !(await check()); await pause(systemClock, everyMs)) {
    if (systemClock.now() > end) return false
  }
  return true
}
