import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { retryingRename } from './renaming.ts'

type Options = {
  /** Whether to wait until it is on the disk. */
  fsync: boolean
  /** By default, only this user can read it. */
  mode?: number
  /** Runs once the draft exists, before it takes the file's place. If it throws, the file stays as it was. */
  check?(draft: string): void
}

/** Replaces a file in one step, so that it is never half written. */
export function replaceFile(path: string, text: string | Buffer, { fsync, mode = 0o600, check }: Options): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  function tmpfileCreated(draft: string): void {
    // The library takes a short write for a whole one. This throws if the disk has room for only a part.
    writeFileSync(draft, text, { flag: 'r+' })
    check?.(draft)
  }
  retryingRename(() => writeFileAtomic.sync(path, text, { mode, fsync, tmpfileCreated }))
}

/** The JSON object in a file. One that is missing or damaged gives an empty object. */
export function readRecord<Value = Record<string, unknown>>(path: string): Partial<Value> {
  try {
    return Object(JSON.parse(readFileSync(path, 'utf8')))
  } catch {
    return {}
  }
}
