import type { AuditAction, AuditEntry } from '@beckon/contract'
import { stringify } from 'csv-stringify/sync'
import { and, desc, eq, isNull, like, lt, ne, or, sql } from 'drizzle-orm'
import type { Context } from 'hono'
import { type Database, deleteSome, statement, type Tx, takeRestoredAt } from '../db/index.ts'
import { adminsId, announce, topics } from '../platform/announce.ts'
import { download } from '../platform/download.ts'
import { newId } from '../platform/ids.ts'
import type { AppDeps, Platform } from '../platform/platform.ts'
import { clientAddress } from '../platform/request-origin.ts'

/** Who acts, and from where. Both are null for an admin command. */
type Actor = Pick<AuditEntry, 'actor' | 'address'>

export const commandLine: Actor = { actor: null, address: null }

/** Who makes a change, and when. */
export type Act = Actor & { actorId?: string; now: number }

export function actOf(
  context: Context,
  { config, clock }: Pick<AppDeps, 'config' | 'clock'>,
  caller?: { userId: string; name: string },
): Act {
  return {
    actor: caller?.name ?? null,
    actorId: caller?.userId,
    address: clientAddress(context, config),
    now: clock.now(),
  }
}

export async function mountAudit({ router, db }: Platform): Promise<void> {
  await db.write(async (tx) => {
    const now = await takeRestoredAt(tx)
    if (now) await recordAudit(tx, { action: 'relay.restored', now })
  })

  router.handle('GET /audit', ({ query }) => db.read((tx) => pageOfAudit(tx, query)))

  router.handle('GET /audit/export', ({ query: { about, format }, context }) =>
    download(context, {
      name: `beckon-audit.${format}`,
      ...formats[format](allEntries(db, about)),
      checkAccess: () => router.authenticate(context, ['admin']),
    }),
  )
}

async function* allEntries(db: Database, about: string | undefined): AsyncGenerator<AuditEntry[]> {
  let cursor: string | undefined
  do {
    const { items, next } = await db.read((tx) => pageOfAudit(tx, { about, cursor, limit: 500 }))
    yield items
    cursor = next ?? undefined
  } while (cursor)
}

const formats = {
  csv: (pages: AsyncIterable<AuditEntry[]>) => ({ type: 'text/csv; charset=utf-8', chunks: asCsv(pages) }),
  jsonl: (pages: AsyncIterable<AuditEntry[]>) => ({ type: 'application/jsonl', chunks: asJsonLines(pages) }),
}

async function* asCsv(pages: AsyncIterable<AuditEntry[]>): AsyncGenerator<string> {
  const columns = ['at', 'action', 'actor', 'user', 'team', 'detail', 'address']
  // Without the byte order mark, Excel garbles names that are not ASCII.
  yield stringify([columns], { bom: true, record_delimiter: 'windows' })
  for await (const entries of pages) {
    const rows = entries.map((entry) => ({ ...entry, at: new Date(entry.at).toISOString() }))
    yield stringify(rows, { columns, escape_formulas: true, quoted_match: /[\r\n]/, record_delimiter: 'windows' })
  }
}

async function* asJsonLines(pages: AsyncIterable<AuditEntry[]>): AsyncGenerator<string> {
  for await (const entries of pages) yield entries.map((entry) => `${JSON.stringify(entry)}\n`).join('')
}

/** The actions of which a user is also told, on their channels. `notify/strings.ts` has the words for each. */
const toldActions = [
  'oidc.refused',
  'oidc.lapsed',
  'session.created',
  'session.offered',
  'password.reset',
  'user.created',
  'token.remote_off',
  'token.logged_out',
  'token.resumed',
  'launch.allowed',
  'launch.failed',
  'relay.restored',
  'relay.changed',
] as const satisfies AuditAction[]

export type ToldAction = (typeof toldActions)[number]
export type AccountEvent = AuditEntry & { action: ToldAction }

const isTold = (action: AuditAction): action is ToldAction => toldActions.some((told) => told === action)

type NewAuditEntry = Partial<Omit<AuditEntry, 'id' | 'at' | 'action'>> & {
  action: AuditAction
  now: number
  /** The name of the user who is told, if that is not `user`. Everyone is told of a `relay` action. */
  tell?: string
  /** The sign-in of the browser that acted, which needs no telling. */
  fromSessionId?: string
}

/** A relay that was down tells of an event when it next starts, however late that is. */
const untriedLifeMs = 365 * 24 * 3_600_000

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

/**
 * Call it in the transaction of the change itself, so that neither is stored without the other. If the change signs
 * browsers out, call it before that, and they are still told.
 */
export async function recordAudit(tx: Tx, entry: NewAuditEntry): Promise<void> {
  const { now, action, actor = null, user = null, team = null, detail = null, address = null } = entry
  const id = newId(now)
  await tx.run(insertEntry, { id, at: now, action, actor, user, team, detail, address })
  announce(tx, adminsId, { type: 'audit' })
  if (isTold(action)) await queueDeliveries(tx, id, entry)
}

/**
 * Writes to the outbox directly, since an admin command has no running relay in which `notify` could observe the entry.
 */
async function queueDeliveries(tx: Tx, auditId: string, entry: NewAuditEntry): Promise<void> {
  const { now, action, user, tell = user, fromSessionId } = entry
  if (!tell && !action.startsWith('relay.')) return
  const { channels, deliveries, names } = tx.tables
  const whose = tell ? eq(names.name, tell) : eq(names.kind, 'user')
  const elsewhere = fromSessionId ? or(isNull(channels.sessionId), ne(channels.sessionId, fromSessionId)) : undefined
  const targets = await tx.orm
    .select({ channelId: channels.id })
    .from(channels)
    .innerJoin(names, eq(names.id, channels.ownerId))
    .where(and(whose, eq(channels.dropped, false), elsewhere))
  if (targets.length === 0) return
  const queued = { purpose: 'account', state: 'queued', auditId, attempts: 0, dueAt: now, createdAt: now } as const
  const deadline = now + untriedLifeMs
  await tx.orm.insert(deliveries).values(targets.map((target) => ({ id: newId(now), ...target, ...queued, deadline })))
  tx.wake(topics.outbox)
}

export async function findAccountEvent(
  { orm, tables: { auditEntries } }: Tx,
  id: string,
): Promise<AccountEvent | undefined> {
  const [entry] = await orm.select().from(auditEntries).where(eq(auditEntries.id, id))
  return entry && isTold(entry.action) ? { ...entry, action: entry.action } : undefined
}

async function pageOfAudit(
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
