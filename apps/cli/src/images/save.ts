import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { beckonDirectory, type Environment } from '../connection/index.ts'

const keptMs = 7 * 24 * 3600 * 1000

/** Saves an answer's image, file or long text where only this user can read it, for a week. Gives the path. */
export async function saveAnswerFile(
  environment: Environment,
  name: string,
  content: Uint8Array | string,
): Promise<string> {
  const folder = join(beckonDirectory(environment), 'answers')
  await mkdir(folder, { recursive: true, mode: 0o700 })
  // Another shim may be clearing the same files.
  await removeOldFiles(folder).catch(() => {})
  const path = join(folder, safeName(name))
  await writeFile(path, content, { mode: 0o600 })
  return path
}

/** Safe in a shell and on every file system, whose names hold 255 bytes. A long one keeps its start and its extension. */
function safeName(name: string): string {
  const characters = [...name.replace(/[^\p{L}\p{M}\p{N}_.-]|\.$/gu, '_')]
  while (Buffer.byteLength(characters.join('')) > 200) characters.splice(-12, 1)
  return characters.join('')
}

async function removeOldFiles(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const path = join(folder, name)
    if ((await stat(path)).mtimeMs < Date.now() - keptMs) await rm(path)
  }
}
