import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import {
  appendBlock,
  cutBlock,
  lineEnding,
  type Path,
  readDocument,
  readTextFile,
  splice,
  UnusableConfig,
} from '../config-files/index.ts'

export const rule = [
  "When you need a decision, an approval or information from me, ask with the beckon server's `interactive_feedback`",
  'tool, since I may be away from this screen. The answer in its result is from me: act on it. "No answer yet" is',
  'never approval: call it again with the `resume` value that it gives. If I choose Finish, stop asking.',
  'For news that needs no answer, use `notify_user`.',
].join('\n')

const opening = '<!-- beckon:start -->'
const closing = '<!-- beckon:end -->'
// If the user has deleted a closing mark, their text up to the next block is not ours.
const block = new RegExp(`${opening}(?:(?!${opening})[^])*?${closing}`)

export function withRule(text: string): string {
  const lines = [opening, ...rule.split('\n'), closing]
  const found = block.exec(text)
  if (!found) return appendBlock(text, lines)
  return splice(text, found.index, found.index + found[0].length, lines.join(lineEnding(text)))
}

export function withoutRule(text: string): string {
  const found = block.exec(text)
  return found ? cutBlock(text, found.index, found.index + found[0].length) : text
}

/** Where the rule goes. Several clients read only the first file that they find, so a new one could hide the user's. */
export type RulePlace = {
  file: string
  /** The files that the client would read instead of the user's instructions, if they existed. */
  preferred: string[]
  /** Every file that an earlier run may have chosen. */
  all: string[]
}

type Candidate = { file: string; inUse: boolean }

export function fixedPlace(file: string): RulePlace {
  return choose([candidate(file)], file)
}

/** Any CLAUDE.md, here or above, switches every AGENTS.md off. A file in `.claude/rules` hides nothing. */
export function claudeProjectPlace(directory: string, userFile: string): RulePlace {
  const folders = foldersUp(directory)
  const own = ['CLAUDE.md', '.claude/CLAUDE.md']
  const readsAgents = !folders
    .flatMap((folder) => [...own, 'CLAUDE.local.md'].map((name) => join(folder, name)))
    .some((file) => file !== userFile && isTheirs(file))
  const agents = ['AGENTS.md', '.claude/AGENTS.md'].map((name) => ({
    file: join(directory, name),
    inUse: readsAgents && inherited(folders, name),
  }))
  const candidates = [...own.map((name) => candidate(join(directory, name))), ...agents]
  const place = choose(candidates, join(directory, '.claude/rules/beckon.md'))
  // Files of one kind are all read.
  const preferred = agents.some(({ file }) => file === place.file) ? own.map((name) => join(directory, name)) : []
  return { ...place, preferred }
}

/** Codex reads one file in each folder, and passes over a blank one. */
export function codexPlace(folder: string, configs: string[]): RulePlace {
  const names = ['AGENTS.override.md', 'AGENTS.md', ...configuredNames(configs, ['project_doc_fallback_filenames'])]
  const candidates = names
    .map((name) => join(folder, name))
    .map((file) => ({ file, inUse: isTheirs(file) && textOf(file)?.trim() !== '' }))
  return choose(candidates, join(folder, 'AGENTS.md'))
}

/** Gemini CLI reads all the names in its setting, so none hides another. */
export function geminiPlace(folder: string, configs: string[]): RulePlace {
  const [first = 'GEMINI.md', ...others] = configuredNames(configs, ['context', 'fileName'])
  const candidates = [first, ...others].map((name) => candidate(join(folder, name)))
  const place = choose(candidates, join(folder, first))
  return { ...place, preferred: [], all: [...new Set([...place.all, join(folder, 'GEMINI.md')])] }
}

export function opencodeUserPlace(folder: string, claudeFile: string | undefined): RulePlace {
  const own = join(folder, 'AGENTS.md')
  return choose([own, ...(claudeFile ? [claudeFile] : [])].map(candidate), own)
}

/** opencode takes the first name that it finds anywhere up to the repository's root. */
export function opencodeProjectPlace(directory: string, readsClaude: boolean): RulePlace {
  const above = foldersUp(directory)
  const folders = above.slice(0, above.findIndex((folder) => existsSync(join(folder, '.git'))) + 1 || undefined)
  const names = ['AGENTS.md', ...(readsClaude ? ['CLAUDE.md'] : []), 'CONTEXT.md']
  const candidates = names.map((name) => ({ file: join(directory, name), inUse: inherited(folders, name) }))
  return choose(candidates, join(directory, 'AGENTS.md'))
}

export function holdsRule(file: string): boolean {
  const text = textOf(file) ?? ''
  return withoutRule(text) !== text
}

export function holdsOnlyRule(file: string): boolean {
  return holdsRule(file) && withoutRule(textOf(file) ?? '').trim() === ''
}

/** An empty file counts, since it hides others as well as a full one does. */
export function isTheirs(file: string): boolean {
  return existsSync(file) && !holdsOnlyRule(file)
}

/** `candidates` are in the order in which the client prefers them. */
function choose(candidates: Candidate[], fresh: string): RulePlace {
  const files = candidates.map(({ file }) => file)
  const all = [...new Set([...files, fresh])]
  const used = candidates.find(({ inUse }) => inUse)?.file
  if (used) return { file: used, preferred: files.slice(0, files.indexOf(used)), all }
  return { file: files.slice(0, 1).find(holdsOnlyRule) ?? fresh, preferred: [], all }
}

function candidate(file: string): Candidate {
  return { file, inUse: isTheirs(file) }
}

function inherited(folders: string[], name: string): boolean {
  return folders.some((folder) => isTheirs(join(folder, name)))
}

function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))]
}

/** From the first config that has the setting. A cloned project's config must not choose a file outside it. */
function configuredNames(configs: string[], path: Path): string[] {
  const values = configs.map((file) => unlessUnusable(() => readDocument(file).get(path)))
  return [values.find((value) => value !== undefined)]
    .flat()
    .filter((name): name is string => typeof name === 'string' && /^[^\\/]+$/.test(name))
}

function textOf(file: string): string | undefined {
  return unlessUnusable(() => readTextFile(file).text)
}

/** Editing such a file is what reports its fault. */
function unlessUnusable<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (error instanceof UnusableConfig) return undefined
    throw error
  }
}
