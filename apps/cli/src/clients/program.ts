import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { delimiter, dirname, isAbsolute, join } from 'node:path'
import { installedScript } from '@beckon/client/install'
import type { Environment } from '../connection/index.ts'

/** The two files that it takes to run `beckon`. */
export type Program = { node: string; script: string }

/** The caches of npx, pnpm, Yarn and Bun, and fnm's folder for one shell. */
export const temporaryPath = /[\\/](_npx|dlx|dlx-\d+|xfs-\w+|bunx-[^\\/]+|fnm_multishells)[\\/]/

/** The running program, by paths that will still work next month and from an editor with no PATH. */
export function lastingProgram(environment: Environment, running: Program): Program {
  // Homebrew and snap put the version in the real path, and keep a link on PATH that survives an upgrade.
  const link = findOnPath(environment, 'node').find(
    (path) => !temporaryPath.test(path) && !path.includes('node_modules') && realpathSync(path) === running.node,
  )
  const copy = installedScript(environment.home)
  return { node: link ?? running.node, script: temporaryPath.test(running.script) ? copy : running.script }
}

export function findOnPath({ variables, platform }: Environment, program: string): string[] {
  const names = platform === 'win32' ? [`${program}.exe`, `${program}.cmd`] : [program]
  const folders = (variables.PATH ?? '').split(delimiter).filter(isAbsolute)
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).filter(existsSync)
}

/** A program, and the arguments that go before any others. */
export type Command = [string, ...string[]]

/** Only cmd.exe can start npm's batch file, and it would read arguments as commands. So this gives what that file runs. */
export function findCommand(environment: Environment, program: string): Command | undefined {
  const [found] = findOnPath(environment, program)
  if (!found?.endsWith('.cmd')) return found ? [found] : undefined
  const target = /"%~?dp0%?\\([^"]+)"\s+%\*/.exec(readFileSync(found, 'utf8'))?.[1]
  if (!target) return undefined
  const path = join(dirname(found), ...target.split('\\'))
  return path.endsWith('.exe') ? [path] : [process.execPath, path]
}

/**
 * The program as a command that works in both sh and PowerShell, since the client chooses the shell. PowerShell reads a
 * leading quote as a string and not a program, so each folder's name is quoted by itself.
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
