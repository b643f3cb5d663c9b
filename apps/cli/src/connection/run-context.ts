import { readFile, stat } from 'node:fs/promises'
import { hostname } from 'node:os'
import { basename, dirname, join, resolve, sep } from 'node:path'
import type { RunReport } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'

type RunOrigin = { id: string; client: string | undefined; directory: string }

/** Where an agent works. It reads git's files, since git may be missing, and never its config, which holds remotes. */
export async function describeRun({ id, client, directory }: RunOrigin): Promise<RunReport> {
  const repository = await findRepository(directory)
  const shorten = (value: string | undefined): string | undefined => value?.slice(0, limits.runField) || undefined
  return {
    id,
    client: shorten(client),
    host: shorten(hostname()),
    directory: shorten(directory),
    project: basename(repository ? namingFolder(repository) : directory).slice(0, limits.project) || undefined,
    branch: shorten(repository && (await readBranch(repository.gitDirectory))),
  }
}

/** A worktree inside its main checkout, such as `.claude/worktrees/fix`, is the same project on another branch. */
function namingFolder({ root, sharedDirectory }: Checkout): string {
  const main = dirname(sharedDirectory)
  return basename(sharedDirectory) === '.git' && root.startsWith(main + sep) ? main : root
}

/**
 * The folder that a run is named for, and whose changes it shows. It is where the run began, until the agent moves into
 * another checkout or out of the folder. A submodule counts as part of its parent.
 */
export async function projectFolder(first: string, present: string): Promise<string> {
  if (present === first) return first
  const [began, now] = await Promise.all([findRepository(first), findRepository(present)])
  if (!now) return present.startsWith(first + sep) ? first : present
  if (now.root === began?.root) return first
  const isSubmodule =
    /[/\\]\.git[/\\](.*[/\\])?modules[/\\]/.test(now.gitDirectory) && now.gitDirectory === now.sharedDirectory
  return isSubmodule ? projectFolder(first, dirname(now.root)) : now.root
}

/** All the worktrees of one repository have the same `sharedDirectory`. */
type Checkout = { root: string; gitDirectory: string; sharedDirectory: string }

export async function findRepository(directory: string): Promise<Checkout | undefined> {
  const dotGit = join(directory, '.git')
  // In a worktree or a submodule, `.git` is a file that points to the real directory.
  const pointer = (await readSmallFile(dotGit))?.match(/^gitdir: (.+)/)?.[1]
  const gitDirectory = pointer ? resolve(directory, pointer) : dotGit
  if (await readSmallFile(join(gitDirectory, 'HEAD'))) {
    const sharedDirectory = resolve(gitDirectory, (await readSmallFile(join(gitDirectory, 'commondir'))) ?? '.')
    return { root: directory, gitDirectory, sharedDirectory }
  }
  return dirname(directory) === directory ? undefined : findRepository(dirname(directory))
}

async function readBranch(gitDirectory: string): Promise<string | undefined> {
  const head = (await readSmallFile(join(gitDirectory, 'HEAD'))) ?? ''
  const branch = head.match(/^ref: refs\/heads\/(.+)/)?.[1] ?? head.match(/^([\da-f]{7})[\da-f]{33,}$/)?.[1]
  // A repository in the reftable format keeps only this stand-in there.
  return branch === '.invalid' ? undefined : branch
}

async function readSmallFile(path: string): Promise<string | undefined> {
  try {
    const found = await stat(path)
    return found.isFile() && found.size < 10_000 ? (await readFile(path, 'utf8')).trim() : undefined
  } catch {
    return undefined
  }
}
