import { access, readdir } from 'node:fs/promises'
import { basename, dirname, join, posix, win32 } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Environment } from '../connection/index.ts'

/** The path that a model means by an absolute, relative, `~`, `file://` or, under WSL, Windows path. */
export function locateFile(source: string, { home, directory, platform }: Environment): string {
  const windows = platform === 'win32'
  const paths = windows ? win32 : posix
  let path = source
  if (/^file:/i.test(path)) {
    path = fileURLToPath(path, { windows })
    if (!windows) path = path.replace(/^\/(?=[a-z]:\/)/i, '')
  }
  if (/^~([/\\]|$)/.test(path)) return paths.join(home, path.slice(1))
  // Elsewhere on Linux these two forms name nothing, so there is no need to know that this is WSL.
  if (platform === 'linux') {
    const slashed = path.replaceAll('\\', '/')
    const [, drive, onDrive] = slashed.match(/^([a-z]):(\/.*)/is) ?? []
    if (drive) return `/mnt/${drive.toLowerCase()}${onDrive}`
    const inDistribution = slashed.match(/^\/\/wsl(?:\$|\.localhost)\/[^/]+(\/.*)/is)?.[1]
    if (inDistribution) return inDistribution
  }
  return paths.resolve(directory, path)
}

const asTyped = (name: string): string => name.normalize().replace(/\s/g, ' ').replace(/[‘’]/g, "'")

/**
 * The path itself if it exists, or else the one file whose name only looks the same. macOS puts a narrow space before
 * the "PM" of a screenshot's name, and a model types a plain one.
 */
export async function findLookalike(path: string): Promise<string> {
  const missing = await access(path).then(
    () => false,
    (error: unknown) => Object(error).code === 'ENOENT',
  )
  if (!missing || dirname(path) === path) return path
  const folder = await findLookalike(dirname(path))
  const names = await readdir(folder).catch((): string[] => [])
  const [found, another] = names.filter((name) => asTyped(name) === asTyped(basename(path)))
  return found && !another ? join(folder, found) : path
}
