// How a shim learns its conversation: a hook files it under names that the shim can know too, such as the client's pid.
import { createHash } from 'node:crypto'
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'

export type Identity = { clientName: string; session: string; directory: string }

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32)
}

export const processLink = (pid: number | string): string => `process ${pid}`

export const linksFolder = (): string => join(homedir(), '.beckon', 'links')

export const linkFile = (name: string): string => join(linksFolder(), shortHash(name))

export function writeLink(file: string, identity: Identity): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(identity), { mode: 0o600 })
  renameSync(`${file}.${process.pid}`, file)
}

/** A link from before `since` is of an earlier process with the same id. */
export function readLink(file: string, since = 0): Identity | undefined {
  try {
    return statSync(file).mtimeMs >= since ? JSON.parse(readFileSync(file, 'utf8')) : undefined
  } catch {
    return undefined
  }
}
