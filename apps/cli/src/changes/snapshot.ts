// A snapshot is a working tree's commit, and a copy of each file that differs from it. The copies are git objects in a
// folder of our own. Git is not shown the repository's objects while it writes, or it would touch their files.
import { type BigIntStats, lstatSync, mkdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs'
import { delimiter, join, relative, sep } from 'node:path'
import { type Environment, findRepository } from '../connection/index.ts'
import { isCredential } from '../files/allowed.ts'
import type { Comparison } from '../files/comparison.ts'
import { leastCrowded } from '../files/crowds.ts'
import { openRepository, type Repository } from '../files/git.ts'

/** A file as a tree lists it. With no `id`, it was not copied. */
type Entry = { mode: string; id?: string }

/**
 * A file that differs from the commit. Its `path` leads from the repository's root and is read as Latin-1, which keeps
 * every byte of a name. `stamp` changes whenever the file does. An entry is absent where there is no such file.
 */
type Uncommitted = { path: string; stamp: string; committed?: Entry; present?: Entry }

/** `commit` is absent before the first one. `repositories` are those inside the tree that are no submodules. */
export type Snapshot = { commit?: string; files: Uncommitted[]; repositories: string[] }

/** A repository, with `folder` for whatever git writes. */
type WorkingTree = { repository: Repository; root: string; folder: string }

/** A larger file is only noted, as are the files past these totals. */
const most = { fileBytes: 4 * 2 ** 20, bytes: 32 * 2 ** 20, files: 2_000 }

const bytesOf = (text: string): Buffer => Buffer.from(text, 'latin1')
const fileAt = ({ root }: WorkingTree, path: string): Buffer => Buffer.concat([Buffer.from(root + sep), bytesOf(path)])
/** Quotes a path in the form that git reads. */
const quoted = (path: string): string =>
  `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r')}"`
const entryOf = (mode = '', id?: string): Entry | undefined => (/^(0+|160000)$/.test(mode) ? undefined : { mode, id })

/** The path that `Repository` takes. */
const nameIn = ({ repository, root }: WorkingTree, path: string): string =>
  relative(repository.directory, join(root, String(bytesOf(path)))).replaceAll(sep, '/')

/** `earlier` is the folder of a snapshot whose files will be read. */
export async function openWorkingTree(
  environment: Environment,
  { folder, earlier, signal }: { folder: string; earlier?: string; signal?: AbortSignal },
): Promise<WorkingTree> {
  const found = await findRepository(environment.directory)
  if (!found) throw new Error(`${environment.directory} is no longer in a git repository`)
  mkdirSync(join(folder, 'objects'), { recursive: true, mode: 0o700 })
  const others = [found.sharedDirectory, ...(earlier ? [earlier] : [])].map((one) => quoted(join(one, 'objects')))
  const variables = {
    ...environment.variables,
    GIT_OBJECT_DIRECTORY: join(folder, 'objects'),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: others.join(delimiter),
  }
  return { repository: await openRepository({ ...environment, variables }, signal), root: found.root, folder }
}

async function write({ repository }: WorkingTree, args: string[], input = '', more = {}): Promise<string[]> {
  const variables = { GIT_ALTERNATE_OBJECT_DIRECTORIES: '', ...more }
  const settings = ['core.splitIndex=false', 'index.sparse=false', 'core.safecrlf=false'].flatMap((one) => ['-c', one])
  const printed = await repository.gitWith({ input: bytesOf(input), variables }, ...settings, ...args)
  return String(printed).split('\n').slice(0, -1)
}

function look(tree: WorkingTree, path: string): BigIntStats | undefined {
  try {
    const found = lstatSync(fileAt(tree, path), { bigint: true })
    return found.isFile() || found.isSymbolicLink() ? found : undefined
  } catch {
    return undefined
  }
}

const stampOf = (found: BigIntStats | undefined): string =>
  found ? `${found.size} ${found.mtimeNs} ${found.ctimeNs}` : ''

/** With `isKnown`, the files that pass it are left out. */
export async function takeSnapshot(
  tree: WorkingTree,
  isKnown: (path: string, stamp: string) => boolean = () => false,
): Promise<Snapshot> {
  // `git diff` would write the index, and `git diff-index` would list every file that was only touched.
  const options = ['--branch', '--no-ahead-behind', '--untracked-files=all', '--no-renames', '--ignore-submodules=all']
  const status = await tree.repository.gitBytes('status', '--porcelain=v2', '-z', ...options, '--', '.')
  const snapshot: Snapshot = { files: [], repositories: [] }
  const listed = new Map<string, { committed?: Entry; mode?: string }>()
  for (const line of status.toString('latin1').split('\0')) {
    const [kind, ...fields] = line.split(' ')
    const path = fields.slice(kind === '1' ? 7 : kind === 'u' ? 9 : 0).join(' ')
    if (kind === '#') snapshot.commit ??= line.match(/^# branch\.oid ([\da-f]+)$/)?.[1]
    else if (kind === '1') listed.set(path, { committed: entryOf(fields[2], fields[5]), mode: fields[4] })
    else if (kind === 'u') listed.set(path, { committed: entryOf(fields[3], fields[7]), mode: fields[5] })
    else if (path.endsWith('/')) snapshot.repositories.push(nameIn(tree, path))
    else if (kind === '?') listed.set(path, { committed: listed.get(path)?.committed })
  }

  const sizes = new Map<string, number>()
  for (const [path, { committed, mode }] of listed) {
    const found = look(tree, path)
    const stamp = stampOf(found)
    if (isKnown(path, stamp)) continue
    const ownMode = found?.isSymbolicLink() ? '120000' : Number(found?.mode) & 0o100 ? '100755' : '100644'
    const present = found && entryOf(mode ?? ownMode)
    snapshot.files.push({ path, stamp, committed, present })
    if (present && found.size <= most.fileBytes) sizes.set(path, Number(found.size))
  }
  await copyFiles(tree, await chooseCopies(tree, snapshot.files, sizes))
  return snapshot
}

/** What may never be sent is not copied either. */
async function chooseCopies(tree: WorkingTree, all: Uncommitted[], sizes: Map<string, number>): Promise<Uncommitted[]> {
  const files = all.filter(({ path }) => sizes.has(path))
  const tracked = files.filter(({ committed }) => committed).slice(0, most.files)
  const untracked = new Map(files.flatMap((file) => (file.committed ? [] : [[file.path, file] as const])))
  const added = leastCrowded([...untracked.keys()], most.files - tracked.length)
  const taken = [...tracked, ...added.flatMap((path) => untracked.get(path) ?? [])]
  if (taken.length === 0) return []
  const filtered = await tree.repository.filtered(taken.map(({ path }) => nameIn(tree, path)))
  const sizeOf = ({ path }: Uncommitted): number => sizes.get(path) ?? 0
  let room = most.bytes
  return taken
    .filter(({ path }) => !isCredential(join(tree.root, path)) && !filtered.has(nameIn(tree, path)))
    .sort((one, other) => sizeOf(one) - sizeOf(other))
    .filter((file) => {
      room -= sizeOf(file)
      return room >= 0
    })
}

/** Gives each file that can be read its `id`. */
async function copyFiles(tree: WorkingTree, files: Uncommitted[]): Promise<void> {
  const sources = new Map<Uncommitted, string>()
  const exact = new Set<Uncommitted>()
  const withCrlf = new Map<string, Uncommitted>()
  for (const [index, file] of files.entries()) {
    const isLink = look(tree, file.path)?.isSymbolicLink()
    const content = tryReading(fileAt(tree, file.path), isLink)
    if (!content) continue
    // Git would follow a link, so it is given a file that holds the link's target.
    const standIn = join(tree.folder, `link-${index}`)
    if (isLink) {
      writeFileSync(standIn, content)
      exact.add(file)
    } else if (file.committed && content.includes('\r\n')) withCrlf.set(nameIn(tree, file.path), file)
    sources.set(file, isLink ? Buffer.from(standIn).toString('latin1') : file.path)
  }
  // `git add` leaves the line ends of a file that was committed with CRLF, and `git hash-object` may convert them.
  for (const names = [...withCrlf.keys()]; names.length > 0; ) {
    const ends = await tree.repository.git(
      '--literal-pathspecs',
      'ls-files',
      '--eol',
      '-z',
      '--',
      ...names.splice(0, 100),
    )
    for (const [, name = ''] of ends.matchAll(/(?:^|\0)i\/(?:crlf|mixed)[^\t]*\t([^\0]*)/g)) {
      const file = withCrlf.get(name)
      if (file) exact.add(file)
    }
  }
  for (const isExact of [false, true]) {
    const some = [...sources].filter(([file]) => exact.has(file) === isExact)
    if (some.length === 0) continue
    const input = some.map(([, source]) => `${quoted(source)}\n`).join('')
    const ids = await write(tree, ['hash-object', '-w', '--stdin-paths', ...(isExact ? ['--no-filters'] : [])], input)
    for (const [index, [{ present }]] of some.entries()) if (present) present.id = ids[index]
  }
}

function tryReading(file: Buffer, isLink = false): Buffer | undefined {
  try {
    return isLink ? readlinkSync(file, 'buffer') : readFileSync(file)
  } catch {
    return undefined
  }
}

/** Two trees that hold only the files which differ between the snapshot and now, and a snapshot of now. */
export async function compareWith(
  tree: WorkingTree,
  before: Snapshot,
): Promise<Required<Comparison> & { now: Snapshot }> {
  const earlier = new Map(before.files.map((file) => [file.path, file]))
  const now = await takeSnapshot(tree, (path, stamp) => earlier.get(path)?.stamp === stamp)
  const sides = await compareCommits(tree, before.commit, now.commit)
  for (const { path, committed, present } of now.files) {
    sides.set(path, { old: sides.has(path) ? sides.get(path)?.old : committed, new: present })
  }
  for (const { path, stamp, committed, present } of before.files) {
    // A file that nobody has written to is no change, though it may have been committed since.
    if (stamp === stampOf(look(tree, path))) sides.delete(path)
    else sides.set(path, { old: present, new: sides.has(path) ? sides.get(path)?.new : committed })
  }

  async function writeTree(side: 'old' | 'new'): Promise<string> {
    const entries = [...sides].flatMap(([path, { [side]: entry }]) => (entry ? [{ ...entry, path }] : []))
    // A file that was not copied gets a binary content that differs by side, so git says only that it changed.
    const [notCopied] = entries.every(({ id }) => id)
      ? []
      : await write(tree, ['hash-object', '-w', '--stdin'], `\0${side}`)
    const index = { GIT_INDEX_FILE: join(tree.folder, side) }
    const lines = entries.map(({ mode, id = notCopied, path }) => `${mode} ${id}\t${path}\0`)
    await write(tree, ['update-index', '-z', '--index-info'], lines.join(''), index)
    return (await write(tree, ['write-tree', '--missing-ok'], '', index)).join('')
  }
  return { from: await writeTree('old'), to: await writeTree('new'), now }
}

async function compareCommits(
  { repository }: WorkingTree,
  ...commits: [from: string | undefined, to: string | undefined]
): Promise<Map<string, { old?: Entry; new?: Entry }>> {
  const [from, to] = commits
  if (from === to) return new Map()
  if (from && !(await repository.git('rev-parse', '--verify', '--quiet', `${from}^{tree}`))) {
    throw new Error(`git has pruned the commit that the work began from, ${from.slice(0, 7)}`)
  }
  const empty = from && to ? '' : (await repository.git('hash-object', '-t', 'tree', '--stdin')).trim()
  const printed = await repository.gitBytes(
    'diff-tree',
    '-r',
    '-z',
    '--no-renames',
    from ?? empty,
    to ?? empty,
    '--',
    '.',
  )
  const changes = printed.toString('latin1').matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)
  return new Map(
    Array.from(changes, ([, oldMode, newMode, oldId, newId, path = '']) => [
      path,
      { old: entryOf(oldMode, oldId), new: entryOf(newMode, newId) },
    ]),
  )
}
