import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { beckonDirectory, type Environment } from '../connection/index.ts'
import { isSameValue, type Path, readTextFile, writeTextFile } from './index.ts'

/** With no `path`, setup created the file or folder. With one, that key in the file, or with `[]` all its content. */
type Line = { file: string; path?: Path }

/** The record of what setup created, so that `--remove` leaves alone the same table or setting if the user made it. */
export type Created = {
  has(file: string, path?: Path): boolean
  /** Innermost first. */
  pathsIn(file: string): Path[]
  add(file: string, path?: Path): void
  keepOnly(file: string, stillThere: (path: Path) => boolean): void
  forget(file: string): void
  save(): void
}

export function readCreated(environment: Environment): Created {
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

/** A damaged record counts as empty. The only cost is that `--remove` leaves some empty tables behind. */
function parse(text: string): Line[] {
  try {
    return JSON.parse(text).filter((line: Line) => typeof line.file === 'string' && Array.isArray(line.path ?? []))
  } catch {
    return []
  }
}
