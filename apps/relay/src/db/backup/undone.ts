import Sqlite from 'better-sqlite3'
import { errorCode } from '../database.ts'

/** What a restore takes back that someone may have relied on. Each list holds names for the operator to read. */
export type Undone = {
  revivedTokens: string[]
  revivedSessions: string[]
  /** Users who were removed or disabled, or who had changed their password, or lost a right or a team. */
  changedUsers: string[]
  reopenedQuestions: number
}

/** Compares a backup with the data that it replaces. Gives undefined if that data is too damaged to read. */
export function findUndone(backup: string, replaced: string): Undone | undefined {
  const client = new Sqlite(backup)
  const list = (query: string): string[] => client.prepare<[], string>(query).pluck().all()
  const revived = (table: 'tokens' | 'sessions'): string[] =>
    list(`
      select name || ': ' || coalesce(nullif(label, ''), 'unnamed') from main.${table} as old join main.names on names.id = old.user_id
      where old.id not in (select id from replaced.${table}) order by 1`)
  try {
    client.prepare('attach ? as replaced').run(replaced)
    // The two may be of different releases, so only columns that every release has are read.
    return {
      revivedTokens: revived('tokens'),
      revivedSessions: revived('sessions'),
      changedUsers: list(`
        select name from main.users as old join main.names using (id) left join replaced.users as new using (id)
        where old.disabled_at is null and (new.id is null or new.disabled_at is not null
          or new.password_hash is not old.password_hash or new.admin < old.admin
          or old.id in (select user_id from (
            select user_id, team_id, owner from main.memberships
            except select user_id, team_id, owner from replaced.memberships))) order by 1`),
      reopenedQuestions: list(`
        select id from main.questions
        where state = 'open' and id not in (select id from replaced.questions where state = 'open')`).length,
    }
  } catch (error) {
    if (errorCode(error).startsWith('SQLITE_')) return undefined
    throw error
  } finally {
    client.close()
  }
}
