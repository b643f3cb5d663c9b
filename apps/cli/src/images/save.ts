import { join } from 'node:path'
import { beckonDirectory, type Environment } from '../connection/index.ts'
import { removeOlder, writePrivately } from '../private-files.ts'

const keptMs = 7 * 24 * 3600 * 1000

/** Saves an answer's image, file or long text where only this user can read it, for a week. Gives the path. */
export async function saveAnswerFile(
  environment: Environment,
  name: string,
  content: Uint8Array | string,
): Promise<string> {
  const folder = join(beckonDirectory(environment), 'answers')
  // Another shim may be clearing the same files.
  await removeOlder(folder, keptMs).catch(() => {})
  return writePrivately(folder, safeName(name), content, 'w')
}

/** Safe in a shell and on every file system, whose names hold 255 bytes. A long one keeps its start and its extension. */
function safeName(name: string): string {
  const characters = [...name.replace(/[^\p{L}\p{M}\p{N}_.-]|\.$/gu, '_')]
  while (Buffer.byteLength(characters.join('')) > 200) characters.splice(-12, 1)
  return characters.join('')
}
