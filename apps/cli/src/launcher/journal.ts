// This machine's record of each launch. It prevents a second start after a crash, or when the relay repeats a request.

import { randomUUID } from 'node:crypto'
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pause, systemClock } from '@beckon/client'
import { isRunning } from '@beckon/client/processes'
import { readRecord } from '@beckon/client/whole-file'
import type { Outcome } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { Environment } from '../connection/environment.ts'
import { launcherPaths, writeRecord } from './files.ts'

export type Entry = {
  /** The worker that has it in hand. */
  pid: number
  taker: string
  clientName?: string
  directory?: string
  session?: string
  /** The run that it is to continue. */
  continues?: string
  failure?: Outcome['failure']
  /** The relay knows the outcome, and any agent that a failed launch left has been ended. */
  isFinished?: boolean
}

export type Journal = {
  read(): Entry
  write(change: Partial<Entry>): void
  /** The client's output. Making this file is what begins the launch. */
  outputFile: string
  /** Throws if any worker has begun it before. */
  begin(): void
  hasBegun(): boolean
}

const lookAgainMs = 200

/** Waits for an earlier worker that still has the launch in hand, as one does after the launcher is restarted. */
export async function openJournal(environment: Environment, id: string): Promise<Journal> {
  const folder = launcherPaths(environment).launches
  const [file, outputFile] = [join(folder, `${id}.json`), join(folder, `${id}.out`)]
  function isInOtherHands(): boolean {
    const { pid, isFinished } = readRecord<Entry>(file)
    if (!pid || pid === process.pid || isFinished || !isRunning(pid)) return false
    // After a reboot, the process id may be a stranger's.
    return statSync(file).mtimeMs > Date.now() - limits.launchSeconds * 1000
  }
  while (isInOtherHands()) await pause(systemClock, lookAgainMs)

  let entry: Entry = { taker: randomUUID(), ...readRecord<Entry>(file), pid: process.pid }
  writeRecord(file, entry)
  return {
    outputFile,
    read: () => entry,
    write(change) {
      entry = { ...entry, ...change }
      writeRecord(file, entry)
    },
    begin: () => writeFileSync(outputFile, '', { flag: 'wx', mode: 0o600, flush: true }),
    hasBegun: () => existsSync(outputFile),
  }
}

/** Those that may have left an agent which the relay does not know to be launched. */
export function unfinishedLaunches(environment: Environment): string[] {
  const folder = launcherPaths(environment).launches
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => /^(.+)\.out$/.exec(name)?.[1] ?? [])
    .filter((id) => !readRecord<Entry>(join(folder, `${id}.json`)).isFinished)
}
