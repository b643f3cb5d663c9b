// Codex's threads run in the daemon that its terminals share. It unloads an idle one that no terminal shows, which
// ends the run until someone continues it.
import { execFile } from 'node:child_process'
import { basename, dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { type Environment, findRepository } from '../../connection/index.ts'
import { listOf } from '../../hook/event.ts'
import { type ClientLauncher, type Installed, LaunchError, type Task } from '../launch.ts'
import { inWorktree } from '../worktree.ts'
import { asInput, type Call, type Fields, withDaemon, withThread } from './daemon.ts'
import { ourHooks } from './trust.ts'

/** A thread is not ready until its MCP servers are. */
const patientMs = 120_000

export const codexLauncher: ClientLauncher = {
  start: (given) =>
    inWorktree(given, (task) =>
      whenFit(task, async (call) => {
        // With no sandbox or policy named here, it gets those of the person's own settings.
        const { thread } = await call('thread/start', { cwd: task.environment.directory })
        const threadId = String(Object(thread).id)
        await startTurn(call, task, threadId)
        return threadId
      }),
    ),

  resume: (task, threadId) =>
    whenFit(task, async (call, config) => {
      const wasLoaded = await withThread(task.environment, threadId)
      const loaded = await load(call, { threadId, cwd: task.environment.directory, excludeTurns: true }).catch(explain)
      await startTurn(call, task, threadId, wasLoaded ? {} : withoutBypass(loaded, config))
    }),

  async end({ environment }, threadId) {
    if (!(await withThread(environment, threadId))) {
      // An earlier attempt may have been killed between the last two calls below.
      await withDaemon(environment, ({ call }) => call('thread/unarchive', { threadId })).catch(() => {})
      return
    }
    await withDaemon(environment, async ({ call }) => {
      // Its hooks then know that the turn was ended on purpose. An idle thread refuses this.
      await call('thread/turns/list', { threadId, limit: 1 })
        .then(({ data }) => call('turn/interrupt', { threadId, turnId: Object(listOf(data)[0]).id }))
        .catch(() => {})
      // Only archiving unloads a thread at once. It is brought back, so that it can be continued.
      await call('thread/archive', { threadId }, patientMs)
      await call('thread/unarchive', { threadId }, patientMs)
    })
  },

  terminalCommand: (_client, session) => `codex resume ${session}`,
}

/** A Codex that is quitting still holds its thread for a moment, and an End that was cut short leaves it archived. */
async function load(call: Call, thread: Fields, retries = 5): Promise<Fields> {
  return call('thread/resume', thread).catch(async (error) => {
    if (retries === 0 || !(isHeld(error) || isArchived(error))) throw error
    await (isArchived(error) ? call('thread/unarchive', { threadId: thread.threadId }) : sleep(1000))
    return load(call, thread, retries - 1)
  })
}

const isArchived = ({ message }: Error): boolean => /is archived/.test(message)

const isHeld = ({ message }: Error): boolean => /already has an active writer|is closing/.test(message)

/** A closed thread keeps the flags that it was last run with. Those that lifted its sandbox or its prompts are dropped. */
function withoutBypass({ sandbox, approvalPolicy }: Fields, config: Fields): Fields {
  const isBypassed = Object(sandbox).type === 'dangerFullAccess' && config.sandbox_mode !== 'danger-full-access'
  return {
    ...(isBypassed && { sandboxPolicy: { type: config.sandbox_mode === 'read-only' ? 'readOnly' : 'workspaceWrite' } }),
    ...(approvalPolicy === 'never' && { approvalPolicy: config.approval_policy ?? 'on-request' }),
  }
}

async function startTurn(call: Call, { begin, prompt }: Task, threadId: string, more: Fields = {}): Promise<void> {
  await begin(threadId)
  await call('turn/start', { threadId, ...more, ...asInput(prompt) })
}

/** Starts the daemon if it is not running, and does the work only where Codex would work at the desk, and be seen. */
async function whenFit<Result>(
  { command: [program, ...first], environment }: Installed,
  work: (call: Call, config: Fields) => Promise<Result>,
): Promise<Result> {
  const options = { cwd: environment.home, env: environment.variables, timeout: patientMs }
  await promisify(execFile)(program, [...first, 'app-server', 'daemon', 'start'], options).catch((error) => {
    const said = String(error.stderr || error.message).trim()
    throw new LaunchError('client_failed', `Codex could not start its daemon. It may need an update. (${said})`)
  })
  return withDaemon(environment, async (daemon) => {
    const call: Call = (method, params) => daemon.call(method, params, patientMs)
    const config: Fields = Object((await call('config/read', { cwd: environment.directory })).config)
    await requireKnownFolder(config, environment)
    await requireHooks(call, environment)
    return work(call, config)
  })
}

/** At the desk, Codex asks about a new folder. Its daemon does not, and may save the folder as trusted. */
async function requireKnownFolder({ projects }: Fields, { directory }: Environment): Promise<void> {
  const repository = await findRepository(directory)
  // A worktree has the trust of its main checkout.
  const isPlain = repository && basename(repository.sharedDirectory) === '.git'
  const root = isPlain ? dirname(repository.sharedDirectory) : (repository?.root ?? directory)
  if ([directory, root].some((folder) => Object(projects)[folder]?.trust_level)) return
  throw new LaunchError(
    'untrusted_folder',
    `Codex has not been told whether to trust ${root}. Run \`codex\` there once and answer it, then send this again.`,
  )
}

async function requireHooks(call: Call, { directory }: Environment): Promise<void> {
  const { all, skipped } = ourHooks(listOf((await call('hooks/list', { cwds: [directory] })).data))
  if (all.length === 0) {
    const message = `Codex has no Beckon hooks in ${directory}, so you could not see it. Run \`beckon setup codex --hooks\`.`
    throw new LaunchError('no_hooks', message)
  }
  if (skipped.length === 0) return
  throw new LaunchError(
    'untrusted_hooks',
    "Codex would skip Beckon's hooks, so you could not see or stop it. Type /hooks in Codex and trust them, then send this again.",
  )
}

function explain(error: Error): Fields {
  if (isHeld(error)) {
    const message = 'This session is still open in another Codex. Go on there, or close that and send this again.'
    throw new LaunchError('still_open', message)
  }
  if (/no rollout found|not found|archived/.test(error.message)) {
    throw new LaunchError(
      'unknown_conversation',
      `Codex cannot open this session. Start a new task. (${error.message})`,
    )
  }
  throw error
}
