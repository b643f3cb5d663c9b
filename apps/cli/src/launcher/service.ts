// Keeps the launcher running in the background, and has the system start it when its user logs in.
import { spawn } from 'node:child_process'
import { closeSync, existsSync, openSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { installCommand } from '@beckon/client/install'
import { isRunning, waitUntil } from '@beckon/client/processes'
import { isCurrent, type ServiceManager, serviceManagerFor } from '@beckon/client/service'
import { replaceFile } from '@beckon/client/whole-file'
import { lastingProgram, type Program } from '../clients/program.ts'
import type { Environment } from '../connection/index.ts'
import { atDesk, launcherPaths, servingNow } from './files.ts'

export function launcherService(environment: Environment, { node, script }: Program): ServiceManager | undefined {
  const { folder, log } = launcherPaths(environment)
  const { NODE_EXTRA_CA_CERTS } = atDesk(environment).variables
  return serviceManagerFor(environment, {
    name: 'launcher',
    commands: { add: 'beckon launcher allow', remove: 'beckon launcher remove' },
    node,
    script,
    serve: ['launcher', 'serve'],
    wake: ['launcher', 'restart'],
    folder,
    log,
    // Node reads this one only as it starts.
    variables: NODE_EXTRA_CA_CERTS ? { NODE_EXTRA_CA_CERTS } : {},
    startsAgents: true,
  })
}

/** Starts it if it is not running, or with `anew` in any case. One that a person runs with `--allow` is left to them. */
export async function keepRunning(environment: Environment, running: Program, { anew = false } = {}): Promise<void> {
  const program = lastingProgram(environment, running)
  if (program.script !== running.script) installCommand(dirname(running.script), environment.home)
  const { log } = launcherPaths(environment)
  closeSync(openSync(log, 'a', 0o600))

  const manager = launcherService(environment, program)
  const isChanged = manager?.isAvailable() && !isCurrent(manager)
  if (manager && isChanged) {
    replaceFile(manager.file, manager.content, { fsync: true, mode: 0o644 })
    if (!manager.enable()) rmSync(manager.file)
  }
  const serving = servingNow(environment)
  if (serving && (serving.folders.length > 0 || !(anew || isChanged))) return

  await stopLauncher(environment)
  const hasStarted = (): Promise<boolean> => waitUntil(() => servingNow(environment) !== undefined)
  if (manager && existsSync(manager.file) && manager.start() && (await hasStarted())) return
  const output = openSync(log, 'a')
  const options = { cwd: environment.home, env: atDesk(environment).variables, detached: true, windowsHide: true }
  spawn(program.node, [program.script, 'launcher', 'serve'], { ...options, stdio: ['ignore', output, output] }).unref()
  closeSync(output)
  if (!(await hasStarted())) throw new Error(`The launcher did not start. See ${log}.`)
}

/** It exits by itself once its record is gone, so no signal can reach a stranger that has its process id. */
export async function stopLauncher(environment: Environment): Promise<void> {
  const pid = servingNow(environment)?.pid
  rmSync(launcherPaths(environment).serving, { force: true })
  if (pid) await waitUntil(() => !isRunning(pid))
}

export function removeService(environment: Environment, running: Program): void {
  const manager = launcherService(environment, running)
  if (!manager || !existsSync(manager.file)) return
  manager.disable()
  rmSync(manager.file)
}
