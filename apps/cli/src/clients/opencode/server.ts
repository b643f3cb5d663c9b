// Each launched opencode session has an `opencode serve` of its own, so that ending one leaves nothing running. It
// listens on loopback, and its password is in a file that only this user can read.
import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { closeSync, mkdirSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isRunning, waitUntil } from '@beckon/client/processes'
import { readRecord, replaceFile } from '@beckon/client/whole-file'
import { beckonDirectory, type Environment } from '../../connection/index.ts'
import type { Conversation, State } from '../../conversation/index.ts'
import { removeOlder } from '../../private-files.ts'
import type { Installed } from '../launch.ts'
import { findCommand } from '../program.ts'
import { launchedUser } from './hook-process.ts'

export type Server = { pid: number; url: string; password: string; directory: string }

/** Its first request in a folder loads plugins, which may first be fetched. */
const patientMs = 120_000
const stopMs = 10_000
const idleMs = 3_600_000

const serversFolder = (environment: Environment): string => join(beckonDirectory(environment), 'launcher', 'opencode')

/** Holds its server, and once that has been ended only its directory. */
function recordOf(environment: Environment, session: string): string {
  if (!/^ses_\w+$/.test(session)) throw new Error(`${JSON.stringify(session)} is not the id of an opencode session.`)
  return join(serversFolder(environment), `${session}.json`)
}

const writeRecord = (environment: Environment, session: string, record: Partial<Server>): void =>
  replaceFile(recordOf(environment, session), JSON.stringify(record), { fsync: false })

/** Followed by a process id, it names the file that shows a terminal to be on the session. */
const terminalMark = (session: string): string => `${session}.terminal.`

const loginOf = ({ password }: Pick<Server, 'password'>): Record<string, string> => ({
  OPENCODE_SERVER_USERNAME: launchedUser,
  OPENCODE_SERVER_PASSWORD: password,
})

/** Gives the reply's JSON, if it has any. The error of a refusal has its `status`. */
export async function request(server: Server, route: string, body?: object, ms = patientMs): Promise<unknown> {
  const [method, path = ''] = route.split(' ')
  const url = new URL(path, server.url)
  url.searchParams.set('directory', server.directory)
  const authorization = `Basic ${btoa(`${launchedUser}:${server.password}`)}`
  const headers = { authorization, 'content-type': 'application/json' }
  const response = await fetch(url, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(ms) })
  const text = await response.text()
  if (response.ok) return text ? JSON.parse(text) : undefined
  throw Object.assign(new Error(`opencode refused ${route}: ${text.slice(0, 500)}`), { status: response.status })
}

/**
 * Starts a server, and keeps it only if `prepare` names the session that it is for. Until `prepare` has ended, a shell
 * waits on a pipe, and ends the server if this process is killed.
 */
export async function startServer(
  { command: [program, ...first], environment }: Installed,
  prepare: (server: Server, keepFor: (session: string) => void) => Promise<void>,
): Promise<void> {
  const { directory, variables } = environment
  const password = randomBytes(32).toString('base64url')
  const port = await freePort()
  mkdirSync(serversFolder(environment), { recursive: true, mode: 0o700 })
  await removeOlder(serversFolder(environment), 90 * 24 * 3_600_000)
  const scratch = mkdtempSync(join(serversFolder(environment), 'starting-'))
  const log = join(scratch, 'output')
  const output = openSync(log, 'w', 0o600)
  const child = spawn(program, [...first, 'serve', '--hostname=127.0.0.1', `--port=${port}`], {
    cwd: directory,
    env: { ...variables, ...loginOf({ password }) },
    detached: true,
    stdio: ['ignore', output, output],
    windowsHide: true,
  })
  closeSync(output)
  child.unref()
  try {
    await once(child, 'spawn')
    const server = { pid: Number(child.pid), url: `http://127.0.0.1:${port}`, password, directory }
    const guard = spawn('/bin/sh', ['-c', 'read -r _; kill -TERM "-$0"', String(server.pid)], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    }).on('error', () => {})
    try {
      // Another program may have taken the port, and must not be sent the password.
      const listens = (): boolean => readFileSync(log, 'utf8').includes(`listening on ${server.url}`)
      await waitUntil(() => listens() || !isRunning(server.pid), patientMs)
      if (!listens()) throw new Error(`\`opencode serve\` did not start. ${readFileSync(log, 'utf8').slice(-500)}`)
      await prepare(server, (session) => writeRecord(environment, session, server))
    } catch (error) {
      signal(server, 'SIGTERM')
      throw error
    } finally {
      guard.kill()
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}

/** Left to choose, opencode would take its usual port from a server that the person starts later. */
async function freePort(): Promise<number> {
  const listener = createServer().listen(0, '127.0.0.1')
  await once(listener, 'listening')
  // A server on a TCP port has such an address.
  const { port } = listener.address() as AddressInfo
  await once(listener.close(), 'close')
  return port
}

function readServer(environment: Environment, session: string): Server | { pid?: never; directory?: string } {
  // A record holds a whole server, or only the folder of one that was stopped.
  return readRecord<Server>(recordOf(environment, session)) as Server | { directory?: string }
}

/** After a reboot its process id and its port may be another program's. One that is only slow to answer is there. */
async function isUp(server: Server): Promise<boolean> {
  if (!isRunning(server.pid)) return false
  return request(server, 'GET /global/health', undefined, stopMs).then(
    (reply) => Object(reply).healthy === true,
    (error) => error.name === 'TimeoutError',
  )
}

export async function findServer(environment: Environment, session: string): Promise<Server | undefined> {
  const server = readServer(environment, session)
  return server.pid && (await isUp(server)) ? server : undefined
}

/** npm's `opencode` may be a script that starts the real one, so the signal goes to the whole group. */
function signal({ pid }: Server, name: NodeJS.Signals): void {
  try {
    process.kill(process.platform === 'win32' ? pid : -pid, name)
  } catch {
    // It has gone already.
  }
}

export async function stopServer(environment: Environment, session: string): Promise<void> {
  const server = await findServer(environment, session)
  if (server) {
    // These end its commands, and let the plugin say that the run was ended on purpose.
    for (const route of [`POST /session/${session}/abort`, 'POST /global/dispose']) {
      await request(server, route, {}, stopMs).catch(() => {})
    }
    signal(server, 'SIGTERM')
    for (const end = Date.now() + stopMs; await isUp(server); await sleep(100)) {
      if (Date.now() > end) signal(server, 'SIGKILL')
    }
    writeRecord(environment, session, { directory: server.directory })
  }
}

/** For the hooks' process. Ends a launched session that has been idle for an hour with no terminal on it. */
export async function stopWhenForgotten(
  { environment, store }: Conversation,
  session: string,
  left: AbortSignal,
): Promise<void> {
  const server = readServer(environment, session)
  if (!server.pid || environment.variables.OPENCODE_SERVER_PASSWORD !== server.password) return
  const mark = terminalMark(session)
  const hasTerminal = (): boolean =>
    readdirSync(serversFolder(environment)).some(
      (name) => name.startsWith(mark) && isRunning(Number(name.slice(mark.length))),
    )
  const isAtRest = ({ phase, paused, questions }: State): boolean =>
    phase !== 'working' && phase !== 'delegating' && !paused && questions.length === 0
  let usedAt = Date.now()
  await store.until((state) => {
    if (!isAtRest(state) || hasTerminal()) usedAt = Date.now()
    return Date.now() - usedAt > idleMs
  }, left)
  signal(server, 'SIGTERM')
}

/** `beckon launcher open`. It joins the session's server, or with none opens the session as usual. Gives the exit code. */
export async function openInTerminal(environment: Environment, session: string): Promise<number> {
  const { directory = environment.directory } = readServer(environment, session)
  const server = await findServer(environment, session)
  const mark = join(serversFolder(environment), terminalMark(session) + process.pid)
  if (server) replaceFile(mark, '', { fsync: false })
  const place = server ? ['attach', server.url, `--dir=${directory}`] : [directory]
  // The password goes in a variable, since any user can read a command line.
  const env = { ...environment.variables, ...(server && loginOf(server)) }
  const [program, ...first] = findCommand(environment, 'opencode') ?? ['opencode']
  try {
    const [status] = await once(
      spawn(program, [...first, ...place, `--session=${session}`], { env, stdio: 'inherit' }),
      'exit',
    )
    return status ?? 1
  } catch (cause) {
    throw new Error('opencode could not be started. Check that it is on your PATH.', { cause })
  } finally {
    rmSync(mark, { force: true })
  }
}
