export type Path = readonly (string | number)[]
export type Value = string | number | boolean | Value[] | Table
export type Table = { [key: string]: Value }

/** A config syntax. An edit touches only the bytes of the member that it names, and the separator beside it. */
export type Format = {
  /** Throws `UnusableConfig` for text that is not a table in this syntax. */
  parse(text: string): unknown
  /** The parent of `path` exists and is a table, or is a list and `path` ends in an index up to its length. */
  set(text: string, path: Path, value: Value): string
  remove(text: string, path: Path): string
}

/** Why a file must be left alone. The message is printed after the file's name. */
export class UnusableConfig extends Error {
  file?: string
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date)
}

export function valueAt(root: unknown, path: Path): unknown {
  let value = root
  for (const key of path) {
    if (typeof key === 'number') value = Array.isArray(value) ? value[key] : undefined
    else value = isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined
  }
  return value
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((key, index) => key === path[index])
}

export function describePath(path: Path): string {
  return path.map((key, index) => (typeof key === 'number' ? `[${key}]` : index > 0 ? `.${key}` : key)).join('')
}
