// A new git worktree for a task.
import { mkdir, realpath, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Environment } from '../connection/index.ts'
import { runGit } from '../files/git.ts'
import { LaunchError, type Task } from './launch.ts'

/**
 * Starts a task in the worktree that it names, or else where it is. The worktree lies inside the task's folder, so
 * that it is allowed too. It is removed if the client never gets the prompt.
 */
export async function inWorktree<Result>(
  task: Task & { worktree?: string },
  start: (task: Task) => Promise<Result>,
): Promise<Result> {
  const { environment, worktree } = task
  if (!worktree) return start(task)
  const folder = join(environment.directory, '.worktrees')
  const path = join(folder, worktree)
  const prefix = await git(environment, 'rev-parse', '--show-prefix')
  await mkdir(folder, { recursive: true })
  if ((await realpath(folder)) !== join(await realpath(environment.directory), '.worktrees')) {
    throw new LaunchError('folder_not_allowed', `${folder} is a link. Remove it, or send the task without a worktree.`)
  }
  // Hides the folder from the main checkout, with no change to a tracked file. One that is there already stays.
  await writeFile(join(folder, '.gitignore'), '*\n', { flag: 'wx' }).catch(() => {})
  await git(environment, 'worktree', 'add', '--quiet', '-b', worktree, path, 'HEAD')

  const directory = join(path, prefix.replace(/\/$/, ''))
  let hasBegun = false
  async function begin(session?: string): Promise<string> {
    const output = await task.begin(session)
    hasBegun = true
    return output
  }
  try {
    await mkdir(directory, { recursive: true })
    return await start({ ...task, begin, environment: { ...environment, directory } })
  } catch (error) {
    // Claude Code refuses a folder only as it is given the prompt.
    if (!hasBegun || Object(error).code === 'untrusted_folder') {
      await git(environment, 'worktree', 'remove', '--force', path).catch(() => {})
      await git(environment, 'branch', '-D', worktree).catch(() => {})
    }
    throw error
  }
}

/** Not `openRepository`, which switches off the filters that a checkout needs, such as LFS. */
async function git(environment: Environment, ...args: string[]): Promise<string> {
  try {
    return String(await runGit(environment, args, { timeout: 300_000 })).trim()
  } catch (error) {
    const said = (String(Object(error).stderr ?? '') || String(error)).trim()
    const { directory } = environment
    throw new LaunchError('no_repository', `No worktree could be made in ${directory}. Send it without one. (${said})`)
  }
}
