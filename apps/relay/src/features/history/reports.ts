// Agents' final reports, which stand in history among the questions. Only their run's user sees them.
import type { RunContext } from '@beckon/contract'
import { and, desc, eq, exists, inArray, type SQL, sql } from 'drizzle-orm'
import type { Row, Tables, Tx } from '../../db/index.ts'
import type { Position } from '../../platform/page.ts'

export type FinalReport = Pick<Row<'updates'>, 'id' | 'createdAt' | 'message' | 'inbox'> & { run: RunContext }

/** A literal, or the planners cannot tell that the index of final reports applies. */
const isFinal = ({ stall }: Tables['updates']): SQL => sql`${stall} = 'turn_ended'`

/** The two databases read JSON differently. A quote inside a value is escaped, so this text can only be the field. */
const inProject = ({ context }: Tables['runs'], project: string): SQL =>
  sql`replace(${context}, ${`"project":${JSON.stringify(project)}`}, '') <> ${context}`

/** Newest first. `since` spares sorting the older ones, when the caller has a full page of newer entries. */
export async function listReportKeys(
  { orm, tables: { updates, runs } }: Tx,
  userId: string,
  { project, after, since = 0, limit }: { project?: string; after?: Position; since?: number; limit: number },
): Promise<(Position & { bytes: number })[]> {
  const { id, createdAt, bytes } = updates
  const older = after && sql`(${createdAt}, ${id}) < (${after.createdAt}, ${after.id})`
  const theirRuns = orm
    .select({ id: runs.id })
    .from(runs)
    .where(and(eq(runs.userId, userId), project ? inProject(runs, project) : undefined))
  return orm
    .select({ id, createdAt, bytes })
    .from(updates)
    .where(and(inArray(updates.runId, theirRuns), isFinal(updates), sql`${createdAt} >= ${since}`, older))
    .orderBy(desc(createdAt), desc(id))
    .limit(limit)
}

/** The keys of those of the ids that are updates of the user's runs. */
export async function reportKeysAmong(
  { orm, tables: { updates, runs } }: Tx,
  userId: string,
  ids: string[],
  project: string | undefined,
): Promise<(Position & { bytes: number })[]> {
  const { id, createdAt, bytes } = updates
  // With the user in the query, a planner might read all of their runs.
  const rows = await orm
    .select({ id, createdAt, bytes, userId: runs.userId })
    .from(updates)
    .innerJoin(runs, eq(runs.id, updates.runId))
    .where(and(inArray(id, ids), project ? inProject(runs, project) : undefined))
  return rows.filter((row) => row.userId === userId)
}

/** Those of the ids that are the user's final reports. */
export async function loadReports(tx: Tx, userId: string, ids: string[]): Promise<FinalReport[]> {
  return (await loadAnyReports(tx, ids)).filter((row) => row.userId === userId)
}

/** Those of the ids that are anyone's final reports. A turn that ended with no words left none. */
export async function loadAnyReports(
  { orm, tables: { updates, runs } }: Tx,
  ids: string[],
): Promise<(FinalReport & { userId: string })[]> {
  const { id, createdAt, message, inbox } = updates
  const rows = await orm
    .select({ id, createdAt, message, inbox, stall: updates.stall, userId: runs.userId, run: runs.context })
    .from(updates)
    .innerJoin(runs, eq(runs.id, updates.runId))
    .where(inArray(id, ids))
  return rows.filter((row) => row.stall === 'turn_ended' && row.message !== '')
}

/** The projects of the user's latest `limit` runs that have a final report. */
export async function reportProjects(
  { orm, tables: { updates, runs } }: Tx,
  userId: string,
  limit: number,
): Promise<string[]> {
  const itsReports = orm
    .select({ id: updates.id })
    .from(updates)
    .where(and(eq(updates.runId, runs.id), isFinal(updates)))
  const rows = await orm
    .select({ context: runs.context })
    .from(runs)
    .where(and(eq(runs.userId, userId), exists(itsReports)))
    .orderBy(desc(runs.activeAt))
    .limit(limit)
  return rows.flatMap(({ context }) => context.project || [])
}

export async function deleteReport({ orm, tables: { updates } }: Tx, id: string): Promise<void> {
  await orm.delete(updates).where(eq(updates.id, id))
}
