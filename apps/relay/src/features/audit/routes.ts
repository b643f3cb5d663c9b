import type { AuditEntry } from '@beckon/contract'
import { stringify } from 'csv-stringify/sync'
import type { Database } from '../../db/index.ts'
import { download } from '../../platform/download.ts'
import type { Platform } from '../../platform/platform.ts'
import { pageOfAudit } from './store.ts'

export function mountAudit({ router, db }: Platform): void {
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
