// `beckon launcher serve`: holds one request, and starts a worker for each thing that it is asked to do. It runs all
// day, so whatever only a worker needs is not imported here.

import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { existsSync, utimesSync, watch } from 'node:fs'
import { hostname } from 'node:os'
import { parseArgs } from 'node:util'
import { describeCause, pause, RequestError, systemClock } from '@beckon/client'
import { readRecord } from '@beckon/client/whole-file'
import { limits } from '@beckon/contract/limits'
import { launchableClients } from '../clients/launchers.ts'
import { type Connection, connect, findLogin } from '../connection/connect.ts'
import { type Environment, readEnvironment } from '../connection/environment.ts'
import { exitCodeOf, exitCodes, UsageError } from '../exit-codes.ts'
import { type Context, openTerminal, watchInterrupts } from '../terminal.ts'
import {
  allowedFolders,
  atDesk,
  folderToAllow,
  forgetMachine,
  launcherPaths,
  machineId,
  type Serving,
  writeRecord,
} from './files.ts'
import { unfinishedLaunches } from './journal.ts'
import type { Job } from './worker.ts'

const heldSeconds = 50
const retryMs = 3_000
/** After a refusal, which stays until someone logs in or updates. */
const refusedRetryMs = 15_000
/** A relay that is stopping returns each watch at once, and must not be asked again in a tight loop. */
const shortestWatchMs = 250
const mostKnown = limits.page
const endAll = { kind: 'end-all', id: 'end-all' } as const

/** `script` is this program's own file. */
export async function serveLauncher(script: string, args: string[]): Promise<number> {
  const environment = readEnvironment()
  const terminal = openTerminal(environment)
  try {
    await serve({ environment, terminal }, script, foldersIn(args))
    return exitCodes.ok
  } catch (error) {
    terminal.remark(`beckon: ${error instanceof Error ? error.message : error}`)
    return exitCodeOf(error)
  }
}

function foldersIn(args: string[]): string[] {
  try {
    return parseArgs({ args, options: { allow: { type: 'string', multiple: true } } }).values.allow ?? []
  } catch (error) {
    throw new UsageError(`${describeCause(error)}. Add --help to see the options.`)
  }
}

async function serve({ environment, terminal }: Context, script: string, allow: string[]): Promise<void> {
  const paths = launcherPaths(environment)
  const given = allow.map((path) => folderToAllow(environment, path))
  const folders = (): string[] => allowedFolders(environment, given)
  if (folders().length === 0) {
    throw new UsageError('No folder is allowed here. Add `--allow DIR`, or run `beckon launcher allow DIR` first.')
  }
  const serving: Serving = { id: randomUUID(), pid: process.pid, folders: given }
  writeRecord(paths.serving, serving)

  const interrupted = watchInterrupts()
  const isWanted = (): boolean =>
    !interrupted.aborted && readRecord<Serving>(paths.serving).id === serving.id && folders().length > 0
  const describe = () => ({ name: hostname(), folders: folders(), clients: launchableClients(atDesk(environment)) })
  let round = new AbortController()
  let described = describe()
  const startOver = (): void => round.abort()
  interrupted.addEventListener('abort', startOver)
  const watcher = watch(paths.folder, () => {
    if (!isWanted() || JSON.stringify(describe()) !== JSON.stringify(described)) startOver()
  }).on('error', startOver)

  let said = ''
  function say(line: string): void {
    if (line !== said) terminal.remark(`beckon: ${line}`)
    said = line
  }

  const known = new Set<string>()
  /** A worker outlives this process, so a restart neither cuts a launch short nor ends its agent. */
  function startWorker(request: Job['request']): void {
    if (known.has(request.id)) return
    known.add(request.id)
    if (known.size > mostKnown) known.delete([...known][0] ?? '')
    const worker = spawn(process.execPath, [script, 'launcher', 'work'], {
      cwd: environment.home,
      env: atDesk(environment).variables,
      detached: true,
      windowsHide: true,
      stdio: ['pipe', 'ignore', 'inherit'],
    })
    const tryAgain = (): void => void setTimeout(() => known.delete(request.id) && startOver(), retryMs).unref()
    worker.on('error', tryAgain).on('exit', (status) => status === 0 || tryAgain())
    worker.stdin.on('error', () => {}).end(JSON.stringify({ request, given } satisfies Job))
    worker.unref()
  }

  let connection: Connection | undefined
  let token: string | undefined
  for (let isOnline = false; isWanted(); ) {
    round = new AbortController()
    const { signal } = round
    let restUntil = systemClock.now() + shortestWatchMs
    try {
      touch(paths.serving)
      connection = await currentConnection(environment, connection)
      // Runs belong to a login, so the app could no longer end the agents of an earlier one.
      if (connection.token !== token && existsSync(paths.agents)) startWorker({ kind: 'end-earlier', id: randomUUID() })
      token = connection.token
      described = describe()
      const { requests } = await connection.client.call(
        'POST /machines/:id/watch',
        {
          params: { id: machineId(environment, connection.token) },
          query: { wait: isOnline ? heldSeconds : 0 },
          body: { ...described, known: [...known] },
        },
        { signal },
      )
      say(`the launcher serves ${connection.url}, for ${described.folders.join(', ')}`)
      for (const request of requests) startWorker(request)
      for (const id of unfinishedLaunches(environment)) startWorker({ kind: 'finish', id })
      if (requests.length > 0 || !isOnline) restUntil = 0
      isOnline = true
      known.delete(endAll.id)
    } catch (error) {
      if (signal.aborted) continue
      isOnline = false
      say(error instanceof Error ? error.message : describeCause(error))
      const refusal = error instanceof RequestError && !error.transient ? error.code : undefined
      // With no token that works, nobody could see or stop the agents that it started.
      if (refusal === 'invalid_token') startWorker(endAll)
      restUntil = systemClock.now() + (refusal ? refusedRetryMs : retryMs)
    }
    await pause(systemClock, Math.max(0, restUntil - systemClock.now()), signal).catch(() => {})
  }
  watcher.close()
  say(`the launcher has stopped.${folders().length > 0 ? ' The agents that it started go on.' : ''}`)
}

/** The login is read each time, since `beckon login` may have replaced it. After a logout, the last one is kept. */
async function currentConnection(environment: Environment, earlier: Connection | undefined): Promise<Connection> {
  const desk = atDesk(environment)
  if (!earlier) return connect(desk)
  const { client: _, ...before } = earlier
  const login = await findLogin(desk).catch(() => before)
  if (JSON.stringify(login) === JSON.stringify(before)) return earlier
  // Or the app would list this machine twice, and one of them would never start anything.
  if (login.token !== earlier.token) await forgetMachine(environment, earlier).catch(() => {})
  return connect(desk)
}

function touch(file: string): void {
  try {
    utimesSync(file, new Date(), new Date())
  } catch {
    // Only `beckon launcher status` needs this.
  }
}
