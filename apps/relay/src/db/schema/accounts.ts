import type { AuditAction, Me } from '@beckon/contract'
import type { Kit } from './kit.ts'

export function accountTables({ table, index, primaryKey, text, integer, boolean, json }: Kit) {
  /** Users and teams share one namespace. Deleting a row deletes the user or team, and all that is theirs. */
  const names = table('names', {
    id: text().primaryKey(),
    /** The name with its case and Unicode form folded. */
    key: text().notNull().unique(),
    name: text().notNull(),
    kind: text().$type<'user' | 'team'>().notNull(),
  })
  const nameId = () => text().references(() => names.id, { onDelete: 'cascade' })

  const users = table('users', {
    id: nameId().primaryKey(),
    /** Null from a reset until its link is used, and for an account that single sign-on made. */
    passwordHash: text(),
    /** A hash of the issuer and the subject that single sign-on knows the user by. */
    identity: text().unique(),
    /** The identity that a reset unlinked. It opens nothing, and cannot make a second account. */
    formerIdentity: text(),
    passkeyToSignIn: boolean(),
    passkeyToApprove: boolean(),
    admin: boolean().notNull(),
    disabledAt: integer(),
    createdAt: integer().notNull(),
    signedInAt: integer(),
    /** Answer links made before this moment no longer open. */
    linksRevokedAt: integer(),
    resets: json<(Me['resets'][number] & { byId?: string })[]>(),
  })
  const userId = () =>
    text()
      .notNull()
      .references(() => users.id, { onDelete: 'cascade' })

  const memberships = table(
    'memberships',
    { teamId: nameId().notNull(), userId: userId(), owner: boolean().notNull(), createdAt: integer().notNull() },
    (t) => [primaryKey({ columns: [t.userId, t.teamId] }), index('memberships_team').on(t.teamId)],
  )

  const sessions = table(
    'sessions',
    {
      id: text().primaryKey(),
      userId: userId(),
      secretHash: text().notNull().unique(),
      label: text().notNull(),
      address: text(),
      createdAt: integer().notNull(),
      lastUsedAt: integer().notNull(),
      /** When the single sign-on happened that it came from, directly or by pairing. */
      signedOnAt: integer(),
    },
    (t) => [index('sessions_user').on(t.userId)],
  )

  /**
   * How the relay checks a person with the sign-on provider. It belongs to the identity and not to the user, since the
   * provider gives it before an account is made, and since unlinking must end a refusal.
   */
  const signOns = table(
    'sign_ons',
    {
      identity: text().primaryKey(),
      /** A token is only ever sent to the provider that gave it. */
      issuer: text().notNull(),
      /** Null once the provider has turned it down. */
      refreshToken: text(),
      /** Of the refresh token, if the provider said. */
      expiresAt: integer(),
      /** The next check, or the end of the present one's lease. Null once refused. */
      checkAt: integer(),
      /** An outage may have cost it its token, which ran out or was replaced by one that never arrived. */
      inDoubt: boolean().notNull(),
      refusedAt: integer(),
      updatedAt: integer().notNull(),
    },
    (t) => [index('sign_ons_check').on(t.checkAt)],
  )

  const passkeys = table(
    'passkeys',
    {
      id: text().primaryKey(),
      userId: userId(),
      credentialId: text().notNull().unique(),
      publicKey: text().notNull(),
      /** How often it says that it has signed. A count that falls back gives a copy away. */
      counter: integer().notNull(),
      origin: text().notNull(),
      name: text().notNull(),
      createdAt: integer().notNull(),
      lastUsedAt: integer(),
    },
    (t) => [index('passkeys_user').on(t.userId)],
  )

  const tokens = table(
    'tokens',
    {
      id: text().primaryKey(),
      userId: userId(),
      secretHash: text().notNull().unique(),
      label: text().notNull(),
      teamId: text().references(() => names.id, { onDelete: 'set null' }),
      createdAt: integer().notNull(),
      lastUsedAt: integer(),
      expiresAt: integer(),
      /** Of the `beckon` command that last used it. */
      agentVersion: text(),
    },
    (t) => [index('tokens_user').on(t.userId)],
  )

  /** The codes of one-time links. Using one deletes its row. */
  const codes = table('codes', {
    id: text().primaryKey(),
    kind: text()
      .$type<
        | 'setup'
        | 'invitation'
        | 'pairing'
        | 'reset'
        | 'sign-on'
        | 'identity'
        | 'challenge'
        | 'new-passkey'
        | 'confirmation'
      >()
      .notNull(),
    secretHash: text().notNull().unique(),
    shortHash: text().unique(),
    /** Whose account it opens, or who invites. */
    userId: text().references(() => users.id, { onDelete: 'cascade' }),
    /** The browser that shows a pairing. Signing it out takes the pairing back. */
    sessionId: text().references(() => sessions.id, { onDelete: 'cascade' }),
    teamId: nameId(),
    /** Whom an invitation is for, what a passkey confirms, or the origin at which one is being added. */
    label: text(),
    /** Of a single sign-on while the browser is at the provider, and then whom the provider named. */
    attempt: json<{ redirectUri: string; nonce: string; verifier: string; browser: string }>(),
    identity: text(),
    createdAt: integer().notNull(),
    expiresAt: integer().notNull(),
  })

  /** Each `beckon login` that has not yet collected its token. */
  const deviceRequests = table('device_requests', {
    id: text().primaryKey(),
    secretHash: text().notNull().unique(),
    shortHash: text().notNull().unique(),
    state: text().$type<'pending' | 'approved' | 'denied'>().notNull(),
    label: text().notNull(),
    address: text().notNull(),
    /** The browser that approved. Signing it out takes the approval back. */
    sessionId: text().references(() => sessions.id, { onDelete: 'cascade' }),
    teamId: text().references(() => names.id, { onDelete: 'set null' }),
    tokenExpiresAt: integer(),
    polledAt: integer(),
    createdAt: integer().notNull(),
    expiresAt: integer().notNull(),
  })

  /** Failed guesses at a password or a short code, counted until `expiresAt`. */
  const attempts = table(
    'attempts',
    { id: text().primaryKey(), count: integer().notNull(), expiresAt: integer().notNull() },
    (t) => [index('attempts_expiry').on(t.expiresAt)],
  )

  /** Holds names and no foreign keys, since it outlives what it tells of. */
  const auditEntries = table('audit_entries', {
    id: text().primaryKey(),
    at: integer().notNull(),
    action: text().$type<AuditAction>().notNull(),
    actor: text(),
    user: text(),
    team: text(),
    detail: text(),
    address: text(),
  })

  return {
    names,
    users,
    memberships,
    sessions,
    signOns,
    passkeys,
    tokens,
    codes,
    deviceRequests,
    attempts,
    auditEntries,
  }
}

export type AccountTables = ReturnType<typeof accountTables>
