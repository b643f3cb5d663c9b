// The launcher reads a run's changes when no process of the run can. It does so only in an allowed folder.
import type { ChangesRead, MachineRequest, Since } from '@beckon/contract'
import { readChanges, sendChanges } from '../changes/index.ts'
import { isWithin } from '../files/allowed.ts'
import type { Work } from './agents.ts'
import { realFolder } from './files.ts'
import { findConversation } from './launching.ts'

export async function answerForRun(work: Work, request: Extract<MachineRequest, { kind: 'changes' }>): Promise<void> {
  await sendChanges(work.connection.client, request.id, await readIfAllowed(work, request.runId, request.since))
}

async function readIfAllowed(work: Work, runId: string, since: Since): Promise<ChangesRead> {
  const { directory } = findConversation(work, runId) ?? {}
  if (!directory) return { problem: 'no_snapshot' }
  const isAllowed = work.folders().some((folder) => isWithin(folder, realFolder(directory) ?? directory))
  return isAllowed ? readChanges({ environment: work.environment, runId }, since) : { problem: 'not_allowed' }
}
