import { join } from 'node:path'
import { beckonDirectory, type Environment } from '../connection/environment.ts'
import { removeOlder, writePrivately } from '../private-files.ts'

const keptMs = 7 * 24 * 3600 * 1000
const sweepEveryMs = 10 * 60_000

const folderOf = (environment: Environment): string => join(beckonDirectory(environment), 'answers')

/** Saves an answer's image, file or long text where only this user can read it, for a week. Gives the path. */
export function saveAnswerFile(environment: Environment, name: string, content: Uint8Array | string): Promise<string> {
  return writePrivately(folderOf(environment), safeName(name), content, 'w')
}

/** Removes the files whose week is over, now and for as long as this process runs. The relay keeps the originals. */
export function sweepAnswerFiles(environment: Environment): Promise<void> {
  const sweep = (): Promise<void> => removeOlder(folderOf(environment), keptMs)
  setInterval(sweep, sweepEveryMs).unref()
  return sweep()
}

/** Safe in a shell and on every file system, whose names hold 255 bytes. A long one keeps its start and its extension. */
function safeName(name: string): string {
  const characters = [...name.replace(/[^\p{L}\p{M}\p{N}_.-]|\.$/gu, '_')]
  while (Buffer.byteLength(characters.join('')) > 200) characters.splice(-12, 1)
  return characters.join('')
}
