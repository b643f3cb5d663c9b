// Each system's program that keeps the machine from sleeping.
import { type ChildProcess, spawn } from 'node:child_process'
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Environment } from '../connection/index.ts'
import { outputOf, outsideProjects, readPresence } from '../presence.ts'

export type Inhibitor = {
  /** It holds until its input closes, which the system does even for a process that is killed. */
  start(): ChildProcess
  /** False on a battery, and wherever blocking sleep would hinder the person. */
  mayHold(): Promise<boolean>
}

const untilInputCloses = ['/bin/sh', '-c', 'read -r _; exit 0']
/** Well under a minute, which is the shortest time after which a desktop sleeps. */
const atDeskMs = 30_000

/** The flags are ES_CONTINUOUS, without and with ES_SYSTEM_REQUIRED. */
const windowsScript = `$ErrorActionPreference = 'Stop'
Add-Type -AssemblyName System.Windows.Forms
Add-Type -Namespace Beckon -Name Power -MemberDefinition '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'
$closed = [Console]::OpenStandardInput().ReadAsync([byte[]](0), 0, 1)
do {
  $flags = if ([Windows.Forms.SystemInformation]::PowerStatus.PowerLineStatus -eq 'Offline') { 2147483648 } else { 2147483649 }
  [void][Beckon.Power]::SetThreadExecutionState($flags)
} until ($closed.Wait(15000))`

export function inhibitorOf(environment: Environment): Inhibitor {
  const { platform, variables } = environment
  function run(program: string, ...args: string[]): ChildProcess {
    // Detached, it has no terminal on which to ask for a password. With no PATH at all, Node would search its own.
    const options = { env: { PATH: '', ...variables }, detached: platform !== 'win32', windowsHide: true }
    return spawn(program, args, { ...options, cwd: outsideProjects, stdio: ['pipe', 'ignore', 'ignore'] })
  }

  if (platform === 'win32') {
    const script = Buffer.from(windowsScript, 'utf16le').toString('base64')
    // The script watches the power itself, since starting PowerShell is slow.
    return {
      start: () => run('powershell.exe', '-NoProfile', '-InputFormat', 'None', '-Enc', script),
      mayHold: async () => true,
    }
  }
  if (platform === 'darwin') {
    // `-s` would heed the power by itself, but would also keep a Mac running under a closed lid.
    return {
      start: () => run('caffeinate', '-i', ...untilInputCloses),
      mayHold: async () => (await outputOf(environment, 'pmset', '-g', 'batt')).includes("'AC Power'"),
    }
  }
  const reason = ['--who=Beckon', '--why=An agent is at work, or waits for you']
  return {
    // Some desktops ignore a lock on `idle`. One on `sleep` also blocks Suspend, so it is not for a person at the desk.
    start: () => run('systemd-inhibit', '--what=idle:sleep', ...reason, ...untilInputCloses),
    async mayHold() {
      if (!(await isLinuxOnMains())) return false
      const { idleMs, locked } = await readPresence(environment)
      return locked || idleMs === null || idleMs >= atDeskMs
    },
  }
}

/** A desktop computer lists no supply at all, or only the batteries of devices such as a mouse. */
export async function isLinuxOnMains(folder = '/sys/class/power_supply'): Promise<boolean> {
  const names = await readdir(folder).catch(() => [])
  const all = await Promise.all(names.map((name) => readFile(join(folder, name, 'uevent'), 'utf8').catch(() => '')))
  const supplies = all.filter((text) => !text.includes('_SCOPE=Device')).join('')
  return /_ONLINE=[12]/.test(supplies) || !supplies.includes('_STATUS=Discharging')
}
