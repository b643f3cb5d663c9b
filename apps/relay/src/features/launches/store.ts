import type { Launch } from '@beckon/contract'
import { eq, lt, ne } from 'drizzle-orm'
import { deleteSome, type OldRows, type Row, type Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'

export type LaunchRow = Row<'launches'>

export type Failure = { state: 'failed' } & Pick<LaunchRow, 'cause' | 'error'>

/** Those that the relay finds by itself. The machine words its own. */
export const failures = {
  remoteModeOff: {
    state: 'failed',
    cause: 'remote_mode_off',
    error: 'Remote mode is off, so the hooks would not report this agent. Turn it on, and send it again.',
  },
  cancelled: { state: 'failed', cause: 'cancelled', error: 'It was cancelled before it started.' },
  expired: {
    state: 'failed',
    cause: 'expired',
    error:
      'Its machine did not do this within ten minutes, and will not do it later. Send it again once that is online.',
  },
} as const satisfies Record<string, Failure>

export function viewLaunch(row: LaunchRow): Launch {
  const { id, state, runId, error, cause, machineId, folder, client, worktree, prompt, createdAt } = row
  return { id, state, runId, error, cause, machineId, folder, client, worktree, prompt, createdAt }
}

export function announceLaunch(tx: Tx, { id, kind, userId, runId }: LaunchRow): void {
  if (kind !== 'end') announce(tx, userId, { type: 'launch', id })
  if (runId) announce(tx, userId, { type: 'run', id: runId })
}

export async function findLaunch({ orm, tables: { launches } }: Tx, id: string): Promise<LaunchRow | undefined> {
  return (await orm.select().from(launches).where(eq(launches.id, id)))[0]
}

export function pruneLaunches(tx: Tx, { before, limit }: OldRows): Promise<number> {
  const { launches } = tx.tables
  return deleteSome(tx, launches, limit, lt(launches.createdAt, before), ne(launches.state, 'requested'))
}
