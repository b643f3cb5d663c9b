// How a shim learns its conversation: a hook files it under names that the shim can know too, such as the client's pid.
import { createHash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { replaceFile } from '@beckon/client/whole-file'
import type { Environment } from '../connection/index.ts'

export type Identity = { clientName: string; session: string; directory: string }

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32)
}

export const processLink = (pid: number | string): string => `process ${pid}`

export const linksFolder = (): string => join(homedir(), '.beckon', 'links')

export const linkFile = (name: string): string => join(linksFolder(), shortHash(name))

/** The conversation behind a run, in the folder where it began. The launcher continues it from this. */
export const sessionFile = ({ home }: Environment, runId: string): string => join(home, '.beckon', 'sessions', runId)

export function writeLink(file: string, identity: Identity): void {
  replaceFile(file, JSON.stringify(identity), { fsync: false })
}

/** A link from before `since` is of an earlier process with the same id. */
export function readLink(file: string, since = 0): Identity | undefined {
  try {
    return statSync(file).mtimeMs >= since ? JSON.parse(readFileSync(file, 'utf8')) : undefined
  } catch {
    return undefined
  }
}
