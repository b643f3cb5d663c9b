import { isUtf8 } from 'node:buffer'
import { lstat, readFile, readlink } from 'node:fs/promises'
import { join } from 'node:path'
import { describeCause } from '@beckon/client'
import type { ChangeCounts, DiffWarning } from '@beckon/contract'
import { decodeText } from '@beckon/contract/files'
import { limits } from '@beckon/contract/limits'
import { readDiff } from '@beckon/contract/patch'
import { formatPatch } from 'diff'
import { isCredential } from './allowed.ts'
import type { Comparison } from './comparison.ts'
import { byFolder, leastCrowded } from './crowds.ts'
import type { Repository } from './git.ts'
import { hideKeysIn } from './hide-keys.ts'

/** The project's repository or a submodule. `prefix` leads from the project to it. */
type Source = { repository: Repository; prefix: string }

export type DiffSource = Source & { comparison: Comparison }

/** A changed file, with its old path too if it was renamed. An untracked one has no `patch` until it is read. */
type Change = { source: Source; path: string; oldPath?: string; patch?: Buffer; isNew: boolean }

/** One file's part of a diff. With `leftOut`, it is only a header. */
type Section = { path: string; text: string; leftOut?: Reason; keys?: number; notUtf8?: boolean }

type Listed = { changes: Change[]; warnings: DiffWarning[] }

type Reason = (typeof reasons)[number]

const reasons = ['credential', 'filtered', 'ignored', 'binary', 'room', 'repository', 'unreadable'] as const

const sectionBytes = 2 ** 20
const mostFiles = 2_000
/** One MiB is kept free for the headers of files that do not fit. */
const roomBytes = limits.previewBytes - 2 ** 20

const options = [
  ...['--no-ext-diff', '--no-textconv', '--no-color', '--relative'],
  // Git would look into a submodule under that one's config, which can name programs to run.
  ...['--submodule=short', '--ignore-submodules=dirty'],
]
const settings = ['-c', 'core.bigFileThreshold=4m', '-c', 'diff.suppressBlankEmpty=false']

/**
 * The changes under each repository's directory and in its submodules, as a patch that may be sent. It is empty if there
 * are none. `warnings` say what it does not show. An error's message completes "There is no diff to show: …".
 */
export async function readGitDiff(sources: DiffSource[]): Promise<{ text: string; warnings: DiffWarning[] }> {
  const listed = await Promise.all(sources.map(({ comparison, ...source }) => listChanges(source, comparison)))
  const [changes, warnings] = [listed.flatMap((one) => one.changes), listed.flatMap((one) => one.warnings)]
  const older = changes.filter(({ isNew }) => !isNew).slice(0, mostFiles)
  const fresh = new Map(changes.filter(({ isNew }) => isNew).map((change) => [change.path, change]))
  const added = leastCrowded([...fresh.keys()], mostFiles - older.length)
  const taken = await readSections([...older, ...added.flatMap((path) => fresh.get(path) ?? [])])
  const sections = changes.flatMap((change) => taken.get(change) ?? [])

  function warn(reason: DiffWarning['reason'], test: (section: Section) => unknown, count?: number): void {
    const found = sections.filter(test)
    if (found.length > 0) warnings.push({ ...warningOf(reason, found), count })
  }
  for (const reason of reasons) warn(reason, ({ leftOut }) => leftOut === reason)
  warn('not_utf8', ({ notUtf8 }) => notUtf8)
  const keys = sections.reduce((sum, section) => sum + (section.keys ?? 0), 0)
  warn('keys', (section) => section.keys, keys)
  const rest = byFolder(changes.filter((change) => !taken.has(change)).map(({ path }) => path))
  if (rest.length > 0) warnings.push({ ...warningOf('too_many', rest), count: mostFiles })
  return { text: sections.map(({ text }) => text).join(''), warnings }
}

/** The size of a diff between trees, without reading it. */
export async function countGitDiff(sources: DiffSource[]): Promise<ChangeCounts> {
  const counts = { files: 0, added: 0, removed: 0 }
  for (const {
    repository,
    prefix,
    comparison: { from, to },
  } of sources) {
    const printed = await repository.git(
      ...settings,
      'diff',
      ...options,
      renames(prefix),
      '--numstat',
      from,
      ...(to ? [to] : []),
      '--',
    )
    for (const [, added, removed] of printed.matchAll(/^(\S+)\t(\S+)\t/gm)) {
      counts.files++
      counts.added += Number(added) || 0
      counts.removed += Number(removed) || 0
    }
  }
  return counts
}

/** Git writes the paths of a rename without the prefix. */
const renames = (prefix: string): string => (prefix ? '--no-renames' : '--find-renames')

async function listChanges(source: Source, { from, to }: Comparison): Promise<Listed> {
  const { repository, prefix } = source
  const entries = async (...args: string[]): Promise<string[]> =>
    (await repository.git('ls-files', '-z', ...args)).split('\0').slice(0, -1)
  const naming = [`--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`, renames(prefix)]
  const printed = await repository.gitBytes(...settings, 'diff', ...options, ...naming, from, ...(to ? [to] : []), '--')

  const changes: Change[] = []
  const submodules = new Map<string, Comparison>()
  for (const entry of to ? [] : await entries('--stage')) {
    if (entry.startsWith('160000 ')) submodules.set(entry.slice(entry.indexOf('\t') + 1), { from: 'HEAD' })
  }
  // Latin-1 gives each byte back as it was.
  for (const text of printed.toString('latin1').split(/(?<=\n)(?=diff --git )/)) {
    if (!text.startsWith('diff --git ')) continue
    const patch = Buffer.from(text, 'latin1')
    const { path = '', oldPath, change } = readDiff(headerOf(patch))[0] ?? {}
    changes.push({ source, path, oldPath, patch, isNew: change === 'added' })
    const [, old, moved] = text.match(/ 160000\n(?:.*\n){3}-Subproject commit (\w+)\n\+Subproject commit (\w+)/) ?? []
    if (old) submodules.set(path.slice(prefix.length), { from: old, to: to && moved })
  }
  for (const path of to ? [] : await entries('--others', '--exclude-standard'))
    changes.push({ source, path: prefix + path, isNew: true })

  const found: Listed[] = [{ changes, warnings: to ? [] : await findUndone(source, from, changes) }]
  for (const [path, comparison] of submodules) {
    try {
      const submodule = await repository.submodule(path)
      if (submodule) found.push(await listChanges({ repository: submodule, prefix: `${prefix}${path}/` }, comparison))
      else if (comparison.from !== 'HEAD') throw new Error('it is not checked out')
    } catch (error) {
      found.push({ changes: [], warnings: [warningOf('submodule', [{ path: prefix + path }], error)] })
    }
  }
  return { changes: found.flatMap((one) => one.changes), warnings: found.flatMap((one) => one.warnings) }
}

/** A file that was staged and then deleted or put back is no change in the working tree, but the next commit takes it. */
async function findUndone({ repository, prefix }: Source, from: string, changes: Change[]): Promise<DiffWarning[]> {
  const listed = new Set(changes.flatMap(({ path, oldPath }) => [path, oldPath]))
  // A file that is in conflict has nothing staged.
  const names = ['--no-renames', '--diff-filter=u', '--name-only', '-z']
  const staged = await repository.git('diff', ...options, '--cached', ...names, from, '--')
  const paths = staged.split('\0').slice(0, -1)
  const undone = paths.map((path) => ({ path: prefix + path })).filter(({ path }) => !listed.has(path))
  const why = 'git has it staged or committed, but the working tree has undone it'
  return undone.length > 0 ? [{ ...warningOf('failed', undone), detail: why }] : []
}

/** The changes that come first get the room. */
async function readSections(changes: Change[]): Promise<Map<Change, Section>> {
  const barred = await findBarred(changes)
  const sections = new Map<Change, Section>()
  let room = roomBytes
  for (const change of changes) {
    const read = change.patch ? { patch: change.patch } : await readUntracked(change, barred.has(change))
    const isBinary =
      read.patch.length > sectionBytes || read.patch.includes(0) || read.patch.includes('\nBinary files ')
    const reason = barred.get(change) ?? read.leftOut ?? (isBinary ? 'binary' : undefined)
    const shown = reason || read.patch.length > room ? undefined : await readable(read.patch)
    const bytes = shown ? Buffer.byteLength(shown.text) : Infinity
    const section = shown && bytes <= room ? shown : { text: headerOf(read.patch), leftOut: reason ?? 'room' }
    sections.set(change, { path: change.path, ...section })
    if (section === shown) room -= bytes
  }
  return sections
}

/** The changes whose content must stay on this machine. */
async function findBarred(changes: Change[]): Promise<Map<Change, Reason>> {
  const barred = new Map<Change, Reason>()
  for (const source of new Set(changes.map((change) => change.source))) {
    const { repository, prefix } = source
    const own = changes.filter((change) => change.source === source)
    const pathsOf = ({ path, oldPath }: Change): string[] => [path.slice(prefix.length), ...(oldPath ? [oldPath] : [])]
    const filtered = await repository.filtered(own.flatMap(pathsOf))
    // A file that was committed by mistake, and has been taken out and ignored since, would show as deleted lines.
    const ignored = await repository.ignored(own.filter(({ patch }) => patch).flatMap(pathsOf))
    for (const change of own) {
      const paths = pathsOf(change)
      if (paths.some((path) => isCredential(join(repository.directory, path)))) barred.set(change, 'credential')
      else if (paths.some((path) => filtered.has(path))) barred.set(change, 'filtered')
      else if (paths.some((path) => ignored.has(path))) barred.set(change, 'ignored')
    }
  }
  return barred
}

/** Keys are not looked for in the header, so that the file keeps its name. */
async function readable(patch: Buffer): Promise<Omit<Section, 'path'>> {
  const start = patch.indexOf('\n@@ ')
  if (start < 0) return { text: decodeText(patch) }
  const { bytes = new Uint8Array(), count } = await hideKeysIn(patch.subarray(start))
  return { text: decodeText(patch.subarray(0, start)) + decodeText(bytes), keys: count, notUtf8: !isUtf8(bytes) }
}

/** What git prints for a binary file, which every reader of diffs takes as "changed, and not shown". */
function headerOf(patch: Buffer): string {
  const end = patch.toString('latin1').search(/\n(--- |@@ |Binary files )/)
  return `${decodeText(patch.subarray(0, end < 0 ? undefined : end)).trimEnd()}\nBinary files differ\n`
}

/** What git would print for the file once it was added. We cannot add it, since that would change the index. */
async function readUntracked(
  { source, path }: Change,
  isBarred: boolean,
): Promise<{ patch: Buffer; leftOut?: Reason }> {
  function patchOf(bytes: Buffer = Buffer.alloc(0), newMode = '100644'): Buffer {
    const content = bytes.toString('latin1')
    const lines = content === '' ? [] : content.replace(/\n$/, '').split('\n')
    const body = [
      ...lines.map((line) => `+${line}`),
      ...(content.endsWith('\n') ? [] : ['\\ No newline at end of file']),
    ]
    const hunks = content ? [{ oldStart: 1, oldLines: 0, newStart: 1, newLines: lines.length, lines: body }] : []
    const names = { oldFileName: '/dev/null', newFileName: `b/${path}`, oldHeader: undefined, newHeader: undefined }
    // It writes a name in ASCII, with escapes.
    return Buffer.from(formatPatch({ ...names, isGit: true, isCreate: true, newMode, hunks }), 'latin1')
  }
  const file = join(source.repository.directory, path.slice(source.prefix.length))
  try {
    const found = await lstat(file)
    if (found.isSymbolicLink()) return { patch: patchOf(await readlink(file, 'buffer'), '120000') }
    if (!found.isFile()) return { patch: patchOf(), leftOut: found.isDirectory() ? 'repository' : 'unreadable' }
    const mode = found.mode & 0o100 ? '100755' : undefined
    if (found.size > sectionBytes || isBarred) return { patch: patchOf(undefined, mode), leftOut: 'binary' }
    return { patch: patchOf(await readFile(file), mode) }
  } catch {
    return { patch: patchOf(), leftOut: 'unreadable' }
  }
}

/** It names the first ten paths. One with a `count` above 1 is a folder with that many files. */
export function warningOf(
  reason: DiffWarning['reason'],
  all: { path: string; count?: number }[],
  error?: unknown,
): DiffWarning {
  const paths = all
    .slice(0, 10)
    .map(({ path, count = 1 }) => ({ path: path.slice(-150).toWellFormed(), files: count > 1 ? count : undefined }))
  const detail = error === undefined ? undefined : describeCause(error).slice(0, limits.comment)
  return { reason, paths, more: all.length - paths.length, detail }
}
