import { setTimeout as sleep } from 'node:timers/promises'
import pg from 'pg'
import { startPostgres } from '../../tests/support/postgres.ts'

export type Totals = Record<'statements' | 'commits' | 'rows' | 'bytes' | 'wal', number>

/** A PostgreSQL that tells what it has done and holds. */
export async function startCountingPostgres() {
  const postgres = await startPostgres({ settings: { shared_preload_libraries: 'pg_stat_statements' } })
  const admin = new pg.Client(postgres.url)
  await admin.connect()
  await admin.query('create extension pg_stat_statements')
  const rowsOf = async (query: string) => (await admin.query(`/* bench */ ${query}`)).rows
  const number = async (query: string) => Number(Object.values((await rowsOf(query))[0])[0])

  async function totals(): Promise<Totals> {
    const counted = "from pg_stat_statements where query not like '%bench%'"
    const tables = await rowsOf("select tablename from pg_tables where schemaname = 'public'")
    return {
      statements: await number(`select sum(calls) ${counted}`),
      commits: await number(`select coalesce(sum(calls), 0) ${counted} and query = 'commit'`),
      rows: await number(`select ${tables.map(({ tablename }) => `(select count(*) from "${tablename}")`).join('+')}`),
      bytes: await number('select sum(pg_total_relation_size(relid)) from pg_stat_user_tables'),
      wal: await number("select pg_current_wal_lsn() - '0/0'"),
    }
  }

  return {
    url: postgres.url,
    /** What `work` adds to each total, divided by `count`. */
    async costOf(count: number, work: () => Promise<unknown>): Promise<Totals> {
      const before = await totals()
      await work()
      const after = await totals()
      return Object.fromEntries(Object.keys(after).map((key) => [key, (after[key] - before[key]) / count]))
    },
    /** A burst of questions leaves the search index with work, which would count towards whatever is measured next. */
    async untilIndexed(): Promise<void> {
      while ((await number('select count(*) from search_queue')) > 0) await sleep(100)
    },
    busyConnections: () =>
      number("select count(*) from pg_stat_activity where application_name = 'beckon-relay' and state <> 'idle'"),
    remove: () => admin.end().then(() => postgres.remove()),
  }
}
