import { isUtf8 } from 'node:buffer'
import * as fs from 'node:fs'
import { dirname, resolve } from 'node:path'
import { replaceFile } from '@beckon/client/whole-file'
import { UnusableConfig } from './format.ts'

/** `text` is without the byte order mark, and empty if there is no such file. */
export type TextFile = { path: string; exists: boolean; bom: string; text: string }

export function readTextFile(path: string): TextFile {
  let bytes: Buffer
  try {
    bytes = fs.readFileSync(path)
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { path, exists: false, bom: '', text: '' }
    throw new UnusableConfig(`cannot be read (${codeOf(error)})`)
  }
  if (bytes.includes(0)) throw new UnusableConfig('is UTF-16 or binary from line 1, and must be saved as UTF-8')
  if (!isUtf8(bytes)) {
    const lines = bytes.toString('latin1').split('\n')
    const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, 'latin1'))) + 1
    throw new UnusableConfig(`has another encoding at line ${line}, and must be saved as UTF-8`)
  }
  const text = bytes.toString()
  const bom = text.startsWith('\uFEFF') ? '\uFEFF' : ''
  return { path, exists: true, bom, text: text.slice(bom.length) }
}

/** Keeps the file's links, owner and mode. `newMode` is for a file that does not exist yet. */
export function writeTextFile({ path, bom }: TextFile, text: string, newMode: number): void {
  try {
    const target = followLinks(path)
    const before = fs.statSync(target, { throwIfNoEntry: false })
    if (before) fs.accessSync(target, fs.constants.W_OK)
    else fs.mkdirSync(dirname(target), { recursive: true })
    if (before && before.nlink === 1 && replace(target, bom + text, before)) return
    fs.writeFileSync(target, bom + text, { mode: newMode })
  } catch (error) {
    throw new UnusableConfig(`cannot be written (${codeOf(error)})`)
  }
}

/** Swaps in a whole new file, so that a full disk cannot leave half of one. False where only writing in place works. */
function replace(target: string, content: string, before: fs.Stats): boolean {
  try {
    // The library would carry on if it could not give the new file the old one's owner.
    const check = (draft: string): void => fs.chownSync(draft, before.uid, before.gid)
    replaceFile(target, content, { fsync: true, mode: before.mode, check })
    return true
  } catch (error) {
    // A file mounted into a container, one in a read-only folder, or another user's.
    if (['EBUSY', 'EACCES', 'EPERM', 'EROFS'].includes(codeOf(error))) return false
    throw error
  }
}

/** Unlike `realpath`, it also follows a link to a file that does not exist yet. */
function followLinks(path: string): string {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path
  return followLinks(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)))
}

function codeOf(error: unknown): string {
  if (error instanceof Error && 'code' in error) return String(error.code)
  throw error
}
