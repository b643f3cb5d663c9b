// A pause or a stop that holds is an empty file in ~/.beckon/brakes, named after the client's conversation. An empty file
// cannot be cut short, and can be made and removed on a full disk. Its name has no token in it, so it outlasts a login.
import { randomUUID } from 'node:crypto'
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Brake, brakesOf, type State } from './state.ts'

/** `session` begins the names of one conversation's files. */
export type BrakeFolder = { folder: string; session: string }

export type BrakeFile = { name: string; session: string; brake: Brake }

/** Undefined if the folder cannot be read, which is no sign that a brake was lifted. */
export function listBrakeFiles(folder: string, only?: string): BrakeFile[] | undefined {
  try {
    return readdirSync(folder).flatMap((name) => {
      const [session = '', brake] = name.split('.')
      return (brake === 'pause' || brake === 'stop') && session === (only ?? session) ? { name, session, brake } : []
    })
  } catch {
    return undefined
  }
}

/** The brakes that hold. The files decide, unless the state has a change that could not be made in them. */
export function brakesByFiles(state: State, files: BrakeFile[] | undefined): Brake[] {
  const known = brakesOf(state)
  if (!files) return known
  return (['pause', 'stop'] as const).filter((brake) =>
    known.includes(brake) === state.filed.includes(brake)
      ? files.some((file) => file.brake === brake)
      : known.includes(brake),
  )
}

/**
 * Makes the files match `wanted` as far as the disk allows, and gives the brakes that then have one. It removes only
 * files that were `seen`, and with `renew` a brake gets a new name, so a process that slept cannot remove a later brake.
 */
export function fileBrakes(
  { folder, session }: BrakeFolder,
  seen: BrakeFile[],
  wanted: Brake[],
  renew: boolean,
): Brake[] {
  return (['pause', 'stop'] as const).filter((brake) => {
    const old = seen.filter((file) => file.brake === brake)
    const isWanted = wanted.includes(brake)
    if (isWanted && old.length > 0 && !renew) return true
    try {
      if (isWanted) {
        mkdirSync(folder, { recursive: true, mode: 0o700 })
        writeFileSync(join(folder, `${session}.${brake}.${randomUUID()}`), '', { mode: 0o600 })
      }
      for (const { name } of old) rmSync(join(folder, name), { force: true })
      return isWanted
    } catch {
      return old.length > 0
    }
  })
}
