// A sleeping machine takes no answer, and serves no relay. So the process that holds a run's watch keeps it awake.
import type { ChildProcess } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { type Clock, pause, type RunState } from '@beckon/client'
import { lockSync } from 'proper-lockfile'
import { beckonDirectory, type Environment } from '../connection/environment.ts'
import { type Inhibitor, inhibitorOf } from './inhibitor.ts'
import { awakeMinutes } from './setting.ts'

type Parts<State> = {
  environment: Environment
  clock: Clock
  store: { read(): State; until(test: (state: State) => unknown, signal: AbortSignal): Promise<unknown> }
  /** Falsy while the run neither works nor waits. Otherwise, a value that changes whenever the run does something. */
  activityOf(state: State, hasAsked: boolean): unknown
  /** A machine that has been idle may sleep as soon as nothing holds it, so the next holder gets this long to start. */
  handOverMs?: number
  inhibitor?: Inhibitor
}

const stepMs = 1_000
const powerCheckMs = 15_000
/** How soon another process takes over from one that was killed. */
const staleLockMs = 4_000

/** Runs until it is stopped, or the system has refused. It never rejects. */
export async function keepAwake<State extends RunState>(parts: Parts<State>, signal: AbortSignal): Promise<void> {
  const { environment, clock, store, activityOf, handOverMs = 3_000, inhibitor = inhibitorOf(environment) } = parts
  /** Each check-in waits on its question again, so only a new id counts as activity. */
  const asked = new Set<string>()
  function newsOf(state: State): string {
    for (const { id } of state.questions) asked.add(id)
    const activity = activityOf(state, asked.size > 0)
    return activity ? JSON.stringify([activity, asked.size, state.delivered.at(-1), state.control]) : ''
  }

  const hold = createHold(environment, clock, inhibitor, handOverMs)
  let latest = { news: '', at: 0 }
  try {
    while (!hold.wasRefused()) {
      const news = newsOf(store.read())
      if (news !== latest.news) latest = { news, at: clock.now() }
      if (news && clock.now() - latest.at < awakeMinutes(environment) * 60_000) {
        await hold.renew()
        await pause(clock, stepMs, signal)
      } else {
        hold.release()
        await store.until((state) => newsOf(state) !== news, signal)
      }
    }
  } catch {
    // It was stopped.
  }
  hold.release()
}

type Hold = { renew(): Promise<void>; release(): void; wasRefused(): boolean }

/** Of all this user's runs that want it, only the one with the lock starts the inhibitor. */
function createHold(environment: Environment, clock: Clock, inhibitor: Inhibitor, handOverMs: number): Hold {
  let unlock: (() => void) | undefined
  let running: ChildProcess | undefined
  let checkAt = 0
  let wasRefused = false

  function lock(): (() => void) | undefined {
    const folder = beckonDirectory(environment)
    const onCompromised = (): void => {
      unlock = undefined
      release()
    }
    try {
      return lockSync(join(folder, 'awake'), { stale: staleLockMs, realpath: false, onCompromised })
    } catch (error) {
      if (Object(error).code === 'ELOCKED') return undefined
      if (Object(error).code === 'ENOENT' && makeFolder(folder)) return lock()
      // With nowhere to write, one inhibitor for each run is better than none.
      return () => {}
    }
  }

  function start(): ChildProcess {
    const child = inhibitor.start()
    const onEnd = (): void => {
      wasRefused ||= running === child
    }
    return child.on('error', onEnd).on('exit', onEnd)
  }

  function stop(afterMs: number): void {
    const input = running?.stdin
    running = undefined
    if (input) clock.after(afterMs, () => input.destroy())
  }

  function release(): void {
    stop(handOverMs)
    checkAt = 0
    try {
      unlock?.()
    } catch {
      // The lock goes stale by itself.
    }
    unlock = undefined
  }

  async function renew(): Promise<void> {
    unlock ??= lock()
    if (!unlock) return stop(handOverMs)
    if (clock.now() < checkAt) return
    checkAt = clock.now() + powerCheckMs
    if (await inhibitor.mayHold()) running ??= start()
    else stop(0)
  }
  return { renew, release, wasRefused: () => wasRefused }
}

function makeFolder(path: string): boolean {
  try {
    mkdirSync(path, { mode: 0o700 })
    return true
  } catch {
    return false
  }
}
