import type { AuditEntry } from '@beckon/contract'
import { stringify } from 'csv-stringify/sync'
import type { Context } from 'hono'
import { type Database, takeRestoredAt } from '../db/index.ts'
import { download } from '../platform/download.ts'
import type { AppDeps, Platform } from '../platform/platform.ts'
import { clientAddress } from '../platform/request-origin.ts'
import { pageOfAudit, recordAudit } from './audit-store.ts'

export { type AccountEvent, findAccountEvent, pruneAudit, recordAudit, type ToldAction } from './audit-store.ts'

/** Who acts, and from where. Both are null for an admin command. */
type Actor = Pick<AuditEntry, 'actor' | 'address'>

export const commandLine: Actor = { actor: null, address: null }

/** Who makes a change, and when. */
export type Act = Actor & { now: number }

export function actOf(
  context: Context,
  { config, clock }: Pick<AppDeps, 'config' | 'clock'>,
  caller?: { name: string },
): Act {
  return { actor: caller?.name ?? null, address: clientAddress(context, config), now: clock.now() }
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
