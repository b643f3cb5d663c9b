// Whether anyone is at the desk: how long ago this machine or the agent's terminal last had input, and the screen's lock.
import { execFile } from 'node:child_process'
import { readFile, readlink, stat } from 'node:fs/promises'
import { promisify } from 'node:util'
import type { Environment } from './connection/index.ts'

export type Presence = {
  /** Null if there is no signal of input, which shows neither that someone is here nor that nobody is. */
  idleMs: number | null
  /** How much longer than `idleMs` it may have been, where the signal is coarse. */
  lagMs: number
  locked: boolean
}

const noSignal: Presence = { idleMs: null, lagMs: 0, locked: false }

/** Never throws. `pid` is the client, or any process that it started. */
export async function readPresence(environment: Environment, pid = process.pid): Promise<Presence> {
  const [desktop, typedAt] = await Promise.all([readDesktop(environment), readTerminal(environment, pid)])
  if (typedAt === undefined) return desktop
  // Keys that the desktop did not see came over SSH, so its lock says nothing of whoever typed them.
  if (desktop.idleMs !== null && desktop.idleMs <= Date.now() - typedAt + 1_000) return desktop
  // Linux changes a terminal's time only once in each 8 s, so the last key may have come at any time until their end.
  const stepMs = environment.platform === 'linux' ? 8_000 : 1
  const latestKeyAt = Math.min(Date.now(), Math.floor(typedAt / stepMs + 1) * stepMs)
  const lagMs = Math.max(0, Math.ceil(latestKeyAt - typedAt))
  return { idleMs: Math.max(0, Date.now() - latestKeyAt), lagMs, locked: desktop.idleMs === null && desktop.locked }
}

/** Where the system's programs are started. Windows, and an empty PATH, would find a project's file of the same name. */
export const outsideProjects = '/'

/** Gives what the command prints, or nothing if it is missing or fails. */
export async function outputOf({ variables: env }: Environment, command: string, ...args: string[]): Promise<string> {
  const options = { env, cwd: outsideProjects, timeout: 2_000, windowsHide: true, maxBuffer: 8 * 1024 * 1024 }
  return promisify(execFile)(command, args, options).then(
    ({ stdout }) => stdout,
    () => '',
  )
}

/** One line for each of this user's processes, with these columns of `ps`. */
export const listOwnProcesses = (environment: Environment, columns: string): Promise<string> =>
  outputOf(environment, '/bin/ps', '-ww', '-U', `${process.getuid?.()}`, '-o', columns)

function numberIn(text: string, pattern: RegExp, perMs = 1): number | null {
  const digits = pattern.exec(text)?.[1]
  return digits ? Math.round(Number(digits) / perMs) : null
}

const windowsIdleMs = `Add-Type -Namespace Beckon -Name Input -MemberDefinition '[DllImport("user32.dll")] public static extern bool GetLastInputInfo(int[] info);'
$info = [int[]](8, 0)
if ([Beckon.Input]::GetLastInputInfo($info)) { ([long][Environment]::TickCount - $info[1]) -band 4294967295 }`

async function readDesktop(environment: Environment): Promise<Presence> {
  const { platform, variables } = environment
  const run = (command: string, ...args: string[]): Promise<string> => outputOf(environment, command, ...args)
  if (platform === 'darwin') {
    const ioreg = '/usr/sbin/ioreg'
    const [input, screen] = await Promise.all([
      run(ioreg, '-c', 'IOHIDSystem', '-rd1'),
      run(ioreg, '-n', 'Root', '-d1'),
    ])
    const locked = /"CGSSessionScreenIsLocked"\s*=\s*Yes/.test(screen)
    return { idleMs: numberIn(input, /"HIDIdleTime" = (\d+)/, 1e6), lagMs: 0, locked }
  }
  if (platform === 'win32') {
    const script = Buffer.from(windowsIdleMs, 'utf16le').toString('base64')
    return { ...noSignal, idleMs: numberIn(await run('powershell.exe', '-NoProfile', '-Enc', script), /^(\d+)/) }
  }
  if (variables.XDG_CURRENT_DESKTOP?.includes('GNOME')) {
    const ask = (service: string, path: string, method: string): Promise<string> =>
      run('gdbus', 'call', '--session', '-d', service, '-o', path, '-m', `${service}.${method}`)
    const [input, screen] = await Promise.all([
      ask('org.gnome.Mutter.IdleMonitor', '/org/gnome/Mutter/IdleMonitor/Core', 'GetIdletime'),
      ask('org.gnome.ScreenSaver', '/org/gnome/ScreenSaver', 'GetActive'),
    ])
    return { idleMs: numberIn(input, /uint64 (\d+)/), lagMs: 0, locked: screen.includes('true') }
  }
  // Under Wayland, xprintidle fails or sees only the X11 windows.
  const isX11 = variables.DISPLAY && !variables.WAYLAND_DISPLAY
  return isX11 ? { ...noSignal, idleMs: numberIn(await run('xprintidle'), /^(\d+)/) } : noSignal
}

const isTerminal = (device: string): boolean => /^\/dev\/(pts\/|ttys?)\d+$/.test(device)

/** Linux dates a key up to 8 s early, and a client takes a moment to exit. */
const justNowMs = 12_000
/** A client that runs without its interface may share a terminal with a program that does read keys. */
const headless = / (exec|e|review|run|serve|web|app-server|mcp-server|\S*acp)( |$)|gemini.* (-p|--prompt)[ =]/
/** A first prompt may have any of those words. */
const promptText = /(?<= (-i|--prompt|--prompt-interactive)[ =]).*/s

/** Whether the client's own terminal has just had a key, later than `since`. No other terminal counts. Never throws. */
export async function hasJustTyped(environment: Environment, clientPid: number, since: number): Promise<boolean> {
  try {
    const { device, command } = await describeProcess(environment, clientPid)
    return isTerminal(device) && isFreshKey(command, (await stat(device)).atimeMs, since)
  } catch {
    return false
  }
}

export const isFreshKey = (command: string, typedAt: number, since: number): boolean =>
  !headless.test(command.replace(promptText, '')) && typedAt > Math.max(since, Date.now() - justNowMs)

/** When the terminal last had input. Its device's access time follows keys, and not the program's output. */
async function readTerminal(environment: Environment, pid: number): Promise<number | undefined> {
  try {
    // A client gives its hooks and servers pipes, so the terminal is that of the nearest ancestor which has one.
    for (let next = pid; next > 1 && environment.platform !== 'win32'; ) {
      const { device, parent, command } = await describeProcess(environment, next)
      if (isTerminal(device)) return (await stat(device)).atimeMs
      if (/\bcodex app-server .*\bunix:/.test(command)) return await readCodexTerminals(environment)
      next = parent
    }
  } catch {
    // The process has ended, or is another user's.
  }
  return undefined
}

export type CodexTerminal = { pid: number; device: string; typedAt: number }

/** Codex's daemon has no terminal of its own, and works for all those in which its user runs Codex. Never throws. */
export async function listCodexTerminals(environment: Environment): Promise<CodexTerminal[]> {
  const listed = await listOwnProcesses(environment, 'pid=,tty=,comm=')
  const terminals: CodexTerminal[] = []
  for (const [, pid, name] of listed.matchAll(/^\s*(\d+)\s+(pts\/\d+|ttys?\d+)\s+(?:.*\/)?codex$/gm)) {
    const device = `/dev/${name}`
    const typedAt = await lastKeyAt(device)
    if (typedAt !== undefined) terminals.push({ pid: Number(pid), device, typedAt })
  }
  return terminals
}

/** Gives undefined once the terminal has closed. */
export const lastKeyAt = async (device: string): Promise<number | undefined> =>
  (await stat(device).catch(() => undefined))?.atimeMs

async function readCodexTerminals(environment: Environment): Promise<number | undefined> {
  const terminals = await listCodexTerminals(environment)
  return terminals.length > 0 ? Math.max(...terminals.map(({ typedAt }) => typedAt)) : undefined
}

type Process = { device: string; parent: number; command: string }

async function describeProcess(environment: Environment, pid: number): Promise<Process> {
  if (environment.platform === 'linux') {
    const status = await readFile(`/proc/${pid}/status`, 'utf8')
    const command = (await readFile(`/proc/${pid}/cmdline`, 'utf8')).replaceAll('\0', ' ')
    return { device: await readlink(`/proc/${pid}/fd/0`), parent: numberIn(status, /^PPid:\s*(\d+)/m) ?? 0, command }
  }
  const line = await outputOf(environment, '/bin/ps', '-ww', '-o', 'ppid=,tty=,args=', '-p', `${pid}`)
  const [parent, tty, ...words] = line.trim().split(/\s+/)
  return { device: `/dev/${tty}`, parent: Number(parent), command: words.join(' ') }
}
