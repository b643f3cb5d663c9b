import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, watch } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Queued } from '@beckon/client'
import { isRunning } from '@beckon/client/processes'
import { replaceFile } from '@beckon/client/whole-file'
import { lockSync } from 'proper-lockfile'
import { beckonDirectory, type Environment } from '../connection/index.ts'
import { type BrakeFile, type BrakeFolder, brakesByFiles, fileBrakes, listBrakeFiles } from './brake-files.ts'
import { brakesOf, type DiskFault, type Event, initialState, type State } from './state.ts'
import { after } from './transitions.ts'

/**
 * One conversation's state. Its hooks and its shim are separate processes, and share it through a file.
 * A disk that cannot be written makes nothing here throw: the process goes on with what it knows.
 */
export type Store = {
  read(): State
  /** Applies the event with no other process in between, and gives the states on either side of it. */
  apply(event: Event): Change
  /** Resolves with the first state that passes, or rejects with the signal's reason. `test` may also read the time. */
  until(test: (state: State) => unknown, signal: AbortSignal): Promise<State>
  /** Tries to write the state, and says why that failed, if it did. */
  diskFault(): DiskFault | undefined
}

type Change = { before: State; state: State }

/** `text` is the file as it was read. */
type Reading = { text: string; state: State; files: BrakeFile[] | undefined }

const keptMs = 7 * 24 * 3600 * 1000
/** A lock is held for about a millisecond, so one that stays this long was left by a killed or frozen process. */
const staleLockMs = 2000
/** Polling notices a process that died, a deadline, and a change that the file system did not report. */
const lookAgainMs = 1000

// Node ignores a file that passes `ulimit -f`, but the lock's library would let that signal end the process.
if (process.platform !== 'win32') process.on('SIGXFSZ', () => {})

export const conversationsFolder = (environment: Environment): string =>
  join(beckonDirectory(environment), 'conversations')

export function openStore(folder: string, brakes?: BrakeFolder): Store {
  const file = join(folder, 'state.json')
  const waiters = new Set<() => void>()
  let unwatch: (() => void) | undefined
  /** A state that is not in the file, and the file's text at that time. */
  let unsaved: { state: State; text: string } | undefined
  let fault: DiskFault | undefined
  const lookAgain = (): void => {
    for (const waiter of [...waiters]) waiter()
  }
  // Now, since a folder takes room that may be gone when a brake comes.
  for (const path of [brakes?.folder, folder])
    if (path) attempt(() => mkdirSync(path, { recursive: true, mode: 0o700 }))

  function load(): Reading {
    const text = readText(file)
    if (unsaved && unsaved.text !== text) unsaved = { text, state: withOwnPart(parseState(text), unsaved.state) }
    const files = brakes && listBrakeFiles(brakes.folder, brakes.session)
    return { text, state: unsaved?.state ?? parseState(text), files }
  }

  /** False if another process has written since the reading. */
  function save(state: State, { text }: Reading): boolean {
    try {
      if (!replaceUnlessChanged(file, text, JSON.stringify(state))) return false
      fault = undefined
      unsaved = undefined
    } catch (error) {
      fault = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(Object(error).code) ? 'full' : 'read-only'
      // Another process can no longer pass on the relay's news, or send this one's outbox.
      unsaved = { text, state: state.keeper?.pid === process.pid ? state : { ...state, keeper: null } }
    }
    return true
  }

  function update(event: Event | undefined, alwaysSaves = false): Change {
    for (let first: State | undefined; ; ) {
      const release = lock(file)
      try {
        const reading = load()
        const held = brakesByFiles(reading.state, reading.files)
        const isCurrent = String(held) === String(brakesOf(reading.state))
        const before = isCurrent ? reading.state : after(reading.state, { type: 'braked', brakes: held }, Date.now())
        let state = event ? after(before, event, Date.now()) : before
        first ??= before
        // This process was frozen, and its event is older than the brake that came meanwhile.
        if (before.control !== first.control && held.some((one) => !brakesOf(state).includes(one))) state = before
        if (brakes) {
          const renew = state.control !== before.control
          state = { ...state, filed: fileBrakes(brakes, reading.files ?? [], brakesOf(state), renew) }
        }
        const isChanged = JSON.stringify(state) !== JSON.stringify(reading.state)
        if ((isChanged || alwaysSaves) && !save(state, reading)) continue
        if (isChanged) queueMicrotask(lookAgain)
        return { before, state }
      } finally {
        if (release) attempt(release)
      }
    }
  }

  function read(): State {
    const { state, files } = load()
    if (String(brakesByFiles(state, files)) !== String(brakesOf(state))) return update(undefined).state
    const holders = [...state.held, ...state.prompts, ...state.questions, ...(state.keeper ? [state.keeper] : [])]
    const dead = holders.find(({ pid }) => !isRunning(pid))
    if (!dead) return state
    update({ type: 'died', pid: dead.pid })
    return read()
  }

  function diskFault(): DiskFault | undefined {
    update(undefined, true)
    return fault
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
      unwatch ??= watchFolders([folder, brakes?.folder], lookAgain)
      waiters.add(look)
      signal.addEventListener('abort', look)
      look()
    })
  }
  return { read, apply: (event) => update(event), until, diskFault }
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}

const readText = (file: string): string => attempt(() => readFileSync(file, 'utf8')) ?? ''

/** The file may be new, or cut short by a power failure. The brake's files and the relay then tell again what matters. */
function parseState(text: string): State {
  // 0.1.0 stored the outbox as `errands`.
  const { errands = [], ...stored } = { ...initialState, ...attempt(() => JSON.parse(text)) }
  return { ...stored, outbox: [...errands, ...stored.outbox] }
}

/** Another process could write when this one could not. This one keeps its waits and receipts, and hears the relay afresh. */
function withOwnPart(stored: State, own: State): State {
  const isOwn = ({ pid }: { pid: number }): boolean => pid === process.pid
  const isUnstoredReceipt = (message: Queued): boolean =>
    !('report' in message) && !stored.outbox.some(({ sequence }) => sequence === message.sequence)
  const merge = <Item extends { pid: number }>(theirs: Item[], ours: Item[]): Item[] => [
    ...theirs.filter((item) => !isOwn(item)),
    ...ours.filter(isOwn),
  ]
  return {
    ...stored,
    questions: merge(stored.questions, own.questions),
    prompts: merge(stored.prompts, own.prompts),
    held: merge(stored.held, own.held),
    outbox: [...stored.outbox, ...own.outbox.filter(isUnstoredReceipt)],
    sequence: Math.max(stored.sequence, own.sequence),
    delivered: [...new Set([...stored.delivered, ...own.delivered])],
    keeper: stored.keeper && isOwn(stored.keeper) ? null : stored.keeper,
  }
}

/** Gives the function that releases it. A lock that cannot be had is done without, since it only saves a second try. */
function lock(file: string): (() => void) | undefined {
  // A lock from before the clock was set back would never look stale.
  for (const end = performance.now() + 2 * staleLockMs; performance.now() < end; ) {
    try {
      return lockSync(file, { stale: staleLockMs, realpath: false, onCompromised: () => {} })
    } catch (error) {
      if (Object(error).code !== 'ELOCKED') break
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1)
    }
  }
  return undefined
}

/**
 * A process can be frozen at any point for so long that it loses its lock. So a writer first removes every other draft,
 * and then checks that the file is still `expected`. The frozen one finds either a changed file, or its draft gone.
 */
function replaceUnlessChanged(file: string, expected: string, text: string): boolean {
  const overtaken = new Error('Another process has written the state.')
  function check(draft: string): void {
    for (const name of readdirSync(dirname(file))) {
      if (/^state\.json\.\d+$/.test(name) && name !== basename(draft))
        rmSync(join(dirname(file), name), { force: true })
    }
    if (readText(file) !== expected) throw overtaken
  }
  try {
    replaceFile(file, text, { fsync: false, check })
    return true
  } catch (error) {
    const { code, syscall } = Object(error)
    if (error === overtaken || (code === 'ENOENT' && syscall !== 'mkdir')) return false
    throw error
  }
}

/** Calls back when another process may have written. Returns the function that cancels it. */
function watchFolders(folders: (string | undefined)[], callback: () => void): () => void {
  const timer = setInterval(callback, lookAgainMs)
  const stopped = new AbortController()
  const onChange = (_: unknown, name: string | null): unknown => name?.startsWith('state.json.') || callback()
  // If the system has no watchers left, the timer serves.
  for (const folder of folders) {
    if (folder) attempt(() => watch(folder, { signal: stopped.signal }, onChange).on('error', () => {}))
  }
  return () => {
    clearInterval(timer)
    stopped.abort()
  }
}

/** Clears a folder of whatever has not changed for that long. */
export function removeOld(folder: string, ms = keptMs): void {
  for (const name of readdirSync(folder)) {
    const found = statSync(join(folder, name), { throwIfNoEntry: false })
    if (found && found.mtimeMs < Date.now() - ms) rmSync(join(folder, name), { recursive: true, force: true })
  }
}
