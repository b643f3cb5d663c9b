import { access, constants, open, readdir } from 'node:fs/promises'
import { basename, dirname, join, posix, win32 } from 'node:path'
import { fileURLToPath } from 'node:url'
import { describeCause, systemClock, within } from '@beckon/client'
import { tooLarge } from '@beckon/tools/images'
import type { Environment } from '../connection/index.ts'

const localSeconds = 10

const fileProblems: Record<string, string> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'there is no such file',
  EACCES: 'permission to read it was denied',
  EISDIR: 'it is a directory',
  ENAMETOOLONG: 'it is too long for a path; inline bytes need a data: URL',
  ERR_INVALID_ARG_VALUE: 'it is not a valid path',
}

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

/** Reads a regular file, or throws an error whose message completes "It was not attached: …". */
export function readLocalFile(
  path: string | Promise<string>,
  maxBytes: number,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  return within({ clock: systemClock, ms: localSeconds * 1000, signal }, (deadline) =>
    unlessAborted(
      Promise.resolve(path).then((found) => readFile(found, maxBytes)),
      deadline,
    ),
  )
}

async function readFile(path: string, maxBytes: number): Promise<Uint8Array> {
  // Without O_NONBLOCK, opening a named pipe waits for a writer for ever.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK).catch((error: unknown) => {
    throw new Error(fileProblems[Object(error).code] ?? describeCause(error))
  })
  try {
    const found = await file.stat()
    if (found.isDirectory()) throw new Error(fileProblems.EISDIR)
    if (!found.isFile()) throw new Error('it is a pipe or a device, not a file')
    if (found.size > maxBytes) throw tooLarge(maxBytes)
    return await file.readFile()
  } finally {
    await file.close()
  }
}

/** A read from a stalled network drive cannot be cancelled, only left behind. */
function unlessAborted(reading: Promise<Uint8Array>, signal: AbortSignal): Promise<Uint8Array> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason))
    reading.then(resolve, reject)
  })
}
