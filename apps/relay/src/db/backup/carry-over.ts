import Sqlite from 'better-sqlite3'
import { restoredAtKey } from '../queries.ts'
import { type Comparison, compare, prepareRestoreMark, unlessDamaged } from './comparison.ts'
import { revocations } from './revocations.ts'

export type CarriedOver = {
  /** What the backup replaces: this relay's data, nothing, another relay's data, or a file that is too damaged. */
  replaced: 'read' | 'none' | 'unrelated' | 'unreadable'
  /** For each kind of revocation that was found, whom or what it concerns. */
  carried: Record<string, string[]>
  /** The kinds that damage kept from being read. */
  unread: string[]
  droppedVotes: number
  reopenedQuestions: number
  /** Whether the last of the backup's admins has since been removed. */
  lostAdmins: boolean
}

/**
 * Changes a private copy of a backup so that it undoes nothing that people have taken back. `earlier` are the files
 * that earlier restores replaced, oldest first: after a restore of Monday's backup, only they know of Thursday's tokens.
 */
export function carryOver(copy: string, replaced: string | undefined, earlier: string[]): CarriedOver {
  const client = new Sqlite(copy)
  const count = (query: string): number => client.prepare<[], number>(`select count(*) ${query}`).pluck().get() ?? 0
  const admins = (): number => count('from main.users where admin and disabled_at is null')
  const carried: CarriedOver['carried'] = {}
  let unread: string[] = []
  let reopenedQuestions = 0

  function withAttached(file: string, use: (both: Comparison) => void): CarriedOver['replaced'] {
    if (!unlessDamaged(() => client.prepare('attach ? as replaced').run(file))) return 'unreadable'
    try {
      const both = unlessDamaged(() => compare(client)) ?? 'unreadable'
      if (typeof both === 'string') return both
      use(both)
      return 'read'
    } finally {
      client.exec('detach replaced')
    }
  }

  /** Gives the kinds that could not be read. */
  function carry(both: Comparison): string[] {
    return Object.entries(revocations).flatMap(([kind, step]) => {
      const names = unlessDamaged(client.transaction(() => step(both, Date.now())))
      if (names?.length) carried[kind] = [...new Set([...(carried[kind] ?? []), ...names])].sort()
      return names ? [] : kind
    })
  }

  function carryReplaced(both: Comparison): void {
    unread = carry(both)
    const reopened = `from main.questions where state = 'open' and created_at <= ${both.knownUntil}
      and id not in (select id from replaced.questions where state = 'open')`
    reopenedQuestions = unlessDamaged(() => count(reopened)) ?? 0
  }

  try {
    client.pragma('foreign_keys = ON')
    const hadAdmins = admins() > 0
    const markRestore = prepareRestoreMark(client)
    dropResumes(client)
    client.prepare('insert or replace into keys (name, value) values (?, ?)').run(restoredAtKey, String(Date.now()))
    for (const file of earlier) withAttached(file, (both) => both.later && carry(both))
    const found = replaced ? withAttached(replaced, carryReplaced) : 'none'
    markRestore()
    const lostAdmins = hadAdmins && admins() === 0
    return { replaced: found, carried, unread, reopenedQuestions, lostAdmins, droppedVotes: dropVotes(client) }
  } finally {
    client.close()
  }
}

export function isSameRelay(copy: string, other: string): boolean {
  const client = new Sqlite(copy)
  try {
    const both = unlessDamaged(() => client.prepare('attach ? as replaced').run(other) && compare(client))
    return typeof both === 'object'
  } finally {
    client.close()
  }
}

function hasColumn(client: Sqlite.Database, table: string, column: string): boolean {
  return client.prepare('select 1 from pragma_table_info(?) where name = ?').get(table, column) !== undefined
}

/** An agent's machine may hold a later pause, which an old resume must not lift. */
function dropResumes(client: Sqlite.Database): void {
  if (hasColumn(client, 'runs', 'control'))
    client.exec("update runs set control = null where control ->> 'action' = 'resume'")
}

/** Any of them may have been taken back since. Each keeps its key, so that a late retry cannot cast it again. */
function dropVotes(client: Sqlite.Database): number {
  if (!hasColumn(client, 'questions', 'votes')) return 0
  const voted = "state = 'open' and votes is not null"
  const standing = `select count(*) from questions, json_each(votes) where ${voted} and value ->> 'takenBack' is null`
  const dropped = client.prepare<[], number>(standing).pluck().get() ?? 0
  client.exec(`update questions set votes = (
    select json_group_array(json_set(value, '$.takenBack', json('true'))) from json_each(votes)) where ${voted}`)
  return dropped
}
