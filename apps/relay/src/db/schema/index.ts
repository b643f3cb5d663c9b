import { accountTables } from './accounts.ts'
import { attachmentTables } from './attachments.ts'
import type { Kit } from './kit.ts'
import { launchTables } from './launches.ts'
import { notificationTables } from './notifications.ts'
import { oauthTables } from './oauth.ts'
import { questionTables } from './questions.ts'
import { routingTables } from './routing.ts'
import { runTables } from './runs.ts'

export function defineTables(kit: Kit) {
  const accounts = accountTables(kit)
  const core = { ...accounts, ...questionTables(kit, accounts), ...runTables(kit, accounts) }
  /** The relay's own secrets, made on first use. They live here so that one backup holds everything. */
  const keys = kit.table('keys', { name: kit.text().primaryKey(), value: kit.text().notNull() })
  return {
    ...core,
    ...attachmentTables(kit, core),
    ...notificationTables(kit, core),
    ...routingTables(kit, core),
    ...oauthTables(kit, core),
    ...launchTables(kit, core),
    keys,
  }
}

export type Tables = ReturnType<typeof defineTables>

export type Row<Name extends keyof Tables> = Tables[Name]['$inferSelect']
export type NewRow<Name extends keyof Tables> = Tables[Name]['$inferInsert']
