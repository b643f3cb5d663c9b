import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { beckonDirectory, type Environment } from '../connection/index.ts'
import { isSameValue, type Path, readTextFile, writeTextFile } from './index.ts'

/** What setup created in a file, where the empty path is all its content. With no path, the file or folder itself. */
type Line = { file: string; path?: Path }

/** Lets `--remove` tell a table or a setting that setup made from the same one made by the user. */
export type Receipt = {
  has(file: string, path?: Path): boolean
  /** Innermost first. */
  pathsIn(file: string): Path[]
  add(file: string, path?: Path): void
  keepOnly(file: string, stillThere: (path: Path) => boolean): void
  forget(file: string): void
  save(): void
}

export function openReceipt(environment: Environment): Receipt {
  const stored = readTextFile(join(beckonDirectory(environment), 'setup.json'))
  const before = parse(stored.text)
  let lines = before
  const has = (file: string, path?: Path): boolean =>
    lines.some((line) => line.file === file && isSameValue(line.path, path))
  return {
    has,
    pathsIn: (file) =>
      lines.flatMap((line) => (line.file === file && line.path ? [line.path] : [])).sort((a, b) => b.length - a.length),
    add(file, path) {
      if (!has(file, path)) lines = [...lines, { file, path }]
    },
    keepOnly(file, stillThere) {
      lines = lines.filter((line) => line.file !== file || !line.path || stillThere(line.path))
    },
    forget(file) {
      lines = lines.filter((line) => line.file !== file)
    },
    save() {
      if (isSameValue(lines, before)) return
      mkdirSync(dirname(stored.path), { recursive: true, mode: 0o700 })
      writeTextFile(stored, `${JSON.stringify(lines)}\n`, 0o600)
    },
  }
}

/** Without a receipt, `--remove` only leaves some empty tables behind, so a damaged one counts as none. */
function parse(text: string): Line[] {
  try {
    return JSON.parse(text).filter((line: Line) => typeof line.file === 'string' && Array.isArray(line.path ?? []))
  } catch {
    return []
  }
}
