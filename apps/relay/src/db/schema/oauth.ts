import type { AccountTables } from './accounts.ts'
import type { Kit } from './kit.ts'

export function oauthTables({ table, text, integer, json }: Kit, { names, sessions, tokens }: AccountTables) {
  /** Clients that registered. Each use puts off their expiry. */
  const oauthClients = table('oauth_clients', {
    id: text().primaryKey(),
    name: text().notNull(),
    redirectUris: json<string[]>().notNull(),
    expiresAt: integer().notNull(),
  })

  /** Each consent whose client has not yet collected its tokens. */
  const oauthCodes = table('oauth_codes', {
    id: text().primaryKey(),
    secretHash: text().notNull().unique(),
    /** A registration's id, or the URL of a client's description. */
    clientId: text().notNull(),
    redirectUri: text().notNull(),
    challenge: text().notNull(),
    /** The browser that approved. Signing it out takes the approval back. */
    sessionId: text()
      .notNull()
      .references(() => sessions.id, { onDelete: 'cascade' }),
    label: text().notNull(),
    teamId: text().references(() => names.id, { onDelete: 'set null' }),
    tokenExpiresAt: integer(),
    expiresAt: integer().notNull(),
  })

  /** The secrets with which a client acts as one token. A refresh replaces all but the family's. */
  const oauthGrants = table('oauth_grants', {
    tokenId: text()
      .primaryKey()
      .references(() => tokens.id, { onDelete: 'cascade' }),
    clientId: text().notNull(),
    familyHash: text().notNull().unique(),
    refreshHash: text().notNull(),
    accessHash: text().notNull().unique(),
    issuedAt: integer().notNull(),
  })

  return { oauthClients, oauthCodes, oauthGrants }
}
