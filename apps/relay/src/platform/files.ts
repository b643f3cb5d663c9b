import { chownSync, existsSync, mkdirSync, statSync } from 'node:fs'
import { dirname } from 'node:path'

/** Makes a directory and its parents, for this user alone. Node's own `recursive` never returns under /proc. */
export function makePrivateDirectory(path: string): void {
  const parent = dirname(path)
  if (parent !== path && !existsSync(parent)) makePrivateDirectory(parent)
  try {
    mkdirSync(path, 0o700)
  } catch (error) {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw error
  }
}

/** What root makes for a relay that runs as another user must become that user's. */
export function giveToOwnerOf(model: string, path: string): void {
  const { uid, gid } = statSync(model)
  if (process.getuid?.() === 0 && (uid !== 0 || gid !== 0)) chownSync(path, uid, gid)
}
