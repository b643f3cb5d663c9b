import { execFile } from 'node:child_process'
import { realpath } from 'node:fs/promises'
import { devNull } from 'node:os'
import { promisify } from 'node:util'
import type { Environment } from '../connection/index.ts'
import { isWithin } from './allowed.ts'

/** Runs git, and gives what it printed. Exit code 1, which is git's "there is none", gives an empty string. */
export type Git = (...args: string[]) => Promise<string>

const timeoutSeconds = 20
const outputBytes = 64 * 2 ** 20

/** A repository's config can name programs for git to run, and an agent can write that config. This git runs none. */
export async function openRepository({ directory, variables }: Environment, signal?: AbortSignal): Promise<Git> {
  const settings = ['core.fsmonitor=', `core.hooksPath=${devNull}`, 'diff.autoRefreshIndex=true']
  const env = {
    ...variables,
    LC_ALL: 'C',
    GIT_OPTIONAL_LOCKS: '0',
    // A partial clone would fetch what it lacks, through whatever command its config names.
    GIT_ALLOW_PROTOCOL: 'none',
    // Or Windows would look for git in the project first.
    NoDefaultCurrentDirectoryInExePath: '1',
  }
  const options = { cwd: directory, env, signal, timeout: timeoutSeconds * 1000, maxBuffer: outputBytes }
  const git: Git = async (...args) => {
    const running = promisify(execFile)('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], options)
    running.child.stdin?.end()
    try {
      return (await running).stdout
    } catch (error) {
      if (Object(error).code === 1) return ''
      throw signal?.aborted ? error : new Error(`There is no diff to show: ${describeFailure(error, directory)}.`)
    }
  }

  const top = (await git('rev-parse', '--show-toplevel')).replace(/\r?\n$/, '')
  if (!isWithin(await realpath(top), await realpath(directory))) {
    throw new Error(`There is no diff to show: this repository's work tree is ${top}, outside the project.`)
  }
  for (const key of (await git('config', '--null', '--name-only', '--get-regexp', '^filter\\.')).split('\0')) {
    if (key.includes('=')) throw new Error(`There is no diff to show: git's ${key} cannot be switched off.`)
    if (key) settings.push(`${key}=`)
  }
  return git
}

function describeFailure(error: unknown, directory: string): string {
  const { code, killed, stderr = '' } = Object(error)
  if (code === 'ENOENT') return 'git is not installed, or not on the PATH'
  if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') return 'it is larger than 64 MiB. Name a smaller range'
  if (killed) return `git did not finish in ${timeoutSeconds} s`
  if (/not a git repository/.test(stderr)) return `${directory} is not in a git repository`
  return `git said "${String(stderr || error)
    .trim()
    .slice(0, 500)}"`
}
