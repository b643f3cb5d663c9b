import { lstat, readFile, readlink } from 'node:fs/promises'
import { join } from 'node:path'
import { readDiff } from '@beckon/contract/file-lines'
import { limits } from '@beckon/contract/limits'
import { hideKeys } from '@beckon/mask'
import { formatPatch } from 'diff'
import { isCredential } from './allowed.ts'
import type { Repository } from './git.ts'
import { keysHidden } from './hide-keys.ts'

/** One file's part of a diff. With `leftOut`, only its header is sent. */
type Section = { paths: string[]; text: string; leftOut?: Reason; keys?: number }
type Reason = keyof typeof reasons

const reasons = {
  credential: 'named like credentials',
  filtered: 'kept under a git filter, such as LFS or git-crypt, and perhaps unchanged',
  ignored: 'now ignored by git',
  binary: 'binary or too large',
  room: 'past its size limit',
  unreadable: 'unreadable',
}

const sectionBytes = 2 ** 20
const mostFiles = 2_000
/** One MiB is kept free for the headers of files that do not fit. */
const roomBytes = limits.previewBytes - 2 ** 20

const options = [
  ...['--no-ext-diff', '--no-textconv', '--no-color', '--find-renames', '--relative'],
  ...['--src-prefix=a/', '--dst-prefix=b/'],
  // Looking into a submodule would run git under that one's config.
  ...['--submodule=short', '--ignore-submodules=dirty'],
]
const settings = ['-c', 'core.bigFileThreshold=4m', '-c', 'diff.suppressBlankEmpty=false']

/**
 * The changes under `directory`. `warnings` name the files that it lists without showing. An error's message completes
 * "There is no diff to show: …".
 */
export async function readGitDiff(
  repository: Repository,
  directory: string,
  given: string,
): Promise<{ text: string; warnings: string[] }> {
  const { git } = repository
  const { revisions, working } = await resolve(repository, given)
  const printed = await git(...settings, 'diff', ...options, ...revisions, '--')
  const tracked = printed.split(/(?<=\n)(?=diff --git )/).filter((text) => text.startsWith('diff --git '))
  const others = working ? (await git('ls-files', '--others', '--exclude-standard', '-z')).split('\0').slice(0, -1) : []
  const count = tracked.length + others.length
  if (count === 0) throw new Error(`git finds no changes for ${JSON.stringify(given)}`)

  const changed = tracked.slice(0, mostFiles).map((text) => ({ paths: pathsOf(text), text }))
  const added = others.slice(0, mostFiles - changed.length)
  const changedPaths = changed.flatMap(({ paths }) => paths)
  const filtered = await repository.filtered([...changedPaths, ...added])
  // A file that was committed by mistake, and has been taken out and ignored since, would show as deleted lines.
  const ignored = await repository.ignored(changedPaths)

  const sections: Section[] = []
  let room = roomBytes
  async function add(section: Section): Promise<void> {
    const bytes = Buffer.byteLength(section.text)
    if (section.paths.some((path) => isCredential(join(directory, path)))) section.leftOut = 'credential'
    else if (section.paths.some((path) => filtered.has(path))) section.leftOut = 'filtered'
    else if (section.paths.some((path) => ignored.has(path))) section.leftOut = 'ignored'
    else if (bytes > sectionBytes || /\0|\nBinary files /.test(section.text)) section.leftOut ??= 'binary'
    else if (bytes > room) section.leftOut ??= 'room'
    if (!section.leftOut) room -= bytes
    sections.push(section.leftOut ? { ...section, text: headerOf(section.text) } : await withoutKeys(section))
  }
  for (const section of changed) await add(section)
  for (const path of added) await add(await readUntracked(directory, path))

  const warnings = Object.entries(reasons).flatMap(([reason, words]) => {
    const paths = sections.filter(({ leftOut }) => leftOut === reason).map(({ paths }) => paths[0] ?? '')
    return paths.length > 0 ? `Listed in the diff but not shown, as ${words}: ${name(paths)}.` : []
  })
  const keys = sections.reduce((sum, section) => sum + (section.keys ?? 0), 0)
  const withKeys = sections.flatMap((section) => (section.keys ? section.paths.slice(0, 1) : []))
  if (keys > 0) warnings.push(keysHidden(keys, `the diff of ${name(withKeys)}`))
  if (count > mostFiles) warnings.push(`The diff has ${count} files, and only the first ${mostFiles} are in it.`)
  return { text: sections.map(({ text }) => text).join(''), warnings }
}

/** Git's `diff` gets only the ids of commits, so that nothing given can be an option, a path or a single blob. */
async function resolve({ git }: Repository, given: string): Promise<{ revisions: string[]; working: boolean }> {
  const find = async (revision: string): Promise<string> =>
    revision.startsWith('-') ? '' : (await git('rev-parse', '--verify', '--quiet', `${revision}^{commit}`)).trim()
  async function commit(revision: string): Promise<string> {
    const id = await find(revision || 'HEAD').catch(() => '')
    if (/^[\da-f]+$/.test(id)) return id
    throw new Error(
      `${JSON.stringify(revision || 'HEAD')} is no commit of this repository. Give "working", a revision such as HEAD~1, or a range such as main...HEAD`,
    )
  }
  if (given === 'working') {
    // Before the first commit, everything is new.
    const base = (await find('HEAD')) || (await git('hash-object', '-t', 'tree', '--stdin')).trim()
    return { revisions: [base], working: true }
  }
  const range = given.endsWith('^!') ? `${given.slice(0, -1)}..${given.slice(0, -2)}` : given
  const [, from = '', dots, to = ''] = range.match(/^(.*?)(\.\.\.?)(.*)$/) ?? []
  if (!dots) return { revisions: [await commit(given)], working: true }
  return { revisions: [`${await commit(from)}${dots}${await commit(to)}`], working: false }
}

/** The header is left alone, so that the file keeps its name. */
async function withoutKeys(section: Section): Promise<Section> {
  const start = section.text.indexOf('\n@@ ')
  if (start < 0) return section
  const { text, count } = await hideKeys(section.text.slice(start))
  return { ...section, text: section.text.slice(0, start) + text, keys: count }
}

/** What git prints for a binary file, which every reader of diffs takes as "changed, and not shown". */
function headerOf(text: string): string {
  const end = text.search(/\n(--- |@@ |Binary files )/)
  return `${end < 0 ? text.trimEnd() : text.slice(0, end)}\nBinary files differ\n`
}

function pathsOf(text: string): string[] {
  return readDiff(headerOf(text)).flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : path))
}

/** What git would print for the file once it was added. We cannot add it, since that would change the index. */
async function readUntracked(directory: string, path: string): Promise<Section> {
  function section(content: string, newMode = '100644', leftOut?: Reason): Section {
    const lines = content === '' ? [] : content.replace(/\n$/, '').split('\n')
    const body = [
      ...lines.map((line) => `+${line}`),
      ...(content.endsWith('\n') ? [] : ['\\ No newline at end of file']),
    ]
    const hunks = content ? [{ oldStart: 1, oldLines: 0, newStart: 1, newLines: lines.length, lines: body }] : []
    const names = { oldFileName: '/dev/null', newFileName: `b/${path}`, oldHeader: undefined, newHeader: undefined }
    return { paths: [path], text: formatPatch({ ...names, isGit: true, isCreate: true, newMode, hunks }), leftOut }
  }
  const file = join(directory, path)
  try {
    const found = await lstat(file)
    if (found.isSymbolicLink()) return section(await readlink(file), '120000')
    if (!found.isFile()) return section('', undefined, 'unreadable')
    const mode = found.mode & 0o100 ? '100755' : undefined
    if (found.size > sectionBytes || isCredential(file)) return section('', mode, 'binary')
    return section(await readFile(file, 'utf8'), mode)
  } catch {
    return section('', undefined, 'unreadable')
  }
}

function name(paths: string[]): string {
  const shown = paths.slice(0, 10).map((path) => JSON.stringify(path).slice(-150))
  return `${shown.join(', ')}${paths.length > shown.length ? ` and ${paths.length - shown.length} more` : ''}`
}
