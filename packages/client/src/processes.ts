import { pause, systemClock } from './clock.ts'

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return Object(error).code === 'EPERM'
  }
}

/** For what another process does, and tells nobody. Says whether it happened in time. */
export async function waitUntil(check: () => unknown, ms = 10_000, everyMs = 50): Promise<boolean> {
  for (const end = systemClock.now() + ms; !(await check()); await pause(systemClock, everyMs)) {
    if (systemClock.now() > end) return false
  }
  return true
}
