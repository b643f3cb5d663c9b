import type { AuditAction, AuditEntry } from '@beckon/contract'
import { and, desc, like, lt, sql } from 'drizzle-orm'
import { deleteSome, statement, type Tx } from '../../db/index.ts'
import { adminsId, announce } from '../../platform/announce.ts'
import { newId } from '../../platform/ids.ts'

export type NewAuditEntry = { action: AuditAction; now: number } & Partial<Omit<AuditEntry, 'id' | 'at' | 'action'>>

const insertEntry = statement(({ orm, tables }) =>
  orm.insert(tables.auditEntries).values({
    id: sql.placeholder('id'),
    at: sql.placeholder('at'),
    action: sql.placeholder('action'),
    actor: sql.placeholder('actor'),
    user: sql.placeholder('user'),
    team: sql.placeholder('team'),
    detail: sql.placeholder('detail'),
    address: sql.placeholder('address'),
  }),
)

/** The log is read in the order of its ids, and one change makes several entries in the same millisecond. */
function orderedId(now: number): string {
  const id = newId(now)
  return id.slice(0, 12) + process.hrtime.bigint().toString(16).padStart(16, '0') + id.slice(-8)
}

/** Call it in the transaction of the change itself, so that neither is stored without the other. */
export async function recordAudit(tx: Tx, entry: NewAuditEntry): Promise<void> {
  const { now, action, actor = null, user = null, team = null, detail = null, address = null } = entry
  await tx.run(insertEntry, { id: orderedId(now), at: now, action, actor, user, team, detail, address })
  announce(tx, adminsId, { type: 'audit' })
}

export async function pageOfAudit(
  { orm, tables: { auditEntries } }: Tx,
  { about, cursor, limit }: { about?: string | undefined; cursor?: string | undefined; limit: number },
): Promise<{ items: AuditEntry[]; next: string | null }> {
  const rows = await orm
    .select()
    .from(auditEntries)
    .where(
      and(
        about ? like(auditEntries.action, `${about}.%`) : undefined,
        cursor ? lt(auditEntries.id, cursor) : undefined,
      ),
    )
    .orderBy(desc(auditEntries.id))
    .limit(limit + 1)
  const items = rows.slice(0, limit)
  return { items, next: rows.length > limit ? (items.at(-1)?.id ?? null) : null }
}

/** Deletes at most `limit` entries older than `before`, and says how many. */
export function pruneAudit(tx: Tx, { before, limit }: { before: number; limit: number }): Promise<number> {
  const { auditEntries } = tx.tables
  // Ids begin with the time, which saves every answer the upkeep of a second index.
  return deleteSome(tx, auditEntries, limit, lt(auditEntries.id, newId(before)))
}
