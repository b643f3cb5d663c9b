import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, existsSync, openSync, rmSync, statSync, truncateSync } from 'node:fs'
import { get } from 'node:http'
import { json } from 'node:stream/consumers'
import { waitUntil } from '@beckon/client/processes'
import { deskMark, ensureDataDirectory, hasDeskMark } from '../../db/data-directory.ts'
import { type FileLock, tryLock } from '../../db/file-lock.ts'
import { explainDriverFailure } from '../../db/open.ts'
import { OperatorError } from '../../platform/errors.ts'
import { makePrivateDirectory } from '../../platform/files.ts'
import { builtFiles } from '../context.ts'
import { type Desk, type DeskRecord, openDesk, readOrEmpty, readRecord, writeWhole, writingTo } from './desk.ts'
import { serviceManagerOf } from './service-managers.ts'
import { loadKept, refuseMoved, usualFile } from './settings.ts'
import { stopServing } from './tailscale.ts'

/** How long a service manager may take to start the process, before it is started without the manager. */
const managerMs = 8_000
/** Long enough for a migration. */
const startMs = 120_000
const stopMs = 10_000
const longestLog = 5 * 2 ** 20

function lock(file: string, waitMs: number): FileLock | undefined {
  try {
    return tryLock(file, { waitMs })
  } catch (error) {
    throw explainDriverFailure(error)
  }
}

/** Held while the relay is started, stopped or replaced, so that only one command or shim does so at a time. */
export function lockDesk({ paths }: Desk, waitMs = 15_000): FileLock {
  writingTo(paths.folder, () => {
    makePrivateDirectory(paths.folder)
    closeSync(openSync(paths.log, 'a', 0o600))
  })
  const held = lock(paths.changing, waitMs)
  if (!held) throw new OperatorError('Another `beckon-relay up` or `down` is under way. Let it finish, and try again.')
  return held
}

/** The process id counts only while the relay's lock is held, so one from before a reboot is ignored. */
export function runningPid({ paths }: Desk): number | undefined {
  if (!existsSync(paths.serving)) return undefined
  const free = lock(paths.serving, 100)
  free?.release()
  return free ? undefined : Number(readOrEmpty(paths.pid).toString()) || undefined
}

/** The background process itself. */
export async function serveInBackground(): Promise<void> {
  const desk = openDesk()
  const record = readRecord(desk)
  if (!record) throw new OperatorError('No relay is set up here. Run `beckon-relay up`.')
  const sole = lock(desk.paths.serving, 1_000)
  // Not a failure, or a service manager would try again and again.
  if (!sole) return
  writeWhole(desk.paths.pid, String(process.pid))
  if ((statSync(desk.paths.log, { throwIfNoEntry: false })?.size ?? 0) > longestLog) truncateSync(desk.paths.log)
  const { runRelay } = await import('../../server/run.ts')
  const loaded = await loadKept(desk, record.config)
  if (!hasDeskMark(loaded.config)) {
    const { file, text } = deskMark(loaded.config)
    ensureDataDirectory(loaded.config.dataDir)
    writeWhole(file, text)
  }
  await runRelay(loaded, builtFiles())
  sole.release()
  process.exit(0)
}

export async function wake(): Promise<void> {
  const desk = openDesk()
  const held = lockDesk(desk, 0)
  const record = readRecord(desk)
  if (record) {
    // If the port has changed, waiting at the old one would hold the lock that `up` needs to put it right.
    refuseMoved((await loadKept(desk, record.config)).config, record)
    // A client hides the variables by which a service manager is found.
    await startRelay({ ...desk, variables: { ...record.session, ...desk.variables } }, record)
  }
  held.release()
}

/** Resolves once the relay answers. The caller holds the desk's lock. */
export async function startRelay(desk: Desk, record: DeskRecord): Promise<void> {
  const { paths } = desk
  const logStart = readOrEmpty(paths.log).length
  let exited = false
  if (runningPid(desk) === undefined) {
    rmSync(paths.pid, { force: true })
    const manager = serviceManagerOf(desk)
    const managed = manager && existsSync(manager.file) && manager.start()
    if (!(managed && (await waitUntil(() => existsSync(paths.pid), managerMs)))) {
      spawnDetached(desk, record).on('exit', (status) => {
        exited = status !== 0
      })
    }
  }
  const failed = (): boolean => exited || (existsSync(paths.pid) && runningPid(desk) === undefined)
  let serving = false
  await waitUntil(async () => {
    serving = runningPid(desk) !== undefined && (await answers(record.url))
    return serving || failed()
  }, startMs)
  if (serving) return
  throw new OperatorError(`The relay did not start. ${lastFailure(desk, logStart) ?? `See ${paths.log}.`}`)
}

function spawnDetached({ node, paths, variables }: Desk, { script }: DeskRecord): ReturnType<typeof spawn> {
  const log = openSync(paths.log, 'a', 0o600)
  const options = { cwd: paths.folder, env: variables, detached: true, windowsHide: true }
  const child = spawn(node, [script, 'background'], { ...options, stdio: ['ignore', log, log] })
  closeSync(log)
  child.unref()
  return child
}

/** Says whether one was running. No service manager restarts a relay that was asked to stop. */
export async function stopRelay(desk: Desk): Promise<boolean> {
  const pid = runningPid(desk)
  if (pid === undefined) return false
  process.kill(pid, 'SIGTERM')
  if (await waitUntil(() => runningPid(desk) === undefined, stopMs)) return true
  throw new OperatorError(`The relay did not stop. End process ${pid}, and try again.`)
}

/** Why the relay last gave up, unless it has started since. */
export function lastFailure({ paths }: Desk, from = 0): string | undefined {
  const lines = readOrEmpty(paths.log).subarray(from).toString().split('\n')
  return lines.findLast((line) => /^(beckon-relay: |Beckon is listening)/.test(line))?.match(/^beckon-relay: (.*)/)?.[1]
}

export async function answers(url: string): Promise<boolean> {
  try {
    // Not `fetch`, which may go to a proxy, and in Node 20 never settles if its first connection is dropped.
    const [response] = await once(
      get(`${url}/healthz`, { agent: false, signal: AbortSignal.timeout(3_000) }),
      'response',
    )
    const { status, error } = Object(await json(response))
    // A relay with a full disk still serves, and starting it again would not help.
    return status === 'ok' || error?.code === 'storage_full'
  } catch {
    return false
  }
}

export async function down(): Promise<void> {
  const desk = openDesk()
  const manager = serviceManagerOf(desk)
  const service = manager && existsSync(manager.file) ? manager : undefined
  if (!service && ![desk.paths.record, desk.paths.served].some(existsSync) && runningPid(desk) === undefined) {
    return console.log('No relay is kept running here, so nothing was changed.')
  }
  const held = lockDesk(desk)
  const file = readRecord(desk)?.config
  // First, or a waiting shim would start it again.
  rmSync(desk.paths.record, { force: true })
  await stopRelay(desk)
  service?.disable()
  if (service) rmSync(service.file)
  console.log("The relay is stopped, and will not start by itself. Its data and your clients' entries stay.")
  const route = stopServing(desk)
  held.release()
  if (route) console.log('Tailscale no longer serves it.')
  const phone = route ? ` --phone${route.isPublic ? ' --public' : ''}` : ''
  const named = file && file !== usualFile(desk) ? ` --config "${file}"` : ''
  console.log(
    `\`beckon-relay up${phone}${named}\` brings it back, and \`beckon setup --remove\` takes the entries out.`,
  )
}
