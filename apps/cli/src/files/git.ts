import { execFile } from 'node:child_process'
import { realpath } from 'node:fs/promises'
import { devNull } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { type Environment, findRepository } from '../connection/index.ts'
import { isWithin } from './allowed.ts'

/** Paths are relative to the directory that it was opened in. */
export type Repository = {
  directory: string
  /** Runs git, and gives what it printed. Exit code 1, which is git's "there is none", gives an empty string. */
  git(...args: string[]): Promise<string>
  /** As `git`, for output that may hold the content of files, which need not be UTF-8. */
  gitBytes(...args: string[]): Promise<Buffer>
  /** As `gitBytes`, with bytes on its standard input, and further variables. */
  gitWith(more: More, ...args: string[]): Promise<Buffer>
  /** The submodule at a path, unless it is not checked out. */
  submodule(path: string): Promise<Repository | undefined>
  /** Those of the paths that git ignores. A tracked file is never one. */
  ignored(paths: string[]): Promise<Set<string>>
  /** Those of the paths that have a `filter` attribute, as LFS and git-crypt give, each with the filter's name. */
  filtered(paths: string[]): Promise<Map<string, string>>
}

type More = { input?: string | Buffer; variables?: Record<string, string> }

const timeoutSeconds = 20
const outputBytes = 64 * 2 ** 20

type GitOptions = More & { settings?: string[]; timeout: number; signal?: AbortSignal }

/** It runs no hooks and no file monitor, since an agent in a sandbox may have written them. */
export async function runGit(
  environment: Environment,
  args: string[],
  { input, variables, settings = [], ...limits }: GitOptions,
): Promise<Buffer> {
  const flags = ['core.fsmonitor=', `core.hooksPath=${devNull}`, ...settings].flatMap((setting) => ['-c', setting])
  // Without the last, Windows would look for git in the project first.
  const env = { ...environment.variables, ...variables, NoDefaultCurrentDirectoryInExePath: '1' }
  const options = { ...limits, cwd: environment.directory, env, maxBuffer: outputBytes, windowsHide: true }
  const running = promisify(execFile)('git', [...flags, ...args], { ...options, encoding: 'buffer' })
  // If git stops reading early, its exit code says why.
  running.child.stdin?.on('error', () => {}).end(input)
  return (await running).stdout
}

/** A repository's config can name programs for git to run, and an agent can write that config. This git runs none. */
export async function openRepository(environment: Environment, signal?: AbortSignal): Promise<Repository> {
  const { directory } = environment
  const settings = ['diff.autoRefreshIndex=true']
  async function run(args: string[], { input, variables: more }: More = {}): Promise<Buffer> {
    // A partial clone would fetch what it lacks, through whatever command its config names.
    const variables = { GIT_ALLOW_PROTOCOL: 'none', GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C', ...more }
    try {
      return await runGit(environment, args, { input, variables, settings, signal, timeout: timeoutSeconds * 1000 })
    } catch (error) {
      if (Object(error).code === 1) return Buffer.alloc(0)
      throw signal?.aborted ? error : new Error(describeFailure(error, directory))
    }
  }
  const git = async (...args: string[]): Promise<string> => String(await run(args))
  /** With `./` before it, git cannot take a name that starts with a colon for a pattern. It prints each path as given. */
  const check = async (args: string[], paths: string[]): Promise<string[]> =>
    String(await run([...args, '-z', '--stdin'], { input: paths.map((path) => `./${path}\0`).join('') }))
      .split('\0')
      .slice(0, -1)

  const top = (await git('rev-parse', '--show-toplevel')).replace(/\r?\n$/, '')
  if (!isWithin(await realpath(top), await realpath(directory))) {
    throw new Error(`this repository's work tree is ${top}, outside the project`)
  }
  for (const key of (await git('config', '--null', '--name-only', '--get-regexp', '^filter\\.')).split('\0')) {
    if (key.includes('=')) throw new Error(`git's ${key} cannot be switched off`)
    if (key) settings.push(`${key}=`)
  }
  return {
    directory,
    git,
    gitBytes: (...args) => run(args),
    gitWith: (more, ...args) => run(args, more),
    async submodule(path) {
      const folder = join(await realpath(directory), path)
      // A link in its place could lead out of the project.
      const isThere = path !== './' && (await realpath(folder).catch(() => '')) === folder
      if (!isThere || (await findRepository(folder))?.root !== folder) return undefined
      return openRepository({ ...environment, directory: folder }, signal)
    },
    ignored: async (paths) => new Set((await check(['check-ignore'], paths)).map((path) => path.slice(2))),
    async filtered(paths) {
      // Each path gives three fields, of which the last is the value.
      const fields = await check(['check-attr', 'filter'], paths)
      const values = paths.map((path, index) => [path, fields[3 * index + 2] ?? ''] as const)
      return new Map(values.filter(([, value]) => !/^(unspecified|unset)$/.test(value)))
    },
  }
}

function describeFailure(error: unknown, directory: string): string {
  const { code, killed, stderr = '' } = Object(error)
  if (code === 'ENOENT') return 'git is not installed, or not on the PATH'
  if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') return 'it is larger than 64 MiB. Name a smaller range'
  if (killed) return `git did not finish in ${timeoutSeconds} s`
  if (/not a git repository/.test(String(stderr))) return `${directory} is not in a git repository`
  return `git said "${(String(stderr) || String(error)).trim().slice(0, 500)}"`
}
