import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

/** Writes a file that only this user can read, and gives its path. With the flag `wx`, it must be a new one. */
export async function writePrivately(
  folder: string,
  name: string,
  content: string | Uint8Array,
  flag: 'w' | 'wx' = 'wx',
): Promise<string> {
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const path = join(folder, name)
  await writeFile(path, content, { mode: 0o600, flag })
  return path
}

/** Never fails: the folder may be missing or read-only, and another process may be clearing the same files. */
export async function removeOlder(folder: string, ms: number): Promise<void> {
  const paths = (await readdir(folder).catch(() => [])).map((name) => join(folder, name))
  await Promise.allSettled(paths.map(async (path) => (await stat(path)).mtimeMs < Date.now() - ms && rm(path)))
}
