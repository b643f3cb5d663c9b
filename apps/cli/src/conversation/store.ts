import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, watch, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beckonDirectory, type Environment } from '../connection/index.ts'
import { type Event, initialState, type State } from './state.ts'
import { after } from './transitions.ts'

/** One conversation's state. Its hooks and its shim are separate processes, and share it through a file. */
export type Store = {
  read(): State
  /** Applies the event with no other process in between, and gives the states on either side of it. */
  apply(event: Event): { before: State; state: State }
  /** Resolves with the first state that passes, or rejects with the signal's reason. `test` may also read the time. */
  until(test: (state: State) => unknown, signal: AbortSignal): Promise<State>
}

type Shelf = {
  read(): State
  write(state: State): void
  locked<Result>(work: () => Result): Result
  /** Calls back when another process may have written. Returns the function that cancels it. */
  watch(callback: () => void): () => void
}

const keptMs = 7 * 24 * 3600 * 1000
/** A lock is held for about a millisecond, so one that stays this long was left by a killed process. */
const staleLockMs = 2000
/** For a death, a deadline, or a file system that tells of no change. */
const lookAgainMs = 1000

export const conversationsFolder = (environment: Environment): string =>
  join(beckonDirectory(environment), 'conversations')

/** With no folder the state is this process's alone. */
export function openStore(folder?: string): Store {
  const shelf = folder ? fileShelf(folder) : memoryShelf()
  const waiters = new Set<() => void>()
  let unwatch: (() => void) | undefined
  const lookAgain = (): void => {
    for (const waiter of [...waiters]) waiter()
  }

  function apply(event: Event): { before: State; state: State } {
    return shelf.locked(() => {
      const before = shelf.read()
      const state = after(before, event, Date.now())
      if (JSON.stringify(state) !== JSON.stringify(before)) {
        shelf.write(state)
        queueMicrotask(lookAgain)
      }
      return { before, state }
    })
  }

  function read(): State {
    const state = shelf.read()
    const holders = [...state.held, ...state.prompts, ...state.questions, ...(state.keeper ? [state.keeper] : [])]
    const dead = holders.find(({ pid }) => !isRunning(pid))
    if (!dead) return state
    apply({ type: 'died', pid: dead.pid })
    return read()
  }

  function until(test: (state: State) => unknown, signal: AbortSignal): Promise<State> {
    return new Promise((resolve, reject) => {
      function look(): void {
        try {
          signal.throwIfAborted()
          const state = read()
          if (!test(state)) return
          resolve(state)
        } catch (error) {
          reject(error)
        }
        signal.removeEventListener('abort', look)
        waiters.delete(look)
        // A loop waits again at once, and keeps the watcher.
        setImmediate(() => {
          if (waiters.size > 0) return
          unwatch?.()
          unwatch = undefined
        })
      }
      unwatch ??= shelf.watch(lookAgain)
      waiters.add(look)
      signal.addEventListener('abort', look)
      look()
    })
  }
  return { read, apply, until }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return Object(error).code === 'EPERM'
  }
}

function memoryShelf(): Shelf {
  let current = initialState
  return {
    read: () => current,
    write(state) {
      current = state
    },
    locked: (work) => work(),
    watch: () => () => {},
  }
}

function fileShelf(folder: string): Shelf {
  const file = join(folder, 'state.json')
  const lock = join(folder, 'lock')
  const makeFolder = (): unknown => mkdirSync(folder, { recursive: true, mode: 0o700 })
  makeFolder()

  function tryLock(): boolean {
    try {
      writeFileSync(lock, '', { flag: 'wx' })
      return true
    } catch (error) {
      if (Object(error).code === 'ENOENT') makeFolder()
      else if (Object(error).code !== 'EEXIST') throw error
      const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs
      if (since && Math.abs(Date.now() - since) > staleLockMs) rmSync(lock, { force: true })
      return false
    }
  }

  return {
    read() {
      try {
        return { ...initialState, ...JSON.parse(readFileSync(file, 'utf8')) }
      } catch {
        // New, or cut short by a power failure. The relay tells again what matters.
        return initialState
      }
    },
    write(state) {
      writeFileSync(`${file}.next`, JSON.stringify(state), { mode: 0o600 })
      renameSync(`${file}.next`, file)
    },
    locked(work) {
      while (!tryLock()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1)
      try {
        return work()
      } finally {
        rmSync(lock, { force: true })
      }
    },
    watch(callback) {
      const timer = setInterval(callback, lookAgainMs)
      const stopped = new AbortController()
      try {
        watch(folder, { signal: stopped.signal }, (_, name) => name === 'state.json' && callback()).on(
          'error',
          () => {},
        )
      } catch {
        // The system has no watchers left, and the timer serves.
      }
      return () => {
        clearInterval(timer)
        stopped.abort()
      }
    },
  }
}

/** Clears a folder of whatever has not changed for a week. */
export function removeOld(folder: string): void {
  for (const name of readdirSync(folder)) {
    const found = statSync(join(folder, name), { throwIfNoEntry: false })
    if (found && found.mtimeMs < Date.now() - keptMs) rmSync(join(folder, name), { recursive: true, force: true })
  }
}
