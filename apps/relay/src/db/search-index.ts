// The index of history: FTS5 on SQLite, and GIN on PostgreSQL. Its tables and triggers are in a hand-written migration,
// so they stand outside the schema that drizzle-kit reads. All that they hold can be made again from the other tables.
import { type SQL, sql } from 'drizzle-orm'
import type { Database } from './database.ts'
import { type Kit, postgresKit, sqliteKit } from './schema/kit.ts'

function searchTables({ table, text, integer }: Kit) {
  return {
    /**
     * Triggers add a row whenever a closed question or a final report is stored or changed. An id may stand here twice,
     * so that a change is not lost while its entry is being made.
     */
    queue: table('search_queue', { number: integer().notNull(), id: text().notNull() }),
    /** `terms` are `size` words of `a-z0-9`. A trigger clears `id` when its question or report is deleted. */
    entries: table('search_entries', { id: text(), size: integer().notNull(), terms: text().notNull() }),
  }
}

export type SearchIndex = ReturnType<typeof searchTables> & {
  /** A table of the `id` of each entry that meets a query of terms, `&`, `|` and brackets. */
  matching(query: string): SQL
}

export function searchIndexOf({ dialect }: Database): SearchIndex {
  if (dialect === 'postgres') {
    return {
      ...searchTables(postgresKit),
      matching: (query) => sql`(select id from search_entries where terms @@ cast(${query} as tsquery)) as matching`,
    }
  }
  return {
    ...searchTables(sqliteKit),
    matching: (query) => sql`(select id from search_index cross join search_entries on number = search_index.rowid
      where search_index match ${query.replaceAll('&', ' AND ').replaceAll('|', ' OR ')}) as matching`,
  }
}
