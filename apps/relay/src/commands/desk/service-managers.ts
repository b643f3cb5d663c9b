import { existsSync, rmSync } from 'node:fs'
import { isCurrent, type ServiceManager, serviceManagerFor } from '@beckon/client/service'
import { type Change, type Desk, shortPath, writeWhole } from './desk.ts'

export function serviceManagerOf(desk: Desk): ServiceManager | undefined {
  const { relayScript: script, folder, log } = desk.paths
  const commands = { add: 'beckon-relay up', remove: 'beckon-relay down' }
  const running = { node: desk.node, script, serve: ['background'], wake: ['wake'] }
  return serviceManagerFor(desk, { name: 'relay', commands, ...running, folder, log })
}

export function planAutostart(desk: Desk): Change | undefined {
  const manager = serviceManagerOf(desk)
  if (!manager?.isAvailable()) return undefined
  const { title, file, content } = manager
  if (isCurrent(manager)) return undefined
  return {
    summary: `Start the relay when you log in, with ${title}: ${shortPath(desk, file)}`,
    make() {
      writeWhole(file, content, 0o644)
      if (manager.enable()) return
      rmSync(file)
      console.log(`${manager.name} refused ${title}, so the relay will not start when you log in.`)
    },
  }
}

/** The manager that will start the relay at login, if one will. */
export function enabledManager(desk: Desk): ServiceManager | undefined {
  const manager = serviceManagerOf(desk)
  return manager && existsSync(manager.file) && manager.isEnabled() ? manager : undefined
}

export function autostartProblem(desk: Desk): string | undefined {
  const manager = serviceManagerOf(desk)
  return manager && existsSync(manager.file) ? manager.problem?.() : undefined
}
