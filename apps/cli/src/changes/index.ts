// Keeps a run's snapshots, and reads its changes from them. They are stored in its conversation's folder, and deleted
// with it. Each working tree that the run has used has one from the run's start, and one from its latest turn.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { join, relative, sep } from 'node:path'
import { type Client, describeCause } from '@beckon/client'
import { retryingRename } from '@beckon/client/renaming'
import type { ChangeCounts, ChangesRead, ChangesRequest, DiffWarning, Since } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { type Environment, findRepository, projectFolder } from '../connection/index.ts'
import { hasKeeper } from '../conversation/keeper.ts'
import { shortHash } from '../conversation/links.ts'
import type { State } from '../conversation/state.ts'
import { conversationsFolder, openStore } from '../conversation/store.ts'
import { findAllowedFolders, isWithin } from '../files/allowed.ts'
import { openRepository } from '../files/git.ts'
import { countGitDiff, type DiffSource, readGitDiff, warningOf } from '../files/git-diff.ts'
import { compareWith, openWorkingTree, type Snapshot, takeSnapshot } from './snapshot.ts'

type Run = { environment: Environment; runId: string }

/** `late` if a turn had passed with no snapshot. */
type Stored = Snapshot & { directory: string; at: number; late: boolean }

type Compared = DiffSource & { before: Stored; now: Snapshot }

/** The longest that a hook keeps its client waiting for git. */
const patienceMs = 5_000
/** A folder of work in progress that is this old was left by a killed process. */
const abandonedMs = 600_000

const runFolder = ({ environment, runId }: Run): string => join(conversationsFolder(environment), runId)
const snapshotsOf = (run: Run): string => join(runFolder(run), 'snapshots')
const snapshotFolder = (run: Run, since: Since, directory: string): string =>
  join(snapshotsOf(run), `${since}-${shortHash(directory)}`)
const remove = (path: string): void => rmSync(path, { recursive: true, force: true })
const stateOf = (run: Run): State => openStore(runFolder(run)).read()

function listFolders(run: Run, kind: Since | 'work'): string[] {
  const names = existsSync(snapshotsOf(run)) ? readdirSync(snapshotsOf(run)) : []
  return names.filter((name) => name.startsWith(`${kind}-`)).map((name) => join(snapshotsOf(run), name))
}

const listStored = (run: Run, since: Since): Stored[] =>
  listFolders(run, since).map((folder) => JSON.parse(readFileSync(join(folder, 'snapshot.json'), 'utf8')))

async function inWorkFolder<Result>(run: Run, work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(snapshotsOf(run), 'work-'))
  try {
    return await work(folder)
  } finally {
    remove(folder)
  }
}

/** The part of a repository that the run works in, and from which files may be sent. */
async function projectOf({ environment }: Run, directories: State['directories']): Promise<string | undefined> {
  if (!directories) return undefined
  const directory = await projectFolder(directories.first, directories.present)
  const { project } = await findAllowedFolders({ ...environment, directory })
  return project && (await findRepository(project)) && project
}

/** The directory, and each submodule that is checked out in it. */
async function withSubmodules(environment: Environment, directory: string, signal?: AbortSignal): Promise<string[]> {
  if (!existsSync(join(directory, '.gitmodules'))) return [directory]
  const repository = await openRepository({ ...environment, directory }, signal)
  const listed = await repository.git(
    'config',
    '-z',
    '--file',
    '.gitmodules',
    '--get-regexp',
    '^submodule\\..*\\.path$',
  )
  const found = [directory]
  for (const [, path = ''] of listed.matchAll(/\n([^\0]+)\0/g)) {
    const inside = isWithin(directory, join(directory, path)) && (await repository.submodule(path))
    if (inside && inside.directory !== directory)
      found.push(...(await withSubmodules(environment, inside.directory, signal)))
  }
  return found
}

/** Keeps a snapshot for the latest turn, and for the run too if it has none of that directory. */
function keepSnapshot(
  run: Run,
  { directory, late }: Pick<Stored, 'directory' | 'late'>,
  take: (folder: string) => Promise<Snapshot>,
): Promise<void> {
  return inWorkFolder(run, async (folder) => {
    const [turn, first] = [join(folder, 'turn'), join(folder, 'run')]
    const at = Date.now()
    mkdirSync(join(turn, 'objects'), { recursive: true })
    const stored: Stored = { ...(await take(turn)), directory, at, late }
    writeFileSync(join(turn, 'snapshot.json'), JSON.stringify(stored))
    if (!existsSync(snapshotFolder(run, 'run', directory))) {
      cpSync(turn, first, { recursive: true })
      retryingRename(() => renameSync(first, snapshotFolder(run, 'run', directory)))
    }
    retryingRename(() => renameSync(turn, snapshotFolder(run, 'turn', directory)))
  })
}

async function snapshotProject(run: Run, project: string, late: boolean, signal: AbortSignal): Promise<void> {
  for (const directory of await withSubmodules(run.environment, project, signal)) {
    if (existsSync(snapshotFolder(run, 'turn', directory))) continue
    await keepSnapshot(run, { directory, late }, async (folder) => {
      const tree = await openWorkingTree({ ...run.environment, directory }, { folder, signal })
      // Git gives up if a file is deleted while it reads, as a build may do.
      return takeSnapshot(tree).catch(() => takeSnapshot(tree))
    })
  }
}

/** Call it before the turn's first tool. If it fails, the turn has no snapshot, and never that of an earlier one. */
export async function turnBegan(run: Run, directories: State['directories']): Promise<void> {
  const isAbandoned = (path: string): boolean =>
    (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - abandonedMs
  for (const path of [...listFolders(run, 'turn'), ...listFolders(run, 'work').filter(isAbandoned)]) remove(path)
  const late = existsSync(snapshotsOf(run)) && listFolders(run, 'run').length === 0
  mkdirSync(snapshotsOf(run), { recursive: true, mode: 0o700 })
  const project = await projectOf(run, directories)
  if (project) await snapshotProject(run, project, late, AbortSignal.timeout(patienceMs))
}

/** Follows the agent into another working tree. One that it leaves unchanged is forgotten, since others may work there. */
export async function moved(run: Run, from: State['directories'], to: State['directories']): Promise<void> {
  if (!existsSync(snapshotsOf(run))) return
  const [left, entered] = await Promise.all([projectOf(run, from), projectOf(run, to)])
  if (!entered || entered === left) return
  const signal = AbortSignal.timeout(patienceMs)
  const commit = await commitOfNewWorktree(entered, Math.min(...listStored(run, 'turn').map(({ at }) => at)))
  if (commit && !existsSync(snapshotFolder(run, 'run', entered))) {
    await keepSnapshot(run, { directory: entered, late: false }, async () => ({ commit, files: [], repositories: [] }))
  }
  await snapshotProject(run, entered, false, signal)

  const kept = await withSubmodules(run.environment, entered, signal)
  for (const before of listStored(run, 'run').filter(({ directory }) => !kept.includes(directory))) {
    const { comparison } = await inWorkFolder(run, (folder) => compare(run, 'run', before, { folder, signal }))
    if (comparison.from !== comparison.to) continue
    for (const since of ['run', 'turn'] as const) remove(snapshotFolder(run, since, before.directory))
  }
}

/** One command can make a worktree, enter it and edit it, before any hook runs there. It began as a clean checkout. */
async function commitOfNewWorktree(directory: string, since: number): Promise<string | undefined> {
  const { gitDirectory = '' } = (await findRepository(directory)) ?? {}
  const madeAt = statSync(join(gitDirectory, 'commondir'), { throwIfNoEntry: false })?.mtimeMs ?? 0
  const log = join(gitDirectory, 'logs', 'HEAD')
  return madeAt >= since && existsSync(log) ? readFileSync(log, 'utf8').match(/^\w+ ([\da-f]+) /)?.[1] : undefined
}

async function compare(
  run: Run,
  since: Since,
  before: Stored,
  { folder, signal, prefix = '' }: { folder: string; signal?: AbortSignal; prefix?: string },
): Promise<Compared> {
  const { directory } = before
  const options = { folder: join(folder, shortHash(directory)), earlier: snapshotFolder(run, since, directory), signal }
  const tree = await openWorkingTree({ ...run.environment, directory }, options)
  const { now, ...comparison } = await compareWith(tree, before)
  return { repository: tree.repository, prefix, comparison, before, now }
}

/** Paths are relative to the run's current project. Those of another checkout are absolute. */
async function compareAll(
  run: Run,
  since: Since,
  { project, ...options }: { project: string; folder: string; signal?: AbortSignal },
): Promise<{ sources: Compared[]; warnings: DiffWarning[] }> {
  const sources: Compared[] = []
  const warnings: DiffWarning[] = []
  const stored = listStored(run, since)
  const prefixOf = (directory: string): string =>
    directory === project
      ? ''
      : `${(isWithin(project, directory) ? relative(project, directory) : directory).replaceAll(sep, '/')}/`
  const leftOut = (directory: string, reason: DiffWarning['reason'], error?: unknown): unknown =>
    warnings.push(warningOf(reason, [{ path: prefixOf(directory) }], error))

  for (const before of stored.sort((one, other) => prefixOf(one.directory).localeCompare(prefixOf(other.directory)))) {
    const { directory } = before
    try {
      // Git would take the folder of a removed worktree for a part of the checkout around it.
      if (directory !== project && !existsSync(join(directory, '.git'))) leftOut(directory, 'removed')
      else sources.push(await compare(run, since, before, { ...options, prefix: prefixOf(directory) }))
    } catch (error) {
      if (directory === project) throw error
      leftOut(directory, 'failed', error)
    }
  }
  const added = sources.flatMap(({ before, now }) =>
    now.repositories.filter((path) => !before.repositories.includes(path)).map((path) => join(before.directory, path)),
  )
  for (const directory of [...(await withSubmodules(run.environment, project, options.signal)), ...added]) {
    if (!stored.some((one) => one.directory === directory)) leftOut(directory, 'new_repository')
  }
  return { sources, warnings }
}

/** What the latest turn has changed, if it has changed anything. */
export async function countChanges(run: Run, directories: State['directories']): Promise<ChangeCounts | undefined> {
  const project = await projectOf(run, directories)
  if (!project || !existsSync(snapshotFolder(run, 'turn', project))) return undefined
  const counts = await inWorkFolder(run, async (folder) => {
    const { sources } = await compareAll(run, 'turn', { project, folder, signal: AbortSignal.timeout(patienceMs) })
    return countGitDiff(sources)
  })
  return counts.files > 0 ? counts : undefined
}

/** Whether another run on this machine has a snapshot of the same directory, and has been alive since this one. */
function isShared({ environment, runId }: Run, { directory, at }: Stored): boolean {
  return readdirSync(conversationsFolder(environment)).some((name) => {
    const other = { environment, runId: name }
    if (name === runId || !existsSync(snapshotFolder(other, 'run', directory))) return false
    const writtenAt = statSync(join(runFolder(other), 'state.json'), { throwIfNoEntry: false })?.mtimeMs ?? 0
    const state = stateOf(other)
    return writtenAt >= at || (state.phase !== 'ended' && hasKeeper(state))
  })
}

/** As after a switch of branch, or a pull. The changes of such commits are not the run's own work. */
async function hasOlderCommits({ repository, before, now }: Compared): Promise<boolean> {
  if (!before.commit || !now.commit || before.commit === now.commit) return false
  const until = `--min-age=${Math.floor(before.at / 1000) - 1}`
  return (await repository.git('rev-list', '--max-count=1', until, `${before.commit}...${now.commit}`)) !== ''
}

/** It never throws. */
export async function readChanges(run: Run, since: Since): Promise<ChangesRead> {
  try {
    // The id may come from the relay, so it must not be able to name another folder.
    if (!/^\w+$/.test(run.runId) || !existsSync(runFolder(run))) return { problem: 'no_snapshot' }
    const { directories } = stateOf(run)
    if (!directories) return { problem: 'no_snapshot' }
    // An agent may end its work outside its project, or remove the worktree that it stands in.
    const project =
      (await projectOf(run, directories)) ?? (await projectOf(run, { ...directories, present: directories.first }))
    if (!project) return { problem: 'no_repository', detail: directories.present.slice(-limits.path) }
    if (!existsSync(snapshotFolder(run, since, project))) return { problem: 'no_snapshot' }

    return await inWorkFolder(run, async (folder) => {
      const { sources, warnings } = await compareAll(run, since, { project, folder })
      const read = await readGitDiff(sources)
      const diff = {
        patch: read.text,
        warnings: [...warnings.slice(0, 20), ...read.warnings],
        from: Math.min(...sources.map(({ before }) => before.at)),
        late: sources.some(({ before }) => before.late && since === 'run'),
        shared: sources.some(({ before }) => isShared(run, before)),
        olderCommits: (await Promise.all(sources.map(hasOlderCommits))).includes(true),
      }
      return { diff }
    })
  } catch (error) {
    return { problem: 'failed', detail: describeCause(error).slice(0, limits.comment) }
  }
}

/** If the reply is lost, the person is told that the machine did not answer, and can ask again. */
export async function sendChanges(client: Client, id: string, body: ChangesRead): Promise<void> {
  await client.call('PUT /changes/:id', { params: { id }, body }, { retrySeconds: 10 }).catch(() => {})
}

export async function answerChanges(run: Run & { client: Client }, { id, since }: ChangesRequest): Promise<void> {
  await sendChanges(run.client, id, await readChanges(run, since))
}
