import { isDeepStrictEqual } from 'node:util'
import {
  describePath,
  type Format,
  isTable,
  type Path,
  type Table,
  UnusableConfig,
  type Value,
  valueAt,
} from './format.ts'
import { json } from './json.ts'
import { readTextFile } from './text-file.ts'
import { toml } from './toml.ts'

/** A change with no `value` is a removal. `created` is the outermost part of `path` that was not there before. */
export type Change = { path: Path; value?: Value; created?: Path; removed?: unknown }

export type ConfigDocument = {
  readonly text: string
  readonly changes: readonly Change[]
  get(path: Path): unknown
  /** The items of a list, or none if it is absent. */
  list(path: Path): unknown[]
  set(path: Path, value: Value): void
  /** Sets each of the table's values, and keeps any others that are there. */
  merge(path: Path, table: Table): void
  append(path: Path, item: Value): void
  remove(path: Path): void
}

export function formatOf(file: string): Format {
  return file.endsWith('.toml') ? toml : json
}

export function readDocument(file: string): ConfigDocument {
  try {
    return openDocument(formatOf(file), readTextFile(file).text)
  } catch (error) {
    if (error instanceof UnusableConfig) error.file = file
    throw error
  }
}

/** Tests a file's content. A file that cannot be read gives false, and the reason is reported when it is edited. */
export function peekDocument(file: string, test: (document: ConfigDocument) => boolean): boolean {
  try {
    return test(readDocument(file))
  } catch (error) {
    if (error instanceof UnusableConfig) return false
    throw error
  }
}

export function openDocument(format: Format, original: string): ConfigDocument {
  let text = original
  let root = format.parse(text)
  const changes: Change[] = []

  function commit(edited: string, change: Change): void {
    const parsed = parseEdited(format, edited)
    const removedItem = change.value === undefined && typeof change.path.at(-1) === 'number'
    if (parsed === undefined || !(removedItem || isSameValue(valueAt(parsed, change.path), change.value))) {
      throw new UnusableConfig(`writes ${describePath(change.path)} in a way that cannot be edited safely`)
    }
    text = edited
    root = parsed
    changes.push(change)
  }

  function set(path: Path, value: Value): void {
    if (isSameValue(valueAt(root, path), value)) return
    let depth = path.length
    while (depth > 1 && valueAt(root, path.slice(0, depth - 1)) == null) depth--
    const outermost = path.slice(0, depth)
    requireKind(outermost.slice(0, -1), typeof outermost.at(-1) === 'number' ? 'list' : 'table')
    const nested = path.slice(depth).reduceRight<Value>((inner, key) => (key === 0 ? [inner] : { [key]: inner }), value)
    const created = valueAt(root, outermost) === undefined ? outermost : undefined
    commit(format.set(text, outermost, nested), { path, value, created })
  }

  function requireKind(path: Path, kind: 'list' | 'table'): void {
    const value = valueAt(root, path)
    if (value == null || (kind === 'list' ? Array.isArray(value) : isTable(value))) return
    throw new UnusableConfig(
      `should have ${kind === 'list' ? 'a list' : 'keys and values'} under ${describePath(path)}`,
    )
  }

  function list(path: Path): unknown[] {
    requireKind(path, 'list')
    const value = valueAt(root, path)
    return Array.isArray(value) ? value : []
  }

  function merge(path: Path, table: Table): void {
    if (!isTable(valueAt(root, path))) {
      set(path, table)
      return
    }
    for (const [key, value] of Object.entries(table)) {
      if (isTable(value)) merge([...path, key], value)
      else set([...path, key], value)
    }
  }

  return {
    get text() {
      return text
    },
    changes,
    get: (path) => valueAt(root, path),
    list,
    set,
    merge,
    append: (path, item) => set([...path, list(path).length], item),
    remove(path) {
      const removed = valueAt(root, path)
      if (removed !== undefined) commit(format.remove(text, path), { path, removed })
    },
  }
}

function parseEdited(format: Format, text: string): unknown {
  try {
    return format.parse(text)
  } catch (error) {
    if (error instanceof UnusableConfig) return undefined
    throw error
  }
}

/** The parsers make objects without a prototype, and cloning gives them one. */
export function isSameValue(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(structuredClone(a), structuredClone(b))
}
