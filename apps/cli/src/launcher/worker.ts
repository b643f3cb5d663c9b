// `beckon launcher work`: does one thing for the launcher, in a process of its own. If it fails, it is started again.
import { text } from 'node:stream/consumers'
import type { ChangesRead, MachineRequest, Since } from '@beckon/contract'
import { readChanges, sendChanges } from '../changes/index.ts'
import { type Connection, connect, type Environment, readEnvironment } from '../connection/index.ts'
import { exitCodes } from '../exit-codes.ts'
import { isWithin } from '../files/allowed.ts'
import { openTerminal } from '../terminal.ts'
import { endAgent, endAgents, type Work } from './agents.ts'
import { allowedFolders, readSettings, realFolder } from './files.ts'
import { findConversation, launch } from './launching.ts'

/** `given` are the folders of the launcher's `--allow`. The kinds of request that follow the relay's are the launcher's own. */
export type Job = {
  given: string[]
  request: MachineRequest | { kind: 'finish' | 'end-all' | 'end-earlier'; id: string }
}

export function serveWorker(): Promise<number> {
  const environment = readEnvironment()
  return work(environment).then(
    () => exitCodes.ok,
    (error) => {
      openTerminal(environment).remark(`beckon: ${error instanceof Error ? error.message : error}`)
      return exitCodes.failed
    },
  )
}

async function work(environment: Environment): Promise<void> {
  const { given, request }: Job = JSON.parse(await text(process.stdin))
  const { umask } = readSettings(environment)
  if (umask !== undefined) process.umask(umask)
  if (request.kind === 'end-all') return endAndLog(environment)
  const connection = await connect(environment)
  const context: Work = { environment, connection, folders: () => allowedFolders(environment, given) }
  // An id becomes the name of a file.
  if (![request.id, 'runId' in request ? request.runId : 'none'].every((id) => /^[\w-]{1,64}$/.test(id))) return

  switch (request.kind) {
    case 'start':
    case 'continue':
      return launch(context, request.id, request)
    case 'finish':
      return launch(context, request.id)
    case 'end':
      return endAgent(context, request)
    case 'end-earlier':
      return endAndLog(environment, connection)
    case 'changes':
      return answerForRun(context, request)
  }
}

async function endAndLog(environment: Environment, connection?: Connection): Promise<void> {
  for await (const agent of endAgents(environment, connection))
    openTerminal(environment).remark(`beckon: ${agent.text}`)
}

/** The launcher reads a run's changes when no process of the run can. It does so only in an allowed folder. */
export async function answerForRun(work: Work, request: Extract<MachineRequest, { kind: 'changes' }>): Promise<void> {
  await sendChanges(work.connection.client, request.id, await readIfAllowed(work, request.runId, request.since))
}

async function readIfAllowed(work: Work, runId: string, since: Since): Promise<ChangesRead> {
  const { directory } = findConversation(work, runId) ?? {}
  if (!directory) return { problem: 'no_snapshot' }
  const isAllowed = work.folders().some((folder) => isWithin(folder, realFolder(directory) ?? directory))
  return isAllowed ? readChanges({ environment: work.environment, runId }, since) : { problem: 'not_allowed' }
}
