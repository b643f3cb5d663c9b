import { realpathSync } from 'node:fs'
import { installedScript } from '@beckon/client/install'
import type { Environment } from '../connection/index.ts'
import { findOnPath } from './find.ts'

/** The two files that it takes to run `beckon`. */
export type Program = { node: string; script: string }

/** The caches of npx, pnpm, Yarn and Bun, and fnm's folder for one shell. */
const passing = /[\\/](_npx|dlx|dlx-\d+|xfs-\w+|bunx-[^\\/]+|fnm_multishells)[\\/]/

/** The running program, by paths that will still work next month and from an editor with no PATH. */
export function lastingProgram(environment: Environment, running: Program): Program {
  // Homebrew and snap put the version in the real path, and keep a link on PATH that survives an upgrade.
  const link = findOnPath(environment, 'node').find(
    (path) => !passing.test(path) && !path.includes('node_modules') && realpathSync(path) === running.node,
  )
  const copy = installedScript(environment.home)
  return { node: link ?? running.node, script: passing.test(running.script) ? copy : running.script }
}

export function hookCommand(environment: Environment, program: Program, clientName: string): string {
  return `${shellCommand(environment, program)} hook ${clientName}`
}

/**
 * The program as both sh and PowerShell read it, since the client chooses the shell, and editors that run Claude
 * Code's hooks drop `args`. PowerShell takes a leading quote for a string, so quotes go around single folders' names.
 */
export function shellCommand({ platform }: Environment, { node, script }: Program): string {
  // Git Bash would eat backslashes.
  const separator = platform === 'win32' ? /[\\/]/ : '/'
  return [node, script].map((path) => path.split(separator).map(quoteName).join('/')).join(' ')
}

/** Double quotes suit cmd.exe too, so single ones are only for what a shell would still read inside those. */
function quoteName(name: string): string {
  if (/^[\w.:@+-]*$/.test(name)) return name
  return name.replace(/([$`"\\“”„]+)|[^$`"\\“”„]+/g, (run, special) => (special ? `'${run}'` : `"${run}"`))
}
