import { existsSync, lstatSync, readdirSync, rmdirSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { type Context, shortPath } from '../terminal.ts'
import { type Created, readCreated } from './created.ts'
import {
  type Change,
  type ConfigDocument,
  describePath,
  formatOf,
  isSameValue,
  openDocument,
  readTextFile,
  type TextFile,
  UnusableConfig,
  writeTextFile,
} from './index.ts'

/** Edits files and shows each change. A file that it cannot edit is left alone, with what to paste into it. */
export type Editor = {
  /** Returns whether the file now is as `edit` wants it. */
  editConfig(file: string, edit: (document: ConfigDocument) => void): boolean
  editText(file: string, summary: string, edit: (text: string) => string): boolean
  /** Deletes a file that holds nothing of the user's. */
  discard(file: string, summary: string): void
  created: Created
  /** `changed` names a file once for each edit. */
  tally: { changed: string[]; failed: number; affectsOtherServers: boolean }
}

type Edited = { text: string; lines: string[]; isEmpty: boolean }

/** With `isPrivate`, only this user can read a new file, since a client may later put credentials in it. */
export function createEditor(
  { environment, terminal }: Context,
  { isPrivate, dryRun, remove }: { isPrivate: boolean; dryRun?: boolean; remove?: boolean },
): Editor {
  const created = readCreated(environment)
  const tally: Editor['tally'] = { changed: [], failed: 0, affectsOtherServers: false }
  const unusable = new Set<string>()

  function write(file: TextFile, text: string): void {
    const missing: string[] = []
    for (let path = file.path; !existsSync(path) && path !== dirname(path); path = dirname(path)) missing.push(path)
    writeTextFile(file, text, isPrivate ? 0o600 : 0o666)
    for (const path of missing) created.add(path)
    if (file.text === '') created.add(file.path, [])
  }

  /** Undoes a file that held only what setup wrote. Its new folders go too, or the client would seem to be installed. */
  function removeCreated(file: TextFile): void {
    if (created.has(file.path) && lstatSync(file.path).isFile()) rmSync(file.path)
    else writeTextFile(file, '', 0o600)
    created.forget(file.path)
    for (let folder = dirname(file.path); created.has(folder); folder = dirname(folder)) {
      if (!lstatSync(folder).isDirectory() || readdirSync(folder).length > 0) return
      rmdirSync(folder)
      created.forget(folder)
    }
  }

  function apply(path: string, edit: (text: string) => Edited, onWritten: () => void = () => {}): boolean {
    const name = shortPath(environment, path)
    try {
      const file = readTextFile(path)
      const { text, lines, isEmpty } = edit(file.text)
      if (text === file.text) {
        if (!remove) terminal.print(`  ${name} is up to date`, 'dim')
        return true
      }
      if (!dryRun) {
        if (remove && isEmpty && created.has(path, [])) removeCreated(file)
        else {
          write(file, text)
          onWritten()
        }
      }
      tally.changed.push(name)
      terminal.print(`  ${name}`)
      for (const line of lines) terminal.print(`    ${line}`, line.startsWith('-') ? 'red' : 'green')
      return true
    } catch (error) {
      if (!(error instanceof UnusableConfig)) throw error
      if (unusable.has(path) && remove) return false
      if (!unusable.has(path)) tally.failed++
      unusable.add(path)
      terminal.print(`  ${name} ${error.message}. It was left alone.`, 'red')
      const fix = remove ? "take out Beckon's lines by hand." : `add this by hand:\n\n${edit('').text}`
      terminal.print(`  Mend it and run this again, or ${fix}`)
      return false
    }
  }

  function editConfig(file: string, edit: (document: ConfigDocument) => void): boolean {
    let document = openDocument(formatOf(file), '')
    const editAll = (original: string): Edited => {
      document = openDocument(formatOf(file), original)
      edit(document)
      const lines = document.changes.flatMap(describeChange)
      if (remove) pruneEmpty(document, file)
      return { text: document.text, lines, isEmpty: /^\s*(\{\s*\})?\s*$/.test(document.text) }
    }
    return apply(file, editAll, () => {
      for (const { path, created: outermost } of document.changes) {
        for (let depth = outermost?.length ?? Infinity; depth <= path.length; depth++) {
          if (typeof path[depth - 1] === 'string') created.add(file, path.slice(0, depth))
        }
      }
      created.keepOnly(file, (path) => document.get(path) !== undefined)
    })
  }

  function pruneEmpty(document: ConfigDocument, file: string): void {
    for (const path of created.pathsIn(file)) {
      const value = document.get(path)
      if (path.length > 0 && (isSameValue(value, {}) || isSameValue(value, []))) document.remove(path)
    }
  }

  return {
    editConfig,
    editText(file, summary, edit) {
      return apply(file, (original) => {
        const text = edit(original)
        return { text, lines: summary.split('\n').map((line) => `${remove ? '-' : '+'} ${line}`), isEmpty: text === '' }
      })
    },
    discard(file, summary) {
      const name = shortPath(environment, file)
      try {
        if (!dryRun) rmSync(file)
      } catch (error) {
        tally.failed++
        terminal.print(`  ${name} cannot be deleted (${Object(error).code}). Delete ${summary}.`, 'red')
        return
      }
      if (!dryRun) created.forget(file)
      tally.changed.push(name)
      terminal.print(`  ${name}`)
      terminal.print(`    - ${summary}`, 'red')
    },
    created,
    tally,
  }
}

/** Not a diff, whose context lines could show another server's secret. */
function describeChange({ path, value, removed }: Change): string[] {
  if (typeof path.at(-1) === 'number') {
    return [`${value ? '+' : '-'} ${describePath(path.slice(0, -1))}: ${JSON.stringify(value ?? removed)}`]
  }
  const name = describePath(path)
  if (value === undefined) return [`- ${name}`]
  if (typeof value !== 'object' || Array.isArray(value)) return [`+ ${name} = ${JSON.stringify(value)}`]
  return [`+ ${name}`, ...Object.entries(value).map(([key, inner]) => `+   ${key} = ${JSON.stringify(inner)}`)]
}
