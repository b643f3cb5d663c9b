// Claude Code as a background session, which its own daemon runs.

import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify, stripVTControlCharacters } from 'node:util'
import { isRunning, waitUntil } from '@beckon/client/processes'
import { readRecord } from '@beckon/client/whole-file'
import { type ClientLauncher, type Installed, LaunchError, type Task } from '../launch.ts'
import { inWorktree } from '../worktree.ts'
import { configFolder } from './session.ts'

/** A row of `claude agents --json`. Only a background session has an `id`, and only a running one a `pid`. */
type Listed = { id?: string; sessionId: string; kind: string; pid?: number; status?: string }

/** Without this, a background session edits only in a worktree, and is told to commit and push there unasked. */
const asAtDesk = ['--settings', JSON.stringify({ worktree: { bgIsolation: 'none' } })]

const timeoutMs = 60_000

const shortId = (session: string): string => session.slice(0, 8)

export const claudeCodeLauncher: ClientLauncher = {
  // Not `--worktree`: a background session that was started with it and then stopped never finishes resuming.
  start: (given) => inWorktree(given, async (task) => fullId(task, await background(task, asAtDesk, given))),

  async resume(task, session) {
    const listed = await rowsOf(task, session, '--all')
    if (listed.some(({ kind, pid, status }) => kind === 'background' && pid && status !== 'idle')) {
      throw new LaunchError('still_open', 'This agent is still at work. Send it a note, or stop it first.')
    }
    await stop(task, listed)
    // A session that has been in the background keeps its options, and any flag would start a copy of it.
    const started = await background(task, [`--resume=${session}`, ...(listed.length > 0 ? [] : asAtDesk)])
    if (started === shortId(session)) return
    await run(task, 'stop', started)
    throw new LaunchError(
      'still_open',
      'Claude Code made a copy of this conversation, which was ended. Close the original, and send it again.',
    )
  },

  end: async (client, session) => stop(client, await rowsOf(client, session)),

  terminalCommand: (_client, session) => `claude attach ${shortId(session)}`,

  async findSession(client, outputFile) {
    // The command that a killed launch had started may not have finished.
    await waitUntil(() => startedId(outputFile))
    const id = startedId(outputFile)
    return id && fullId(client, id)
  },
}

const outputOf = (file: string): string => stripVTControlCharacters(readFileSync(file, 'utf8')).trim()

const startedId = (file: string): string | undefined => /^backgrounded · ([\da-f]{8})\b/m.exec(outputOf(file))?.[1]

/**
 * Gives the short id of the session that took the prompt, which goes on stdin so that it can be nothing but text.
 * A worktree has the trust of the `project` that it was made from.
 */
async function background(task: Task, flags: string[], project: Installed = task): Promise<string> {
  const { environment, prompt } = task
  const [program, ...first] = task.command
  refuseDisabledHooks(task)
  const file = await task.begin()
  const output = openSync(file, 'a')
  const options = { cwd: environment.directory, env: environment.variables, timeout: timeoutMs, windowsHide: true }
  const child = spawn(program, [...first, '--bg', ...flags], { ...options, stdio: ['pipe', output, output] })
  closeSync(output)
  child.stdin?.on('error', () => {}).end(prompt)
  await once(child, 'exit')

  const id = startedId(file)
  if (id) return id
  if (!/Workspace not trusted/i.test(outputOf(file))) throw new Error(`Claude Code did not start. ${outputOf(file)}`)
  const fix = 'Run `claude` in it on that machine, and accept its question about trust.'
  throw new LaunchError('untrusted_folder', `Claude Code does not trust ${project.environment.directory} yet. ${fix}`)
}

/** The last of these files that has the setting decides. */
function refuseDisabledHooks({ environment }: Installed): void {
  const project = join(environment.directory, '.claude')
  const files = [
    join(configFolder(environment), 'settings.json'),
    ...['settings.json', 'settings.local.json'].map((name) => join(project, name)),
  ]
  const file = files.findLast((one) => 'disableAllHooks' in readRecord(one))
  if (!file || !readRecord(file).disableAllHooks) return
  throw new LaunchError('no_hooks', `${file} sets disableAllHooks, so you could not see this agent. Take that out.`)
}

async function run({ command: [program, ...first], environment }: Installed, ...args: string[]): Promise<string> {
  const options = { cwd: environment.directory, env: environment.variables, timeout: timeoutMs, windowsHide: true }
  return (await promisify(execFile)(program, [...first, ...args], options)).stdout
}

const list = async (client: Installed, ...flags: string[]): Promise<Listed[]> =>
  JSON.parse(await run(client, 'agents', '--json', ...flags))

const rowsOf = async (client: Installed, session: string, ...flags: string[]): Promise<Listed[]> =>
  (await list(client, ...flags)).filter(({ sessionId }) => sessionId === session)

/** A session that cannot be named cannot be followed either, so it is stopped. */
async function fullId(client: Installed, id: string): Promise<string> {
  const session = (await list(client, '--all').catch(() => [])).find((one) => one.id === id)?.sessionId
  if (session) return session
  await run(client, 'stop', id)
  throw new Error(`Claude Code started the session ${id} but does not list it, so it was ended.`)
}

/** `claude stop` returns before the process has gone, and resuming it until then makes a copy. */
async function stop(client: Installed, listed: Listed[]): Promise<void> {
  if (listed.some(({ kind }) => kind !== 'background')) {
    throw new LaunchError(
      'still_open',
      'This conversation is open in a terminal on that machine. Go on there, or close it first.',
    )
  }
  for (const { id = '', pid } of listed) {
    await run(client, 'stop', id)
    if (pid && !(await waitUntil(() => !isRunning(pid)))) throw new Error(`Claude Code did not stop the session ${id}.`)
  }
}
