// The rule that `setup --rules` adds to an agent's instructions, and how to choose the file for it.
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
export type RuleFiles = {
  file: string
  /** Files that the client prefers to `file`. Creating one of them would hide the user's instructions. */
  preferred: string[]
  /** Every file in which setup may have put the rule before. */
  all: string[]
}

type Candidate = { file: string; inUse: boolean }

export function oneRuleFile(file: string): RuleFiles {
  return chooseRuleFile([candidate(file)], file)
}

export function holdsRule(file: string): boolean {
  const text = readableText(file) ?? ''
  return withoutRule(text) !== text
}

export function holdsOnlyRule(file: string): boolean {
  return holdsRule(file) && withoutRule(readableText(file) ?? '').trim() === ''
}

/** Whether the file is more than one that we made for the rule. An empty file counts, since it also hides others. */
export function isUsersOwn(file: string): boolean {
  return existsSync(file) && !holdsOnlyRule(file)
}

/** `candidates` are in the order in which the client prefers them. `fresh` is the file to create if none is in use. */
export function chooseRuleFile(candidates: Candidate[], fresh: string): RuleFiles {
  const files = candidates.map(({ file }) => file)
  const all = [...new Set([...files, fresh])]
  const used = candidates.find(({ inUse }) => inUse)?.file
  if (used) return { file: used, preferred: files.slice(0, files.indexOf(used)), all }
  return { file: files.slice(0, 1).find(holdsOnlyRule) ?? fresh, preferred: [], all }
}

export function candidate(file: string): Candidate {
  return { file, inUse: isUsersOwn(file) }
}

export function isInherited(folders: string[], name: string): boolean {
  return folders.some((folder) => isUsersOwn(join(folder, name)))
}

export function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))]
}

/** The file names in the first config that has the setting. Paths are ignored, or a cloned project could name any file. */
export function configuredNames(configs: string[], path: Path): string[] {
  const values = configs.map((file) => unlessUnusable(() => readDocument(file).get(path)))
  return [values.find((value) => value !== undefined)]
    .flat()
    .filter((name): name is string => typeof name === 'string' && /^[^\\/]+$/.test(name))
}

export function readableText(file: string): string | undefined {
  return unlessUnusable(() => readTextFile(file).text)
}

/** The fault is reported later, when setup tries to edit that file. */
function unlessUnusable<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (error instanceof UnusableConfig) return undefined
    throw error
  }
}
