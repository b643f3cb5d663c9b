import { randomUUID } from 'node:crypto'
import type { AuditAction } from '@beckon/contract'
import type Sqlite from 'better-sqlite3'
import { errorCode } from '../database.ts'

/**
 * A backup, open as `main`, beside a database of the same relay that is attached as `replaced`. They may be of different
 * releases, so only the columns that both have are copied.
 */
export type Comparison = {
  /** Whether `replaced` continues the backup. If not, it is older, or the two diverged at an earlier restore. */
  later: boolean
  /** `replaced` has known every row that was made up to this time. So if it lacks one, that was removed. */
  knownUntil: number
  run(statement: string): void
  list(query: string): string[]
  has(database: 'main' | 'replaced', table: string, column?: string): boolean
  share(table: string, column?: string): boolean
  /** Gives the rows `b` of the backup the values of their twins `r`, where the condition holds. */
  update(table: string, key: string, where: string, only?: string[]): void
  /** Adds the rows `r` that meet the condition, unless the backup has them. */
  insert(table: string, where: string, except?: string[]): void
  /** The condition that `replaced` has a later audit entry than the backup for this user and these actions. */
  newerFor(userId: string, ...actions: AuditAction[]): string
}

/** A credential's last use is stored once a minute. */
const activityLagMs = 120_000

/** Each restore leaves a key with this prefix for good. It holds the last activity in the backup. */
const restoredFromKey = 'restored-from-'

/** The audit log has no entry for a new channel or one-time link. */
const lastActivityIn = (database: string): string => `select coalesce(max(at), 0) from (
  select max(at) as at from ${database}.audit_entries where action <> 'relay.restored'
  union all select max(last_used_at) from ${database}.sessions
  union all select max(coalesce(last_used_at, created_at)) from ${database}.tokens
  union all select max(created_at) from ${database}.channels
  union all select max(created_at) from ${database}.codes)`

/**
 * Notes how far the backup reaches, for a later restore of a newer one. Call it before the backup is changed, and its
 * result after the last comparison.
 */
export function prepareRestoreMark(client: Sqlite.Database): () => void {
  const until = String(client.prepare(lastActivityIn('main')).pluck().get())
  return () =>
    void client.prepare('insert into keys (name, value) values (?, ?)').run(restoredFromKey + randomUUID(), until)
}

/** Gives undefined where the data is too damaged to read. Any other failure is the restore's own. */
export function unlessDamaged<Result>(read: () => Result): Result | undefined {
  try {
    return read()
  } catch (error) {
    if (/^SQLITE_(CORRUPT|NOTADB|CANTOPEN|IOERR_(SHORT_)?READ)/.test(errorCode(error))) return undefined
    throw error
  }
}

export function compare(client: Sqlite.Database): Comparison | 'unreadable' | 'unrelated' {
  const run = (statement: string): void => void client.exec(statement)
  const list = (query: string): string[] => client.prepare<[], string>(query).pluck().all()
  const number = (query: string): number => client.prepare<[], number | null>(query).pluck().get() ?? 0
  const columns = (database: string, table: string): string[] =>
    list(`select name from pragma_table_info('${table}', '${database}')`)
  const has: Comparison['has'] = (database, table, column) =>
    columns(database, table).some((name) => name === (column ?? name))
  const shared = (table: string): string[] => {
    const theirs = columns('replaced', table)
    return columns('main', table).filter((column) => theirs.includes(column))
  }

  if (!has('replaced', 'users')) return 'unreadable'
  const inBoth = [
    "select count(*) from main.names join replaced.names using (id) where id <> 'deleted-users'",
    'select count(*) from main.keys join replaced.keys using (name, value)',
  ].map((query) => unlessDamaged(() => number(query)))
  if (!inBoth.some(Boolean)) return inBoth.includes(undefined) ? 'unreadable' : 'unrelated'

  // A restore that only one of the two has been through took it back to this time.
  const restoredTo =
    unlessDamaged(() =>
      number(`select min(cast(value as integer)) from (
        select value from (select name, value from main.keys union all select name, value from replaced.keys)
        where name glob '${restoredFromKey}*' group by name having count(*) = 1)`),
    ) || Number.POSITIVE_INFINITY

  /** The time at which the two diverged, or undefined if `replaced` has all that the backup has. */
  function findDivergence(): number | undefined {
    // Retention may have taken the oldest entries.
    const firstUnknown = number(`select min(at) from main.audit_entries
      where at >= (select min(at) from replaced.audit_entries) and id not in (select id from replaced.audit_entries)`)
    if (firstUnknown > 0) {
      if (restoredTo < firstUnknown) return restoredTo
      return number('select max(at) from main.audit_entries where id in (select id from replaced.audit_entries)')
    }
    const backupEnd = number(lastActivityIn('main'))
    if (backupEnd > restoredTo) return restoredTo
    const end = number(lastActivityIn('replaced'))
    return backupEnd > end + activityLagMs ? end : undefined
  }
  // A damaged database is nearly always the one that the backup was made of.
  const divergedAt = unlessDamaged(findDivergence)
  const later = divergedAt === undefined

  return {
    later,
    knownUntil: divergedAt ?? Number.MAX_SAFE_INTEGER,
    run,
    list,
    has,
    share: (table, column) => has('main', table, column) && has('replaced', table, column),
    update(table, key, where, only) {
      const names = shared(table).filter((name) => name !== key && (only?.includes(name) ?? true))
      if (names.length === 0) return
      const values = names.map((name) => `"${name}" = r."${name}"`)
      run(
        `update main.${table} as b set ${values} from replaced.${table} as r where r.${key} = b.${key} and (${where})`,
      )
    },
    insert(table, where, except = []) {
      const names = shared(table).flatMap((name) => (except.includes(name) ? [] : `"${name}"`))
      if (names.length === 0) return
      run(`insert or ignore into main.${table} (${names}) select ${names} from replaced.${table} as r where ${where}`)
    },
    newerFor(userId, ...actions) {
      if (later) return 'true'
      const latest = (database: string): string => `(
        select coalesce(max(at), 0) from ${database}.audit_entries
        where action in (${actions.map((action) => `'${action}'`)})
          and user = (select name from main.names where id = ${userId}))`
      return `${latest('replaced')} > ${latest('main')}`
    },
  }
}
