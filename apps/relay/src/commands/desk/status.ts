import { existsSync } from 'node:fs'
import { loadConfig, type RelayConfig } from '../../config/index.ts'
import { OperatorError } from '../../platform/errors.ts'
import { listen } from '../../server/http-server.ts'
import { formatTable } from '../output.ts'
import { answers, lastFailure, runningPid } from './background.ts'
import { type Desk, type DeskRecord, openDesk, readRecord } from './desk.ts'
import { tailscaleProblem } from './phone.ts'
import { autostartProblem, enabledManager } from './service-managers.ts'
import { loadKept, localUrl, refuseMoved } from './settings.ts'

type Status = {
  running: boolean
  /** Null for a relay that `up` did not start. */
  pid: number | null
  url: string
  publicUrl: string | null
  autostart: string | null
  config: string | null
  log: string | null
  problems: string[]
}

export async function printStatus(flags: Record<string, unknown>): Promise<void> {
  const desk = openDesk()
  const record = readRecord(desk)
  const status = record ? await statusOfKept(desk, record) : await statusOfOther(desk, flags)
  process.exitCode = status.running ? 0 : 1
  if (flags.json) return console.log(JSON.stringify(status))

  const { running, pid, url, publicUrl, autostart, config, log, problems } = status
  console.log(`The relay is ${running ? '' : 'not '}running at ${url}${pid ? `, as process ${pid}` : ''}.`)
  const starts = autostart ? `at login, by ${autostart}` : record && "at an agent's question"
  const facts = Object.entries({ 'Public URL': publicUrl, Starts: starts, Settings: config, Log: log })
  const rows = facts.flatMap(([name, value]) => (value ? [[`  ${name}`, value]] : []))
  console.log([formatTable(rows), ...problems].filter(Boolean).join('\n'))
}

async function statusOfOther(desk: Desk, flags: Record<string, unknown>): Promise<Status> {
  const { config, file } = await loadConfig(flags, desk)
  const url = localUrl(config)
  const running = await answers(url)
  const problems = running ? [] : ['`beckon-relay up` starts it, and keeps it running.']
  const unkept = { pid: null, autostart: null, log: null }
  return { running, url, publicUrl: config.publicUrl, config: file.exists ? file.path : null, ...unkept, problems }
}

async function statusOfKept(desk: Desk, record: DeskRecord): Promise<Status> {
  const { url, node, script } = record
  const again = 'Run `beckon-relay up` again.'
  const problems: string[] = []
  async function noting<Result>(check: () => Result | Promise<Result>): Promise<Result | undefined> {
    try {
      return await check()
    } catch (error) {
      if (!(error instanceof OperatorError)) throw error
      problems.push(error.message)
      return undefined
    }
  }

  const needed = { Node: node, "The relay's copy": script, 'The copy of `beckon`': desk.paths.agentScript }
  for (const [what, path] of Object.entries(needed)) {
    if (!existsSync(path)) problems.push(`${what} is no longer at ${path}. ${again}`)
  }
  const loaded = await noting(() => loadKept(desk, record.config))
  const config: RelayConfig | undefined = loaded?.config
  if (config) await noting(() => refuseMoved(config, record))
  const pid = (await noting(() => runningPid(desk))) ?? null
  const running = pid !== null && (await answers(url))
  if (pid === null && config) await noting(async () => (await listen(config)).close(0))
  if (!running && problems.length === 0) {
    const idle = "An agent's next question starts it, and so does `beckon-relay up`."
    problems.push(pid ? `It does not answer. ${again}` : (lastFailure(desk) ?? idle))
  }
  for (const problem of [config && tailscaleProblem(desk, config), autostartProblem(desk)]) {
    if (problem) problems.push(problem)
  }

  const autostart = enabledManager(desk)?.name ?? null
  const publicUrl = config?.publicUrl ?? null
  return { running, pid, url, publicUrl, autostart, config: record.config, log: desk.paths.log, problems }
}
