import { dirname } from 'node:path'
import { installCommand } from '@beckon/client/install'
import { type Program, shortPath } from '../clients/index.ts'
import { defaultLoginFile, findLogin, readLogin, writeLogin } from '../connection/index.ts'
import type { Task } from './task.ts'

/** Copies the program out of a package runner's cache, before any entry points at the copy. */
export function keepProgram({ environment, terminal, options, program }: Task, running: Program): void {
  if (program.script === running.script) return
  const folder = dirname(program.script)
  terminal.print(`The program is kept in ${shortPath(environment, folder)}, since this copy is in a cache.\n`)
  if (!options.dryRun) installCommand(dirname(running.script), environment.home)
}

/** Clients hide variables from their servers, and an entry must hold no token, so the login has to be a stored one. */
export async function keepLogin({ environment, terminal, options }: Task): Promise<void> {
  const file = defaultLoginFile(environment)
  const name = shortPath(environment, file)
  const stored = await readLogin(file).catch(() => undefined)
  const given = await findLogin(environment).catch(() => undefined)
  if (!given && !stored) {
    terminal.print("You are not logged in yet: run `beckon login URL` with your relay's address.", 'yellow')
  } else if (given && !stored) {
    if (!options.dryRun) await writeLogin(file, given)
    terminal.print(`BECKON_URL and BECKON_TOKEN are kept in ${name}, since clients may not pass them on.`)
  } else if (given?.token !== stored?.token) {
    terminal.print(`Clients that drop BECKON_URL or BECKON_TOKEN will use the other login in ${name}.`, 'yellow')
  }
}
