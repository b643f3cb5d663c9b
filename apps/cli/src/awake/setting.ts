// `beckon awake`. The setting is a file, since some clients pass their servers no variables.
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { replaceFile } from '@beckon/client/whole-file'
import { beckonDirectory, type Environment } from '../connection/environment.ts'
import { exitCodes, UsageError } from '../exit-codes.ts'
import type { Context } from '../terminal.ts'
import { inhibitorOf } from './inhibitor.ts'

const defaultMinutes = 240

const settingFile = (environment: Environment): string => join(beckonDirectory(environment), 'awake.minutes')

function minutesIn(text: string): number | undefined {
  const word = text.trim().toLowerCase()
  if (word === 'off') return 0
  if (word === 'on') return defaultMinutes
  return /^\d{1,5}$/.test(word) ? Number(word) : undefined
}

/** How long the machine is kept awake while nothing happens. 0 turns that off. */
export function awakeMinutes(environment: Environment): number {
  try {
    return minutesIn(readFileSync(settingFile(environment), 'utf8')) ?? defaultMinutes
  } catch {
    return defaultMinutes
  }
}

export async function awake({ environment, terminal }: Context, given: string | undefined): Promise<number> {
  if (given !== undefined) {
    if (minutesIn(given) === undefined) throw new UsageError(`Give "on", "off" or whole minutes, not "${given}".`)
    replaceFile(settingFile(environment), `${given}\n`, { fsync: true })
  }
  const minutes = awakeMinutes(environment)
  if (minutes === 0) {
    terminal.print('Beckon does not keep this machine awake. `beckon awake on` changes that.')
    return exitCodes.ok
  }

  const trial = inhibitorOf(environment).start()
  trial.stdin?.destroy()
  const [status] = await once(trial, 'exit').catch(() => [])
  if (status !== 0) {
    const why = status === undefined ? 'was not found' : 'failed, as it may over SSH or in a container'
    throw new Error(`This machine cannot be kept awake: ${trial.spawnfile} ${why}. Turn its sleep off yourself.`)
  }
  const time = `${minutes} ${minutes === 1 ? 'minute' : 'minutes'}`
  terminal.print(
    `On mains power, this machine stays awake while an agent works or waits for you, until nothing has happened for ${time}. A closed lid still sleeps.`,
  )
  return exitCodes.ok
}
