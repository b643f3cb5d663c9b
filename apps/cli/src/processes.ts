import { pause, systemClock } from '@beckon/client'

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return Object(error).code === 'EPERM'
  }
}

/** For what another process does, and tells nobody. Says whether it happened in time. */
export async function waitUntil(check: () => unknown, ms = 10_000): Promise<boolean> {
  for (const end = systemClock.now() + ms; !check(); await pause(systemClock, 50)) {
    if (systemClock.now() > end) return false
  }
  return true
}
